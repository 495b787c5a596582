//! What every event's handler works with.

use anyhow::Result;
use tare::config::{Config, Part, Profile};
use tare::host::hook::{self, Payload};
use tare::host::scratch::Scratch;
use tare::ledger::{self, Entry, Item};
use tare::state::{self, Conversation, Project};
use tare::trap::spool;

/// The list of files that the agent has opened or been pointed to.
pub const KNOWN_FILES: &str = "known";

pub struct Call<'a> {
    pub payload: &'a Payload<'a>,
    pub project: Project,
    pub config: Config,
    entries: Vec<Entry>,
}

impl<'a> Call<'a> {
    pub fn new(payload: &'a Payload<'a>) -> Result<Self> {
        let project = match payload.cwd.is_absolute() {
            true => Project::of(&payload.cwd),
            false => Project::current()?,
        };
        let config = Config::load(&project);
        Ok(Self {
            payload,
            project,
            config,
            entries: Vec::new(),
        })
    }

    pub fn is_on(&self, part: Part) -> bool {
        self.config.is_on(part)
    }

    /// Whether the guard may hold anything back.
    pub fn guards_leanly(&self) -> bool {
        self.is_on(Part::Read) && self.config.profile == Profile::Lean
    }

    pub fn conversation(&self) -> Result<Conversation> {
        Conversation::new(&self.payload.conversation, self.payload.agent.as_deref())
    }

    pub fn scratch(&self) -> Result<Scratch> {
        Scratch::of_transcript(&self.payload.transcript)
    }

    /// Booked once the reply is out, so that a reply that was never given earns nothing.
    pub fn book(&mut self, item: Item, before: usize, after: usize) {
        self.entries.push(Entry::new(item, before, after));
    }

    /// Books the cost of adding `text` to the context, and hands it back.
    pub fn charged(&mut self, item: Item, text: Option<String>) -> Option<String> {
        text.inspect(|text| self.book(item, 0, hook::context_tokens(text)))
    }

    /// Books what a sandboxed trap left behind.
    pub fn collect_spool(&self) {
        if let Ok(scratch) = self.scratch() {
            logged(spool::collect(&scratch, &self.project));
        }
    }

    pub fn settle(self) -> Result<()> {
        (self.entries.into_iter()).try_for_each(|entry| ledger::record(&self.project, entry))
    }
}

/// For one step of several: its failure is logged, and the others go on.
pub fn logged<T>(result: Result<T>) -> Option<T> {
    result
        .inspect_err(|error| state::log(&format!("{error:#}")))
        .ok()
}
