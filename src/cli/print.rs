//! Printing. Unlike `println!`, these hand a closed pipe back as an error, which `main` forgives.
#![allow(dead_code)]

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

/// Prints `text` as it is, and a line break unless it ends in one. Text from outside goes through
/// [`crate::text::printable`] first.
pub fn text(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    if !text.ends_with('\n') {
        out.write_all(b"\n")?;
    }
    Ok(out.flush()?)
}

pub fn json(value: &impl Serialize) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)?;
    out.write_all(b"\n")?;
    Ok(out.flush()?)
}
