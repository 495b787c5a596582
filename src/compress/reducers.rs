//! The reducers, in the order in which they run.

use super::command::Asked;
use super::page::{Edits, Line, Page};
use super::{folds, kinds};

/// A kind of output that a reducer recognises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Noise,
    Diff,
    Git,
    Json,
    Listing,
    Matches,
    Markup,
    Log,
    Tests,
    Trace,
    Diagnostics,
    Progress,
    Repeats,
}

/// What a reducer may know besides its lines.
pub struct Context {
    pub asked: Asked,
    pub is_lean: bool,
    /// Whether only a digest will fit.
    pub is_over_limit: bool,
}

/// Reads a section and proposes edits: none if the section is not of its kind, or if unsure.
type Reducer = fn(&[Line], &Context, &mut Edits);

/// When a reducer may run.
#[derive(Clone, Copy)]
enum When {
    /// It keeps all content, or knows by itself what it may trim.
    Always,
    /// Some of the output is a program's report on its own work.
    Report,
    /// A reducer has recognised such a report.
    Recognised,
}

/// Asked-for content comes first, since what these reducers close no later one can harm.
const REDUCERS: [(When, Option<Kind>, Reducer); 27] = [
    (When::Report, None, folds::labels::reduce),
    (When::Always, Some(Kind::Diff), kinds::diff::reduce),
    (When::Always, Some(Kind::Git), kinds::git::reduce),
    (When::Always, Some(Kind::Listing), kinds::listing::reduce),
    (When::Always, Some(Kind::Matches), kinds::matches::reduce),
    (When::Report, Some(Kind::Tests), kinds::passes::reduce),
    (When::Report, Some(Kind::Tests), kinds::pytest::reduce),
    (When::Report, Some(Kind::Tests), kinds::go_test::reduce),
    (When::Report, Some(Kind::Tests), kinds::tap::reduce),
    (When::Report, Some(Kind::Tests), kinds::cargo_test::reduce),
    (When::Report, Some(Kind::Progress), kinds::jvm::reduce),
    (When::Report, Some(Kind::Tests), kinds::test_report::reduce),
    (When::Report, Some(Kind::Progress), kinds::progress::reduce),
    (When::Report, Some(Kind::Trace), kinds::trace::reduce),
    (When::Report, Some(Kind::Log), kinds::log::reduce),
    (When::Always, Some(Kind::Json), kinds::json::reduce),
    (When::Always, Some(Kind::Markup), kinds::markup::reduce),
    (
        When::Report,
        Some(Kind::Diagnostics),
        kinds::templates::reduce,
    ),
    (
        When::Report,
        Some(Kind::Diagnostics),
        kinds::excerpts::reduce,
    ),
    (
        When::Report,
        Some(Kind::Diagnostics),
        kinds::diagnostics::reduce,
    ),
    (When::Recognised, None, folds::padding::reduce),
    (When::Recognised, None, folds::failures::reduce),
    (When::Recognised, None, folds::places::reduce),
    (When::Recognised, None, folds::chatter::reduce),
    (When::Report, Some(Kind::Repeats), folds::repeats::reduce),
    (When::Recognised, None, folds::prefix::reduce),
    (When::Always, None, folds::columns::reduce),
];

/// Runs every reducer that may run, and returns the kinds that they found.
pub fn run(page: &mut Page, context: &Context) -> Vec<Kind> {
    let mut found = Vec::new();
    for (when, kind, reduce) in REDUCERS {
        let may_run = match when {
            When::Always => true,
            When::Report => context.asked.has_report,
            When::Recognised => (found.iter()).any(|kind| {
                matches!(
                    kind,
                    Kind::Tests | Kind::Trace | Kind::Diagnostics | Kind::Progress
                )
            }),
        };
        if may_run && page.reduce(|lines, edits| reduce(lines, context, edits)) {
            found.extend(kind.filter(|kind| !found.contains(kind)));
        }
    }
    found
}
