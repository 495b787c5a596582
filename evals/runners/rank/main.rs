//! Ranking on public repositories: preparing indexes, fitting the model, and measuring it.
//!
//! `docs/autocontext.md` has the commands in order. A task is a line of JSON with `id`, `repo`,
//! `base_commit`, `prompt` and `gold`; a set is a file of them.

mod corpus;
mod derive;
mod fit;
mod measure;
mod minimize;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use corpus::Corpus;

#[derive(Parser)]
#[command(name = "run-rank")]
struct Cli {
    /// Clones of the repositories, each as OWNER+NAME or OWNER+NAME/repo
    #[arg(long)]
    clones: PathBuf,
    /// A scratch folder for checkouts and indexes
    #[arg(long)]
    work: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Index each commit that the sets name
    Prepare { sets: Vec<PathBuf> },
    /// Print more tasks, from the subjects of the commits that follow the sets' own
    Subjects { sets: Vec<PathBuf> },
    /// Print the typed prompts of a repository's transcripts as tasks
    Typed { repo: String, transcripts: PathBuf },
    /// Measure the model in src/rank/weights.rs
    Measure { sets: Vec<PathBuf> },
    /// Measure by cross-validation, then fit on everything
    Fit {
        sets: Vec<PathBuf>,
        /// Where to write the weights: src/rank/weights.rs
        #[arg(long)]
        write: Option<PathBuf>,
    },
    /// Cross-validate without each group of features
    Ablate { sets: Vec<PathBuf> },
    /// Check that a cold `tare rank` gives the prepared index's order, on every Nth task
    Verify {
        tare: PathBuf,
        every: usize,
        sets: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    let Cli {
        clones,
        work,
        command,
    } = Cli::parse();
    let corpus = Corpus::new(&clones, &work)?;
    match command {
        Command::Prepare { sets } => corpus.prepare(&corpus::read_sets(&sets)?),
        Command::Subjects { sets } => derive::subjects(&corpus, &corpus::read_sets(&sets)?),
        Command::Typed { repo, transcripts } => derive::typed(&corpus, &repo, transcripts),
        Command::Measure { sets } => measure::with_cases(&corpus, &sets, measure::shipped),
        Command::Fit { sets, write } => measure::with_cases(&corpus, &sets, |cases| {
            measure::cross_validated(cases);
            write.map_or(Ok(()), |path| fit::write(&fit::on_all(cases), &path))
        }),
        Command::Ablate { sets } => measure::with_cases(&corpus, &sets, measure::ablation),
        Command::Verify { tare, every, sets } => corpus.verify(
            &tare,
            corpus::read_sets(&sets)?.iter().step_by(every.max(1)),
        ),
    }
}
