//! All that knows Claude Code: its payloads, limits, settings and transcripts.

pub mod capture;
pub mod deny;
pub mod headless;
pub mod hook;
pub mod output;
pub mod registration;
pub mod scratch;
pub mod settings;
pub mod shell;
pub mod startup;
pub mod statusline;
pub mod transcript;
pub mod window;
