//! The exit trap. No hook can replace a failing command's output, so the shell's own exit trap
//! calls `tare-hook squeeze`, which rewrites the file that the client is about to read.

pub mod health;
pub mod pending;
pub mod spool;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::host::shell;
use crate::state;

/// Works in bash and zsh, under `set -eux`, when run twice, and beside another trap.
const SCRIPT: &str = include_str!("trap.sh");

/// How the script starts.
pub(crate) const SIGNATURE: &str = "# tare:";

/// Makes the client set the trap before each command of this conversation.
pub fn set(hook_program: &Path) -> Result<()> {
    let program = hook_program
        .to_str()
        .context("tare-hook's path is not UTF-8")?;
    let script = SCRIPT.replace("TARE_HOOK", &shlex::try_quote(program)?);
    for file in shell::shell_prelude_files() {
        if !fs::read_to_string(&file).is_ok_and(|present| present.contains(&script)) {
            state::append(&file, format!("\n{script}").as_bytes())?;
        }
    }
    Ok(())
}
