//! Random short codes.

const ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789";
const SLUG_LENGTH: usize = 5;

pub fn generate_slug() -> String {
    (0..SLUG_LENGTH).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())])).collect()
}
