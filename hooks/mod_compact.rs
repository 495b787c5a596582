//! The mod's `session.compact`.

use anyhow::Result;
use tare::config::Config;
use tare::host::mods::Envelope;
use tare::host::mods::compact::Compacting;
use tare::ledger::Entry;
use tare::policy::{self, Site};
use tare::state::{Conversation, Project};

/// The new history, or `None` for the client's own summary.
pub fn handle(
    envelope: &Envelope,
    project: &Project,
    config: &Config,
    entries: &mut Vec<Entry>,
) -> Result<Option<String>> {
    let compacting = Compacting::parse(envelope.event.get())?;
    let site = Site {
        project,
        folder: &envelope.cwd,
        conversation: &envelope.conversation,
        transcript: &envelope.transcript,
    };
    let mut memory = Conversation::new(&envelope.conversation, None)?;
    policy::compact::answer(&compacting, site, config, &mut memory, entries)
}
