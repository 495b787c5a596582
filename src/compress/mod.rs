//! Shortening a command's output: text in, text out, and no I/O of its own.
//!
//! An output is read ([`input`]), freed of terminal noise ([`terminal`]) and split into lines
//! ([`page`]). Reducers for each kind of output ([`kinds`]) and general ones ([`folds`]) then edit
//! the lines that they recognise. If the result is still more than the client would show, it is cut
//! to a [`digest`]. This file decides whether any of that beats leaving the output alone.

mod command;
mod digest;
pub mod facts;
mod folds;
mod input;
mod kinds;
mod page;
mod reducers;
mod scan;

use std::io::{self, Read};

use crate::config::{Config, Profile};
use crate::host::output::{self, Form, Limits};
use crate::output::terminal;
use crate::tokens;
use command::Command;
pub use command::names_original;
use digest::Budget;
use input::Input;
use page::Page;
pub use reducers::Kind;

/// No output with fewer bytes than this is shortened.
pub(crate) const MIN_BYTES: usize = 400;

const HINT_START: &str = "[tare: ";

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

/// What became of an output, and why.
#[derive(Debug, Default)]
pub struct Examined {
    pub shortened: Option<Shortened>,
    /// The kinds of output found in it, whether or not shortening them paid.
    pub kinds: Vec<Kind>,
    /// Whether a rule left it alone unseen: it is small, a printed file, or the like.
    pub is_exempt: bool,
}

/// Whether the output of `command` is left alone whatever it holds.
pub fn is_exempt(command: &str, config: &Config) -> bool {
    Command::parse(command).is_exempt(config)
}

/// Whether the client takes `exit_code` from `command` for a failure.
pub fn is_failure(command: &str, exit_code: i32) -> bool {
    Command::parse(command).is_failure(exit_code)
}

/// `output` as a terminal would show it.
pub fn without_noise(output: &str) -> std::borrow::Cow<'_, str> {
    terminal::clean(output, &[])
}

/// The short form of `output`, or `None` to leave it alone.
pub fn shorten(output: impl Read, request: &Request) -> io::Result<Option<Shortened>> {
    Ok(examine(output, request)?.shortened)
}

/// As [`shorten`], with what was recognised.
pub(crate) fn examine(output: impl Read, request: &Request) -> io::Result<Examined> {
    let exempt = Examined {
        is_exempt: true,
        ..Examined::default()
    };
    let command = Command::parse(request.command);
    if command.is_exempt(request.config) {
        return Ok(exempt);
    }
    let never_drop = &request.config.never_drop;
    let Input { raw, sifted } = input::read(output, request.limits.head_bytes(), never_drop)?;
    if raw.len() < MIN_BYTES || output::is_preview(&raw) {
        return Ok(exempt);
    }
    let failed = command.is_failure(request.exit_code);
    let shown = output::shown(&raw, failed, request.limits);
    let cleaned = match &sifted {
        Some(sifted) => sifted.text.as_str().into(),
        None => terminal::clean(&raw, never_drop),
    };
    let is_binary = memchr::memchr(0, raw.as_bytes()).is_some();
    if shown.form == Form::Whole && (is_binary || has_hint(&cleaned)) {
        return Ok(exempt);
    }

    let is_lean = request.config.profile == Profile::Lean;
    let context = reducers::Context {
        asked: command.asked(is_lean),
        programs: &command.programs(),
        config: request.config,
        is_lean,
        is_over_limit: shown.form == Form::Preview,
    };
    let page = reducers::run(cleaned.trim_end(), &context);
    let lines = sifted
        .as_ref()
        .map_or(cleaned.lines().count(), |all| all.lines);
    let mut kinds: Vec<Kind> = page.kinds().collect();
    kinds.dedup();
    let is_noisy = cleaned.len() < raw.len() && sifted.is_none();
    if is_noisy {
        kinds.push(Kind::Noise);
    }

    let baseline = Size::of(&shown.text);
    let limit = baseline.limit(shown.form);
    let reduced = with_hint(&page, request).filter(|_| sifted.is_none());
    let reduced = reduced.map(|text| (Size::of(&text), text));
    let plain = is_noisy.then(|| cleaned.trim_end());
    let plain = plain.map(|text| (Size::of(text), text));
    // The hint must pay for itself against the clean text too. So a second pass over a clean text
    // that was preferred comes to the same choice, and changes nothing.
    let to_beat = plain.map_or(baseline, |(size, _)| size).limit(Form::Whole);
    let choice = match (reduced, plain) {
        (Some((size, text)), _) if size.fits(limit) && size.fits(to_beat) => Some((text, true)),
        (_, Some((size, text))) if size.fits(limit) && !text.is_empty() => {
            Some((text.to_owned(), false))
        }
        _ if shown.form == Form::Whole => None,
        _ => digest(&page, lines, limit, shown.form, request).map(|text| (text, true)),
    };
    Ok(Examined {
        shortened: choice.map(|(text, needs_original)| Shortened {
            text,
            needs_original,
            shown_tokens: baseline.tokens,
        }),
        kinds,
        is_exempt: false,
    })
}

fn has_hint(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), HINT_START)
        .any(|at| at == 0 || text.as_bytes()[at - 1] == b'\n')
}

/// The page and its hint, unless nothing was left out.
fn with_hint(page: &Page, request: &Request) -> Option<String> {
    let left_out = page.left_out();
    let profile = match request.config.profile {
        Profile::Safe => "",
        Profile::Lean => "lean, ",
    };
    let original = request.original;
    (!left_out.is_empty())
        .then(|| page.text() + &format!("{HINT_START}{profile}cut {left_out}; full: {original}]"))
}

fn digest(page: &Page, lines: usize, limit: Size, form: Form, request: &Request) -> Option<String> {
    let hint = format!(
        "{HINT_START}digest of {lines} lines; full: {}]",
        request.original
    );
    let cost = Size::of(&hint);
    let budget = Budget {
        chars: limit.chars.checked_sub(cost.chars + 4)?,
        tokens: limit.tokens.checked_sub(cost.tokens + 4)?,
        filler_chars: if form == Form::Truncated {
            output::PREVIEW_CHARS
        } else {
            0
        },
    };
    // Lines are estimated one by one, which may come to a little less than their sum.
    [budget.tokens, budget.tokens * 7 / 8]
        .into_iter()
        .map(|tokens| digest::digest(&page.lines, Budget { tokens, ..budget }) + &hint)
        .find(|text| Size::of(text).fits(limit))
}

#[derive(Clone, Copy)]
struct Size {
    chars: usize,
    tokens: usize,
}

impl Size {
    fn of(text: &str) -> Self {
        Self {
            chars: text.chars().count(),
            tokens: tokens::estimate(text),
        }
    }

    fn fits(self, limit: Self) -> bool {
        self.chars <= limit.chars && self.tokens <= limit.tokens
    }

    /// The most that may replace a text of this size. Tokens are only estimated, so a margin is
    /// left, and a wider one where the client would have shown other lines than tare does.
    fn limit(self, form: Form) -> Self {
        let (chars, margin) = match form {
            Form::Whole => (self.chars.saturating_sub(1), self.tokens / 50 + 10),
            Form::Preview => (self.chars.saturating_sub(80), self.tokens / 9),
            Form::Truncated => (output::FAILURE_CHARS - 100, self.tokens / 9),
        };
        let tokens = self.tokens.saturating_sub(margin);
        Self { chars, tokens }
    }
}
