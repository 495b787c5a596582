//! Logs. Routine lines of one template are counted. Every distinct error and warning stays, and so
//! does every line that is unlike the others.

use crate::compress::page::{Cut, Edits, Line, Role};
use crate::compress::reducers::Context;
use crate::compress::scan;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::compress::scan::Alarm;

const MIN_LINES: usize = 12;

/// A template with fewer lines than this keeps them all.
const MIN_GROUP: usize = 4;

/// Up to this many warnings or errors that differ only in numbers all stay whole.
const WHOLE_ALARMS: usize = 12;

/// More templates than this that differ only in names and paths are taken for one.
const MAX_VARIANTS: usize = 8;

const LEVELS: [&str; 12] = [
    "trace", "debug", "dbg", "info", "inf", "notice", "warn", "wrn", "warning", "error", "fatal",
    "critical",
];

/// A line of a log, and the lines up to the next.
type Entry = Range<usize>;

pub fn reduce(lines: &[Line], context: &Context, edits: &mut Edits) {
    if context.asked.has_matches || lines.len() < MIN_LINES {
        return;
    }
    let is_entry = |line: &Line| {
        let is_unmarked = context.asked.has_log && line.indent() == 0 && !line.body().is_empty();
        line.role == Role::Unknown
            && (is_log_line(line.body()) || is_unmarked)
            && !has_place(line.body())
    };
    let starts: Vec<usize> = (0..lines.len())
        .filter(|&at| is_entry(&lines[at]))
        .collect();
    if starts.len() < MIN_LINES {
        return;
    }
    let ends = starts.iter().skip(1).copied().chain([lines.len()]);
    let entries: Vec<Entry> = starts
        .iter()
        .zip(ends)
        .map(|(&start, end)| start..end)
        .collect();
    // Entries are alike only if what follows them, such as a stack trace, is the very same.
    let with_trail = |entry: &Entry, key: u64| {
        let trail = lines[entry.start + 1..entry.end].iter();
        trail.fold(key, |key, line| {
            scan::mix(key, xxh3_64(line.body().as_bytes()))
        })
    };
    let first_line = |entry: &Entry| lines[entry.start].body();
    let mut routine = Vec::new();
    for group in group_by(entries, |it| with_trail(it, scan::template(first_line(it)))) {
        match scan::severity(first_line(&group[0])) {
            Alarm::None => routine.push(group),
            _ => fold_alarms(lines, &group, edits),
        }
    }
    for variants in group_by(routine, |it| {
        with_trail(&it[0], variant_key(first_line(&it[0])))
    }) {
        if variants.len() <= if context.is_lean { 2 } else { MAX_VARIANTS } {
            variants
                .iter()
                .for_each(|group| fold_routine(lines, group, edits));
            continue;
        }
        // Among variants that recur, one that does not is the odd one out.
        let recurring = variants.iter().filter(|group| group.len() > 1).count();
        let keeps_rare = recurring * 10 >= variants.len() * 9;
        let common = variants
            .into_iter()
            .filter(|group| !keeps_rare || group.len() > 1);
        let mut all: Vec<Entry> = common.flatten().collect();
        all.sort_unstable_by_key(|entry| entry.start);
        fold_routine(lines, &all, edits);
    }
}

/// Groups in the order of their first items.
fn group_by<T>(items: Vec<T>, key: impl Fn(&T) -> u64) -> Vec<Vec<T>> {
    let mut index = FxHashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let at = *index.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(item);
    }
    groups
}

/// What the variants of one message share. In JSON that is the message, since all else is quoted.
fn variant_key(body: &str) -> u64 {
    let keys = ["\"msg\":", "\"message\":", "\"event\":", "msg="];
    let message = keys
        .iter()
        .find_map(|key| body.split_once(key)?.1.trim_start().strip_prefix('"'));
    let key = match message.and_then(|message| message.split('"').next()) {
        Some(message) => scan::loose_template(message),
        None if body.starts_with('{') => scan::template(body),
        None => scan::loose_template(body),
    };
    scan::mix(key, scan::failing_status(body).map_or(0, u64::from))
}

/// A line with a level near its start, or one of a web server's access log. A time alone is not
/// enough, since rows of data have times too.
pub fn is_log_line(body: &str) -> bool {
    let start = crate::text::head(body, 64);
    if start.starts_with('{') {
        return scan::contains_any(
            body,
            &["\"level\":", "\"severity\":", "\"levelname\":", "\"lvl\":"],
        ) && scan::contains_any(body, &["\"msg\":", "\"message\":", "\"event\":"]);
    }
    let has_time = || {
        start.as_bytes().windows(6).any(|it| {
            matches!(
                it,
                [
                    b'0'..=b'9',
                    b':',
                    b'0'..=b'5',
                    b'0'..=b'9',
                    b':',
                    b'0'..=b'6'
                ]
            )
        })
    };
    let is_level = |word: &str| LEVELS.iter().any(|level| word.eq_ignore_ascii_case(level));
    let mut words = start
        .split([' ', '[', ']', ':', '=', '<', '>'])
        .filter(|word| !word.is_empty());
    let first = words.clone().next().unwrap_or_default();
    (is_level(first)
        && (first.starts_with(char::is_uppercase) && first.ends_with(char::is_uppercase)
            || start.starts_with('[')))
        || has_time()
            && !is_table_row(body)
            && (words.any(is_level) || body.contains(" HTTP/") || is_stamped_prose(body))
}

/// Whether the line is a diagnostic, in which the numbers are the point.
fn has_place(body: &str) -> bool {
    let message = body.strip_prefix('[').and_then(|it| it.split_once("] "));
    scan::split_place(message.map_or(body, |(_, message)| message)).is_some()
}

fn is_table_row(body: &str) -> bool {
    let is_key = |first: &str| first.len() < 8 && scan::is_number(first);
    body.split(' ').next().is_some_and(is_key)
        || body.starts_with('|')
        || body.bytes().filter(|&b| b == b'\t').count() > 3
}

/// A date or a syslog stamp, and then words.
fn is_stamped_prose(body: &str) -> bool {
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|b| b.is_ascii_lowercase());
    let starts_with_stamp = crate::text::head(body, 8)
        .bytes()
        .any(|b| b.is_ascii_digit());
    starts_with_stamp && !body.contains(['|', '\t']) && body.split(' ').filter(is_word).count() >= 3
}

fn weight(lines: &[Line], group: &[Entry]) -> usize {
    group.iter().map(|entry| lines[entry.start].weight).sum()
}

/// Puts the size of a group after its first line.
fn count(lines: &[Line], group: &[Entry], cut: Cut, edits: &mut Edits) {
    let word = if cut == Cut::Similar { " similar" } else { "" };
    let (first, count) = (group[0].start, weight(lines, group));
    edits.replace(
        first,
        format!("{} [×{count}{word}]", lines[first].text().trim_end()),
        cut,
    );
}

/// Keeps the first entry with the count, one with an outsized value, and the log's last.
fn fold_routine(lines: &[Line], group: &[Entry], edits: &mut Edits) {
    if weight(lines, group) < MIN_GROUP {
        return;
    }
    let length = |entry: &Entry| lines[entry.start].body().len();
    let longest = group.iter().map(length).max().unwrap_or_default();
    let is_alone = group.iter().filter(|it| length(it) + 2 > longest).count() == 1;
    count(lines, group, Cut::Similar, edits);
    let is_kept =
        |entry: &Entry| (is_alone && length(entry) == longest) || entry.end == lines.len();
    let dropped = group[1..].iter().filter(|entry| !is_kept(entry));
    edits.drop_all(dropped.flat_map(Entry::clone), Cut::Similar);
}

/// Of many entries that differ only in numbers, keeps the first, the last, and all the numbers.
fn fold_alarms(lines: &[Line], group: &[Entry], edits: &mut Edits) {
    let words = |entry: &Entry| without_time(lines[entry.start].body());
    let mut fold = |group: &[Entry], cut| {
        count(lines, group, cut, edits);
        let middle = group.get(1..group.len() - 1).unwrap_or_default();
        edits.drop_all(middle.iter().flat_map(Entry::clone), cut);
    };
    let distinct = group_by(group.to_vec(), |entry| xxh3_64(words(entry).as_bytes()));
    if distinct.len() <= WHOLE_ALARMS {
        let repeated = distinct
            .iter()
            .filter(|same| weight(lines, same) >= MIN_GROUP);
        return repeated.for_each(|same| fold(same, Cut::Repeats));
    }
    fold(group, Cut::Similar);
    let first: FxHashSet<&str> = words(&group[0]).split(' ').collect();
    let own_words = |same: &Vec<Entry>| {
        let own = words(&same[0])
            .split(' ')
            .filter(|word| !first.contains(word));
        own.collect::<Vec<_>>().join(" ")
    };
    let values: Vec<String> = distinct[1..].iter().map(own_words).collect();
    edits.insert(
        group[0].start + 1,
        format!(" [others with {}]", values.join("; ")),
        Role::Detail,
    );
}

/// What follows the time of day, if the line has one near its start.
fn without_time(body: &str) -> &str {
    let start = crate::text::head(body, 64).as_bytes();
    let colon = start
        .windows(4)
        .position(|it| matches!(it, [b':', b'0'..=b'5', b'0'..=b'9', b':']));
    colon.map_or(body, |at| {
        body[at..].trim_start_matches(|c: char| c.is_ascii_digit() || ":.,".contains(c))
    })
}
