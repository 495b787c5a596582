//! `tare-hook`.

fn main() {}
