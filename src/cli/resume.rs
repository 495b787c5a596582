//! `tare resume`.

use std::path::PathBuf;

use anyhow::Result;

use super::print;
use crate::config::Config;
use crate::resume::{self, Which};
use crate::state::Project;

/// Print the resume packet: the goal, the rules, the edited files and what is left to do
///
/// Inside a conversation that has done something, it is that conversation's. After /clear, in a
/// new conversation or in a terminal, it is that of the project's latest one.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tare resume
  tare resume --previous
  tare resume --transcript conversation.jsonl --budget 400")]
pub struct Args {
    /// Build it from this transcript
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// Pass over the conversation that this is run from
    #[arg(long, conflicts_with = "transcript")]
    previous: bool,
    /// Its size, which what is always kept may exceed [default: 800, or resume_budget]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let project = Project::current()?;
    let budget = (args.budget).unwrap_or_else(|| Config::load(&project).resume_budget);
    let which = match &args.transcript {
        Some(path) => Which::Transcript(path),
        None if args.previous => Which::Previous,
        None => Which::Likeliest,
    };
    let (packet, transcript) = resume::find(&project, which, budget)?;
    if !args.json {
        return print::text(&packet.text);
    }
    let mut report = serde_json::to_value(packet)?;
    report["transcript"] = transcript.to_string_lossy().into();
    print::json(&report)
}
