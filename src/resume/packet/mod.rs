//! The resume packet: the work, laid out by priority within a budget.
//!
//! A packet states facts and quotes people. It gives no orders of its own.

mod edited;
mod sheet;

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::notes::Note;
use super::words::{self, Author, Worth};
use super::work::{Dialogue, Prompt, Said, Work};
use crate::config::Config;
use crate::tokens;
pub use sheet::MAX_CHARS;
use sheet::{Item, Section, Sheet};

const TITLE: &str = "Resume packet (tare), from the transcript. #N is the user's Nth prompt.";
/// How much of the goal, and of the current request, is quoted at the default budget.
const REQUEST_BYTES: usize = 420;
const MIN_REQUEST_BYTES: usize = 140;
const MAX_TASKS_IN_HAND: usize = 3;
const MAX_FILES_IN_USE: usize = 16;
const MAX_REMARKS: usize = 8;

#[derive(Debug, Serialize)]
pub struct Packet {
    pub text: String,
    /// An estimate.
    pub tokens: usize,
    /// How many items there was no room for.
    pub omitted: usize,
}

/// A sentence of the user's, as its prompt's number and its place there.
type Place = (usize, usize);

/// Lays out `work` and the pinned `notes` in about `budget` tokens. The user's rules and facts may
/// go past the default budget or a larger one; a smaller one holds them too.
pub fn packet(work: &Work, notes: &[Note], budget: usize) -> Packet {
    let default = Config::default().resume_budget;
    let request_bytes = (REQUEST_BYTES.saturating_mul(budget) / default)
        .clamp(MIN_REQUEST_BYTES, 2 * REQUEST_BYTES);
    let words_budget = if budget < default { budget } else { usize::MAX };
    let mut sheet = Sheet::new(TITLE);
    let mut quoted = FxHashSet::default();
    let dialogue = &work.dialogue;

    let mut head = requests(dialogue, request_bytes, &mut quoted);
    let (in_hand, open) = tasks(work);
    head.extend(in_hand);
    sheet.insist(items(Section::Head, "lines", head));
    for (name, said) in [
        ("Latest decision", dialogue.decisions.back()),
        ("Latest choice", dialogue.choice.as_ref()),
    ] {
        if let Some(said) = said.filter(|said| !sheet.says(&said.text)) {
            let text = format!("{name} {}", attributed(said));
            sheet.insist([Item::new(Section::Head, usize::MAX, "decisions", text)]);
        }
    }
    let pins = notes.iter().filter(|note| note.pinned);
    sheet.insist(items(
        Section::Pins,
        "pinned notes",
        pins.map(|note| words::quote(&note.text, MAX_CHARS)),
    ));

    let (rules, remarks) = users_words(dialogue, &quoted);
    let wanted = rules
        .iter()
        .map(|item| item.text.len() + item.label.len() + 1)
        .sum();
    edited::add(&mut sheet, &work.files.edited(), wanted);
    sheet.omit(Section::Words, "statements", dialogue.forgotten);
    sheet.fill(rules, words_budget);

    let next =
        (dialogue.next_step.clone()).or_else(|| dialogue.last_words().filter(|_| open.is_empty()));
    let next = next.filter(|text| !sheet.says(text));
    sheet.fill(items(Section::Tasks, "tasks", open), budget);
    let lead = if dialogue.next_step.is_some() {
        "The agent's next step"
    } else {
        "The agent last said"
    };
    sheet.fill(
        items(
            Section::Check,
            "next steps",
            next.map(|text| format!("{lead}: {text}")),
        ),
        budget,
    );
    sheet.fill(last_check(work), budget);
    let dead_ends = dialogue
        .dead_ends
        .iter()
        .rev()
        .filter(|said| !sheet.says(&said.text));
    let failed = work.commands.failed.iter().rev().map(|run| run.in_brief());
    let failures: Vec<String> = dead_ends.map(attributed).chain(failed).collect();
    sheet.fill(items(Section::Failed, "failures", failures), budget);
    sheet.fill(
        items(
            Section::InUse,
            "read files",
            work.files.in_use().take(MAX_FILES_IN_USE),
        ),
        budget,
    );
    let earlier = dialogue
        .decisions
        .iter()
        .rev()
        .skip(1)
        .filter(|said| said.by_user && !sheet.says(&said.text));
    let earlier: Vec<String> = earlier.map(attributed).collect();
    sheet.fill(items(Section::Decisions, "decisions", earlier), budget);
    sheet.fill(remarks, budget);

    let (text, omitted) = sheet.finish();
    Packet {
        tokens: tokens::estimate(&text),
        text,
        omitted,
    }
}

fn items(
    section: Section,
    kind: &'static str,
    texts: impl IntoIterator<Item = String>,
) -> impl Iterator<Item = Item> {
    (texts.into_iter().enumerate()).map(move |(order, text)| Item::new(section, order, kind, text))
}

fn attributed(said: &Said) -> String {
    let who = if said.by_user {
        "user,"
    } else {
        "agent, after"
    };
    format!("({who} #{}): {}", said.prompt, said.text)
}

/// The lines for the goal and the current request.
fn requests(dialogue: &Dialogue, bytes: usize, quoted: &mut FxHashSet<Place>) -> Vec<String> {
    let (Some(goal), Some((current, assent))) = (dialogue.goal(), dialogue.current()) else {
        return Vec::new();
    };
    let mut line = |name: &str, prompt: &Prompt| {
        format!(
            "{name} (#{}): {}",
            prompt.number,
            gist(prompt, bytes, quoted)
        )
    };
    let mut lines = if goal.number == current.number {
        vec![line("Goal and current request", goal)]
    } else {
        vec![line("Goal", goal), line("Current request", current)]
    };
    if let Some(assent) = assent {
        let reply = if assent.sentences.is_empty() {
            "Then pasted text".to_owned()
        } else {
            line("Then", assent)
        };
        lines.push(
            match assent.answers.as_ref().filter(|asked| asked.ends_with('?')) {
                Some(asked) => format!("{reply} (the agent had asked: {asked})"),
                None => reply,
            },
        );
    }
    lines
}

/// All that the user typed in a prompt if it is short. Otherwise its first request, then its last,
/// then the sentences that follow the first.
fn gist(prompt: &Prompt, bytes: usize, quoted: &mut FxHashSet<Place>) -> String {
    let sentences = &prompt.sentences;
    let own: Vec<usize> = (0..sentences.len())
        .filter(|&at| sentences[at].author == Author::User)
        .collect();
    let is_request = |at: &&usize| sentences[**at].is_request && !sentences[**at].is_assent;
    let is_plain =
        |at: &&usize| sentences[**at].worth > Worth::Rule && sentences[**at].score < words::FACT;
    let first = (own.iter().find(is_request))
        .or_else(|| own.iter().find(is_plain))
        .or(own.first());
    let start = own.iter().position(|at| Some(at) == first).unwrap_or(0);
    let (before, after) = own.split_at(start);
    let (mut chosen, mut length) = (Vec::new(), 0);
    let ranked = (first.into_iter().chain(own.iter().rfind(is_request)))
        .chain(after)
        .chain(before.iter().rev());
    for &at in ranked {
        if !chosen.contains(&at) {
            length += sentences[at].text.len();
            if length > bytes && !chosen.is_empty() {
                break;
            }
            chosen.push(at);
        }
    }
    chosen.sort_unstable();
    let mut parts: Vec<&str> = prompt.label.as_deref().into_iter().collect();
    for (index, &at) in chosen.iter().enumerate() {
        if index > 0 && chosen[index - 1] + 1 != at {
            parts.push("…");
        }
        parts.push(&sentences[at].text);
        quoted.insert((prompt.number, at));
    }
    parts.join(" ")
}

/// The line for the task in hand, and the other open tasks.
fn tasks(work: &Work) -> (Option<String>, Vec<String>) {
    let mut open: Vec<_> = work.tasks.open().collect();
    open.sort_by_key(|task| !task.is_started);
    let started = open.iter().filter(|task| task.is_started).count();
    let mut texts: Vec<String> = open.iter().map(|task| task.text.clone()).collect();
    let rest = texts.split_off(started.clamp(1, MAX_TASKS_IN_HAND).min(texts.len()));
    let name = if started > 0 {
        "Task in hand"
    } else {
        "Next task"
    };
    (
        (!texts.is_empty()).then(|| format!("{name}: {}", texts.join("; "))),
        rest,
    )
}

fn last_check(work: &Work) -> Option<Item> {
    let run = work.commands.last_check.as_ref()?;
    let when = if work.files.last_edit > run.clock {
        ", before the latest edit"
    } else {
        ""
    };
    let text = format!("Last test or build{when}: {}", run.in_full());
    Some(Item::new(Section::Check, 1, "test results", text))
}

/// The user's rules and facts, and the remarks, each best first. Of a sentence said twice, the
/// later counts.
fn users_words(dialogue: &Dialogue, quoted: &FxHashSet<Place>) -> (Vec<Item>, Vec<Item>) {
    let current = dialogue.current().map(|(prompt, _)| prompt.number);
    let mut seen = FxHashSet::default();
    let (mut rules, mut remarks) = (Vec::new(), Vec::new());
    for prompt in dialogue.prompts().rev() {
        for (at, sentence) in prompt.sentences.iter().enumerate() {
            if !seen.insert(&sentence.text) || quoted.contains(&(prompt.number, at)) {
                continue;
            }
            let source = match sentence.author {
                Author::User => "",
                Author::Plan => " (inside the plan)",
                Author::Other => " (inside quoted text)",
            };
            let item = |kind| Item {
                order: (prompt.number, at),
                label: format!("\n#{}{source}:", prompt.number),
                ..Item::new(Section::Words, 0, kind, sentence.text.clone())
            };
            let score = Reverse((sentence.score * 4.0) as i32);
            let is_current = current == Some(prompt.number);
            if sentence.worth <= Worth::Fact {
                // A rule must never be shown without the later words that changed it.
                let is_plain = sentence.worth == Worth::Fact && sentence.score < words::FACT;
                let rank = (
                    sentence.worth != Worth::Change,
                    is_plain && !prompt.is_opening,
                    !prompt.is_opening,
                    is_plain,
                );
                rules.push((
                    (rank, Reverse(prompt.number), sentence.worth, score),
                    item("statements"),
                ));
            } else if sentence.worth == Worth::Remark || (is_current && !sentence.is_assent) {
                remarks.push(((!is_current, score), item("remarks")));
            }
        }
    }
    rules.sort_by_key(|(key, _)| *key);
    remarks.sort_by_key(|(key, _)| *key);
    let remarks = remarks.into_iter().take(MAX_REMARKS).map(|(_, item)| item);
    (
        rules.into_iter().map(|(_, item)| item).collect(),
        remarks.collect(),
    )
}
