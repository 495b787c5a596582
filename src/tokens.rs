//! A cheap estimate of cl100k tokens, for hooks that cannot afford a tokenizer.

/// About how many cl100k tokens `text` takes.
pub fn estimate(text: &str) -> usize {
    text.len().div_ceil(3)
}
