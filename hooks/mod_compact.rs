//! The mod's `session.compact`.
