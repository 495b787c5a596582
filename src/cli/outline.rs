//! `tare outline`.

use anyhow::{Result, bail};

/// List a file's definitions
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    bail!("not built yet")
}
