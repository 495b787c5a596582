<?php

use PHPUnit\Framework\TestCase;

final class InvoiceTest extends TestCase
{
    public function testRoundsTax(): void
    {
        $this->assertSame(120, (new Invoice())->add('tea', 99)->total_with_tax(0.21));
    }

    public function testKeepsBothLines(): void
    {
        $invoice = (new Invoice())->add('tea', 250)->add('tea', 300)->add('cake', 400);
        $this->assertEquals(['tea' => 550, 'cake' => 400], $invoice->lines);
    }

    /**
     * @testWith [100]
     *           [250]
     *           [999]
     *           [1200]
     */
    public function testSharesWithNobody(int $cents): void
    {
        $this->assertSame(0, (new Invoice())->add('tea', $cents)->share(0));
    }

    public function testRefund(): void
    {
        (new Invoice())->add('refund', -100);
    }

    public function testEmpty(): void
    {
        new Invoice();
    }
}
