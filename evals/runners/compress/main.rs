//! Measures compression: `cargo run --release --example run-compress -- --help`.

mod calibrate;
#[path = "../../compress/cases.rs"]
mod cases;
mod table;
mod transcripts;

use std::path::PathBuf;

use clap::Parser;
use tare::config::Profile;

#[derive(Parser)]
enum Task {
    /// Tokens saved and needed facts kept on the captured cases, by kind
    Cases {
        /// One row for each case, and every lost fact
        #[arg(long)]
        each: bool,
    },
    /// What the model gets for each case whose name holds one of these
    Show {
        names: Vec<String>,
        #[arg(long, value_enum, default_value_t)]
        profile: Profile,
    },
    /// Characters saved and used facts kept on the Bash results of real transcripts
    Transcripts {
        /// Transcripts, or folders of them; each gets a row
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        #[arg(long, value_enum, default_value_t)]
        profile: Profile,
        /// Write each result, its short form and its lost facts to this file, as JSON lines
        #[arg(long)]
        dump: Option<PathBuf>,
    },
    /// Fit the token estimate's table to cl100k, on the cases and on the text files under PATHS
    Calibrate { paths: Vec<PathBuf> },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Cases { each } => table::print(each),
        Task::Show { names, profile } => {
            let is_named = |case: &&cases::Case| names.iter().any(|name| case.name.contains(name));
            for case in cases::all().iter().filter(is_named) {
                println!("#### {}\n{}", case.name, case.result(profile));
            }
        }
        Task::Transcripts {
            paths,
            profile,
            dump,
        } => transcripts::print(&paths, profile, dump.as_deref())?,
        Task::Calibrate { paths } => calibrate::print(&paths),
    }
    Ok(())
}

fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
