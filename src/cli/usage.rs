//! `tare usage`.

use std::path::PathBuf;

use anyhow::Result;

use super::history::{self, RotOptions, Selection};
use super::print;
use crate::insight::history::Watch;
use crate::insight::usage;
use crate::report::usage::{self as view, By};

/// Show where the tokens and the money went
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tare usage
  tare usage --since 7d --project . --by task
  tare usage --html usage.html
  tare usage ~/old-transcripts --json")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// List every row of one table
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    by: Option<By>,
    /// Print every table as JSON
    #[arg(long)]
    json: bool,
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "tare-usage.html")]
    #[arg(value_parser = history::parse_page)]
    html: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let options = RotOptions::default();
    let watch = match args.html {
        Some(_) => options.watch_all(),
        None => Watch {
            growth: true,
            ..Watch::default()
        },
    };
    let history = args.selection.load(watch)?;
    if let Some(path) = &args.html {
        history::write_page(&history::whole_page(&history, &options, false), path)?;
    }
    let report = usage::report(&history);
    match (args.json, args.by) {
        (true, _) => print::json(&report),
        (_, Some(by)) => history::show(&view::listing(&report, by)),
        (_, None) => history::show(&view::summary(&report)),
    }
}
