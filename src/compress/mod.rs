//! Shortening a command's output: text in, text out, and no I/O of its own.

mod command;
mod shell;

use std::io::{self, Read};

use crate::config::Config;
use crate::host::output::{self, Limits};
use crate::tokens;
use command::Command;
pub use command::names_original;

/// No output with fewer bytes than this is shortened.
pub const MIN_BYTES: usize = 400;

/// What is known of an output besides its text.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub command: &'a str,
    pub exit_code: i32,
    pub config: &'a Config,
    pub limits: Limits,
    /// The path that the hint names.
    pub original: &'a str,
}

/// What the model gets in place of an output.
#[derive(Debug, PartialEq, Eq)]
pub struct Shortened {
    /// The text, hint included.
    pub text: String,
    /// Whether the text names the original, which must then be saved before the text is shown.
    pub needs_original: bool,
    /// An estimate of the tokens that the client would have shown by itself.
    pub shown_tokens: usize,
}

/// Whether the output of `command` is left alone whatever it holds.
pub fn is_exempt(command: &str, config: &Config) -> bool {
    let command = Command::parse(command);
    command.is_exempt(config) || command.prints_file()
}

/// Whether the client takes `exit_code` from `command` for a failure.
pub fn is_failure(command: &str, exit_code: i32) -> bool {
    Command::parse(command).is_failure(exit_code)
}

/// The short form of `output`, or `None` to leave it alone.
pub fn shorten(output: impl Read, request: &Request) -> io::Result<Option<Shortened>> {
    if is_exempt(request.command, request.config) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    output.take(8 << 20).read_to_end(&mut bytes)?;
    let raw = String::from_utf8_lossy(&bytes);
    if raw.len() < MIN_BYTES || raw.len() >= 8 << 20 || raw.contains("\n[tare: ") {
        return Ok(None);
    }
    let lines: Vec<&str> = raw.lines().collect();
    let mut text = String::new();
    for run in lines.chunk_by(|a, b| a == b) {
        text += run[0];
        if run.len() > 1 {
            text += &format!(" [×{}]", run.len());
        }
        text.push('\n');
    }
    text += &format!("[tare: left out repeats; original: {}]", request.original);
    let failed = is_failure(request.command, request.exit_code);
    let shown = output::shown(&raw, failed, request.limits).text;
    let shown_tokens = tokens::estimate(&shown);
    let is_better = text.len() < shown.len() && tokens::estimate(&text) < shown_tokens;
    Ok(is_better.then_some(Shortened {
        text,
        needs_original: true,
        shown_tokens,
    }))
}
