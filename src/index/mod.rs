//! The index: each file's terms, definitions, imports and commits, in files that are read in place.
//!
//! [`fresh`] waits for an index that matches the tree. A hook only reads: it checks what it names
//! against the disk, and leaves refreshing to a process of its own.

mod access;
mod background;
mod build;
mod catalog;
pub mod git;
mod graph;
mod history;
mod languages;
mod postings;
mod prose;
mod read;
pub(crate) mod record;
pub mod resolve;
mod role;
mod secret;
mod segment;
mod store;
pub mod syntax;
mod table;
pub(crate) mod terms;
mod verify;
mod walk;

use anyhow::Result;

pub use access::Access;
pub(crate) use access::read_text;
pub use background::refresh_in_background;
pub(crate) use background::{for_hook, run_builder};
pub use build::{Progress, Steps, refresh};
pub(crate) use read::Holders;
pub use read::{File, Index};
pub use role::Role;
pub(crate) use segment::USUAL_LENGTH;
pub(crate) use store::Health;
pub(crate) use verify::OnDisk;

use crate::state::{self, Project};
use store::Store;

/// An index that matches the project's files now. It waits its turn behind a running builder.
pub fn fresh(project: &Project, progress: impl Fn(Progress) + Sync) -> Result<Index> {
    let store = Store::of(project)?;
    store.refresh(&state::lock(&store.lock_path())?, &progress)
}

/// The project's index as it was last built. It builds and writes nothing.
pub(crate) fn stored(project: &Project) -> Option<Index> {
    Index::open(&Store::of(project).ok()?.folder).ok()
}

/// The state of the project's index. It builds and writes nothing.
pub fn health(project: &Project) -> Result<Health> {
    Ok(Store::of(project)?.health())
}
