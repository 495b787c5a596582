//! `tare refs`.

use anyhow::{Result, bail};

/// List the uses of a symbol
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    bail!("not built yet")
}
