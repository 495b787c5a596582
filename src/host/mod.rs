//! All that knows Claude Code: its payloads, limits, settings and transcripts.

pub mod deny;
pub mod headless;
pub mod output;
pub mod settings;
pub mod startup;
pub mod statusline;
pub mod transcript;
pub mod window;
