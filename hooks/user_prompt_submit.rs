//! UserPromptSubmit: names the files and notes that the prompt is about, and warns of a full context.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::Result;
use tare::config::Part;
use tare::host::hook::Reply;
use tare::host::transcript;
use tare::ledger::Item;
use tare::resume::{budget, notes};
use tare::{rank, text};

use crate::call::{Call, KNOWN_FILES, logged};

const RECALLED_NOTES: &str = "notes";

pub fn handle(call: &mut Call) -> Result<Reply> {
    call.collect_spool();
    let mut reply = Reply::default();
    if call.payload.is_notification() {
        return Ok(reply);
    }
    if call.is_on(Part::Autocontext) {
        let blocks = [logged(files(call)), logged(notes(call))];
        let blocks: Vec<String> = blocks.into_iter().flatten().flatten().collect();
        reply.context = (!blocks.is_empty()).then(|| blocks.join("\n"));
    }
    if call.is_on(Part::Resume) {
        reply.message = budget::crossing(
            &call.project,
            &call.payload.conversation,
            &call.payload.transcript,
        );
    }
    Ok(reply)
}

fn files(call: &mut Call) -> Result<Option<String>> {
    let conversation = call.conversation()?;
    let remembered = LazyCell::new(|| conversation.recall(KNOWN_FILES));
    let touched =
        LazyCell::new(|| transcript::touched_files(&call.payload.transcript).unwrap_or_default());
    let is_known = |path: &Path| {
        let name = path.to_string_lossy();
        remembered.lines().any(|line| line == text::one_line(&name))
            || touched.iter().any(|file| *file == name)
    };
    let (folder, prompt) = (&call.payload.cwd, &call.payload.prompt);
    let Some(suggestion) = rank::suggest(&call.project, folder, prompt, &is_known)? else {
        return Ok(None);
    };
    let names = suggestion
        .paths
        .iter()
        .map(|path| text::one_line(&path.to_string_lossy()).into_owned());
    logged(conversation.remember(KNOWN_FILES, names));
    Ok(call.charged(Item::Files, Some(suggestion.text)))
}

fn notes(call: &mut Call) -> Result<Option<String>> {
    let conversation = call.conversation()?;
    let shown: Vec<u64> = (conversation.recall(RECALLED_NOTES).lines())
        .filter_map(|id| id.parse().ok())
        .collect();
    let Some(recalled) = notes::recall(&call.project, &call.payload.prompt, &shown)? else {
        return Ok(None);
    };
    logged(conversation.remember(RECALLED_NOTES, recalled.ids.iter().map(u64::to_string)));
    Ok(call.charged(Item::Notes, Some(recalled.text)))
}
