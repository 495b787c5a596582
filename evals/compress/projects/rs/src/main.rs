fn main() {
    let entries: Vec<_> = std::env::args().skip(1).map(|line| ledger::parse(&line)).collect();
    println!("{}", ledger::balance(&entries));
}
