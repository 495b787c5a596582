//! PreCompact: writes the resume packet, and tells the summariser what to keep.

use anyhow::Result;
use tare::config::Part;
use tare::host::hook::{Action, Reply};
use tare::ledger::Item;
use tare::resume;

use crate::call::Call;

pub fn handle(call: &mut Call) -> Result<Reply> {
    call.conversation()?.forget_all();
    if !call.is_on(Part::Resume) {
        return Ok(Reply::default());
    }
    let payload = call.payload;
    let instruction = resume::save(
        &call.project,
        &payload.conversation,
        &payload.transcript,
        &call.config,
    )?;
    let action = call
        .charged(Item::Packet, instruction.map(String::from))
        .map(Action::TellSummariser);
    Ok(Reply {
        action,
        ..Reply::default()
    })
}
