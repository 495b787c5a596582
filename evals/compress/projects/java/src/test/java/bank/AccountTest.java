package bank;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class AccountTest {
    @Test
    public void startsEmpty() { assertEquals(0, new Account().withFee()); }

    @Test
    public void feeIsOnePercent() {
        Account account = new Account();
        account.deposit("1000");
        assertEquals(990, account.withFee());
    }

    @Test
    public void acceptsDecimals() { new Account().deposit("12.50"); }
}
