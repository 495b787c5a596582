use links::validate::validate_url;

#[test]
fn blocked_domains_are_refused() {
    assert!(validate_url("https://spam.example.test/a").is_err());
}
