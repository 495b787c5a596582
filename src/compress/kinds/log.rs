//! Logs. Routine lines of one template are counted. Every distinct error and warning stays, and so
//! does every line that is unlike the others.

use crate::compress::page::{Cut, Edits, Line, Role};
use crate::compress::reducers::Context;
use crate::compress::scan;

use rustc_hash::{FxHashMap, FxHashSet};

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

pub fn reduce(lines: &[Line], context: &Context, edits: &mut Edits) {
    if context.asked.has_matches || lines.len() < MIN_LINES {
        return;
    }
    let is_entry = |line: &Line| {
        line.role == Role::Unknown
            && (is_log_line(line.body()) || context.asked.has_log && line.indent() == 0)
    };
    let entries: Vec<usize> = (0..lines.len())
        .filter(|&at| is_entry(&lines[at]))
        .collect();
    if entries.len() < MIN_LINES {
        return;
    }
    let mut routine = Vec::new();
    for group in group_by(entries, |&at| scan::template(lines[at].body())) {
        match severity(lines[group[0]].body()) {
            Alarm::None => routine.push(group),
            _ => fold_alarms(lines, &group, edits),
        }
    }
    for variants in group_by(routine, |group| variant_key(lines[group[0]].body())) {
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
        let mut all: Vec<usize> = common.flatten().collect();
        all.sort_unstable();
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
    match message.and_then(|message| message.split('"').next()) {
        Some(message) => scan::loose_template(message),
        None if body.starts_with('{') => scan::template(body),
        None => scan::loose_template(body),
    }
}

/// A line with a level near its start, or one of a web server's access log. A time alone is not
/// enough, since rows of data have times too.
fn is_log_line(body: &str) -> bool {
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

fn is_table_row(body: &str) -> bool {
    body.starts_with('|') || body.bytes().filter(|&b| b == b'\t').count() > 3
}

/// A date or a syslog stamp, and then words.
fn is_stamped_prose(body: &str) -> bool {
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|b| b.is_ascii_lowercase());
    let starts_with_stamp = crate::text::head(body, 8)
        .bytes()
        .any(|b| b.is_ascii_digit());
    starts_with_stamp && !body.contains(['|', '\t']) && body.split(' ').filter(is_word).count() >= 3
}

fn severity(body: &str) -> Alarm {
    let has_failing_status = || {
        let status = body
            .split_once(" HTTP/")
            .and_then(|(_, rest)| rest.split(' ').nth(1));
        status.is_some_and(|status| status.starts_with('5'))
    };
    match scan::alarm(body) {
        Alarm::None if has_failing_status() => Alarm::Error,
        alarm => alarm,
    }
}

fn count_note(lines: &[Line], group: &[usize], word: &str) -> String {
    let count: usize = group.iter().map(|&at| lines[at].weight).sum();
    format!("{} [×{count}{word}]", lines[group[0]].text().trim_end())
}

/// Keeps the first line with the count, a line with an outsized value, and the log's last line.
fn fold_routine(lines: &[Line], group: &[usize], edits: &mut Edits) {
    if group.iter().map(|&at| lines[at].weight).sum::<usize>() < MIN_GROUP {
        return;
    }
    let length = |at: usize| lines[at].body().len();
    let longest = group.iter().copied().max_by_key(|&at| length(at));
    let outlier = longest.filter(|&longest| {
        group
            .iter()
            .all(|&at| at == longest || length(at) + 2 <= length(longest))
    });
    edits.replace(group[0], count_note(lines, group, " similar"), Cut::Similar);
    let is_kept = |at: usize| Some(at) == outlier || at + 1 == lines.len();
    edits.drop_all(
        group[1..].iter().copied().filter(|&at| !is_kept(at)),
        Cut::Similar,
    );
}

fn fold_alarms(lines: &[Line], group: &[usize], edits: &mut Edits) {
    let words = |at: usize| without_time(lines[at].body());
    let distinct = group_by(group.to_vec(), |&at| {
        xxhash_rust::xxh3::xxh3_64(words(at).as_bytes())
    });
    if distinct.len() <= WHOLE_ALARMS {
        for same in distinct.iter().filter(|same| same.len() >= MIN_GROUP) {
            edits.replace(same[0], count_note(lines, same, ""), Cut::Repeats);
            edits.drop_all(same[1..same.len() - 1].iter().copied(), Cut::Repeats);
        }
        return;
    }
    let first: FxHashSet<&str> = words(group[0]).split(' ').collect();
    let middle = &group[1..group.len() - 1];
    let mut listed = FxHashSet::default();
    let values = middle.iter().map(|&at| {
        let own: Vec<&str> = words(at)
            .split(' ')
            .filter(|word| !first.contains(word))
            .collect();
        own.join(" ")
    });
    let values: Vec<String> = values
        .filter(|it| !it.is_empty() && listed.insert(it.clone()))
        .collect();
    edits.replace(group[0], count_note(lines, group, " similar"), Cut::Similar);
    edits.insert(
        group[0] + 1,
        format!(" [with {}]", values.join("; ")),
        Role::Detail,
    );
    edits.drop_all(middle.iter().copied(), Cut::Similar);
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
