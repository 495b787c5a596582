//! `tare savings`.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::history::{self, Filters};
use super::print;
use crate::insight::savings;
use crate::ledger;
use crate::report;

/// Show what the hooks have saved, net of all that they added
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tare savings
  tare savings --since 7d --project .")]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    /// Print every part, day and project as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    // The ledger's days are in UTC, since a hook cannot afford to look up a time zone.
    let report = savings::report(&ledger::books()?, &args.filters.filter(TimeZone::UTC)?);
    if args.json {
        print::json(&report)
    } else {
        history::show(&report::savings::page(&report))
    }
}
