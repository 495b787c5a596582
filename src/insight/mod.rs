//! Figures from transcripts and from the hooks' own records.

pub mod ledger;
