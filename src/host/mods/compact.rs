//! The mod's `session.compact` event.
