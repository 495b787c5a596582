//! Carrying work across a compaction: the packet, the project's notes and the context budget.

mod mask;
pub mod notes;
