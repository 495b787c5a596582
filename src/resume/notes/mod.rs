//! Notes: durable facts about a project, which all its worktrees share.
//!
//! One JSON file for each project. A writer takes a lock and replaces the file in one durable step,
//! so a reader needs no lock and a crash leaves the old notes or the new.

mod recall;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use recall::{matching, recall};

use crate::state::{self, Project, Stored};
use crate::text;

const VERSION: u32 = 1;
pub(crate) const MAX_CHARS: usize = 1_000;
const MAX_NOTES: usize = 2_000;
/// Every packet holds every pin, so together they must leave it room for the rest.
const MAX_PINNED_CHARS: usize = 4_000;
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Never given to another note of the project, even after this one is removed.
    pub id: u64,
    pub text: String,
    #[serde(default)]
    pub pinned: bool,
    /// In seconds since the Unix epoch.
    #[serde(default)]
    pub added: i64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Notebook {
    version: u32,
    project: String,
    last_id: u64,
    notes: Vec<Note>,
}

impl Notebook {
    fn position(&self, id: u64) -> Result<usize> {
        (self.notes.iter().position(|note| note.id == id))
            .with_context(|| format!("this project has no note {id}; `tare note list` shows them"))
    }

    fn pin(&mut self, position: usize) -> Result<()> {
        self.notes[position].pinned = true;
        let pins = self.notes.iter().filter(|note| note.pinned);
        let chars: usize = pins.map(|note| note.text.chars().count()).sum();
        ensure!(
            chars <= MAX_PINNED_CHARS,
            "pinned notes may hold {MAX_PINNED_CHARS} characters together, and would hold {chars}; \
             unpin one with `tare note unpin ID`"
        );
        Ok(())
    }
}

/// Where every project's notes are.
pub(crate) fn folder() -> Result<PathBuf> {
    Stored::Notes.path()
}

/// Whether any project has a file of notes.
pub(crate) fn exist() -> Result<bool> {
    let mut files = fs::read_dir(folder()?).into_iter().flatten().flatten();
    Ok(files.any(|file| file.path().extension().is_some_and(|end| end == "json")))
}

fn path(project: &Project) -> Result<PathBuf> {
    Ok(folder()?.join(format!("{}.json", project.key())))
}

fn read(path: &Path) -> Result<Notebook> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let source = match text::read(path, MAX_FILE_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Notebook::default()),
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let book = serde_json::from_str::<Notebook>(&source);
    let version = match &book {
        Ok(book) => book.version,
        Err(_) => serde_json::from_str(&source).map_or(VERSION, |Versioned { version }| version),
    };
    ensure!(
        version <= VERSION,
        "{} was written by a newer tare; upgrade to use it",
        path.display()
    );
    book.with_context(|| format!("{} is damaged; mend it or move it away", path.display()))
}

/// Applies `edit` under the project's lock. After an error the file is as it was.
fn change<T>(project: &Project, edit: impl FnOnce(&mut Notebook) -> Result<T>) -> Result<T> {
    let path = path(project)?;
    let _lock = state::lock(&path.with_extension("lock"))?;
    let mut book = read(&path)?;
    let outcome = edit(&mut book)?;
    book.version = VERSION;
    book.project = project.main.display().to_string();
    state::replace_users_file(&path, &serde_json::to_vec_pretty(&book)?)?;
    Ok(outcome)
}

/// The project's notes, oldest first.
pub fn list(project: &Project) -> Result<Vec<Note>> {
    Ok(read(&path(project)?)?.notes)
}

/// Adds a note, or gives back the one that already says the same.
pub fn add(project: &Project, text: &str, pinned: bool) -> Result<Note> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let chars = text.chars().count();
    ensure!(chars > 0, "the note is empty");
    ensure!(
        chars <= MAX_CHARS,
        "a note may have {MAX_CHARS} characters, and this has {chars}; split it into single facts"
    );
    change(project, |book| {
        let known = book.notes.iter().position(|note| note.text == text);
        let position = known.unwrap_or(book.notes.len());
        if known.is_none() {
            ensure!(
                position < MAX_NOTES,
                "a project may have {MAX_NOTES} notes; make room with `tare note remove ID`"
            );
            let highest = book.notes.iter().map(|note| note.id).max().unwrap_or(0);
            book.last_id = book.last_id.max(highest).saturating_add(1);
            book.notes.push(Note {
                id: book.last_id,
                text,
                pinned: false,
                added: state::now(),
            });
        }
        if pinned {
            book.pin(position)?;
        }
        Ok(book.notes[position].clone())
    })
}

/// Pins a note, so that every packet holds it, or unpins it.
pub fn pin(project: &Project, id: u64, pinned: bool) -> Result<Note> {
    change(project, |book| {
        let position = book.position(id)?;
        if pinned {
            book.pin(position)?;
        } else {
            book.notes[position].pinned = false;
        }
        Ok(book.notes[position].clone())
    })
}

/// Removes a note, and gives it back.
pub fn remove(project: &Project, id: u64) -> Result<Note> {
    change(project, |book| Ok(book.notes.remove(book.position(id)?)))
}
