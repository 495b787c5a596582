//! Checks the reports on real transcripts: `cargo run --release --example run-insight -- FOLDER...`
//!
//! For each folder it counts requests and tokens again with `serde_json` alone, and fails if tare's
//! count differs or its cost model is more than 5% off. It then prints the modelled savings.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use tare::config::Config;
use tare::insight::history::{Filter, History, Watch};
use tare::insight::prices::Prices;
use tare::insight::{replay, rot, tune, usage};
use tare::report::format::{count, percent, tokens, usd};
use tare::report::{Page, Section, Table};

const KINDS: [&str; 4] = [
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
];
/// The windows that are weighed for the default of `early-compact`.
const CANDIDATES: [u64; 6] = [140_000, 160_000, 180_000, 200_000, 250_000, 300_000];

/// Requests, and then each of [`KINDS`].
fn independent_count(folders: &[PathBuf]) -> Result<[u64; 5]> {
    let mut requests: HashMap<String, [u64; 4]> = HashMap::new();
    for entry in folders.iter().flat_map(walkdir::WalkDir::new) {
        let path = entry?.into_path();
        if path.extension().is_none_or(|end| end != "jsonl") {
            continue;
        }
        for line in String::from_utf8_lossy(&fs::read(path)?).lines() {
            for row in serde_json::Deserializer::from_str(line)
                .into_iter::<Value>()
                .map_while(Result::ok)
            {
                let row = if row["type"] == "progress" {
                    &row["data"]["message"]
                } else {
                    &row
                };
                let message = &row["message"];
                if row["type"] == "assistant" && message["model"] != "<synthetic>" {
                    let counts = KINDS.map(|kind| message["usage"][kind].as_u64().unwrap_or(0));
                    let kept = requests.entry(message["id"].to_string()).or_insert(counts);
                    if counts[1] > kept[1] {
                        *kept = counts;
                    }
                }
            }
        }
    }
    let sum = |kind: usize| requests.values().map(|counts| counts[kind]).sum();
    Ok([requests.len() as u64, sum(0), sum(1), sum(2), sum(3)])
}

fn main() -> Result<()> {
    let folders: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    ensure!(
        !folders.is_empty(),
        "give one or more folders of transcripts"
    );
    let config = Config::default();
    let setup = replay::Setup::new(&config);
    let watch = Watch {
        growth: true,
        signals: Some(rot::Rereads::Strict),
        recoveries: true,
        replay: Some(&setup),
    };
    let mut savings = Table::new([
        "Set",
        "requests",
        "recorded",
        "model error",
        "safe",
        "lean",
        "best window",
        "its saving",
        "with safe",
    ]);
    let mut windows = Table::new(
        ["Saving at".to_owned()]
            .into_iter()
            .chain(CANDIDATES.map(|window| tokens(window as f64))),
    );
    let name = |folder: &Path| {
        folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let each = folders.chunks(1).map(|set| (name(&set[0]), set));
    for (name, set) in each.chain((folders.len() > 1).then(|| ("all".to_owned(), &folders[..]))) {
        let history = History::load(
            set,
            Filter::default(),
            watch,
            &Prices::built_in(),
            &|_, _| (),
        )?;
        let totals = usage::report(&history).totals;
        let own = [
            totals.requests,
            totals.input_tokens,
            totals.output_tokens,
            totals.cache_read_tokens,
            totals.cache_write_tokens,
        ];
        let independent = independent_count(set)?;
        ensure!(
            own == independent,
            "{name}: tare counts {own:?}, and serde_json {independent:?}"
        );

        let (tuned, replayed) = (
            tune::report(&history, config.resume_budget),
            replay::report(&history, &setup),
        );
        let error = tuned.modelled_usd / tuned.recorded_usd - 1.0;
        ensure!(
            error.abs() <= 0.05,
            "{name}: the cost model is off by {}",
            percent(error)
        );
        let (safe, lean) = (&replayed.profiles[0], &replayed.profiles[1]);
        let shares =
            [error, safe.net_share, lean.net_share].map(|share| format!("{:.2}%", share * 100.0));
        let best = [
            tokens(tuned.best.window as f64),
            percent(tuned.best.saving),
            percent(safe.with_window.net_share),
        ];
        savings.row(
            [
                name.clone(),
                count(totals.requests),
                usd(tuned.recorded_usd),
            ]
            .into_iter()
            .chain(shares)
            .chain(best),
        );
        let harsher = tuned
            .sensitivity
            .iter()
            .filter(|other| other.times > 1.0)
            .map(|other| (other.times, &other.curve));
        for (times, curve) in [(1.0, &tuned.curve)].into_iter().chain(harsher) {
            let candidates = curve
                .iter()
                .filter(|outcome| CANDIDATES.contains(&outcome.window));
            windows.row(
                [format!("{name}, recovery ×{times}")]
                    .into_iter()
                    .chain(candidates.map(|outcome| percent(outcome.saving))),
            );
        }
    }
    let page = Page::new(
        "Modelled savings",
        "requests and tokens equal the independent count",
    );
    print!(
        "{}",
        page.section(Section::new("").table(savings))
            .section(Section::new("").table(windows))
            .terminal(120)
    );
    Ok(())
}
