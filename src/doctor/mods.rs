//! Whether the client runs the mod.
