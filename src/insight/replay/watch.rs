//! The hooks' own functions, run over one thread's recorded events for both profiles.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Effect, PROFILES, Replayed, Setup, Unreduced, keep_largest};
use crate::compress::facts::{self, Tracker};
use crate::compress::{self, Examined};
use crate::config::{Config, Part, Profile};
use crate::guard::{self, Advice, Lines};
use crate::host::hook::read_tokens;
use crate::host::output::Limits;
use crate::host::registration;
use crate::host::transcript::{self, Call, Event, Input, Origin, Outcome, Row, ToolResult};
use crate::insight::history::excerpt;
use crate::ledger::Item;
use crate::resume::{self, Work};
use crate::{rank, retrieve, tokens};

/// The most that the prompt hook adds. What it would have named needs the files of that day.
const FILES_TOKENS: usize = 100;
/// The label that the client puts before a hook's context.
const LABEL_TOKENS: usize = 15;
const SUMMARISER_TOKENS: usize = 45;
/// A fact is used within three requests, so older cuts need not be kept.
const CUT_REACH: usize = 3;
/// Smaller results say little about the size of the model's tokens.
const MIN_SAMPLE_TOKENS: usize = 1000;
const COMMAND_BYTES: usize = 120;

enum Pending {
    Bash(String),
    Read { path: String, is_whole: bool },
    Change { path: String, is_write: bool },
}

/// A result of which a profile showed only a part.
struct Cut {
    result: u32,
    step: usize,
    kept: String,
    /// What getting the rest adds to the context.
    whole_tokens: usize,
    /// For a limited Read.
    path: Option<String>,
}

/// What one profile's hooks know and do.
struct Hooks<'a> {
    config: &'a Config,
    memory: HashMap<String, String>,
    cuts: VecDeque<Cut>,
    /// Files whose Read was limited, with the tokens of the whole.
    limited: FxHashMap<String, usize>,
    effects: Vec<Effect>,
}

pub struct ReplayWatch<'a> {
    is_main: bool,
    hooks: [Hooks<'a>; 2],
    pending: FxHashMap<String, Pending>,
    facts: Tracker<u32>,
    results: u32,
    /// The estimated tokens of the results since the last request.
    result_tokens: usize,
    compactions: Vec<usize>,
    replayed: Replayed,
}

impl<'a> ReplayWatch<'a> {
    pub fn new(setup: &'a Setup, is_main: bool) -> Self {
        let hooks = |config| Hooks {
            config,
            memory: HashMap::new(),
            cuts: VecDeque::new(),
            limited: FxHashMap::default(),
            effects: Vec::new(),
        };
        Self {
            is_main,
            hooks: setup.configs.each_ref().map(hooks),
            pending: FxHashMap::default(),
            facts: Tracker::default(),
            results: 0,
            result_tokens: 0,
            compactions: Vec::new(),
            replayed: Replayed::default(),
        }
    }

    pub fn see(&mut self, steps: usize, row: &Row, event: Event) {
        match event {
            Event::Request(_) => {
                self.facts.request();
                let tokens = std::mem::take(&mut self.result_tokens);
                if tokens >= MIN_SAMPLE_TOKENS {
                    self.replayed.samples.push((steps - 1, tokens));
                }
                for hooks in &mut self.hooks {
                    hooks.cuts.retain(|cut| steps - cut.step <= CUT_REACH);
                }
            }
            Event::Prompt(prompt) => self.prompt(
                steps,
                &prompt.text.decode(),
                prompt.origin != Origin::Queued,
            ),
            Event::Command(command) => {
                self.prompt(steps, &command.arguments.decode(), !command.is_local)
            }
            Event::Injected(_, text) => self.facts.shown(&text.decode(), None),
            Event::Text(text) => self.written(steps, &text.decode()),
            Event::Call(call) => {
                self.written(steps, &call.text());
                self.call(steps, &call);
            }
            Event::Result(result) => self.result(steps, row, &result),
            Event::Compaction(_) => {
                self.compactions.push(steps);
                // What was shown before is gone, so a result can be its first source again.
                self.facts = Tracker::default();
                for hooks in &mut self.hooks {
                    hooks.memory.clear();
                    hooks.limited.clear();
                }
            }
            Event::Summary(text) => self.facts.shown(&text.decode(), None),
            Event::Hook(hook) => {
                self.replayed.had_tare |= registration::is_our_command_line(&hook.command.decode());
            }
            _ => {}
        }
    }

    fn prompt(&mut self, steps: usize, prompt: &str, fires_hook: bool) {
        self.facts.shown(prompt, None);
        if fires_hook && self.hooks[0].is_on(Part::Autocontext) && rank::is_request(prompt) {
            for hooks in &mut self.hooks {
                hooks.note(steps, Item::Files, FILES_TOKENS);
            }
        }
    }

    fn written(&mut self, steps: usize, text: &str) {
        for (result, fact) in self.facts.written(text) {
            for hooks in &mut self.hooks {
                let lost = (hooks.cuts.iter())
                    .position(|cut| cut.result == result && !facts::is_kept(fact, &cut.kept));
                if let Some(cut) = lost.and_then(|index| hooks.cuts.remove(index)) {
                    hooks.recover(steps, cut.whole_tokens, cut.path.as_deref());
                }
            }
        }
    }

    fn call(&mut self, steps: usize, call: &Call) {
        let pending = match call.input() {
            Input::Bash {
                command,
                in_background: false,
                ..
            } => Pending::Bash(command.decode().into_owned()),
            Input::Read {
                path,
                offset,
                limit,
            } => Pending::Read {
                path: path.into_owned(),
                is_whole: offset.is_none() && limit.is_none(),
            },
            Input::Edit { path, .. } => Pending::Change {
                path: path.into_owned(),
                is_write: false,
            },
            Input::Write { path, .. } => Pending::Change {
                path: path.into_owned(),
                is_write: true,
            },
            _ => return,
        };
        if let Pending::Change { path, is_write } = &pending {
            for hooks in &mut self.hooks {
                hooks.before_change(steps, path, is_write.then(|| call.text()));
            }
        }
        self.pending.insert(call.id.to_owned(), pending);
    }

    fn result(&mut self, steps: usize, row: &Row, result: &ToolResult) {
        self.results += 1;
        let shown = result.output();
        self.facts.shown(&shown, Some(self.results));
        self.result_tokens += tokens::estimate(&shown);
        let place = (steps, self.results);
        match (self.pending.remove(result.id), result.outcome()) {
            (Some(Pending::Bash(command)), Outcome::Done | Outcome::Failed)
                if !result.is_background() =>
            {
                self.command(place, row, &command, &shown, result);
            }
            (Some(Pending::Read { path, is_whole }), Outcome::Done)
                if self.hooks[0].is_on(Part::Read) =>
            {
                let Some(range) = result.read_range() else {
                    return;
                };
                let mut lines = Vec::new();
                result.numbered_lines(|_, line| lines.push(line.decode()));
                let content = lines.join("\n");
                let (start, total) = (
                    range.start as usize,
                    range.total.unwrap_or(range.lines) as usize,
                );
                let lines = Lines {
                    path: Path::new(&path),
                    content: &content,
                    start,
                    total,
                    is_whole,
                };
                self.hooks
                    .iter_mut()
                    .for_each(|hooks| hooks.read(place, &path, lines));
            }
            (Some(Pending::Change { path, is_write }), Outcome::Done) => {
                for hooks in &mut self.hooks {
                    guard::after_edit(&mut hooks.memory);
                    if is_write && hooks.config.profile == Profile::Lean {
                        guard::after_write(&mut hooks.memory, Path::new(&path));
                    }
                }
            }
            _ => {}
        }
    }

    fn command(
        &mut self,
        (step, id): (usize, u32),
        row: &Row,
        command: &str,
        shown: &str,
        result: &ToolResult,
    ) {
        let original =
            transcript::project_folder(Path::new("/tmp/claude-1000"), Path::new(&*row.cwd()))
                .join("tare/5f3a9c01e7.log");
        let original = original.to_string_lossy();
        let is_persisted = result.persisted().is_some();
        let (part, item) = match result.is_error {
            true => (Part::Failures, Item::Failure),
            false => (Part::Compress, Item::Output),
        };
        for hooks in &mut self.hooks {
            if hooks.is_on(Part::Read)
                && let Some(note) =
                    guard::after_command(&mut hooks.memory, command, shown, result.is_error)
            {
                hooks.note(step, Item::Read, tokens::estimate(&note));
            }
            if shown.len() < compress::MIN_BYTES || !hooks.is_on(part) {
                continue;
            }
            let request = compress::Request {
                command,
                exit_code: result.exit_code().unwrap_or(result.is_error.into()),
                config: hooks.config,
                limits: if is_persisted || result.is_error {
                    Limits::default()
                } else {
                    Limits::known_inline()
                },
                original: &original,
            };
            let examined = match result.persisted().and_then(|persisted| persisted.open()) {
                Some(file) => compress::examine(file, &request),
                None => compress::examine(shown.as_bytes(), &request),
            };
            let before = tokens::estimate(shown);
            match examined.unwrap_or_default() {
                Examined {
                    shortened: Some(short),
                    ..
                } => {
                    hooks.effect(
                        step,
                        item,
                        tokens::estimate(&short.text) as i64 - before as i64,
                    );
                    hooks.cuts.push_back(Cut {
                        result: id,
                        step,
                        kept: short.text,
                        whole_tokens: before,
                        path: None,
                    });
                }
                Examined {
                    kinds,
                    is_exempt: false,
                    ..
                } if kinds.is_empty() && hooks.config.profile == PROFILES[0] => {
                    let output = Unreduced {
                        command: excerpt(command, COMMAND_BYTES),
                        tokens: before,
                        conversation: String::new(),
                        step,
                    };
                    keep_largest(&mut self.replayed.unreduced, output);
                }
                Examined { .. } => {}
            }
        }
    }

    /// Each compaction is charged the packet of the whole conversation at `transcript`, which takes
    /// one more pass however many there were.
    pub fn finish(mut self, transcript: &Path) -> Replayed {
        let has_packets =
            self.is_main && !self.compactions.is_empty() && self.hooks[0].is_on(Part::Resume);
        if has_packets {
            // A pipe cannot be read again, so its packets are charged their whole budget.
            let work = (transcript.is_file().then(|| Work::read(transcript))).and_then(Result::ok);
            for hooks in &mut self.hooks {
                let budget = hooks.config.resume_budget;
                let packet =
                    (work.as_ref()).map_or(budget, |work| resume::packet(work, &[], budget).tokens);
                for &step in &self.compactions {
                    hooks.note(step, Item::Packet, packet + SUMMARISER_TOKENS);
                }
            }
        }
        self.replayed.effects = self.hooks.map(|mut hooks| {
            hooks.effects.sort_by_key(|effect| effect.step);
            hooks.effects.shrink_to_fit();
            hooks.effects
        });
        self.replayed
    }
}

impl Hooks<'_> {
    /// Someone who has turned all of tare off is asking what turning it on would do.
    fn is_on(&self, part: Part) -> bool {
        !self.config.is_enabled() || self.config.is_on(part)
    }

    fn effect(&mut self, step: usize, item: Item, tokens: i64) {
        self.effects.push(Effect { step, item, tokens });
    }

    fn note(&mut self, step: usize, item: Item, tokens: usize) {
        self.effect(step, item, (tokens + LABEL_TOKENS) as i64);
    }

    /// Before its latest request, the agent would have had to get what was left out.
    fn recover(&mut self, steps: usize, tokens: usize, path: Option<&str>) {
        if path.is_none_or(|path| self.limited.remove(path).is_some()) {
            self.effect(steps.saturating_sub(1), Item::Reopened, tokens as i64);
        }
    }

    /// `written` is all that a Write holds, which the agent has to say again if it is stopped.
    fn before_change(&mut self, steps: usize, path: &str, written: Option<String>) {
        if let Some(&tokens) = self.limited.get(path) {
            self.recover(steps, tokens, Some(path));
            return;
        }
        let written = written.filter(|_| self.config.profile == Profile::Lean);
        if let Some((written, reason)) = written.and_then(|written| {
            Some((
                written,
                guard::stop_write(&mut self.memory, Path::new(path))?,
            ))
        }) {
            self.recover(
                steps,
                tokens::estimate(&written) + tokens::estimate(&reason),
                None,
            );
        }
    }

    fn read(&mut self, (step, id): (usize, u32), path: &str, whole: Lines) {
        let is_limitable = self.config.profile == Profile::Lean && whole.is_whole;
        let limit = is_limitable
            .then(|| guard::limit_read(&mut self.memory, whole.path, whole.content))
            .flatten();
        let lines = limit.map_or(whole, |limit| {
            let end = whole
                .content
                .match_indices('\n')
                .nth(limit - 1)
                .map_or(whole.content.len(), |(end, _)| end);
            Lines {
                content: &whole.content[..end],
                is_whole: false,
                ..whole
            }
        });
        let outline = || retrieve::outline(whole.path, whole.content);
        let (after, note) =
            match guard::after_read(&mut self.memory, self.config.profile, lines, outline) {
                Some(Advice::Replace(text)) => (read_tokens(&text), None),
                Some(Advice::Note(note)) => (read_tokens(lines.content), Some(note)),
                None if limit.is_none() => return,
                None => (read_tokens(lines.content), None),
            };
        let before = read_tokens(whole.content);
        let added = note
            .as_ref()
            .map_or(0, |note| tokens::estimate(note) + LABEL_TOKENS);
        self.effect(step, Item::Read, (after + added) as i64 - before as i64);
        if limit.is_some() {
            let kept = [lines.content, &note.unwrap_or_default()].join("\n");
            self.cuts.push_back(Cut {
                result: id,
                step,
                kept,
                whole_tokens: before,
                path: Some(path.to_owned()),
            });
            self.limited.insert(path.to_owned(), before);
        }
    }
}
