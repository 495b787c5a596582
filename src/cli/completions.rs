//! `tare completions`.

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, print};

/// Print a shell's completion script
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tare completions bash > ~/.local/share/bash-completion/completions/tare
  tare completions zsh > ~/.zfunc/_tare
  tare completions fish > ~/.config/fish/completions/tare.fish")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "tare", &mut script);
    print::text(&String::from_utf8(script)?)
}
