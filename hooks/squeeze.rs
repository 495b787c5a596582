//! `tare-hook squeeze CODE SCRIPT`, run by the exit trap with the command's own stdout.

use anyhow::{Context, Result};
use tare::config::{Config, Part};
use tare::host::capture::Capture;
use tare::host::output::Limits;
use tare::host::settings::Settings;
use tare::ledger::{self, Entry, Item};
use tare::originals::{self, Output, Run};
use tare::state::Project;
use tare::tokens;
use tare::trap::health::{self, Outcome};
use tare::trap::{pending, spool};

use crate::process;

pub fn run(code: &str, script: &str) -> Result<()> {
    let exit_code = code.parse().context("squeeze needs an exit code")?;
    let mut capture = Capture::behind_stdout()
        .inspect_err(|_| drop(health::note(Outcome::UnexpectedCapture)))
        .context("the trap left a failing command's output alone")?;
    let Some(pending) = pending::take(&capture.scratch, &capture.path, script) else {
        return Ok(());
    };
    let project = Project::of(&pending.cwd);
    let config = Config::load(&project);
    if !config.is_on(Part::Failures) {
        return Ok(());
    }
    let limits = match Limits::can_matter(capture.length) {
        true => Limits::from_settings(&Settings::load(&project.root)),
        false => Limits::default(),
    };
    let run = Run {
        command: &pending.command,
        exit_code,
        config: &config,
        limits,
        scratch: &capture.scratch,
    };
    let Some(short) = originals::shorten(Output::File(&capture.file, capture.length), &run)? else {
        return Ok(());
    };
    // A child of the command may go on writing, and must start on a line of its own.
    if process::uninterrupted(|| capture.replace(&format!("{}\n", short.text)))? {
        let entry = Entry::new(
            Item::Failure,
            short.shown_tokens,
            tokens::estimate(&short.text),
        );
        ledger::record(&project, entry).or_else(|_| spool::leave(&capture.scratch, entry))?;
    }
    Ok(())
}
