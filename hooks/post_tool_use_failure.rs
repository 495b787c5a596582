//! PostToolUseFailure: too late to replace anything, but it shows whether the trap did its part.

use anyhow::Result;
use tare::compress;
use tare::config::Part;
use tare::host::hook::{Reply, Tool};
use tare::trap::health::{self, Outcome};
use tare::trap::pending;

use crate::call::{Call, logged};
use crate::post_tool_use::after_command;

pub fn handle(call: &mut Call) -> Result<Reply> {
    let payload = call.payload;
    let Tool::Bash(bash) = payload.tool()? else {
        return Ok(Reply::default());
    };
    let was_missed = call
        .scratch()
        .is_ok_and(|scratch| pending::finish(&scratch, payload));
    call.collect_spool();
    if payload.is_interrupt {
        return Ok(Reply::default());
    }
    if call.is_on(Part::Failures) && !compress::is_exempt(&bash.command, &call.config) {
        logged(health::note(if was_missed {
            Outcome::Missed
        } else {
            Outcome::Reached
        }));
    }
    Ok(Reply::context(after_command(
        call,
        &bash,
        &payload.error,
        true,
    )))
}
