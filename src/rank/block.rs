//! What the prompt hook says, and when it says nothing.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::evidence::{Candidate, Evidence};
use super::model::Judgement;
use super::prompt::Prompt;
use super::weights::FITTED;
use crate::host::deny::DenyRules;
use crate::index::{self, OnDisk};
use crate::state::Project;
use crate::text;

/// The hook speaks from this sureness on.
const MIN_SURENESS: f32 = 0.53;
/// Without the best file, the others are named only if they have this much of the belief.
const MIN_SHARE_OF_REST: f32 = 0.25;
const MAX_TOKENS: usize = 99;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub text: String,
    /// The files that it names, as absolute paths.
    pub paths: Vec<PathBuf>,
}

/// The few files that `prompt` is about, if the index is sure enough of them. `is_known` tells
/// whether the agent, which is in `folder`, already knows of an absolute path. Starts a refresh
/// when one is due.
pub fn suggest(
    project: &Project,
    folder: &Path,
    prompt: &str,
    is_known: &dyn Fn(&Path) -> bool,
) -> Result<Option<Suggestion>> {
    let prompt = request(prompt);
    let (Some(index), Some(prompt)) = (index::for_hook(project, prompt.is_some())?, prompt) else {
        return Ok(None);
    };
    let evidence = Evidence::of(&index, &prompt, 0);
    let judgement = FITTED.judge(&evidence);
    if judgement.sureness < MIN_SURENESS {
        return Ok(None);
    }
    let deny = DenyRules::load(project);
    let (mut lines, mut paths, mut shares) = (Vec::new(), Vec::new(), 0.0);
    for (candidate, share) in judgement.chosen(&evidence) {
        let path = project.root.join(candidate.file.path());
        if !deny.denies(&path)
            && let Some(on_disk) = OnDisk::of(project, &index, candidate.file)
            && !is_known(&path)
        {
            lines.push(line(candidate, &on_disk));
            paths.push(path);
            shares += share;
        }
    }
    if shares < MIN_SHARE_OF_REST.min(judgement.order[0].2) {
        return Ok(None);
    }
    let below = folder.strip_prefix(&project.root);
    let depth = below.map_or(0, |below| below.components().count());
    Ok(render(&lines, depth).map(|(text, named)| {
        paths.truncate(named);
        Suggestion { text, paths }
    }))
}

/// Whether the hook would look anything up for `prompt`.
pub fn is_request(prompt: &str) -> bool {
    request(prompt).is_some()
}

/// The prompt, unless it is a notification, a bare command or a follow-up.
fn request(prompt: &str) -> Option<Prompt> {
    let mut prompt = prompt.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let first = text::head(prompt, 80).split([' ', '\n', '>']).next()?;
    // What the client sends on its own is in a tag such as `<task-notification>`.
    if first.starts_with('<') && first.contains('-') && !first.starts_with("<!") {
        return None;
    }
    if first
        .strip_prefix('/')
        .is_some_and(|command| !command.contains(['/', '.']))
    {
        prompt = &prompt[first.len()..];
    }
    Some(Prompt::read(prompt)).filter(Prompt::has_subject)
}

impl Judgement {
    /// The candidates that are worth naming, best first, each with its share of the belief.
    fn chosen<'a>(&self, evidence: &'a Evidence) -> impl Iterator<Item = (&'a Candidate<'a>, f32)> {
        self.order[..self.named]
            .iter()
            .map(|it| (&evidence.candidates[it.0], it.2))
    }

    /// The block for an index that is up to date, and how many files it names.
    pub fn block(&self, evidence: &Evidence) -> Option<(String, usize)> {
        let lines = self.chosen(evidence).map(|it| line(it.0, &OnDisk::Same));
        render(&lines.collect::<Vec<_>>(), 0).filter(|_| self.sureness >= MIN_SURENESS)
    }
}

/// A file's line in the block, with its definition and without.
fn line(candidate: &Candidate, on_disk: &OnDisk) -> [String; 2] {
    let path = as_data(candidate.file.path());
    let full = candidate.definition.and_then(|span| {
        let line = on_disk.line(candidate.file, &span)?;
        let name = as_data(candidate.file.record().label(&span));
        Some(format!("{path}:{line} {} {name}", span.kind().name()))
    });
    [full.unwrap_or_else(|| path.clone()), path]
}

/// A name that could pass for a sentence or for markup is quoted.
fn as_data(name: &str) -> String {
    let name = text::one_line(name);
    if name.contains(|c: char| c.is_whitespace() || "\\<>\"".contains(c)) {
        format!("\"{}\"", name.replace('"', "\\\"").replace('<', "\\u{3c}"))
    } else {
        name.into_owned()
    }
}

/// As many of the lines as fit, and their number, for an agent `depth` folders below the root.
fn render(lines: &[[String; 2]], depth: usize) -> Option<(String, usize)> {
    let start = match depth {
        0 => String::new(),
        _ => format!("; paths from {}", "../".repeat(depth)),
    };
    let mut block = format!("Files matching this prompt (tare's index{start}):");
    let mut named = 0;
    for forms in lines {
        let longer = forms.iter().map(|line| format!("{block}\n{line}"));
        let Some(longer) = longer.into_iter().find(|it| most_tokens(it) <= MAX_TOKENS) else {
            break;
        };
        (block, named) = (longer, named + 1);
    }
    (named > 0).then_some((block, named))
}

/// An estimate on the high side, since paths are denser in tokens than most text.
fn most_tokens(text: &str) -> usize {
    let sixths = text.bytes().map(|byte| match byte {
        b'j' | b'k' | b'q' | b'x' | b'z' | b'A'..=b'Z' => 6,
        b'a'..=b'z' => 1,
        b'/' | b'.' | b'_' | b' ' => 4,
        _ => 6,
    });
    (crate::tokens::estimate(text) * 11 / 10).max(sixths.sum::<usize>() / 6)
}
