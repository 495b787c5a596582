//! What the hooks decide.

pub mod compact;
pub mod startup;
