//! PreToolUse: records a command for the trap; in `lean`, limits a large Read and stops a blind Write.

use std::path::Path;

use anyhow::Result;
use tare::config::Part;
use tare::host::hook::{self, Action, Reply, Tool};
use tare::ledger::Item;
use tare::trap::pending;
use tare::{compress, guard, tokens};

use crate::call::Call;

pub fn handle(call: &mut Call) -> Result<Reply> {
    let action = match call.payload.tool()? {
        Tool::Bash(bash) if call.is_on(Part::Failures) && !bash.is_background() => {
            if !compress::is_exempt(&bash.command, &call.config) {
                pending::record(&call.scratch()?, call.payload, bash.command)?;
            }
            None
        }
        Tool::Read(read) if call.guards_leanly() && read.is_whole() => limit(call, &read.path)?,
        Tool::Write(path) if call.guards_leanly() => {
            (guard::stop_write(&mut call.conversation()?, &path))
                .inspect(|reason| call.book(Item::Read, 0, tokens::estimate(reason)))
                .map(|reason| Action::Deny { reason })
        }
        _ => None,
    };
    Ok(Reply {
        action,
        ..Reply::default()
    })
}

fn limit(call: &Call, path: &Path) -> Result<Option<Action>> {
    let mut conversation = call.conversation()?;
    let source = hook::readable_text(path).filter(|_| !tare::originals::is_original(path));
    let lines = source.and_then(|source| guard::limit_read(&mut conversation, path, &source));
    Ok(lines.map(|lines| Action::LimitRead { lines }))
}
