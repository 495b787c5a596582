//! Measures the resume packet on real transcripts, each cut at many points.
//!
//! `cargo run --release --example run-resume -- [--facts FILE] [--misses] PATH...`

#[path = "../../resume/facts.rs"]
mod facts;
mod truth;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use facts::{Fact, Placement};
use serde_json::json;
use tare::host::transcript;
use tare::resume::{self, Work};
use truth::Truth;

const CUTS: usize = 10;
/// One in so many later prompts gets a fact.
const LATER_STEP: usize = 4;
const BUDGET: usize = 800;
/// Files opened within this many requests of a compaction count as opened again.
const REQUESTS_AFTER: usize = 20;

#[derive(Parser)]
struct Args {
    /// Transcripts, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Facts to type into first prompts, in the form of evals/resume/facts.txt
    #[arg(long)]
    facts: Option<PathBuf>,
    /// Name each file and fact that a packet lacks
    #[arg(long)]
    misses: bool,
}

#[derive(Default)]
struct Share {
    kept: usize,
    all: usize,
}

#[derive(Default)]
struct Totals {
    shares: BTreeMap<String, Share>,
    tokens: Vec<usize>,
    longest: usize,
    misses: BTreeSet<String>,
}

impl Totals {
    fn count(&mut self, measure: &str, is_kept: bool, what: impl FnOnce() -> String) {
        let share = self.shares.entry(measure.to_owned()).or_default();
        share.all += 1;
        share.kept += usize::from(is_kept);
        if !is_kept {
            self.misses.insert(format!("{measure}: {}", what()));
        }
    }
}

fn packet(source: impl Read) -> Result<String> {
    Ok(resume::packet(&Work::read_from(source)?, &[], BUDGET).text)
}

/// Whether `packet` names `path`, whole or from some folder that the conversation worked in.
fn names(packet: &str, path: &str, truth: &Truth) -> bool {
    let inside = truth
        .folders
        .iter()
        .filter_map(|folder| path.strip_prefix(folder)?.strip_prefix('/'));
    let words: BTreeSet<&str> = packet.split([' ', ',', ':', '\n']).collect();
    inside.chain([path]).any(|name| {
        words.contains(name) || (name.contains([' ', ',', ':']) && packet.contains(name))
    })
}

fn measure(
    path: &Path,
    facts: &[Fact],
    random: &mut fastrand::Rng,
    totals: &mut Totals,
) -> Result<()> {
    let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
    let truth = Truth::of(&text);
    let place = |what: &str| format!("{what} in {}", path.display());

    let whole = resume::packet(&Work::read(path)?, &[], BUDGET).text;
    for file in transcript::subagent_files(path) {
        for (_, edited) in Truth::of(&fs::read_to_string(file)?).edits {
            totals.count(
                "files edited in subagents' own transcripts",
                names(&whole, &edited, &truth),
                || place(&edited),
            );
        }
    }
    for &at in &truth.compactions {
        let packet = packet(&text.as_bytes()[..at])?;
        for file in truth.opened_again(at, REQUESTS_AFTER) {
            totals.count(
                "files opened again after a real compaction",
                names(&packet, file, &truth),
                || place(file),
            );
        }
    }
    let Some(first) = truth.prompts.first() else {
        return Ok(());
    };
    for later in truth.prompts[1..].iter().step_by(LATER_STEP) {
        let chosen = facts::choose(facts, &text, random);
        let Some(fact) = chosen.first() else { continue };
        let placement = [Placement::After, Placement::SameLine][random.usize(..2)];
        let prompt = later.with_text(&placement.apply(&later.text, &[fact], random));
        let packet = packet(
            [&text[..later.line.start], &prompt, &text[later.line.end..]]
                .concat()
                .as_bytes(),
        )?;
        totals.count(
            "one fact in a later prompt, at the end",
            packet.contains(&fact.key),
            || place(&format!("{:?}", fact.sentence)),
        );
    }
    let compaction = json!({"type": "system", "subtype": "compact_boundary"}).to_string()
        + "\n"
        + &json!({"type": "user", "isCompactSummary": true, "message": {"content": "A summary."}})
            .to_string()
        + "\n";
    let ends: Vec<usize> = truth
        .line_ends
        .iter()
        .copied()
        .filter(|&end| end >= first.line.end)
        .collect();
    for cut in 1..=CUTS {
        let end_at = |share: usize| ends[(ends.len() - 1) * cut * share / (CUTS * 3)];
        let placement = Placement::ALL[random.usize(..Placement::ALL.len())];
        let chosen = facts::choose(facts, &first.text, random);
        let prompt = first.with_text(&placement.apply(&first.text, &chosen, random));
        let is_compacted = cut % 2 == 0;
        let between = if is_compacted {
            compaction.as_str()
        } else {
            ""
        };
        let mut parts = vec![&text[..first.line.start], &prompt];
        let mut start = first.line.end;
        for end in [1, 2, 3].map(end_at) {
            parts.extend([&text[start..end], between]);
            start = end;
        }
        let packet = packet(parts.concat().as_bytes())?;
        let edited: BTreeSet<&String> = (truth.edits.iter().filter(|(at, _)| *at <= start))
            .map(|(_, file)| file)
            .collect();
        for file in edited {
            totals.count("edited files", names(&packet, file, &truth), || place(file));
        }
        for fact in chosen {
            let is_kept = packet.contains(&fact.key);
            let when = if is_compacted {
                "facts, after three more compactions"
            } else {
                "facts"
            };
            totals.count(when, is_kept, || {
                place(&format!("{placement:?} {:?}", fact.sentence))
            });
            totals.count(
                &format!("facts, placed {placement:?}"),
                is_kept,
                String::new,
            );
        }
        totals.tokens.push(
            tiktoken_rs::cl100k_base_singleton()
                .encode_ordinary(&packet)
                .len(),
        );
        totals.longest = totals.longest.max(packet.chars().count());
    }
    Ok(())
}

fn main() -> Result<()> {
    let args = Args::parse();
    let source = (args.facts.as_deref())
        .map(|path| tare::text::read(path, 1 << 20))
        .transpose();
    let facts = facts::parse(
        source
            .context("cannot read the facts")?
            .as_deref()
            .unwrap_or(facts::BUILT_IN),
    );
    let mut paths = transcript::find(&args.paths)?;
    paths.retain(|path| transcript::parent_transcript(path).is_none());
    let (mut totals, mut random) = (Totals::default(), fastrand::Rng::with_seed(1));
    for path in &paths {
        measure(path, &facts, &mut random, &mut totals)
            .with_context(|| path.display().to_string())?;
    }
    if args.misses {
        totals.misses.iter().for_each(|miss| println!("{miss}"));
    }
    println!(
        "{} transcripts, {} packets",
        paths.len(),
        totals.tokens.len()
    );
    for (measure, Share { kept, all }) in &totals.shares {
        println!(
            "{measure:<48} {kept:>6} of {all:<6} {:.1}%",
            100.0 * *kept as f64 / *all as f64
        );
    }
    totals.tokens.sort_unstable();
    let at = |percent: usize| {
        totals
            .tokens
            .get(totals.tokens.len() * percent / 100)
            .copied()
            .unwrap_or(0)
    };
    println!(
        "cl100k tokens: median {}, 90th percentile {}, 99th {}; longest packet {} characters",
        at(50),
        at(90),
        at(99),
        totals.longest
    );
    Ok(())
}
