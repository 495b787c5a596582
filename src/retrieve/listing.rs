//! Short lists from the index: files for a query, definitions of a name, the most changed files.

use std::cmp::Reverse;
use std::fmt;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::symbol::Wanted;
use crate::format::counted;
use crate::index::Index;
use crate::index::syntax::{Definition, Kind};
use crate::{rank, text};

#[derive(Debug, Serialize)]
struct Place {
    name: String,
    kind: Kind,
    line: u32,
    end: u32,
}

fn write_row(f: &mut fmt::Formatter, path: &str, place: Option<&Place>) -> fmt::Result {
    let place = place.map(|it| format!(":{}-{} {} {}", it.line, it.end, it.kind.name(), it.name));
    writeln!(
        f,
        "{}{}",
        text::one_line(path),
        text::one_line(&place.unwrap_or_default())
    )
}

#[derive(Debug, Serialize)]
pub(crate) struct Matches<'a> {
    files: Vec<Match<'a>>,
}

#[derive(Debug, Serialize)]
struct Match<'a> {
    path: &'a str,
    score: f32,
    definition: Option<Place>,
}

/// The files that `query` is most likely about, each with the definition that matches best.
pub(crate) fn search<'a>(index: &'a Index, query: &str, limit: usize) -> Result<Matches<'a>> {
    ensure!(!query.trim().is_empty(), "give some words to search for");
    let files = rank::rank(index, query, limit)
        .files
        .into_iter()
        .map(|file| Match {
            path: file.path,
            score: file.score,
            definition: file.definition.map(|it| Place {
                name: it.name.to_owned(),
                kind: it.kind,
                line: it.line,
                end: it.end,
            }),
        });
    Ok(Matches {
        files: files.collect(),
    })
}

impl fmt::Display for Matches<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.files.is_empty() {
            writeln!(f, "No file matches.")?;
        }
        (self.files.iter()).try_for_each(|it| write_row(f, it.path, it.definition.as_ref()))
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Found<'a> {
    definitions: Vec<Defined<'a>>,
    omitted: usize,
}

#[derive(Debug, Serialize)]
struct Defined<'a> {
    path: &'a str,
    #[serde(flatten)]
    place: Place,
}

/// Where `name` is defined: in source before tests, and in much-used files first.
pub(crate) fn find<'a>(index: &'a Index, name: &str, limit: usize) -> Result<Found<'a>> {
    let wanted = Wanted::new(name);
    let mut all = index.definitions_named(wanted.last());
    all.retain(|(_, it)| it.kind != Kind::Impl);
    let (mut found, namesakes): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|(_, it)| wanted.distance(it).is_some());
    if found.is_empty() {
        let near: Box<dyn Iterator<Item = Definition>> = match namesakes.is_empty() {
            true => Box::new(
                index
                    .files()
                    .flat_map(|file| file.parsed().definitions)
                    .filter(|it| wanted.resembles(it)),
            ),
            false => Box::new(namesakes.into_iter().map(|(_, it)| it)),
        };
        bail!(
            "nothing in the project defines {wanted}{}",
            wanted.suggestions(near)
        );
    }
    found.sort_by_cached_key(|(file, it)| {
        (
            file.role() as u8,
            it.kind.is_data(),
            wanted.distance(it),
            Reverse(file.importers().count()),
        )
    });
    let omitted = found.len().saturating_sub(limit);
    let definitions = found.into_iter().take(limit).map(|(file, it)| Defined {
        path: file.path(),
        place: Place {
            name: it.qualified(),
            kind: it.kind,
            line: it.line,
            end: it.end,
        },
    });
    Ok(Found {
        definitions: definitions.collect(),
        omitted,
    })
}

impl fmt::Display for Found<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (self.definitions.iter()).try_for_each(|it| write_row(f, it.path, Some(&it.place)))?;
        if self.omitted > 0 {
            writeln!(f, "and {} more", self.omitted)?;
        }
        Ok(())
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Hot<'a> {
    /// How many recent commits were looked at.
    commits: usize,
    files: Vec<Changed<'a>>,
}

#[derive(Debug, Serialize)]
struct Changed<'a> {
    path: &'a str,
    changes: usize,
    uncommitted: bool,
}

pub(crate) fn hot(index: &Index, limit: usize) -> Hot<'_> {
    let mut files: Vec<Changed> = (index.files())
        .map(|file| Changed {
            path: file.path(),
            changes: file.changes(),
            uncommitted: file.is_uncommitted(),
        })
        .filter(|it| it.changes > 0)
        .collect();
    files.sort_by_key(|it| Reverse((it.changes, it.uncommitted)));
    files.truncate(limit);
    Hot {
        commits: index.commits(),
        files,
    }
}

impl fmt::Display for Hot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.commits == 0 {
            return writeln!(f, "This project has no commits to count.");
        }
        writeln!(
            f,
            "Changes in the last {}:",
            counted(self.commits as u64, "commit")
        )?;
        self.files.iter().try_for_each(|it| {
            let note = if it.uncommitted {
                " (uncommitted changes)"
            } else {
                ""
            };
            writeln!(f, "{:>5}  {}{note}", it.changes, text::one_line(it.path))
        })
    }
}
