//! One diagnostic at many places: its words are said once, and every place is listed.

use rustc_hash::FxHashMap;

use crate::compress::page::{Cut, Edits, Line, Role, until};
use crate::compress::reducers::Context;
use crate::compress::scan;

struct Group<'a> {
    end: usize,
    places: Vec<&'a str>,
}

pub fn reduce(lines: &[Line], _: &Context, edits: &mut Edits) {
    let mut groups: Vec<Group> = Vec::new();
    let mut by_words: FxHashMap<Vec<&str>, usize> = FxHashMap::default();
    let mut seen = rustc_hash::FxHashSet::default();
    for (at, line) in lines.iter().enumerate() {
        let split = (line.role == Role::Diagnostic).then(|| scan::split_place(line.body()));
        let Some((place, message)) = split.flatten() else {
            continue;
        };
        let end = until(lines, at + 1, |line| {
            !matches!(line.role, Role::Body | Role::Detail)
        });
        let notes = (lines[at + 1..end].iter()).filter(|line| line.role == Role::Body);
        let words = [message].into_iter().chain(notes.map(Line::body)).collect();
        let group = *by_words.entry(words).or_insert(groups.len());
        let is_new_place = seen.insert((group, place));
        if group == groups.len() {
            groups.push(Group {
                end,
                places: Vec::new(),
            });
            continue;
        }
        edits.drop_all(at..end, Cut::Repeats);
        if is_new_place {
            groups[group].places.push(place);
        }
    }
    for Group { end, places } in groups {
        // A digest can take some of several short lines, but not part of a long one.
        for places in places.chunks(12) {
            edits.insert(end, format!(" also at {}", places.join(" ")), Role::Body);
        }
    }
}
