//! Figures from transcripts and from the hooks' own records.
//!
//! [`history`] reads transcripts once, into a few dozen bytes for each request. Every report is
//! then a function from that to a value, which `report` draws.

pub(crate) mod history;
pub(crate) mod model;
pub(crate) mod replay;
pub(crate) mod rot;
pub(crate) mod savings;
pub mod startup;
pub(crate) mod stats;
pub(crate) mod tune;
pub(crate) mod usage;
