//! The line that a test runner prints for each test that passed.

use crate::compress::page::{Cut, Edits, Line, body_at, until};
use crate::compress::reducers::Context;
use crate::compress::scan;

use super::test_report;

/// Up to this many stay as printed: the agent is looking at just those tests.
const FEW: usize = 3;

/// Without totals below them, this many ticks in a row are still taken for a test run cut short.
const MANY: usize = 20;

pub fn reduce(lines: &[Line], _: &Context, edits: &mut Edits) {
    let last_total = lines
        .iter()
        .rposition(|line| test_report::is_total(line.body()));
    let (mut passes, mut names) = (Vec::new(), Vec::new());
    let mut at = 0;
    while at < lines.len() {
        let end = until(lines, at, |line| !is_tick(line));
        if end > at {
            // Many programs tick off steps, and what they say of them matters.
            if last_total.is_some_and(|total| total >= end) || end - at >= MANY {
                passes.extend(at..end);
                suite_titles(lines, at, end, edits);
            }
            at = end;
            continue;
        }
        let above = at.wrapping_sub(1);
        if is_described_pass(body_at(lines, above), lines[at].body()) {
            passes.push(at);
            names.push(above);
        } else if is_pass(lines[at].body()) {
            passes.push(at);
            if is_opening(body_at(lines, above), lines[at].body()) {
                edits.drop(above, Cut::Progress);
            }
        }
        at += 1;
    }
    if passes.len() > FEW {
        edits.drop_all(passes, Cut::Passing);
        edits.drop_all(names, Cut::Progress);
    }
}

fn is_tick(line: &Line) -> bool {
    let body = line.body();
    scan::starts_with_any(body, &["✓ ", "✔ ", "√ "])
        && (line.indent() > 0 || scan::without_duration(body) != body)
        && !body.contains(" skipped")
}

fn is_pass(body: &str) -> bool {
    let is_file = || {
        body.strip_prefix("PASS ")
            .is_some_and(|file| file.contains('.'))
    };
    let is_pytest = || {
        let verdict = body.rsplit_once('[').filter(|_| body.ends_with("%]"));
        verdict.is_some_and(|(id, _)| id.trim_ascii_end().ends_with(" PASSED"))
            || (body.starts_with("[gw") && body.contains("] PASSED "))
            || (body.starts_with("PASSED ") && body.contains("::"))
    };
    scan::starts_with_any(body, &["(pass) ", "PASS [", "[       OK ] "])
        || (body.ends_with(" ... ok") && (body.starts_with("test") || body.contains(") ... ")))
        || (body.ends_with(" PASSED") && scan::contains_any(body, &[" > ", "::"]))
        || body.ends_with("..Passed")
        || body.ends_with("(no files to check)Skipped")
        || (body.ends_with(" sec") && body.contains(" Test ") && body.contains("   Passed "))
        || is_pytest()
        || is_file()
}

/// unittest prints a test with a docstring as its name, and below that the docstring and verdict.
fn is_described_pass(above: &str, body: &str) -> bool {
    let is_name = |(name, class): (&str, &str)| {
        name.starts_with("test") && class.ends_with(')') && !above[name.len() + 1..].contains(' ')
    };
    body.ends_with(" ... ok") && above.split_once(" (").is_some_and(is_name)
}

/// Whether `above` only announces the test that `pass` reports on.
fn is_opening(above: &str, pass: &str) -> bool {
    (above.starts_with("[ RUN      ] ") && pass.starts_with('['))
        || (above.starts_with("Start ") && pass.ends_with(" sec"))
}

/// Drops the titles above a run of ticks, unless something else stands under them too.
fn suite_titles(lines: &[Line], start: usize, end: usize, edits: &mut Edits) {
    let after = lines.get(end).filter(|line| !line.body().is_empty());
    let mut indent = lines[start].indent();
    for at in (0..start).rev() {
        let (line, body) = (&lines[at], lines[at].body());
        let is_title = (line.indent() + 2 == indent && !body.is_empty() && !is_tick(line))
            && (body.starts_with("▶ ")
                || line.indent() >= 2 && body.starts_with(char::is_alphanumeric));
        if !is_title || after.is_some_and(|after| after.indent() > line.indent()) {
            return;
        }
        edits.drop(at, Cut::Progress);
        indent = line.indent();
    }
}
