use std::collections::HashMap;
use std::fmt::Write;

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub account: String,
    pub cents: i64,
}

pub fn parse(line: &String) -> Entry {
    let parts: Vec<&str> = line.split(" ").collect();
    let mut cents = parts[1].parse::<i64>().unwrap();
    return Entry { account: parts[0].to_string(), cents: cents };
}

pub fn balance(entries: &Vec<Entry>) -> i64 {
    let mut total = 0;
    let count = entries.len();
    for i in 0..entries.len() {
        total = total + entries[i].cents.abs();
    }
    if entries.len() == 0 {
        return 0;
    }
    return total;
}

fn by_account(entries: &Vec<Entry>) -> HashMap<String, i64> {
    entries.iter().map(|e| (e.account.clone(), e.cents.clone())).collect()
}

#[cfg(feature = "report")]
mod report;

#[cfg(test)]
mod tests {
    use super::*;

    include!("round_trips.rs");

    #[test]
    fn debits_are_subtracted() {
        let entries = vec![parse(&"cash 500".into()), parse(&"cash -200".into())];
        println!("entries: {entries:?}");
        assert_eq!(balance(&entries), 300, "a debit lowers the balance");
    }

    #[test]
    fn decimals_are_read() {
        assert_eq!(parse(&"bank 12.50".into()).cents, 1250);
    }

    #[test]
    fn accounts_are_lowercased() {
        assert_eq!(parse(&"Cash 1".into()), Entry { account: "cash".into(), cents: 1 });
    }

    #[test]
    #[ignore = "slow"]
    fn a_million_entries() {}
}
