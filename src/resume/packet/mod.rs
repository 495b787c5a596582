//! The resume packet: the work, laid out by priority within a budget.
//!
//! A packet states facts and quotes people. It gives no orders of its own.

mod edited;
mod said;
mod sheet;

use serde::Serialize;

use super::notes::Note;
use super::words;
use super::work::{Said, Work};
use crate::config::Config;
use crate::tokens;
use said::Quotes;
use sheet::{Item, MAX_CHARS, Section, Sheet};

const TITLE: &str = "Resume packet (tare), from the transcript. #N is the user's Nth prompt; \
    later words override earlier ones, and earlier requests may be done.";
/// How much of the goal, and of the current request, is quoted at the default budget.
const REQUEST_BYTES: usize = 420;
const MIN_REQUEST_BYTES: usize = 140;
const MAX_TASKS_IN_HAND: usize = 3;
const MAX_REMARKS: usize = 8;
const MAX_FILES_IN_USE: usize = 16;

#[derive(Debug, Serialize)]
pub struct Packet {
    pub text: String,
    /// An estimate.
    pub tokens: usize,
    /// How many items there was no room for.
    pub omitted: usize,
}

/// Lays out `work` and the pinned `notes` in about `budget` tokens. The user's rules and facts may
/// go past the default budget or a larger one; a smaller one holds them too.
pub fn packet(work: &Work, notes: &[Note], budget: usize) -> Packet {
    let default = Config::default().resume_budget;
    let request_bytes = (REQUEST_BYTES.saturating_mul(budget) / default)
        .clamp(MIN_REQUEST_BYTES, 2 * REQUEST_BYTES);
    let words_budget = if budget < default { budget } else { usize::MAX };
    let mut sheet = Sheet::new(TITLE);
    let dialogue = &work.dialogue;
    let quotes = Quotes::of(dialogue, request_bytes);
    let (in_hand, open) = tasks(work);
    let pins =
        (notes.iter().filter(|note| note.pinned)).map(|note| words::quote(&note.text, MAX_CHARS));

    sheet.insist(quotes.always);
    sheet.insist(items(Section::InHand, "tasks", in_hand));
    sheet.insist(items(Section::Pins, "pinned notes", pins));
    let length = |item: &Item| item.text.len() + item.label.len() + 1;
    let wanted = quotes.rules.iter().map(length).sum();
    edited::add(&mut sheet, &work.files.edited(), wanted);
    sheet.omit(Section::Dialogue, "statements", dialogue.forgotten);
    sheet.fill(quotes.rules, words_budget);

    let next = (dialogue.next_step.as_ref().map(Said::text))
        .or_else(|| dialogue.last_words().filter(|_| open.is_empty()));
    let next = next.filter(|text| !sheet.says(text));
    sheet.fill(items(Section::Tasks, "tasks", open), budget);
    let lead = if dialogue.next_step.is_some() {
        "The agent planned"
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
        .filter(|said| !sheet.says(&said.text()));
    let failed = work.commands.failed.iter().rev().map(|run| run.in_brief());
    let failures: Vec<String> = (dead_ends
        .map(|end| format!("{}: {}", said::source(end), end.text())))
    .chain(failed)
    .collect();
    sheet.fill(items(Section::Failed, "failures", failures), budget);
    sheet.fill(
        items(
            Section::InUse,
            "read files",
            work.files.in_use().take(MAX_FILES_IN_USE),
        ),
        budget,
    );
    sheet.fill(quotes.decisions, budget);
    let unshown = quotes.remarks.len().saturating_sub(MAX_REMARKS);
    sheet.fill(quotes.remarks.into_iter().take(MAX_REMARKS), budget);
    sheet.omit(Section::Dialogue, "remarks", unshown);

    sheet.omit(Section::InUse, "unreadable transcript lines", work.damaged);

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
