//! The views of `tare usage`.

use jiff::civil::Date;

use super::{Chart, Figure, Page, Section, Table, source};
use crate::format::{count, counted, percent, tokens, usd};
use crate::insight::stats::share;
use crate::insight::usage::{Group, Holder, Kind, Report, Totals};

const TITLE: &str = "tare usage";
const SCREEN_HOLDERS: usize = 7;
const SCREEN_GROUPS: usize = 2;
const SCREEN_PATH_CHARS: usize = 32;
const PAGE_ROWS: usize = 10;

/// A way to split the totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    Day,
    Project,
    Model,
    Conversation,
    Task,
    /// What the context held
    Context,
}

impl By {
    fn groups(self, report: &Report) -> (&'static str, &[Group]) {
        match self {
            Self::Day => ("Day", &report.days),
            Self::Project => ("Project", &report.projects),
            Self::Model => ("Model", &report.models),
            Self::Conversation => ("Conversation", &report.conversations),
            Self::Task => ("Task", &report.tasks),
            Self::Context => ("", &[]),
        }
    }
}

const DEAREST: [By; 4] = [By::Model, By::Project, By::Conversation, By::Task];

fn frame(report: &Report, sections: impl FnOnce() -> Vec<Section>) -> Page {
    let mut page = Page::new(TITLE, source::subtitle(&report.source));
    page.sections = match report.totals.requests {
        0 => vec![
            Section::new("")
                .text(source::nothing(&report.source))
                .notes(source::problems(&report.source)),
        ],
        _ => sections(),
    };
    page
}

/// What fits on a screen.
pub fn summary(report: &Report) -> Page {
    frame(report, || {
        let mut dearest = Table::new(["Most expensive (`--by` lists all)", "requests", "cost"]);
        for by in DEAREST {
            let (kind, groups) = by.groups(report);
            for group in groups.iter().take(SCREEN_GROUPS) {
                let name = if by == By::Project {
                    path_end(&group.name)
                } else {
                    name(group)
                };
                let cells = [
                    format!("{:<13}{name}", kind.to_lowercase()),
                    count(group.totals.requests),
                    cost(group),
                ];
                dearest.bar_row(cells, group.totals.usd);
            }
        }
        let totals = Section::new("").table(threads(report));
        vec![
            by_day(report).into_iter().fold(totals, Section::chart),
            Section::new("")
                .table(holders(report, SCREEN_HOLDERS))
                .note(startup(report)),
            Section::new("").table(dearest),
            Section::new("").notes(footnotes(report)),
        ]
    })
}

/// As much of a folder's path as a summary has room for.
fn path_end(path: &str) -> String {
    match path.char_indices().rev().nth(SCREEN_PATH_CHARS) {
        Some((start, first)) => format!("…{}", &path[start + first.len_utf8()..]),
        None => path.to_owned(),
    }
}

/// One whole table.
pub fn listing(report: &Report, by: By) -> Page {
    frame(report, || {
        let section = match by {
            By::Context => context(report, usize::MAX),
            _ => Section::new("").table(groups(report, by, usize::MAX)),
        };
        vec![section, Section::new("").notes(footnotes(report))]
    })
}

pub fn page(report: &Report) -> Page {
    frame(report, || {
        let figures = [
            Figure::new("cost", usd(report.totals.usd)),
            Figure::new("requests", count(report.totals.requests)),
            Figure::new("conversations", count(report.conversations.len() as u64)),
            Figure::new("tasks", count(report.tasks.len() as u64)),
        ];
        let totals = Section::new("Usage")
            .figures(figures)
            .table(threads(report));
        let totals = by_day(report).into_iter().fold(totals, Section::chart);
        let dearest = DEAREST
            .into_iter()
            .fold(Section::new("Most expensive"), |section, by| {
                section.table(groups(report, by, PAGE_ROWS))
            });
        vec![
            totals.notes(footnotes(report)),
            context(report, PAGE_ROWS),
            dearest,
        ]
    })
}

fn footnotes(report: &Report) -> impl Iterator<Item = String> {
    let side = &report.side_calls;
    let side = (side.requests > 0).then(|| {
        format!(
            "Not in the totals: {} by the client itself, such as for summaries, {}.",
            counted(side.requests, "request"),
            usd(side.usd)
        )
    });
    let undercounted = report.source.undercounted_requests;
    let undercounted = (undercounted * 100 > report.totals.requests).then(|| {
        format!(
            "Output is a lower bound: the client recorded only a part of it for {}.",
            counted(undercounted, "request")
        )
    });
    side.into_iter()
        .chain(undercounted)
        .chain([source::prices(&report.source)])
        .chain(source::problems(&report.source))
}

const COLUMNS: [&str; 5] = ["requests", "input", "cache write", "cache read", "output"];

fn cells(totals: &Totals) -> impl Iterator<Item = String> + use<> {
    let kinds = [
        totals.input_tokens,
        totals.cache_write_tokens,
        totals.cache_read_tokens,
        totals.output_tokens,
    ];
    [count(totals.requests)]
        .into_iter()
        .chain(kinds.map(|kind| tokens(kind as f64)))
}

fn threads(report: &Report) -> Table {
    let mut table = Table::new(["Recorded"].into_iter().chain(COLUMNS).chain(["cost"]));
    let mark = if report.source.estimated_models.is_empty() {
        ""
    } else {
        "~"
    };
    for (name, totals) in [
        ("main threads", &report.main),
        ("subagents", &report.subagents),
        ("total", &report.totals),
    ] {
        table.row(
            [name.to_owned()]
                .into_iter()
                .chain(cells(totals))
                .chain([format!("{mark}{}", usd(totals.usd))]),
        );
    }
    table
}

/// A prompt follows the start of its conversation's id, by which the transcript can be found.
fn name(group: &Group) -> String {
    let (id, prompt) = match (&group.title, &group.conversation) {
        (Some(title), _) => (&group.name, title),
        (_, Some(conversation)) => (conversation, &group.name),
        _ => return group.name.clone(),
    };
    format!("{}: {prompt}", crate::text::head(id, 8))
}

fn cost(group: &Group) -> String {
    format!(
        "{}{}",
        if group.estimated { "~" } else { "" },
        usd(group.totals.usd)
    )
}

fn groups(report: &Report, by: By, limit: usize) -> Table {
    let (kind, groups) = by.groups(report);
    let kind = if groups.len() > limit {
        format!("{kind} ({limit} of {})", count(groups.len() as u64))
    } else {
        kind.to_owned()
    };
    let mut table = Table::new(
        [kind.as_str()]
            .into_iter()
            .chain(COLUMNS)
            .chain(["cost", "in subagents"]),
    );
    for group in groups.iter().take(limit) {
        let subagents = match group.subagent_requests {
            0 => "-".to_owned(),
            _ => usd(group.subagent_usd),
        };
        table.row(
            [name(group)]
                .into_iter()
                .chain(cells(&group.totals))
                .chain([cost(group), subagents]),
        );
    }
    table
}

fn by_day(report: &Report) -> Option<Chart> {
    let days = (report.days.iter())
        .filter_map(|day| Some((day.name.parse::<Date>().ok()?, day.totals.usd)));
    Chart::by_day("Cost by day", &days.collect(), usd).filter(|chart| chart.labels.len() > 1)
}

fn holder_name(holder: &Holder) -> String {
    match holder.kind {
        Kind::Startup => "start-up",
        Kind::Conversation => "prompts, replies and calls",
        Kind::Client => "skills, reminders, hooks",
        Kind::Tool => return format!("{} results", holder.tool),
        Kind::ExpiredCache => "caches rebuilt after expiry",
        Kind::BrokenCache => "other cache misses",
        Kind::Output => "generating output",
        Kind::Subagents => "subagents",
    }
    .to_owned()
}

fn holders(report: &Report, limit: usize) -> Table {
    let mut table = Table::new(["Where the context went", "tokens", "cost", "share"]);
    let mut row = |name: String, count: f64, dollars: f64| {
        let count = if count > 0.0 {
            tokens(count)
        } else {
            String::new()
        };
        table.bar_row(
            [
                name,
                count,
                usd(dollars),
                percent(share(dollars, report.totals.usd)),
            ],
            dollars,
        );
    };
    let holders = &report.context.holders;
    let (shown, rest) = holders.split_at(if holders.len() <= limit.saturating_add(1) {
        holders.len()
    } else {
        limit
    });
    for holder in shown {
        row(holder_name(holder), holder.tokens, holder.usd);
    }
    if !rest.is_empty() {
        row(
            format!("{} others", rest.len()),
            0.0,
            rest.iter().map(|holder| holder.usd).sum(),
        );
    }
    table
}

fn startup(report: &Report) -> String {
    format!(
        "Start-up is the first request (median {} tokens). The split of what follows is estimated.",
        tokens(report.context.median_startup_tokens)
    )
}

fn context(report: &Report, limit: usize) -> Section {
    Section::new("Context")
        .table(holders(report, limit))
        .note(startup(report))
        .note(
            "Tokens are counted once, and cost covers every request that carried them. \
         A rebuilt cache is charged what it cost beyond reading it.",
        )
}
