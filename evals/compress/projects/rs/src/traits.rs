use std::collections::HashMap;
use std::rc::Rc;

struct Account(String);

trait Store {
    fn load(&self) -> String;
    fn save(&mut self, text: &str);
}

impl Store for Account {
    fn load(&self) -> &str {
        &self.0
    }
}

enum Kind {
    Debit,
    Credit,
    Fee,
}

fn sign(kind: Kind) -> i32 {
    match kind {
        Kind::Debit => -1,
        Kind::Credit => 1,
    }
}

fn main() {
    let mut totals = HashMap::new();
    totals.insert(Account("cash".into()), 1);
    let shared = Rc::new(1);
    std::thread::spawn(move || {
        println!("{shared}");
    });
    let names = BTreeSet::new();
    let label = if sign(Kind::Fee) > 0 { "in" } else { 0 };
    sign(Kind::Debit, 2);
}
