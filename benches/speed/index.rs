//! Not written yet.

pub fn run() {}
