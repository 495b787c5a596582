//! For `lean`: the spaces that align columns.

use crate::compress::page::{Cut, Edits, Line, Role};
use crate::compress::reducers::Context;

pub fn reduce(lines: &[Line], context: &Context, edits: &mut Edits) {
    // In a failure's report, the spaces may be what differs.
    if !context.is_lean || lines.iter().any(|line| line.role == Role::Failure) {
        return;
    }
    for (at, line) in lines.iter().enumerate() {
        if line.role == Role::Unknown && line.body().contains("    ") {
            let cells = line
                .body()
                .split("  ")
                .map(str::trim)
                .filter(|cell| !cell.is_empty());
            let row = cells.collect::<Vec<_>>().join("  ");
            edits.replace(
                at,
                [&line.text()[..line.indent()], &row].concat(),
                Cut::Layout,
            );
        }
    }
}
