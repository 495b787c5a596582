//! Which descriptions come back for a prompt.
