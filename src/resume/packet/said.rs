//! What a packet quotes of the dialogue. It is printed in the order in which it was said, so that
//! a change of mind stands below what it changed.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::sheet::{Item, joint};
use crate::resume::words::{self, Author, Worth};
use crate::resume::work::{Dialogue, Place, Prompt, Said};

/// Each list is ordered best first.
pub(super) struct Quotes {
    /// The goal, the current request and the latest decision.
    pub always: Vec<Item>,
    /// The user's rules and facts.
    pub rules: Vec<Item>,
    /// The user's earlier decisions.
    pub decisions: Vec<Item>,
    pub remarks: Vec<Item>,
}

impl Quotes {
    /// About `request_bytes` of the goal are quoted, and as much of the current request.
    pub fn of(dialogue: &Dialogue, request_bytes: usize) -> Self {
        let mut quoted = FxHashSet::default();
        let mut always = requests(dialogue, request_bytes, &mut quoted);
        let is_in = |items: &[Item], said: &Said| {
            let text = said.text();
            items.iter().any(|item| item.text.contains(&text))
        };
        let decision = |name: &str, said: &Said| {
            let label = format!("{name} {}", source(said));
            Item::said(said.place, &label, "decisions", said.text())
        };
        let latest = [
            ("Latest decision", dialogue.decisions.back()),
            ("Latest choice", dialogue.choice.as_ref()),
        ];
        let mut decided = None;
        for (name, said) in latest {
            if let Some(said) = said.filter(|said| !is_in(&always, said)) {
                always.push(decision(name, said));
                decided = Some(said.place);
            }
        }
        let mut quotes = Self {
            always,
            rules: Vec::new(),
            decisions: Vec::new(),
            remarks: Vec::new(),
        };
        quotes.add_users_words(dialogue, &quoted, decided);
        quotes.decisions = (dialogue.decisions.iter().rev().skip(1))
            .filter(|said| {
                said.by_user && !is_in(&quotes.always, said) && !is_in(&quotes.rules, said)
            })
            .map(|said| decision("Decision", said))
            .collect();
        let is_new = |remark: &Item| quotes.decisions.iter().all(|item| item.text != remark.text);
        quotes.remarks.retain(is_new);
        quotes
    }

    /// Of a sentence said twice, the later counts. The latest decision is from `decided`.
    fn add_users_words(
        &mut self,
        dialogue: &Dialogue,
        quoted: &FxHashSet<Place>,
        mut decided: Option<Place>,
    ) {
        let current = dialogue.current().map(|(prompt, _)| prompt.number);
        let decisions: Vec<String> = (self.always.iter().filter(|item| item.kind == "decisions"))
            .map(|item| item.text.clone())
            .collect();
        let mut seen: FxHashSet<&String> = decisions.iter().collect();
        let (mut rules, mut remarks) = (Vec::new(), Vec::new());
        for prompt in dialogue.prompts().rev() {
            for (at, sentence) in prompt.sentences.iter().enumerate() {
                let place = (prompt.number, at);
                if !seen.insert(&sentence.text) || quoted.contains(&place) {
                    continue;
                }
                let label = match sentence.author {
                    Author::User => format!("User #{}", prompt.number),
                    Author::Plan => format!("Inside the plan in #{}", prompt.number),
                    Author::Other | Author::Unsure => {
                        format!("Perhaps pasted, in #{}", prompt.number)
                    }
                };
                let item = |kind| Item::said(place, &label, kind, sentence.text.clone());
                let score = Reverse((sentence.score * 4.0) as i32);
                let is_current = current == Some(prompt.number);
                let is_change = sentence.worth == Worth::Change;
                if is_change && decided.take_if(|decided| *decided < place).is_some() {
                    // It may be what overturned the decision.
                    self.always.push(item("statements"));
                } else if sentence.worth <= Worth::Fact {
                    // A rule must never be shown without the later words that changed it.
                    let is_plain = sentence.worth == Worth::Fact && sentence.score < words::FACT;
                    let rank = (
                        !is_change,
                        is_plain && !prompt.is_opening,
                        !prompt.is_opening,
                        is_plain,
                    );
                    let key = (rank, Reverse(prompt.number), sentence.worth, score);
                    rules.push((key, item("statements")));
                } else if sentence.author == Author::User
                    && !sentence.is_assent
                    && (is_current || (sentence.worth == Worth::Remark && sentence.stands_alone()))
                {
                    remarks.push(((!is_current, score), item("remarks")));
                }
            }
        }
        rules.sort_by_key(|(key, _)| *key);
        remarks.sort_by_key(|(key, _)| *key);
        self.rules.extend(rules.into_iter().map(|(_, item)| item));
        self.remarks
            .extend(remarks.into_iter().map(|(_, item)| item));
    }
}

/// Who said it, and when.
pub(super) fn source(said: &Said) -> String {
    let who = if said.by_user {
        "user,"
    } else {
        "agent, after"
    };
    format!("({who} #{})", said.place.0)
}

/// The lines for the goal and the current request.
fn requests(dialogue: &Dialogue, bytes: usize, quoted: &mut FxHashSet<Place>) -> Vec<Item> {
    let (Some(goal), Some((current, reactions))) = (dialogue.goal(), dialogue.current()) else {
        return Vec::new();
    };
    let mut line = |name: &str, prompt: &Prompt| {
        let label = format!("{name} (#{})", prompt.number);
        Item::said(
            (prompt.number, 0),
            &label,
            "requests",
            gist(prompt, bytes, quoted),
        )
    };
    let mut lines = if goal.number == current.number {
        vec![line("Goal and current request", goal)]
    } else {
        vec![line("Goal", goal), line("Current request", current)]
    };
    lines[0].order = (0, 0);
    for reaction in reactions {
        let mut reply = line("Then", reaction);
        if reaction.sentences.is_empty() {
            reply.text = "(pasted text)".to_owned();
        }
        if let Some(asked) = reaction.question() {
            reply.text += &format!(" (the agent had asked: {asked})");
        }
        lines.push(reply);
    }
    lines
}

/// All that the user typed in a prompt if it is short. Otherwise its first request, then its last,
/// then the sentences that follow the first.
fn gist(prompt: &Prompt, bytes: usize, quoted: &mut FxHashSet<Place>) -> String {
    let sentences = &prompt.sentences;
    let by = |author| (0..sentences.len()).filter(move |&at| sentences[at].author == author);
    let own: Vec<usize> = by(Author::User).collect();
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
    // What is left goes to the start of a plan.
    let plan: Vec<usize> = (by(Author::Plan).zip(by(Author::Plan).next().unwrap_or(0)..))
        .take_while(|&(at, next)| {
            length += sentences[at].text.len();
            at == next && length <= bytes
        })
        .map(|(at, _)| at)
        .collect();
    let mut join = |places: &[usize]| {
        let mut text = String::new();
        for (index, &at) in places.iter().enumerate() {
            if index > 0 {
                text += joint(&text, places[index - 1] + 1 == at);
            }
            text += &sentences[at].text;
            quoted.insert((prompt.number, at));
        }
        text
    };
    let plan = (!plan.is_empty()).then(|| format!("(it starts: {})", join(&plan)));
    let parts = [
        prompt.label.clone(),
        plan,
        Some(join(&chosen)).filter(|own| !own.is_empty()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}
