//! The events of the client's mods.

pub mod compact;
