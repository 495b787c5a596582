//! The `startup` part.
