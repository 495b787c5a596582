//! The views of `tare savings`.

use super::{Chart, Figure, Page, Section, Table};
use crate::format::{count, counted, tokens};
use crate::insight::savings::{Report, Sum};
use crate::ledger::Item;

const PROJECTS_SHOWN: usize = 8;
const DAYS_SHOWN: usize = 7;

/// What a part of the ledger is called.
pub(super) fn part(item: Item) -> &'static str {
    match item {
        Item::Output => "shortened output",
        Item::Failure => "shortened failures",
        Item::Reopened => "originals opened",
        Item::Files => "files named",
        Item::Notes => "notes recalled",
        Item::Packet => "resume packets",
        Item::Read => "read guard",
        Item::Startup => "smaller start-up",
        Item::ToolLoaded => "tools loaded",
        Item::Described => "descriptions given back",
        Item::Record => "records",
        Item::Slice => "slices",
    }
}

pub fn page(report: &Report) -> Page {
    let subtitle = if report.filters.is_empty() {
        "the whole ledger"
    } else {
        &report.filters
    };
    let page = Page::new("tare savings", subtitle);
    if report.parts.is_empty() {
        return page.section(headline(Section::new(""), report));
    }
    let days = report
        .days
        .iter()
        .rev()
        .take(DAYS_SHOWN)
        .map(|day| (day.name.as_str(), &day.sum));
    let projects = report
        .projects
        .iter()
        .take(PROJECTS_SHOWN)
        .map(|project| (project.name.as_str(), &project.sum));
    page.section(headline(Section::new(""), report))
        .section(Section::new("").table(parts(report)))
        .section(Section::new("").table(table(
            &heading("Day (UTC)", DAYS_SHOWN, report.days.len()),
            days,
        )))
        .section(Section::new("").table(table(
            &heading("Project", PROJECTS_SHOWN, report.projects.len()),
            projects,
        )))
        .section(Section::new("").note(METHOD))
}

/// For the usage page and the dashboard.
pub fn section(report: &Report) -> Section {
    let section = headline(Section::new("What tare saved"), report);
    if report.parts.is_empty() {
        return section;
    }
    let days = (report.days.iter())
        .filter_map(|day| Some((day.name.parse().ok()?, day.sum.net_tokens as f64)));
    let chart = Chart::by_day("Net tokens by day", &days.collect(), tokens)
        .filter(|chart| chart.labels.len() > 1);
    chart
        .into_iter()
        .fold(section.table(parts(report)), Section::chart)
        .note(METHOD)
}

const METHOD: &str = "Tokens are estimated, against what the client would have shown. Each is counted once, \
    though every later request would have carried it until a compaction.";

fn heading(name: &str, shown: usize, all: usize) -> String {
    if all > shown {
        format!("{name}, {shown} of {all}")
    } else {
        name.to_owned()
    }
}

fn headline(section: Section, report: &Report) -> Section {
    let net = report.total.net_tokens;
    let label = if net < 0 {
        "tokens net loss"
    } else {
        "tokens net saving"
    };
    let section = if report.parts.is_empty() {
        section.text(
            "Nothing has been saved or added yet. `tare replay` shows what tare would have saved.",
        )
    } else {
        section.figures([Figure::new(label, count(net.unsigned_abs()))])
    };
    let slices = &report.slices;
    section.notes((slices.events > 0).then(|| {
        format!(
            "Not in the total, since the agent might not have read the whole files: {} of {} tokens in all, from files of {}.",
            counted(slices.events, "slice"),
            count(slices.slice_tokens),
            count(slices.whole_file_tokens)
        )
    }))
}

fn parts(report: &Report) -> Table {
    table(
        "Part",
        report
            .parts
            .iter()
            .map(|group| (part(group.name), &group.sum)),
    )
}

fn table<'a>(heading: &str, rows: impl Iterator<Item = (&'a str, &'a Sum)>) -> Table {
    let mut table = Table::new([heading, "events", "without tare", "with tare", "net"]);
    for (name, sum) in rows {
        let net = format!(
            "{}{}",
            if sum.net_tokens < 0 { "-" } else { "" },
            count(sum.net_tokens.unsigned_abs())
        );
        table.row([
            name.to_owned(),
            count(sum.events),
            count(sum.without_tare_tokens),
            count(sum.with_tare_tokens),
            net,
        ]);
    }
    table
}
