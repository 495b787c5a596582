package bank;

import java.util.ArrayList;
import java.util.List;

public class Report {
    List<String> lines = new ArrayList();

    int total(Account account) {
        String fee = account.withFee();
        account.deposit(5);
        lines.add(account.owner());
        Map<String, Integer> seen = null;
        return account.cents;
    }
}
