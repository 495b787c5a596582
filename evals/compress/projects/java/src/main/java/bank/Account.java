package bank;

import java.util.List;

public class Account {
    private int cents;

    public void deposit(String amount) { cents += Integer.parseInt(amount); }

    public int withFee() { return cents - cents / 10; }

    public static void main(String[] amounts) {
        Account account = new Account();
        try {
            List.of(amounts).stream().map(String::trim).filter(a -> !a.isEmpty()).forEach(account::deposit);
        } catch (RuntimeException cause) {
            throw new IllegalStateException("statement import failed", cause);
        }
    }
}
