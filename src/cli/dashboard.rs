//! `tare dashboard`.

use anyhow::Result;

use super::history::{self, RotOptions, Selection};
use super::print;
use crate::report::server::Server;
use crate::report::{self, Page};
use crate::resume::budget;
use crate::state::Project;

/// Serve usage, rot and the current context budget as a live page, on this machine only
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tare dashboard
  tare dashboard --port 8080 --since 7d --project .")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    options: RotOptions,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(args: Args) -> Result<()> {
    let project = Project::current()?;
    let page = || {
        let history = args.selection.load(args.options.watch_all())?;
        let page = history::whole_page(&history, &args.options, false);
        Ok(Page {
            title: "tare dashboard".to_owned(),
            ..page
        })
    };
    let budget = || {
        report::budget::section(
            budget::current(&project).map(|found| found.map(|(budget, _)| budget)),
        )
    };
    let first = page()?;
    let server = Server::bind(args.port.unwrap_or(0))?;
    print::text(&format!("http://{}/", server.address))?;
    eprintln!("Open that in a browser. Ctrl-C stops the dashboard.");
    server.run(first, page, budget);
    Ok(())
}
