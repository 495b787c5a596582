//! For `lean`: of what a program printed while it was tested, each kind of line only once.

use rustc_hash::FxHashSet;

use crate::compress::page::{Cut, Edits, Line, Role};
use crate::compress::reducers::Context;
use crate::compress::scan;

/// A shorter line may be a value, and means little away from its neighbours.
const MIN_BYTES: usize = 28;

pub fn reduce(lines: &[Line], context: &Context, edits: &mut Edits) {
    if !context.is_lean {
        return;
    }
    let mut seen = FxHashSet::default();
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, it)| it.role == Role::Unknown)
    {
        let body = line.body();
        let is_value = body.starts_with(['+', '-', '"'])
            || scan::contains_any(body, &["xpected", "eceived", "actual", "left:", "right:"]);
        let is_chatter = body.len() >= MIN_BYTES && !is_value && scan::split_place(body).is_none();
        if is_chatter && !seen.insert(scan::template(body)) && scan::is_calm(body) {
            edits.drop(at, Cut::Similar);
        }
    }
}
