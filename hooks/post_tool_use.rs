//! PostToolUse: shortens a command's output, and lets the guard see reads and edits.

use std::fs::File;

use anyhow::Result;
use tare::config::Part;
use tare::guard::{self, Advice, Lines};
use tare::host::hook::{self, Action, Bash, BashResponse, Read, Reply, Tool};
use tare::host::output::{self, Limits};
use tare::host::settings::Settings;
use tare::ledger::Item;
use tare::originals::{self, Output, Run};
use tare::trap::pending;
use tare::{compress, retrieve, text, tokens};

use crate::call::{Call, KNOWN_FILES, logged};

pub fn handle(call: &mut Call) -> Result<Reply> {
    match call.payload.tool()? {
        Tool::Bash(bash) => after_bash(call, &bash),
        Tool::Read(read) => after_read(call, &read),
        tool @ (Tool::Write(_) | Tool::Edit(_)) if call.is_on(Part::Read) => {
            let mut conversation = call.conversation()?;
            guard::after_edit(&mut conversation);
            if let (Tool::Write(path), true) = (tool, call.guards_leanly()) {
                guard::after_write(&mut conversation, &path);
            }
            Ok(Reply::default())
        }
        _ => Ok(Reply::default()),
    }
}

fn after_bash(call: &mut Call, bash: &Bash) -> Result<Reply> {
    let scratch = call.scratch()?;
    if !pending::finish(&scratch, call.payload) {
        call.collect_spool();
    }
    let response = call.payload.bash_response()?;
    if let Some(capture) =
        (response.background_output_path.as_ref()).filter(|_| call.is_on(Part::Failures))
    {
        pending::mark_background(&scratch, capture)?;
    }
    let is_unfinished = response.background_task_id.is_some() || response.interrupted;
    if is_unfinished || response.is_image || bash.is_background() {
        return Ok(Reply::default());
    }
    let mut reply = Reply::context(after_command(call, bash, &response.stdout, false));
    if call.is_on(Part::Compress) {
        reply.action = logged(shorten(call, bash, &response)).flatten();
    }
    Ok(reply)
}

/// What follows any command that ended: the charge for an original read back, and the guard's note.
pub fn after_command(call: &mut Call, bash: &Bash, output: &str, failed: bool) -> Option<String> {
    if call.config.is_enabled() && compress::names_original(&bash.command) {
        let shown = output::shown(output, failed, Limits::default());
        call.book(Item::Reopened, 0, tokens::estimate(&shown.text));
    }
    let mut conversation = call
        .conversation()
        .ok()
        .filter(|_| call.is_on(Part::Read))?;
    call.charged(
        Item::Read,
        guard::after_command(&mut conversation, &bash.command, output, failed),
    )
}

fn shorten(call: &mut Call, bash: &Bash, response: &BashResponse) -> Result<Option<Action>> {
    let persisted = response
        .persisted_output_path
        .as_ref()
        .map(File::open)
        .transpose()?;
    let (output, limits) = match &persisted {
        Some(file) => (
            Output::File(file, file.metadata()?.len()),
            Limits::from_settings(&Settings::load(&call.project.root)),
        ),
        None => (
            Output::Bytes(response.stdout.as_bytes()),
            Limits::known_inline(),
        ),
    };
    let run = Run {
        command: &bash.command,
        exit_code: 0,
        config: &call.config,
        limits,
        scratch: &call.scratch()?,
    };
    Ok(originals::shorten(output, &run)?.map(|short| {
        call.book(
            Item::Output,
            short.shown_tokens,
            tokens::estimate(&short.text),
        );
        Action::ReplaceOutput {
            stdout: short.text,
            stderr: response.stderr.to_string(),
        }
    }))
}

fn after_read(call: &mut Call, read: &Read) -> Result<Reply> {
    let path = &read.path;
    if call.is_on(Part::Autocontext) {
        let known = path.canonicalize().unwrap_or_else(|_| path.clone());
        logged(
            call.conversation()?
                .remember(KNOWN_FILES, [text::one_line(&known.to_string_lossy())]),
        );
    }
    let Some(file) = call
        .payload
        .read_response()?
        .filter(|_| call.config.is_enabled())
    else {
        return Ok(Reply::default());
    };
    if originals::is_original(path) {
        call.book(Item::Reopened, 0, hook::read_tokens(&file.content));
        return Ok(Reply::default());
    }
    if !call.is_on(Part::Read) {
        return Ok(Reply::default());
    }
    let lines = Lines {
        path,
        content: &file.content,
        start: file.start_line,
        total: file.total_lines,
        is_whole: read.is_whole(),
    };
    let outline = || retrieve::outline(path, &hook::readable_text(path)?);
    Ok(
        match guard::after_read(
            &mut call.conversation()?,
            call.config.profile,
            lines,
            outline,
        ) {
            None => Reply::default(),
            Some(Advice::Note(note)) => Reply::context(call.charged(Item::Read, Some(note))),
            Some(Advice::Replace(text)) => {
                call.book(
                    Item::Read,
                    hook::read_tokens(&file.content),
                    hook::read_tokens(&text),
                );
                let (start_line, total_lines) = (file.start_line, file.total_lines);
                Reply::action(Action::ReplaceRead {
                    path: path.clone(),
                    text,
                    start_line,
                    total_lines,
                })
            }
        },
    )
}
