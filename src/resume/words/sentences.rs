//! Cutting a line of prose into sentences.

use crate::text;

/// A longer sentence is cut into parts, so that what ends a run-on is judged by itself.
const MAX_BYTES: usize = 360;

#[rustfmt::skip]
const ABBREVIATIONS: [&str; 30] = [
    "approx", "apr", "aug", "ave", "capt", "cf", "co", "dec", "dr", "eg", "etc", "ext", "feb", "ie",
    "inc", "jan", "jr", "mr", "mrs", "ms", "mt", "nov", "oct", "prof", "rd", "ref", "sep", "sept",
    "st", "vs",
];

pub(super) fn split(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut rest = line.trim();
    while !rest.is_empty() {
        let window = text::head(rest, MAX_BYTES);
        let length = match end(window) {
            Some(length) => length,
            None if window.len() == rest.len() => rest.len(),
            None => (["; ", ", ", " "].iter())
                .find_map(|gap| window.rfind(gap).filter(|&at| at > MAX_BYTES / 3))
                .map_or(window.len(), |at| at + 1),
        };
        sentences.push(rest[..length].trim_end());
        rest = rest[length..].trim_start();
    }
    sentences.retain(|sentence| sentence.contains(char::is_alphanumeric));
    sentences
}

/// The length of the first sentence, if another follows it.
pub(super) fn end(text: &str) -> Option<usize> {
    let mut in_code = false;
    for (at, c) in text.char_indices() {
        let after = at + c.len_utf8();
        match c {
            '`' => in_code = !in_code && text[after..].contains('`'),
            '。' | '！' | '？' => return Some(after),
            '.' | '!' | '?' if !in_code => {
                let rest = text[after..].trim_start_matches(['"', '\'', ')', '*', '”', '’']);
                if rest.starts_with(' ') && !(c == '.' && is_abbreviation(&text[..at], rest)) {
                    return Some(text.len() - rest.len());
                }
            }
            _ => {}
        }
    }
    None
}

/// Whether the full stop after `before` belongs to a word, an initial or a list's number.
fn is_abbreviation(before: &str, after: &str) -> bool {
    let word = before.rsplit([' ', '(']).next().unwrap_or(before);
    let last_part = word.rsplit('.').next().unwrap_or(word);
    let is_initial = last_part.len() == 1 && last_part.as_bytes()[0].is_ascii_alphabetic();
    let is_number_sign = word.eq_ignore_ascii_case("no")
        && after.trim_start().starts_with(|c: char| c.is_ascii_digit());
    is_initial
        || is_number_sign
        || (word.len() == before.len() && word.len() <= 2 && word.parse::<u8>().is_ok())
        || ABBREVIATIONS
            .iter()
            .any(|short| short.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_numbers_and_code_do_not_end_a_sentence() {
        assert_eq!(
            split("1. Ask Dr. J. Ito about v1.2, e.g. `a. b`. Is it \"done?\" 好。yes"),
            [
                "1. Ask Dr. J. Ito about v1.2, e.g. `a. b`.",
                "Is it \"done?\"",
                "好。",
                "yes"
            ]
        );
    }

    #[test]
    fn a_run_on_is_cut_between_characters_and_loses_nothing() {
        for lead in ["", "a", "ab"] {
            let line = format!("{lead}{}", "시".repeat(20_000));
            let parts = split(&line);
            assert!(parts.iter().all(|part| part.len() <= MAX_BYTES));
            assert_eq!(parts.concat(), line);
        }
    }
}
