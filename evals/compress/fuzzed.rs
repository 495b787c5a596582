//! What fuzzing found, cut down to its cause.

use crate::{assert_holds, lean, numbered};

#[test]
fn a_match_whose_path_holds_form_feeds_is_no_path() {
    let odd = format!("a{}b/c.go:1:x\n", "\x0c".repeat(80));
    let matches = numbered(60, |n| {
        format!("shop/orders/cart/item.go:{n}:  total := {n}")
    });
    let result = lean("grep -rn x .", &(odd + &matches)).unwrap();
    assert_holds(&result, &["b/c.go:1:x", "total := 59"]);
}
