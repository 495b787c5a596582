//! Test-runner output of any size, for tests of the paths that carry it.

/// A verbose pytest run in which all `count` tests pass.
pub fn passing(count: usize) -> String {
    format!(
        "{}\n============================= {count} passed in 0.52s ==============================\n",
        progress(count, count)
    )
}

/// The same, and then one failure at the very end.
pub fn failing(count: usize) -> String {
    let failure = "\
tests/test_cart.py::test_total FAILED                                    [100%]

=================================== FAILURES ===================================
__________________________________ test_total __________________________________

    def test_total():
>       assert total([1, 2]) == 4
E       assert 3 == 4

tests/test_cart.py:41: AssertionError
=========================== short test summary info ============================
FAILED tests/test_cart.py::test_total - assert 3 == 4
";
    format!(
        "{}{failure}======================== 1 failed, {count} passed in 0.52s =========================\n",
        progress(count, count + 1)
    )
}

fn progress(passing: usize, collected: usize) -> String {
    let mut log = format!(
        "============================= test session starts ==============================\n\
         platform linux -- Python 3.11.7, pytest-8.3.4, pluggy-1.5.0\n\
         collecting ... collected {collected} items\n\n"
    );
    for n in 0..passing {
        let name = format!("tests/test_cart.py::test_price[{n}] PASSED");
        log += &format!("{name:<73}[{:>3}%]\n", 100 * n / collected);
    }
    log
}

/// The path of the saved original that a shortened output names.
pub fn original_in(shortened: &str) -> &str {
    let mut words = shortened.split(|c: char| c.is_whitespace() || c == ']');
    words
        .rfind(|word| word.ends_with(".log"))
        .unwrap_or_else(|| panic!("no original in {shortened}"))
}
