//! Blank lines, rules and the indentation of a whole report.

use crate::compress::page::{Cut, Edits, Line, Role, until};
use crate::compress::reducers::Context;

/// A shorter rule may be the agent's own `echo ---` between two commands.
const MIN_RULE_CHARS: usize = 12;

pub fn reduce(lines: &[Line], _: &Context, edits: &mut Edits) {
    let mut margin = 0;
    for (at, line) in lines.iter().enumerate() {
        let body = line.body();
        let title = body.trim_matches(|c| is_rule(c) || c == ' ');
        match line.role {
            Role::Failure => margin = margin_below(lines, at),
            Role::Unknown | Role::Body | Role::Detail => {}
            _ => margin = 0,
        }
        let is_long = || body.chars().count() >= title.chars().count() + MIN_RULE_CHARS;
        if body.is_empty() || (title.is_empty() && is_long() && margin == 0) {
            edits.drop(at, Cut::Layout);
        } else if !title.is_empty() && (is_ruled(body) || body.ends_with("━━━")) && is_long()
        {
            edits.replace(at, title, Cut::Layout);
        } else if matches!(line.role, Role::Failure | Role::Total) && line.indent() > 0 {
            edits.replace(at, body, Cut::Layout);
        } else if margin > 0 && line.role != Role::Failure {
            edits.replace(at, line.text()[margin..].trim_end(), Cut::Layout);
        }
    }
}

fn is_rule(c: char) -> bool {
    matches!(c, '=' | '-' | '_' | '!' | '*' | '─' | '━' | '═' | '⎯')
}

/// Whether `text` is a title between two rules.
fn is_ruled(text: &str) -> bool {
    let is_rule_of = |word: &str| word.chars().count() >= 3 && word.chars().all(is_rule);
    (text.split_once(' ').zip(text.rsplit_once(' ')))
        .is_some_and(|((left, _), (_, right))| is_rule_of(left) && is_rule_of(right))
}

/// The indentation that all lines of a failure's report share.
fn margin_below(lines: &[Line], head: usize) -> usize {
    let end = until(lines, head + 1, |line| !line.is_inside());
    let filled = (lines[head + 1..end].iter()).filter(|line| !line.body().is_empty());
    filled.map(Line::indent).min().unwrap_or(0)
}
