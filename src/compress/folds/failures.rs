//! Failures with one cause. The first is shown whole. One with the same report is only named under
//! it, and one whose report has the same template keeps just the lines that differ.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compress::page::{Cut, Edits, Line, Role, until};
use crate::compress::reducers::Context;
use crate::compress::scan;

/// Up to this many alike failures keep their whole heading. More lose their verdict and file.
pub const FULL_NAMES: usize = 6;

struct Group {
    head: usize,
    report: Range<usize>,
    alike: Vec<usize>,
}

pub fn reduce(lines: &[Line], context: &Context, edits: &mut Edits) {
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
        let shared = (last_shown.clone())
            .and_then(|shown| Some((shared_lines(lines, &shown, &report)?, shown)));
        match shared {
            Some((shared, shown)) => {
                let title = format!("{} [as above, but]", lines[head].body());
                edits.replace(head, title, Cut::Repeats);
                edits.drop_all(shared, Cut::Repeats);
                let said: FxHashSet<&str> = lines[shown].iter().map(Line::body).collect();
                let is_spare = |&at: &usize| {
                    lines[at].role == Role::Detail
                        && (context.is_lean || said.contains(lines[at].body()))
                };
                edits.drop_all(report.clone().filter(is_spare), Cut::Repeats);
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
    let names: Vec<&str> = names.filter(|name| *name != first).collect();
    let count = names.len();
    let note = match first.starts_with("goroutine ") {
        _ if count == 0 => return,
        true => format!("[{count} more goroutines alike]"),
        false => format!(
            "[{} fail alike; the {count} others:] {}",
            count + 1,
            list(first, &names)
        ),
    };
    edits.insert(group.report.end, note, Role::Body);
}

/// The titles that follow `first`. A long list states a verdict and a file only where they change.
pub fn list(first: &str, titles: &[&str]) -> String {
    if titles.len() <= FULL_NAMES {
        return titles.join(", ");
    }
    let mut above = split_title(first);
    let names = titles.iter().map(|&title| {
        let (start, name, end) = split_title(title);
        let is_shared = (start, end) == (above.0, above.2);
        above = (start, name, end);
        if is_shared { name } else { title }
    });
    names.collect::<Vec<_>>().join(", ")
}

/// The verdict and file before a test's name, the name with its suites, and the verdict after it.
fn split_title(title: &str) -> (&str, &str, &str) {
    let ends = [" ... FAILED", " FAILED", " at setup", " at teardown"];
    let rest = (ends.iter().find_map(|end| title.strip_suffix(end))).unwrap_or(title);
    let starts = [
        "--- FAIL: ",
        "FAIL: ",
        "ERROR: ",
        "FAILED ",
        "ERROR ",
        "FAIL ",
        "test ",
        "● ",
        "✖ ",
        "(fail) ",
    ];
    let name = (starts.iter().find_map(|start| rest.strip_prefix(start)))
        .unwrap_or(rest)
        .trim_start();
    let is_file = |file: &str| file.contains('.') && !file.contains([' ', '[']);
    let after_file = |mark| name.split_once(mark).filter(|(file, _)| is_file(file));
    let name = after_file("::")
        .or_else(|| after_file(" > "))
        .map_or(name, |(_, name)| name);
    (&rest[..rest.len() - name.len()], name, &title[rest.len()..])
}
