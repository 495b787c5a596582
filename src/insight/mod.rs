//! Figures from transcripts and from the hooks' own records.

pub mod ledger;
pub mod prices;
pub mod stats;
