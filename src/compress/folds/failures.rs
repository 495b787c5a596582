//! Failures with one cause. The first is shown whole. One with the same report is only named under
//! it, and one whose report has the same template keeps just the lines that differ.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::compress::page::{Cut, Edits, Line, Role, until};
use crate::compress::reducers::Context;
use crate::compress::scan;

/// Up to this many alike failures keep their whole heading. More lose the part that they share.
const FULL_NAMES: usize = 6;

struct Group {
    head: usize,
    report: Range<usize>,
    alike: Vec<usize>,
}

pub fn reduce(lines: &[Line], _: &Context, edits: &mut Edits) {
    let mut groups: Vec<Group> = Vec::new();
    let mut by_text: FxHashMap<u64, usize> = FxHashMap::default();
    let mut last_shown: Option<Range<usize>> = None;
    for head in (0..lines.len()).filter(|&at| lines[at].role == Role::Failure) {
        let report = head + 1..until(lines, head + 1, |line| !line.is_inside());
        if essence(lines, &report).next().is_none() {
            continue;
        }
        let text = essence(lines, &report).fold(0, |hash, at| scan::mix(hash, exact(&lines[at])));
        // Vitest stacks the titles of the failures that share a report.
        let is_stacked = |at: &usize| {
            lines[*at].role == Role::Failure && lines[*at].body().starts_with("FAIL  ")
        };
        let first = (0..head)
            .rev()
            .take_while(is_stacked)
            .last()
            .unwrap_or(head);
        if let Some(&group) = by_text.get(&text) {
            groups[group].alike.extend(first..=head);
            edits.drop_all(first..report.end, Cut::Repeats);
            continue;
        }
        by_text.insert(text, groups.len());
        match (last_shown.as_ref()).and_then(|shown| shared_lines(lines, shown, &report)) {
            Some(shared) => {
                let title = format!("{} [as above, but]", lines[head].body());
                edits.replace(head, title, Cut::Repeats);
                edits.drop_all(shared, Cut::Repeats);
            }
            None => last_shown = Some(report.clone()),
        }
        edits.drop_all(first..head, Cut::Repeats);
        let alike = (first..head).collect();
        groups.push(Group {
            head,
            report,
            alike,
        });
    }
    for group in &groups {
        name_alike(lines, group, edits);
    }
}

/// The lines of a report that say what went wrong.
fn essence<'a>(lines: &'a [Line], report: &Range<usize>) -> impl Iterator<Item = usize> + 'a {
    report.clone().filter(|&at| lines[at].role != Role::Detail)
}

/// A hash of a line, less the addresses of objects, which differ from run to run.
fn exact(line: &Line) -> u64 {
    let mut parts = line.body().split(" at 0x");
    let first = parts.next().unwrap_or_default();
    let rests = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_hexdigit()));
    (std::iter::once(first).chain(rests)).fold(0, |hash, part| {
        scan::mix(hash, xxhash_rust::xxh3::xxh3_64(part.as_bytes()))
    })
}

/// The lines of `report` that `shown` has too, if the two are of one template and that pays.
fn shared_lines(lines: &[Line], shown: &Range<usize>, report: &Range<usize>) -> Option<Vec<usize>> {
    if essence(lines, shown).count() != essence(lines, report).count() {
        return None;
    }
    let mut shared = Vec::new();
    for (old, new) in essence(lines, shown).zip(essence(lines, report)) {
        let (old_text, new_text) = (lines[old].body(), lines[new].body());
        let is_changed_value =
            |text: &str| text.trim_start_matches(['E', ' ']).starts_with(['+', '-']);
        if exact(&lines[old]) == exact(&lines[new]) {
            shared.push(new);
        } else if scan::loose_template(old_text) != scan::loose_template(new_text)
            && !(is_changed_value(old_text) && is_changed_value(new_text))
        {
            return None;
        }
    }
    let bytes: usize = shared.iter().map(|&at| lines[at].body().len()).sum();
    (bytes >= 50).then_some(shared)
}

fn name_alike(lines: &[Line], group: &Group, edits: &mut Edits) {
    let title = |at: usize| scan::without_duration(lines[at].body());
    let first = title(group.head);
    let names = group.alike.iter().map(|&at| title(at));
    let mut names: Vec<&str> = names.filter(|name| *name != first).collect();
    let count = names.len();
    if count == 0 {
        return;
    }
    if count > FULL_NAMES {
        let (start, end) = shared_ends(first, &names);
        for name in &mut names {
            *name = name
                .get(start..name.len().saturating_sub(end))
                .unwrap_or(name);
        }
    }
    let note = match first.starts_with("goroutine ") {
        true => format!("[{count} more goroutines alike]"),
        false => format!(
            "[{} fail alike; the {count} others:] {}",
            count + 1,
            names.join(", ")
        ),
    };
    edits.insert(group.report.end, note, Role::Body);
}

/// The lengths of the start (a file, a suite) and the end (a verdict) that all names share.
fn shared_ends(first: &str, names: &[&str]) -> (usize, usize) {
    let separators = ["::", " > ", " › ", "FAIL: ", "ERROR: ", "test ", "FAILED "];
    let start = (separators.iter().flat_map(|it| first.match_indices(it)))
        .map(|(at, separator)| at + separator.len())
        .filter(|&end| names.iter().all(|name| name.starts_with(&first[..end])))
        .max();
    let end = [" ... FAILED", " FAILED"]
        .into_iter()
        .find(|end| names.iter().all(|name| name.ends_with(end)));
    (start.unwrap_or(0), end.map_or(0, str::len))
}
