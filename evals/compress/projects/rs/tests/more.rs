#![cfg(feature = "more")]

#[derive(Debug, PartialEq)]
struct Row {
    id: u32,
    tags: Vec<&'static str>,
}

#[test]
#[should_panic(expected = "overdrawn")]
fn overdraft_is_refused() {
    panic!("account is closed");
}

#[test]
#[should_panic]
fn empty_line_is_refused() {}

#[test]
fn amounts_parse() -> Result<(), std::num::ParseIntError> {
    "12.5".parse::<i64>().map(drop)
}

#[test]
fn worker_finishes() {
    std::thread::spawn(|| Vec::<u8>::new()[3]).join().unwrap();
}

#[test]
fn rows_match() {
    let row = Row { id: 7, tags: vec!["rent"] };
    assert_eq!(row, Row { id: 7, tags: vec![] }, "in {row:#?}");
}

#[test]
#[ignore = "needs a bank"]
fn transfers() {}
