//! Carrying work across a compaction: the packet, the project's notes and the context budget.
//!
//! [`Work`] is what a transcript says, and [`packet`] lays it out; neither looks at anything else.

pub mod budget;
mod mask;
pub mod notes;
mod packet;
mod store;
mod words;
mod work;

pub use packet::{MAX_CHARS, Packet, packet};
pub use store::{Which, after_compaction, find, save};
pub use work::Work;
