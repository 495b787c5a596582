//! The index.

pub mod resolve;
pub mod syntax;
