//! Removing what has expired.
