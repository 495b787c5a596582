//! Whether to answer a compaction.
