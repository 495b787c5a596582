//! SessionEnd: writes the resume packet, for a later conversation that asks for it.

use anyhow::Result;
use tare::config::Part;
use tare::host::hook::Reply;
use tare::resume;

use crate::call::Call;

pub fn handle(call: &mut Call) -> Result<Reply> {
    call.collect_spool();
    if call.is_on(Part::Resume) {
        let payload = call.payload;
        resume::save(
            &call.project,
            &payload.conversation,
            &payload.transcript,
            &call.config,
        )?;
    }
    Ok(Reply::default())
}
