//! SessionStart, UserPromptSubmit, PreCompact and SessionEnd.

use anyhow::Result;
use tare::config::Part;
use tare::policy::{self, Event, World};
use tare::state::{self, Conversation, logged};
use tare::{index, originals, trap};

use crate::call::Call;

pub fn start(call: &mut Call) -> Result<()> {
    if policy::trap::is_wanted() {
        logged(trap::set(&std::env::current_exe()?));
    }
    if call.config.is_on(Part::Autocontext) {
        logged(index::refresh_in_background(&call.project));
    }
    if call.payload.is_after_compaction() {
        return call.decide(Event::AfterCompaction);
    }
    (call.config.problems.iter()).for_each(|problem| state::log(problem));
    call.collect_spool();
    originals::expire();
    Conversation::expire()
}

pub fn prompt(call: &mut Call) -> Result<()> {
    call.collect_spool();
    if call.payload.is_notification() {
        return Ok(());
    }
    call.decide(Event::Prompt(&call.payload.prompt))
}

pub fn before_compaction(call: &mut Call) -> Result<()> {
    call.decide(Event::BeforeCompaction)
}

/// Writes the packet, for a later conversation that asks for it.
pub fn end(call: &mut Call) -> Result<()> {
    call.collect_spool();
    if call.config.is_on(Part::Resume) {
        call.world().save_packet(&call.config)?;
    }
    Ok(())
}
