//! What to trim from start-up.
