//! The label that a task runner or CI puts in front of every line. It is stated once, which also
//! lets the other reducers recognise the tool behind it.

use crate::compress::page::{Cut, Edits, Line, Role};
use crate::compress::reducers::Context;
use crate::compress::scan;

const MIN_LINES: usize = 6;

pub fn reduce(lines: &[Line], _: &Context, edits: &mut Edits) {
    let mut start = 0;
    while start < lines.len() {
        let Some((label, _)) = split_label(lines[start].text()) else {
            start += 1;
            continue;
        };
        let rests: Vec<&str> = (lines[start..].iter())
            .map_while(|line| split_label(line.text()).filter(|(own, _)| *own == label))
            .map(|(_, rest)| rest)
            .collect();
        let end = start + rests.len();
        if rests.len() >= MIN_LINES {
            edits.insert(
                start,
                format!("[from {}]", scan::squeeze(label)),
                Role::Heading,
            );
            for (at, rest) in (start..).zip(rests) {
                edits.replace(at, rest, Cut::Layout);
            }
            if end < lines.len() && split_label(lines[end].text()).is_none() {
                edits.insert(
                    end,
                    format!("[end of {}]", scan::squeeze(label)),
                    Role::Heading,
                );
            }
        }
        start = end;
    }
}

fn split_label(line: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_lowercase() || c == '@')
            && (name.bytes()).all(|b| b.is_ascii_alphanumeric() || b":-_/@".contains(&b))
    };
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    if let Some(name) = first.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        let is_level = matches!(name, "info" | "debug" | "trace" | "notice");
        return (is_name(name) && !is_level && scan::is_calm(name)).then_some((name, rest));
    }
    // Turborepo's `package:task:`.
    if let Some(name) = first.strip_suffix(':')
        && let Some((_, task)) = name.split_once(':')
    {
        return (is_name(name) && is_name(task) && !name.contains("::")).then_some((name, rest));
    }
    split_workflow_label(line)
}

/// GitHub Actions' `job<tab>step<tab>2026-02-04T07:13:56.9618663Z text`.
fn split_workflow_label(line: &str) -> Option<(&str, &str)> {
    let end = memchr::memchr_iter(b'\t', line.as_bytes()).nth(1)?;
    let rest = line[end + 1..].trim_start_matches('\u{feff}');
    let (time, text) = rest.split_once(' ').unwrap_or((rest, ""));
    let is_time = time.len() == 28 && time.ends_with('Z') && time.as_bytes()[10] == b'T';
    is_time.then_some((&line[..end], text))
}
