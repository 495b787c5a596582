//! What the `startup` part adds to the time until the first request.

pub fn run() {}
