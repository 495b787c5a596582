//! The state of the work, gathered in one pass over a whole transcript.
//!
//! Summaries and earlier packets are never read: they are copies, and a copy of a copy decays.

mod commands;
mod dialogue;
mod files;
mod tasks;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use crate::host::transcript::{self, Call, Event, Input, Outcome, Row, ToolResult};
use crate::shell;
use commands::Commands;
pub(super) use dialogue::{Dialogue, Place, Prompt, Said};
use files::Files;
use tasks::Tasks;

/// Calls whose results never came are settled once this many wait.
const MAX_PENDING: usize = 4_096;

/// All that a packet is made from.
#[derive(Default)]
pub struct Work {
    pub(super) dialogue: Dialogue,
    pub(super) files: Files,
    pub(super) tasks: Tasks,
    pub(super) commands: Commands,
    /// Lines of the transcript that could not be read.
    pub(super) damaged: usize,
    pending: FxHashMap<String, Pending>,
    /// Counts calls, to order what they did.
    clock: u64,
}

/// A call that waits for its result.
enum Pending {
    Edit(String),
    /// `asked` is the first line and the count, unless the whole file was asked for.
    Read {
        path: String,
        asked: Option<(u64, Option<u64>)>,
    },
    Bash {
        command: String,
        cwd: String,
        is_main: bool,
    },
    TaskCreate(String),
    Plan(String),
    Questions,
}

fn ends_a_line(path: &Path) -> io::Result<bool> {
    let (mut file, mut last) = (File::open(path)?, [0]);
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}

impl Work {
    /// From a conversation's transcript and its subagents' files.
    pub fn read(path: &Path) -> Result<Self> {
        Self::default().followed_by(path)
    }

    /// With a conversation that went on from this.
    pub(super) fn followed_by(mut self, path: &Path) -> Result<Self> {
        let stats = transcript::read(path, |row, event| self.see(row, event, row.is_main()))
            .with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            stats.records > 0 || stats.damaged == 0,
            "{} is not a Claude Code transcript: no line of it is a JSON object",
            path.display()
        );
        // A last line with no end is only still being written.
        let is_unfinished = stats.damaged > 0 && !ends_a_line(path).unwrap_or(true);
        self.damaged += stats.damaged as usize - usize::from(is_unfinished);
        for file in transcript::subagent_files(path) {
            // One unreadable subagent must not cost the whole packet.
            let _ = transcript::read(&file, |row, event| self.see(row, event, false));
        }
        self.settle();
        Ok(self)
    }

    /// From the text of one transcript.
    pub fn read_from(source: impl Read) -> io::Result<Self> {
        let mut work = Self::default();
        transcript::read_from(source, |row, event| work.see(row, event, row.is_main()))?;
        work.settle();
        Ok(work)
    }

    /// Whether there is nothing to resume.
    pub fn is_empty(&self) -> bool {
        self.dialogue.goal().is_none()
            && self.files.edited().is_empty()
            && self.tasks.open().next().is_none()
    }

    /// The folder that the conversation worked in, if the transcript says.
    pub fn folder(&self) -> Option<&Path> {
        self.files.root()
    }

    fn see(&mut self, row: &Row, event: Event, is_main: bool) {
        match event {
            Event::Call(call) => self.call(row, &call, is_main),
            Event::Result(result) => self.result(&result, is_main),
            _ if !is_main => {}
            Event::Prompt(prompt) => {
                self.files.visit(&row.cwd());
                self.dialogue.prompt(&prompt.text.decode());
            }
            Event::Command(command) if !command.is_local => {
                self.files.visit(&row.cwd());
                self.dialogue
                    .command(command.name, &command.arguments.decode());
            }
            Event::Text(text) => self.dialogue.agent(&text.decode()),
            _ => {}
        }
    }

    fn call(&mut self, row: &Row, call: &Call, is_main: bool) {
        let pending = if call.is_edit() {
            if is_main {
                self.files.visit(&row.cwd());
            }
            call.file().map(|path| Pending::Edit(path.into_owned()))
        } else {
            match call.input() {
                Input::Bash { command, .. } => Some(Pending::Bash {
                    command: command.decode().into_owned(),
                    cwd: row.cwd().into_owned(),
                    is_main,
                }),
                _ if !is_main => None,
                Input::Read {
                    path,
                    offset,
                    limit,
                } => Some(Pending::Read {
                    path: path.into_owned(),
                    asked: offset
                        .or(limit)
                        .map(|_| (offset.unwrap_or(1).max(1), limit)),
                }),
                Input::TaskCreate { subject, .. } => {
                    Some(Pending::TaskCreate(subject.decode().into_owned()))
                }
                Input::TaskUpdate {
                    id,
                    status,
                    subject,
                } => {
                    self.tasks.update(&id, status, &subject.decode());
                    None
                }
                Input::Todos(todos) => {
                    self.tasks.replace(&todos);
                    None
                }
                Input::Plan(plan) => Some(Pending::Plan(plan.head(2_000).into_owned())),
                Input::Questions(_) => Some(Pending::Questions),
                _ => None,
            }
        };
        if self.pending.len() >= MAX_PENDING {
            self.settle();
        }
        if let Some(earlier) =
            pending.and_then(|pending| self.pending.insert(call.id.to_owned(), pending))
        {
            self.assume_done(earlier);
        }
    }

    fn result(&mut self, result: &ToolResult, is_main: bool) {
        self.clock += 1;
        if let Some(feedback) = result.feedback().filter(|_| is_main) {
            self.dialogue.prompt(&feedback);
        }
        let Some(pending) = self.pending.remove(result.id) else {
            return;
        };
        match (pending, result.outcome()) {
            (
                Pending::Bash {
                    command,
                    cwd,
                    is_main,
                },
                outcome @ (Outcome::Done | Outcome::Failed),
            ) => {
                // `sed -i … && make` changed its file even though it failed.
                if outcome == Outcome::Done || command.contains(['&', ';', '\n']) {
                    for path in shell::written_files(&command, Path::new(&cwd)) {
                        self.files.edit_by_command(&path, self.clock, is_main);
                    }
                }
                if is_main && !result.is_background() {
                    self.commands.ran(command, result, self.clock);
                }
            }
            (Pending::Edit(path), Outcome::Done) => self.files.edit(&path, self.clock, is_main),
            (Pending::Read { path, asked }, Outcome::Done) => {
                let range = asked.and_then(|(start, limit)| {
                    let got = result.read_range().map(|range| (range.start, range.lines));
                    got.or(limit.map(|lines| (start, lines)))
                });
                self.files.read(&path, range, self.clock);
            }
            (Pending::TaskCreate(subject), Outcome::Done) => {
                self.tasks.create(result.task_id(), &subject)
            }
            (Pending::Plan(plan), Outcome::Done) if plan.is_empty() => {
                self.dialogue.approved(&result.plan().head(2_000));
            }
            (Pending::Plan(plan), Outcome::Done) => self.dialogue.approved(&plan),
            (Pending::Questions, Outcome::Done) => {
                for (question, answer) in result.answers() {
                    self.dialogue.answer(&question.decode(), &answer.decode());
                }
            }
            _ => {}
        }
    }

    /// A result may not be on disk yet, and naming a file too many is the smaller harm.
    fn assume_done(&mut self, pending: Pending) {
        match pending {
            Pending::Edit(path) => self.files.edit(&path, self.clock, false),
            Pending::TaskCreate(subject) => self.tasks.create(None, &subject),
            _ => {}
        }
    }

    fn settle(&mut self) {
        let mut pending: Vec<_> = self.pending.drain().collect();
        pending.sort_by(|a, b| a.0.cmp(&b.0));
        pending
            .into_iter()
            .for_each(|(_, call)| self.assume_done(call));
    }
}
