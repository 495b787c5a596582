//! The arguments and the loading that the reports on transcripts share.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::print;
use crate::host::{transcript, window};
use crate::insight::history::{Filter, History, Watch};
use crate::insight::rot::Rereads;
use crate::insight::{rot, savings, usage};
use crate::ledger;
use crate::prices::Prices;
use crate::report::{self, Page, Section};
use crate::text;

/// How far back a report goes when it is given no path.
const DEFAULT_DAYS: i32 = 30;
/// A shorter scan shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

/// Which transcripts to read.
#[derive(Debug, clap::Args)]
pub struct Selection {
    /// Transcripts, or folders to search [default: Claude Code's own, for the last 30 days]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    filters: Filters,
    /// Only models with this in their name
    #[arg(long, value_name = "TEXT")]
    model: Option<String>,
}

#[derive(Debug, clap::Args)]
pub struct Filters {
    /// The first day: 2026-03-01, 7d (the last seven days) or all
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    since: Option<Day>,
    /// The last day, included
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    until: Option<Day>,
    /// Only projects in this folder (`.` for here), or with this in their path
    #[arg(long, value_name = "FOLDER|TEXT")]
    project: Option<String>,
}

#[derive(Clone, Copy, Debug)]
enum Day {
    On(Date),
    /// The first of this many days that end today.
    Last(i32),
    All,
}

fn parse_day(word: &str) -> Result<Day> {
    let word = word.trim().to_ascii_lowercase();
    let days = word.strip_suffix('d').and_then(|days| days.parse().ok());
    Ok(match days.filter(|days| (1..100_000).contains(days)) {
        Some(days) => Day::Last(days),
        None if word == "all" => Day::All,
        None => Day::On(
            word.parse()
                .ok()
                .context("use a date such as 2026-03-01, a number of days such as 7d, or all")?,
        ),
    })
}

impl Filters {
    pub fn filter(&self, zone: TimeZone) -> Result<Filter> {
        self.filter_since(self.since, zone)
    }

    fn filter_since(&self, since: Option<Day>, zone: TimeZone) -> Result<Filter> {
        let today = zone.to_datetime(Timestamp::now()).date();
        let date = |day: Option<Day>| match day? {
            Day::On(date) => Some(date),
            Day::Last(days) => Some(today.saturating_sub(Span::new().days(days - 1))),
            Day::All => None,
        };
        let (since, until) = (date(since), date(self.until));
        ensure!(
            since.zip(until).is_none_or(|(since, until)| since <= until),
            "--since is after --until"
        );
        let project = self.project.as_ref().map(|project| {
            let is_relative =
                Path::new(project).starts_with(".") || Path::new(project).starts_with("..");
            let folder = Path::new(project)
                .canonicalize()
                .ok()
                .filter(|_| is_relative);
            folder.map_or_else(|| project.clone(), |folder| folder.display().to_string())
        });
        Ok(Filter {
            since,
            until,
            project,
            model: None,
            zone,
        })
    }
}

impl Selection {
    pub fn load(&self, watch: Watch) -> Result<History> {
        let is_open = self.paths.is_empty() && self.filters.until.is_none();
        let since = self
            .filters
            .since
            .or(is_open.then_some(Day::Last(DEFAULT_DAYS)));
        let filter = Filter {
            model: self.model.clone(),
            ..self.filters.filter_since(since, TimeZone::system())?
        };
        // indicatif draws only on a terminal.
        let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(
            "Reading transcripts {wide_bar} {bytes}/{total_bytes}",
        )?);
        let start = Instant::now();
        let progress = |done, total| {
            if start.elapsed() > PATIENCE {
                bar.set_length(total);
                bar.set_position(done);
            }
        };
        let history = History::load(&self.paths, filter, watch, &Prices::load()?, &progress);
        bar.finish_and_clear();
        history
    }
}

/// How rot is measured.
#[derive(Debug, Default, clap::Args)]
pub struct RotOptions {
    /// The context window, such as 200k, in place of each model's own
    #[arg(long, value_name = "TOKENS", value_parser = parse_window)]
    pub window: Option<u64>,
    /// Count any second Read of a path as a re-read
    #[arg(long)]
    loose_rereads: bool,
}

fn parse_window(word: &str) -> Result<u64> {
    window::parse_tokens(word).context("use a number of tokens such as 200000, 200k or 1M")
}

impl RotOptions {
    pub fn rereads(&self) -> Rereads {
        if self.loose_rereads {
            Rereads::Loose
        } else {
            Rereads::Strict
        }
    }

    /// What [`whole_page`] needs.
    pub fn watch_all(&self) -> Watch<'static> {
        Watch {
            growth: true,
            signals: Some(self.rereads()),
            ..Watch::default()
        }
    }
}

/// Usage, rot and the ledger on one page, with rot first if asked.
pub fn whole_page(history: &History, options: &RotOptions, rot_first: bool) -> Page {
    let usage = report::usage::page(&usage::report(history));
    let rot = report::rot::page(&rot::report(history, options.window, options.rereads()));
    let (mut page, mut other) = if rot_first {
        (rot, usage)
    } else {
        (usage, rot)
    };
    page.sections.append(&mut other.sections);
    page.section(match ledger::books() {
        Ok(books) => report::savings::section(&savings::report(&books, &history.filter)),
        Err(error) => Section::new("What tare saved").text(format!("{error:#}")),
    })
}

/// `--html a.jsonl` is a PATH that lost its place, and must not be replaced.
pub fn parse_page(word: &str) -> Result<PathBuf> {
    let path = PathBuf::from(word);
    ensure!(
        !path.is_dir() && !transcript::is_transcript(&path),
        "this takes the page to write; put a transcript or a folder before --html"
    );
    Ok(path)
}

pub fn write_page(page: &Page, path: &Path) -> Result<()> {
    page.write_html(path)?;
    eprintln!("Wrote {}", text::one_line(&path.to_string_lossy()));
    Ok(())
}

pub fn show(page: &Page) -> Result<()> {
    print::text(&page.terminal(report::terminal_width()))
}
