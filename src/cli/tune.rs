//! `tare tune`.

use anyhow::{Result, anyhow};

use super::history::{self, Selection};
use super::print;
use crate::config::Config;
use crate::host::settings::{Scope, Settings};
use crate::host::transcript::NoTranscripts;
use crate::host::window::{self, Knobs};
use crate::insight::history::Watch;
use crate::insight::rot::Rereads;
use crate::insight::tune;
use crate::install::{self, Target};
use crate::state::Project;
use crate::{report, text};

/// Find the compaction window and cache lifetime that would have been cheapest
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tare tune
  tare tune --since all --json
  tare tune --apply")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Set the best window in your settings; `tare uninstall --only early-compact` takes it back
    #[arg(long)]
    apply: bool,
    /// Print the curves and the assumptions as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let project = Project::current()?;
    let watch = Watch {
        signals: Some(Rereads::Strict),
        recoveries: true,
        ..Watch::default()
    };
    let history = args.selection.load(watch).map_err(|error| {
        if error.is::<NoTranscripts>() {
            anyhow!("{error}. {}", report::tune::UNTIL_THEN)
        } else {
            error
        }
    })?;
    let report = tune::report(&history, Config::load(&project).resume_budget);
    if args.json {
        print::json(&report)?;
    } else {
        history::show(&report::tune::page(&report, args.apply))?;
    }
    if !args.apply {
        return Ok(());
    }
    let change = if report.is_worth_applying() {
        apply(&project, report.best)?
    } else {
        "Nothing was changed.".to_owned()
    };
    if args.json {
        eprintln!("{}", text::printable(&change));
        return Ok(());
    }
    print::text(&format!("\n{}", text::printable(&change)))
}

/// Sets the window in the user's settings, and describes the change.
fn apply(project: &Project, best: tune::Outcome) -> Result<String> {
    let option = format!("early-compact={}", best.window).parse()?;
    let outcome = install::set_option(&Target::here(Scope::User)?, &[option], false)?;
    let lines = match outcome.summary.as_str() {
        "" => vec!["That window is already set."],
        _ => vec![
            outcome.diff.trim_end(),
            "`tare uninstall --only early-compact` takes this back.",
        ],
    };
    let point = window::point(
        "",
        window::LARGE,
        &Knobs::of(&Settings::load(&project.root)),
    );
    let overridden = (point.tokens != best.compacts_at).then(|| {
        format!("But another setting or a variable still puts the compaction point at {} tokens here; `tare doctor` names it.", point.tokens)
    });
    let remarks = outcome
        .remarks
        .iter()
        .chain(&overridden)
        .map(String::as_str);
    Ok(lines
        .into_iter()
        .chain(remarks)
        .collect::<Vec<_>>()
        .join("\n"))
}
