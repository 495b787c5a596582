//! More tasks, from commit subjects and from transcripts.
//!
//! Published sets are about source files only, and every one of their prompts has an answer. These
//! add requests about tests, documentation and settings, and prompts that are best met with silence.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use tare::host::transcript::{self, Event};
use tare::index::{Role, git as history};

use crate::corpus::{Corpus, Task, git};

/// How many of the commits after a prepared one become tasks for its index.
const FOLLOWING: usize = 25;
const MAX_GOLD: usize = 3;
const WEIGHT: f32 = 0.25;

fn print(task: &Task) -> Result<()> {
    println!("{}", serde_json::to_string(task)?);
    Ok(())
}

pub fn subjects(corpus: &Corpus, tasks: &[Task]) -> Result<()> {
    // Each commit goes with the nearest prepared one before it.
    let mut nearest: BTreeMap<String, (usize, &Task)> = BTreeMap::new();
    for task in tasks {
        let range = format!("{}..HEAD", task.base_commit);
        let list = [
            "rev-list",
            "--no-merges",
            "--ancestry-path",
            "--reverse",
            &range,
        ];
        let after = git(&corpus.clone_of(&task.repo), &list)?;
        for (distance, id) in after.lines().take(FOLLOWING).enumerate() {
            let best = nearest.entry(id.to_owned()).or_insert((distance, task));
            if distance < best.0 {
                *best = (distance, task);
            }
        }
    }
    for (id, (_, task)) in nearest {
        let commit = history::log(&corpus.clone_of(&task.repo), &[&id], 1).pop();
        let commit = commit.context("a listed commit is missing")?;
        let index = corpus.index(task)?;
        let changed: Vec<_> = commit
            .changed
            .iter()
            .filter_map(|it| index.file(it))
            .collect();
        let has_code = changed.iter().any(|file| file.role() == Role::Source);
        let gold = (changed.iter()).filter(|file| !has_code || file.role() == Role::Source);
        let gold: Vec<String> = gold.map(|file| file.path().to_owned()).collect();
        let prompt = as_request(&commit.subject);
        let is_routine = [
            "bump",
            "release",
            "upgrade",
            "revert",
            "depend",
            "typo",
            "changelog",
            "prepare",
        ]
        .iter()
        .any(|word| commit.subject.to_lowercase().contains(word));
        let is_new = !tasks.iter().any(|known| known.prompt == prompt);
        if (1..=MAX_GOLD).contains(&gold.len())
            && prompt.split(' ').count() >= 4
            && !is_routine
            && is_new
        {
            print(&Task {
                id,
                prompt,
                gold,
                weight: WEIGHT,
                ..task.clone()
            })?;
        }
    }
    Ok(())
}

/// A subject without its `fix(scope):` and its `(#123)`. A person would say that it is about tests
/// or docs, so those prefixes stay.
fn as_request(subject: &str) -> String {
    let subject = subject
        .rsplit_once(" (#")
        .map_or(subject, |(start, _)| start);
    match subject.split_once(": ") {
        Some((prefix, rest)) if !prefix.contains(' ') => {
            let kept = ["test", "doc"]
                .into_iter()
                .find(|kind| prefix.starts_with(kind));
            kept.map_or(rest.to_owned(), |kind| format!("{kind}s: {rest}"))
        }
        _ => subject.to_owned(),
    }
}

/// Gold is what the agent went on to edit or read before the next prompt. The commit is the last
/// one before that day.
pub fn typed(corpus: &Corpus, repo: &str, transcripts: PathBuf) -> Result<()> {
    const DAY: i64 = 24 * 3600;
    let mut turns: Vec<(i64, String, BTreeSet<String>)> = Vec::new();
    for path in transcript::find(&[transcripts])? {
        let first = turns.len();
        transcript::read(&path, |row, event| match event {
            Event::Prompt(prompt) if prompt.origin != transcript::Origin::Plan => {
                let day = row.time().unwrap_or(0) / 1000 / DAY * DAY;
                turns.push((day, prompt.text.decode().into_owned(), BTreeSet::new()));
            }
            Event::Call(call) if turns.len() > first => {
                let files = &mut turns.last_mut().unwrap().2;
                files.extend(call.file().map(String::from));
            }
            _ => {}
        })?;
    }
    // Resumed conversations repeat their earlier turns.
    turns.sort();
    turns.dedup();
    let clone = corpus.clone_of(repo);
    for day in turns.chunk_by(|a, b| a.0 == b.0) {
        let before = format!("--before={}", day[0].0);
        let mut commit = git(
            &clone,
            &["rev-list", "-1", "--first-parent", &before, "HEAD"],
        )?;
        if commit.is_empty() {
            commit = git(&clone, &["rev-parse", "HEAD"])?;
        }
        let tree = git(&clone, &["ls-tree", "-r", "--name-only", commit.trim()])?;
        for (number, (time, prompt, touched)) in day.iter().enumerate() {
            let within = |file: &String| {
                let fits =
                    |path: &&str| file.strip_suffix(path).is_some_and(|it| it.ends_with('/'));
                tree.lines().filter(fits).max_by_key(|path| path.len())
            };
            print(&Task {
                id: format!("{repo}-{time}-{number}"),
                repo: repo.to_owned(),
                base_commit: commit.trim().to_owned(),
                prompt: prompt.clone(),
                gold: touched
                    .iter()
                    .filter_map(within)
                    .map(String::from)
                    .collect(),
                weight: WEIGHT,
                set: String::new(),
            })?;
        }
    }
    Ok(())
}
