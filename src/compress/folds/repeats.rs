//! Lines that repeat: the same line again, a passage seen before, and a program counting its steps.
//! Lines that differ in more than a step's number may be data, and all stay.

use rustc_hash::FxHashMap;

use crate::compress::page::{Cut, Edits, Line, Role, until};
use crate::compress::reducers::Context;
use crate::compress::scan;

/// The fewest bytes that a fold must save to be worth a note.
const MIN_BYTES: usize = 80;

const MIN_PASSAGE_LINES: usize = 3;

const MIN_STEPS: usize = 8;

const DONE: [&str; 7] = [
    "copied",
    "downloaded",
    "loaded",
    "processed",
    "resized",
    "scanned",
    "uploaded",
];

pub fn reduce(lines: &[Line], context: &Context, edits: &mut Edits) {
    let mut first_at: FxHashMap<&str, usize> = FxHashMap::default();
    let mut at = 0;
    while at < lines.len() {
        let earlier = *first_at.entry(lines[at].body()).or_insert(at);
        let folded = fold_run(lines, at, edits)
            .or_else(|| fold_passage(lines, earlier, at, context, edits))
            .or_else(|| fold_steps(lines, at, context, edits));
        at = folded.unwrap_or(at + 1);
    }
}

fn bytes(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.body().len() + 1).sum()
}

fn weight(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.weight).sum()
}

fn fold_run(lines: &[Line], at: usize, edits: &mut Edits) -> Option<usize> {
    let end = until(lines, at + 1, |line| line.text() != lines[at].text());
    if end - at < 3 || bytes(&lines[at + 1..end]) < MIN_BYTES / 2 {
        return None;
    }
    let count = weight(&lines[at..end]);
    edits.replace(
        at,
        format!("{} [×{count}]", lines[at].text().trim_end()),
        Cut::Repeats,
    );
    edits.drop_all(at + 1..end, Cut::Repeats);
    Some(end)
}

fn fold_passage(
    lines: &[Line],
    earlier: usize,
    at: usize,
    context: &Context,
    edits: &mut Edits,
) -> Option<usize> {
    // The passage is known by its first words, so they must be telling.
    if earlier == at || lines[at].body().len() < 12 || context.asked.has_matches {
        return None;
    }
    let pairs = lines[earlier..].iter().zip(&lines[at..]);
    let length = (pairs.take_while(|(old, new)| old.body() == new.body())).count();
    let passage = &lines[at..at + length];
    if length < MIN_PASSAGE_LINES || bytes(passage) < 2 * MIN_BYTES {
        return None;
    }
    let period = at - earlier;
    let note = if length >= period && length.is_multiple_of(period) {
        format!("[the last {period} lines, {} more times]", length / period)
    } else {
        let start = crate::text::head(lines[at].body(), 40);
        format!("[{length} lines as above, from: {start}]")
    };
    edits.insert(at, note, Role::Detail);
    edits.drop_all(at..at + length, Cut::Repeats);
    Some(at + length)
}

fn fold_steps(lines: &[Line], at: usize, context: &Context, edits: &mut Edits) -> Option<usize> {
    let first = lines[at].body();
    if lines[at].role != Role::Unknown || context.asked.has_matches || !is_step(first) {
        return None;
    }
    let template = scan::template(first);
    let end = until(lines, at + 1, |line| {
        scan::template(line.body()) != template
    });
    if end - at < MIN_STEPS || !scan::is_calm(first) {
        return Some(end).filter(|_| end - at >= MIN_STEPS);
    }
    let count = weight(&lines[at + 1..end - 1]);
    edits.insert(at + 1, format!("[{count} similar lines]"), Role::Detail);
    edits.drop_all(at + 1..end - 1, Cut::Similar);
    Some(end)
}

/// Whether a line reads as a step of some work: `Copying 12`, `[3/80] ...`, or a progress bar.
fn is_step(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace();
    let first = words.next().unwrap_or_default();
    let is_counter = |word: &str| {
        let counter = word.trim_matches(['[', ']', '(', ')', ':']).split_once('/');
        counter.is_some_and(|(step, all)| scan::is_number(step) && scan::is_number(all))
    };
    // Most verbs in the past tense, as in `Shipped order 7`, tell of a result.
    let is_verb =
        first.len() > 5 && first.ends_with("ing") && first.bytes().all(|b| b.is_ascii_alphabetic())
            || DONE.iter().any(|verb| first.eq_ignore_ascii_case(verb));
    let has_bar =
        || line.contains('%') && scan::contains_any(line, &["==", "##", "█", "━", "....."]);
    let is_progress = || first.eq_ignore_ascii_case("progress:");
    (is_verb || (first.starts_with('[') && is_counter(first)) || has_bar() || is_progress())
        && !line.contains(['\t', '='].as_slice()) | has_bar()
}
