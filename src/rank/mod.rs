//! Ranking a project's files for a prompt, with one small fitted model over named features.
//!
//! `prompt` reads the text, `query` sets it against the index, `evidence` gathers candidates and
//! their features (from `content`, `standing`, `past` and `neighbours`), `model` weighs them, and
//! `block` words the hook's answer. Only `block` does I/O.

mod block;
mod content;
mod evidence;
mod feature;
mod mention;
mod model;
mod neighbours;
mod past;
mod prompt;
mod query;
mod standing;
mod weights;
mod wording;

use serde::Serialize;

pub use block::{is_request, suggest};
pub use evidence::Evidence;
pub use feature::{FEATURES, Feature};
pub use model::{Model, SIGNS};
pub use weights::FITTED;

use crate::index::Index;
use crate::index::syntax::Kind;

#[derive(Clone, Debug, Serialize)]
pub struct Ranking<'a> {
    /// Best first.
    pub files: Vec<Ranked<'a>>,
    /// The estimated chance that the first few hold a file to work on.
    pub sureness: f32,
    /// What the hook would say in a new conversation, if anything.
    pub block: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Ranked<'a> {
    pub path: &'a str,
    pub score: f32,
    /// The model's belief that this is the file, out of 1 for all candidates.
    pub share: f32,
    /// The definition that matches best.
    pub definition: Option<Matched<'a>>,
    /// The parts of its score, largest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Matched<'a> {
    /// `Type.method`.
    pub name: &'a str,
    pub kind: Kind,
    pub line: u32,
    pub end: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    pub feature: &'static str,
    pub meaning: &'static str,
    pub points: f32,
}

/// Up to `limit` files for `prompt`. A file that has nothing to do with it is not listed.
pub fn rank<'a>(index: &'a Index, prompt: &str, limit: usize) -> Ranking<'a> {
    // The first few must not depend on how many are asked for.
    let evidence = Evidence::gather(index, prompt, if limit > 30 { limit } else { 0 });
    let judgement = FITTED.judge(&evidence);
    let ranked = |&(at, score, share): &(usize, f32, f32)| {
        let candidate = &evidence.candidates[at];
        let points = FITTED.contributions(&candidate.values, evidence.length);
        let counted = Feature::ALL.into_iter().filter(|&it| points[it] != 0.0);
        let mut reasons: Vec<Reason> = (counted.map(|feature| Reason {
            feature: feature.name(),
            meaning: feature.meaning(),
            points: points[feature],
        }))
        .collect();
        reasons.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        Ranked {
            path: candidate.file.path(),
            score,
            share,
            definition: candidate.definition.map(|span| Matched {
                name: candidate.file.record().label(&span),
                kind: span.kind(),
                line: span.line,
                end: span.end,
            }),
            reasons,
        }
    };
    let block = judgement.block(&evidence).filter(|_| is_request(prompt));
    Ranking {
        files: judgement.order.iter().take(limit).map(ranked).collect(),
        sureness: judgement.sureness,
        block: block.map(|(text, _)| text),
    }
}

/// The `count` highest positive scores with their ids, highest first. Ties go to the lower id.
fn best(scored: impl IntoIterator<Item = (f32, u32)>, count: usize) -> Vec<(f32, u32)> {
    let mut best: Vec<(f32, u32)> = Vec::new();
    let beats = |a: &(f32, u32), b: &(f32, u32)| a.0 > b.0 || (a.0 == b.0 && a.1 < b.1);
    for one in scored.into_iter().filter(|one| one.0 > 0.0) {
        if best.len() < count || best.last().is_some_and(|last| beats(&one, last)) {
            best.insert(best.partition_point(|other| beats(other, &one)), one);
            best.truncate(count);
        }
    }
    best
}
