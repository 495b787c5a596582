//! `tare man`.

use std::fs;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::Cli;

/// Print the manual page, or write one for each command
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tare man | man -l -
  tare man ~/.local/share/man/man1")]
pub struct Args {
    /// Write all pages into this folder
    dir: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let Some(dir) = args.dir else {
        return Ok(clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?);
    };
    (fs::create_dir_all(&dir).and_then(|()| clap_mangen::generate_to(Cli::command(), &dir)))
        .with_context(|| format!("cannot write the pages to {}", dir.display()))
}
