//! `tare install`.

use anyhow::Result;

use super::print;
use crate::host::settings::Scope;
use crate::install::{self, Extra, Outcome, Target};
use crate::text;

/// Add tare's hooks to Claude Code's settings
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Optional settings, for --with:
  early-compact[=TOKENS]  Cap the context; `tare tune` finds your cheapest cap
  terse                   Ask for short replies
  explorer                Add a search subagent on a cheap model
  thinking-cap            Limit thinking
  cache-1h                Keep the prompt cache for an hour
  essential-traffic       Turn off the client's non-essential requests
  deny-secrets            Deny Read of .env files, keys and credentials
  deny-noise              Deny Read of build products
  mcp                     Register `tare mcp`

Examples:
  tare install
  tare install --project --dry-run
  tare install --with early-compact=160k --with mcp")]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Also add an optional setting
    #[arg(long, value_name = "NAME")]
    with: Vec<Extra>,
    /// Show the change, and make none
    #[arg(long)]
    dry_run: bool,
    /// For install.sh: a purge also removes the two programs
    #[arg(long, hide = true)]
    own_programs: bool,
}

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
pub struct ScopeArgs {
    /// Your own settings, for every project (the default)
    #[arg(long)]
    user: bool,
    /// This project's shared settings, .claude/settings.json
    #[arg(long)]
    project: bool,
    /// Your own settings for this project, .claude/settings.local.json
    #[arg(long)]
    local: bool,
}

impl ScopeArgs {
    pub fn target(&self) -> Result<Target> {
        Target::here(match (self.project, self.local) {
            (true, _) => Scope::Project,
            (_, true) => Scope::Local,
            _ => Scope::User,
        })
    }
}

pub fn run(args: Args) -> Result<()> {
    let target = args.scope.target()?;
    let outcome = install::install(&target, &args.with, args.own_programs, args.dry_run)?;
    show(&outcome, args.dry_run)?;
    let file = target.settings.to_string_lossy();
    let file = text::one_line(&file);
    print::text(&match (outcome.summary.is_empty(), args.dry_run) {
        (true, _) => format!("tare is already installed in {file}."),
        (_, true) => "Nothing was changed.".to_owned(),
        _ => "tare is installed. `tare tune` finds your cheapest compaction point, the largest saving.".to_owned(),
    })
}

/// The files that changed, or in a dry run the lines that would.
pub fn show(outcome: &Outcome, dry_run: bool) -> Result<()> {
    let change = if dry_run {
        &outcome.diff
    } else {
        &outcome.summary
    };
    let mut lines = [change]
        .into_iter()
        .chain(&outcome.remarks)
        .filter(|text| !text.is_empty());
    lines.try_for_each(|text| print::text(&text::printable(text)))
}
