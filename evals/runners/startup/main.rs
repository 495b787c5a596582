//! The `startup` part on outside transcripts.

fn main() {}
