//! The ledger summed by part, day and project.

use std::collections::BTreeMap;

use serde::Serialize;

use super::history::Filter;
use crate::ledger::{Book, Entry, Item};

/// Estimated tokens, each counted once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sum {
    pub events: u64,
    /// What the client would have shown by itself.
    pub without_tare_tokens: u64,
    pub with_tare_tokens: u64,
    /// Negative for a loss.
    pub net_tokens: i64,
}

impl Sum {
    fn add(&mut self, entry: &Entry) {
        self.events = self.events.saturating_add(entry.count);
        self.without_tare_tokens = self.without_tare_tokens.saturating_add(entry.before);
        self.with_tare_tokens = self.with_tare_tokens.saturating_add(entry.after);
        self.net_tokens = self.net_tokens.saturating_add(entry.net());
    }
}

#[derive(Debug, Serialize)]
pub struct Group<Name> {
    pub name: Name,
    #[serde(flatten)]
    pub sum: Sum,
}

/// Slices beside the whole files they came from, which the agent might not have read.
#[derive(Debug, Serialize)]
pub struct Slices {
    pub events: u64,
    pub whole_file_tokens: u64,
    pub slice_tokens: u64,
}

#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub total: Sum,
    pub parts: Vec<Group<Item>>,
    /// In UTC.
    pub days: Vec<Group<String>>,
    pub projects: Vec<Group<String>>,
    /// In no other figure.
    pub slices: Slices,
    /// The filters in words, or empty.
    pub filters: String,
}

pub fn report(books: &[Book], filter: &Filter) -> Report {
    let (mut total, mut slices) = (Sum::default(), Sum::default());
    let (mut parts, mut days, mut projects) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for book in books
        .iter()
        .filter(|book| filter.has_project(&book.project))
    {
        for entry in book
            .entries
            .iter()
            .filter(|entry| filter.has_day(entry.day))
        {
            if entry.item == Item::Slice {
                slices.add(entry);
                continue;
            }
            let part = parts.entry(entry.item).or_default();
            let day = days.entry(entry.day.to_string()).or_default();
            let project = projects.entry(book.project.clone()).or_default();
            for sum in [&mut total, part, day, project] {
                sum.add(entry);
            }
        }
    }
    let mut projects = groups(projects);
    projects.sort_by_key(|project| std::cmp::Reverse(project.sum.net_tokens.unsigned_abs()));
    Report {
        total,
        parts: groups(parts),
        days: groups(days),
        projects,
        slices: Slices {
            events: slices.events,
            whole_file_tokens: slices.without_tare_tokens,
            slice_tokens: slices.with_tare_tokens,
        },
        filters: filter.to_string(),
    }
}

fn groups<Name>(sums: BTreeMap<Name, Sum>) -> Vec<Group<Name>> {
    sums.into_iter()
        .map(|(name, sum)| Group { name, sum })
        .collect()
}
