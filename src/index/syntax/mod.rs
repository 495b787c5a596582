//! Source text to [`Parsed`]: what a file defines, mentions and imports.
//!
//! A language is a table from its grammar's node kinds to rules (`languages/`), which one cursor
//! walk applies. There are no tree-sitter queries, since compiling one takes longer than parsing
//! most files. Nothing here does I/O.

mod codec;
mod facts;
mod languages;
mod purpose;
#[cfg(test)]
mod tests;
mod walk;

use std::time::Duration;

pub(crate) use facts::{Definition, Import, Takes};
pub use facts::{Kind, Parsed, Reference};
pub use languages::Language;

/// Larger sources are not parsed.
pub(crate) const MAX_BYTES: usize = 8 << 20;

/// What `source` holds. Past [`MAX_BYTES`], or far past the time that real code of its size
/// takes, the answer is empty and marked `abandoned`.
pub fn parse(language: Language, source: &str) -> Parsed {
    let allowed = Duration::from_secs(2) + Duration::from_micros(3 * source.len() as u64);
    parse_within(language, source, allowed)
}

/// As [`parse`], for a caller with a deadline of its own.
pub(crate) fn parse_within(language: Language, source: &str, allowed: Duration) -> Parsed {
    (source.len() <= MAX_BYTES)
        .then(|| walk::run(language.spec(), source, allowed))
        .flatten()
        .unwrap_or_else(|| Parsed {
            abandoned: true,
            ..Parsed::default()
        })
}
