//! Choosing the lines that matter most when even the short form is more than the client would show.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::page::{Line, Role};
use super::scan::{self, Alarm};
use crate::tokens;

const GAP: &str = "…\n";

/// How many lines below an error are taken to explain it.
const EXPLANATION_LINES: usize = 8;

/// The room for a digest, without its hint.
#[derive(Clone, Copy)]
pub struct Budget {
    pub chars: usize,
    pub tokens: usize,
    /// Lines that say nothing new are added only while the digest is shorter than this.
    pub filler_chars: usize,
}

/// Why a line is wanted, best reason first. A line is new if none of its template came before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Want {
    Protected,
    Outcome,
    NewError,
    NewWarning,
    Explanation,
    Error,
    End,
    Warning,
    New,
    Rest,
}

/// The best lines of `lines` that fit, in their order, with a mark for each gap.
pub fn digest(lines: &[Line], budget: Budget) -> String {
    let wants = wants(lines);
    let mut order: Vec<usize> = (0..lines.len()).collect();
    // Asked-for content reads from its start. Of anything else the end matters nearly as much.
    order.sort_by_key(|&at| {
        let from_end = 2 * (lines.len() - at);
        (
            wants[at],
            if lines[at].is_closed() {
                at
            } else {
                at.min(from_end)
            },
        )
    });
    let mut chosen: Vec<Option<Cow<str>>> = vec![None; lines.len()];
    let (mut chars, mut tokens) = (budget.chars, budget.tokens);
    let mut misses = 0;
    for at in order {
        // Only lines that matter may come near the limit, which is itself an estimate.
        let reserve = if wants[at] <= Want::Error {
            0
        } else {
            budget.tokens / 12
        };
        if wants[at] == Want::Rest && budget.chars - chars >= budget.filler_chars {
            break;
        }
        let share = if lines[at].is_protected || lines.len() < 5 {
            2
        } else {
            6
        };
        let text = scan::clip(lines[at].text().trim_end(), budget.chars / share);
        let has_neighbour = [at.wrapping_sub(1), at + 1]
            .iter()
            .any(|&near| chosen.get(near).is_some_and(Option::is_some));
        let marks = if has_neighbour { 1 } else { 3 };
        let left = (chars.checked_sub(text.chars().count() + marks))
            .zip(tokens.checked_sub(tokens::estimate(&text) + marks / 2));
        match left.filter(|&(_, tokens)| tokens >= reserve) {
            Some(left) => ((chars, tokens), chosen[at]) = (left, Some(text)),
            // Short lines from far apart would fit yet, and say nothing.
            None if misses == 8 || lines[at].role == Role::Asked => break,
            None => misses += 1,
        }
    }
    let mut text = String::new();
    let mut is_after_gap = false;
    for (line, chosen) in lines.iter().zip(&chosen) {
        if let Some(chosen) = chosen {
            let is_title = matches!(line.role, Role::Title | Role::Subtitle);
            text.extend([
                if is_after_gap && !is_title { GAP } else { "" },
                chosen,
                "\n",
            ]);
        }
        is_after_gap = chosen.is_none();
    }
    text + if is_after_gap { GAP } else { "" }
}

fn wants(lines: &[Line]) -> Vec<Want> {
    let mut seen = FxHashSet::default();
    let mut wants = Vec::with_capacity(lines.len());
    let mut failure = None;
    let mut explained_until = 0;
    let mut totals_left = lines.iter().filter(|line| line.role == Role::Total).count();
    for (at, line) in lines.iter().enumerate() {
        let body = line.body();
        match line.role {
            Role::Failure => failure = Some(at),
            Role::Unknown | Role::Body | Role::Detail => {}
            _ => failure = None,
        }
        totals_left -= usize::from(line.role == Role::Total);
        let message = scan::split_place(body).filter(|_| line.role == Role::Diagnostic);
        let is_new = seen.insert(scan::template(message.map_or(body, |(_, rest)| rest)));
        let alarm = match (line.role, scan::severity(body)) {
            (Role::Failure, _) => Alarm::Error,
            (Role::Diagnostic, Alarm::None) => Alarm::Warning,
            (_, alarm) => alarm,
        };
        let want = match (line.role, alarm) {
            _ if line.is_protected => Want::Protected,
            (Role::Title, _) => Want::NewWarning,
            (Role::Subtitle, _) => Want::Explanation,
            (Role::Asked, _) => Want::New,
            _ if body.is_empty() => Want::Rest,
            (Role::Total, _) if totals_left < 8 => Want::Outcome,
            _ if at + 2 >= lines.len() => Want::Outcome,
            (Role::Failure, _) => Want::Error,
            (Role::Body, _) if is_new && failure.is_some() => Want::NewError,
            (_, Alarm::Error) if is_new => Want::NewError,
            (_, Alarm::Warning) if is_new => Want::NewWarning,
            _ if is_new && (at < explained_until || failure.is_some()) => Want::Explanation,
            (_, Alarm::Error) => Want::Error,
            _ if at < 3 || at + 5 >= lines.len() => Want::End,
            (_, Alarm::Warning) => Want::Warning,
            _ if is_new || failure.is_some() => Want::New,
            _ => Want::Rest,
        };
        wants.push(want);
        if want == Want::NewError {
            explained_until = at + 1 + EXPLANATION_LINES;
        }
        // No part of a report is shown without the name of its test.
        if let Some(head) = failure {
            wants[head] = wants[head].min(want.max(Want::NewError));
        }
    }
    wants
}
