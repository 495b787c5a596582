<?php

use PHPUnit\Framework\TestCase;

final class TaxTest extends TestCase
{
    public static function amounts(): iterable
    {
        foreach (range(1, (int) (getenv('CASES') ?: 24)) as $n) {
            yield "an order of $n items" => [$n * 100];
        }
    }

    /** @dataProvider amounts */
    public function testAddsNoTaxAtRateZero(int $cents): void
    {
        $this->assertSame($cents, (new Invoice())->add('tea', $cents)->total_with_tax(0));
    }

    public function testReverseCharge(): void
    {
        $this->markTestSkipped('needs the rates table');
    }
}
