//! SessionStart: sets the trap, starts an index refresh, and after a compaction gives the packet.

use anyhow::Result;
use tare::config::{self, Part};
use tare::host::hook::Reply;
use tare::ledger::Item;
use tare::state::Conversation;
use tare::{index, originals, resume, trap};

use crate::call::{Call, logged};

pub fn handle(call: &mut Call) -> Result<Reply> {
    // Only a variable keeps the trap out, so that `tare on` works in a running conversation.
    let is_forbidden = |part: Part| config::switch(part.variable()) == Some(false);
    if ![Part::Compress, Part::Failures]
        .into_iter()
        .any(is_forbidden)
    {
        logged(trap::set(&std::env::current_exe()?));
    }
    if call.is_on(Part::Autocontext) {
        logged(index::refresh_in_background(&call.project));
    }
    let payload = call.payload;
    if !payload.is_after_compaction() {
        call.config
            .problems
            .iter()
            .for_each(|problem| tare::state::log(problem));
        call.collect_spool();
        originals::expire();
        return Conversation::expire().map(|()| Reply::default());
    }
    call.conversation()?.forget_all();
    if !call.is_on(Part::Resume) {
        return Ok(Reply::default());
    }
    let packet = resume::after_compaction(
        &call.project,
        &payload.conversation,
        &payload.transcript,
        &call.config,
    )?;
    Ok(Reply::context(call.charged(Item::Packet, packet)))
}
