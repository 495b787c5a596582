//! All that knows Claude Code: its payloads, limits, settings and transcripts.

pub mod capture;
pub(crate) mod deny;
pub(crate) mod headless;
pub mod hook;
pub mod mods;
pub mod output;
pub(crate) mod registration;
pub mod scratch;
pub mod settings;
pub(crate) mod shell;
pub(crate) mod startup;
pub(crate) mod statusline;
pub mod transcript;
pub(crate) mod window;
