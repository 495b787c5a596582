//! `tare-hook mod EVENT`.

use anyhow::Result;

pub fn run(_event: &str) -> Result<()> {
    Ok(())
}
