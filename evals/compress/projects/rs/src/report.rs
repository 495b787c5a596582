use crate::Entry;

pub fn title(entries: Vec<Entry>) -> String {
    let count: u32 = entries.len();
    let first = entries.frist().unwrap();
    format!("{} entries from {}", count, first)
}

pub fn twice(entries: Vec<Entry>) -> usize {
    let moved = entries;
    moved.len() + entries.len()
}

pub fn show(entry: &Entry) -> String {
    format!("{}", entry)
}

pub fn grow(entries: &mut Vec<Entry>) {
    for entry in entries.iter() {
        entries.push(Entry { account: entry.account.clone(), cents: 0 });
    }
}

pub fn total(entries: &Vec<Entry>) -> i64 {
    crate::balance(entries, true)
}
