//! How rows descend from each other: which of them repeat an earlier one, and where the user went
//! back to an earlier point.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::event::Step;
use super::record::Record;

#[derive(Default)]
pub(super) struct Lineage {
    /// The latest step.
    pub step: Step,
    /// Between a compaction and its summary or the next request, where a mod's copies are.
    pub is_compacting: bool,
    /// The step that each row is part of, by the hash of its id.
    steps: FxHashMap<u64, Step>,
    /// The rows so far, by the hashes of their content with and without their id.
    seen: FxHashSet<u64>,
}

/// A row's part in the conversation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It starts a step.
    Step,
    /// A compaction, which starts a step only if it is the first thing after a rewind.
    Boundary,
    /// It goes with the latest step whatever its parent is, as parallel results and copies do.
    Follower,
    /// It only stands between two rows.
    Link,
}

impl Lineage {
    /// Whether the row was in the file before. A resumed conversation can write its rows again,
    /// and after a mod's compaction the client copies each kept row under a new id.
    pub fn is_repeat(&mut self, record: &Record) -> bool {
        if !record.uuid.exists() {
            return false;
        }
        // The content counts too, since a tool that scrubs transcripts may make ids alike.
        let content = content_hash(record);
        let original = Some(record.original).filter(|id| id.exists());
        let id = original.unwrap_or(record.uuid);
        let is_rewritten = !self.seen.insert(xxh3_64_with_seed(id.0, content));
        let is_copy = original.is_some() && self.step_of(id.body()).is_some();
        // Responses are told apart by their own id.
        let is_alike = record.kind != b"assistant" && !self.seen.insert(content);
        is_rewritten || is_copy || (is_alike && self.is_compacting)
    }

    pub fn step_of(&self, id: &[u8]) -> Option<Step> {
        self.steps.get(&xxh3_64(id)).copied()
    }

    /// Places a row of the main thread. Gives the step that it goes back to, if it does.
    pub fn place(&mut self, record: &Record, role: Role) -> Option<Step> {
        let latest = self.step;
        let parent = match role {
            Role::Follower => latest,
            _ if record.parent.exists() => self.step_of(record.parent.body()).unwrap_or(latest),
            // With no parent, only the client's own count shows that it started over.
            Role::Step if record.position.get("turnIndex").count() == Some(1) => 0,
            _ => latest,
        };
        let is_step = role == Role::Step || (role == Role::Boundary && parent != latest);
        self.step += Step::from(is_step);
        if record.uuid.exists() {
            let step = if is_step { self.step } else { parent };
            self.steps.insert(xxh3_64(record.uuid.body()), step);
        }
        (is_step && parent != latest).then_some(parent)
    }

    /// Places a repeated row. One with its old id keeps its old place.
    pub fn place_repeat(&mut self, record: &Record) {
        (self.steps.entry(xxh3_64(record.uuid.body()))).or_insert(self.step);
    }
}

fn content_hash(record: &Record) -> u64 {
    let first = record.message.blocks.first();
    let (id, body) = first.map_or((record.subtype, record.payload), |block| {
        (block.id, block.body)
    });
    // A mod can rewrite a result as it copies it, but its call stays the same.
    if record.has_result() && id.body().starts_with(b"toolu_") {
        return xxh3_64(id.0);
    }
    let start = &body.0[..body.0.len().min(128)];
    let parts = [record.row.timestamp.0, record.message.id.0, id.0, start];
    (parts.into_iter()).fold(0, |seed, part| xxh3_64_with_seed(part, seed))
}
