//! `tare index`.

use anyhow::{Result, bail};

/// Not built yet
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    bail!("not built yet")
}
