//! All that knows Claude Code: its payloads, limits, settings and transcripts.

pub mod capture;
pub(crate) mod cloud;
pub(crate) mod deny;
pub(crate) mod headless;
pub mod hook;
pub(crate) mod model;
pub mod mods;
pub mod output;
mod project;
pub(crate) mod registration;
pub mod scratch;
pub mod settings;
pub(crate) mod shell;
pub(crate) mod startup;
pub(crate) mod statusline;
pub mod transcript;
pub(crate) mod window;

use crate::state::variable;

/// The id of the conversation that started this process.
pub(crate) fn conversation_id() -> Option<String> {
    variable("CLAUDE_CODE_SESSION_ID")
}

/// The process id of the client that started this process.
pub(crate) fn client_id() -> Option<String> {
    variable("CLAUDE_PID")
}
