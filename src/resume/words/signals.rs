//! Sentences, the agent's or the user's, that record a decision, a dead end or the next step.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{quote, sentences};
use crate::text;

const MAX_BYTES: usize = 280;
/// How far back the start of a sentence is looked for.
const MAX_LINE_BYTES: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::resume) enum Signal {
    /// It calls itself a decision.
    Decision,
    /// It says what will be used or done, which may be a decision or only the next move.
    Choice,
    DeadEnd,
    NextStep,
}

/// Phrases between `|`. One that starts with `^` must start its sentence.
#[rustfmt::skip]
const PHRASES: [(Signal, &str); 4] = [
    (Signal::Decision, "decision:|decision**|^decision|decision is|^decided|i decided|we decided|\
        've decided|have decided|'m deciding|decided to|decided on|decided against|^going with|\
        'm going with|'re going with|am going with|are going with|'ll go with|will go with|\
        let's go with|lets go with|^go with|we go with|i went with|we went with|i chose|we chose|\
        've chosen|have chosen|i choose|'m choosing|settled on|settling on|settle on|opted for|\
        opted to|opting for|we agreed|^agreed:|^sticking with|'m sticking with|'re sticking with|\
        i picked|we picked|final call|final choice|^verdict:|^conclusion:"),
    (Signal::Choice, "i'll use|we'll use|i will use|we will use|let's use|lets use|'re going to use|\
        'm going to use|^switching to|'m switching|'re switching|'ll switch|let's switch|\
        i switched|we switched|^switched to|we'll keep|let's keep|'ll stick|let's stick|\
        the plan is to|the plan is:|the approach is|best approach is|right approach is|cleanest fix is|\
        the right fix is|we should use|we'll store|we will store"),
    (Signal::DeadEnd, "didn't work|did not work|doesn't work because|does not work because|\
        won't work|will not work|didn't help|did not help|didn't fix|did not fix|doesn't help|\
        i tried|we tried|^tried|approach failed|attempt failed|failed approach|failed attempt|\
        dead end|dead-end|ruled out|made it worse|made things worse|^reverting|'m reverting|\
        i reverted|^reverted|had to revert|backed out|backing out|rolled back|abandoning|\
        giving up on|gave up on|no luck"),
    (Signal::NextStep, "^next step|^the next step|^my next step|^our next step|\
        ^next,|^next:|^next i|^next up|^next we|^todo:|^remaining:|\
        still to do|still need to|left to do|what remains|^then i'll|after that i|after that, i"),
];

/// With one of these before it, a phrase reports nothing that happened.
const HEDGES: [&str; 9] = [
    " if ", " whether", " could ", " might ", " unless ", " once ", " haven't", " not yet", " no ",
];

struct Phrase {
    signal: Signal,
    is_anchored: bool,
}

static MATCHER: LazyLock<(AhoCorasick, Vec<Phrase>)> = LazyLock::new(|| {
    let (mut patterns, mut phrases) = (Vec::new(), Vec::new());
    for (signal, list) in PHRASES {
        for phrase in list.split('|') {
            let is_anchored = phrase.starts_with('^');
            let mut spellings = ["'", "’"]
                .map(|mark| phrase.replace('^', "").replace('\'', mark))
                .to_vec();
            spellings.dedup();
            phrases.extend(spellings.iter().map(|_| Phrase {
                signal,
                is_anchored,
            }));
            patterns.extend(spellings);
        }
    }
    let mut builder = AhoCorasick::builder();
    builder
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA));
    (
        builder
            .build(patterns)
            .expect("a hundred short phrases fit"),
        phrases,
    )
});

/// The sentences of `said` that hold a signal, in order.
pub(in crate::resume) fn find(said: &str) -> Vec<(Signal, String)> {
    let (matcher, phrases) = &*MATCHER;
    let mut found: Vec<(Signal, String)> = Vec::new();
    let (mut scanned, mut in_fence) = (0, false);
    for hit in matcher.find_iter(said) {
        let (phrase, at) = (&phrases[hit.pattern()], hit.start());
        in_fence ^= said[scanned..at].matches("```").count() % 2 == 1;
        scanned = at;
        let (start, end) = sentence_around(said, at);
        let (before, sentence) = (said[start..at].to_lowercase(), said[start..end].trim());
        let starts_word =
            said[at..].starts_with(['\'', '’']) || !before.ends_with(char::is_alphanumeric);
        let is_letter = |c: char| c.is_alphanumeric();
        let ends_word = !(said[..hit.end()].ends_with(is_letter)
            && said[hit.end()..]
                .strip_prefix('s')
                .unwrap_or(&said[hit.end()..])
                .starts_with(is_letter));
        let is_placed = starts_word
            && ends_word
            && !(phrase.is_anchored && before.contains(char::is_alphabetic));
        let is_hedged = sentence.ends_with('?')
            || HEDGES
                .iter()
                .any(|hedge| before.starts_with(&hedge[1..]) || before.contains(hedge));
        if in_fence || !is_placed || is_hedged || sentence.starts_with('|') {
            continue;
        }
        // A heading such as "Decision:" says it in the line below.
        let is_heading = said[hit.end().min(end)..end]
            .trim_matches(|c: char| !c.is_alphanumeric())
            .len()
            <= 1;
        let mut below = said[end..].lines();
        let whole = match is_heading.then(|| below.find(|line| line.contains(char::is_alphabetic)))
        {
            Some(Some(below)) => format!("{sentence} {}", text::head(below, MAX_LINE_BYTES)),
            _ => sentence.to_owned(),
        };
        let entry = (phrase.signal, whole);
        if found.last() != Some(&entry) {
            found.push(entry);
        }
    }
    found
}

/// A sentence that was found, fit for a packet. Few are ever shown, so this is left until then.
pub(in crate::resume) fn shown(sentence: &str) -> String {
    let plain = sentence.replace("**", "");
    quote(plain.trim_start_matches(['#', '-', '*', ' ']), MAX_BYTES)
}

fn sentence_around(said: &str, at: usize) -> (usize, usize) {
    let floor = said.ceil_char_boundary(at.saturating_sub(MAX_LINE_BYTES));
    let mut start = said[floor..at]
        .rfind('\n')
        .map_or(floor, |line| floor + line + 1);
    let rest = text::head(&said[at..], MAX_LINE_BYTES);
    let line_end = at + rest.find('\n').unwrap_or(rest.len());
    loop {
        match sentences::end(&said[start..line_end]) {
            Some(length) if start + length <= at => start += length,
            Some(length) => return (start, start + length),
            None => return (start, line_end),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_really_decided_or_tried_is_found() {
        let said = "Looked around. I’ve decided to keep SQLite. Should we go with Redis?\n\
            If we decided to shard, it would hurt. The mutex didn't work: it deadlocks.\n\
            ```\n// Decision: not prose\n```\nIt stays undecided to this day.\n## Next steps\n\n- Add the index";
        let expected = [
            (Signal::Decision, "I’ve decided to keep SQLite."),
            (Signal::DeadEnd, "The mutex didn't work: it deadlocks."),
            (Signal::NextStep, "Next steps - Add the index"),
        ];
        assert_eq!(
            Vec::from_iter(
                find(said)
                    .iter()
                    .map(|(signal, text)| (*signal, shown(text)))
            ),
            expected.map(|(signal, text)| (signal, text.to_owned()))
        );
    }
}
