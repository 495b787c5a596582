//! The figures: order, and how often and how rightly the hook speaks. Printed as Markdown.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use tare::index::Index;
use tare::rank::{self, Evidence, FITTED, Feature, Model};

use crate::corpus::{self, Corpus, Task};
use crate::fit::{Folds, Uses};

const TOP: usize = 10;
/// A typed prompt with no more words than this is counted apart.
const SHORT_PROMPT: usize = 5;

pub struct Case<'a> {
    pub task: &'a Task,
    pub evidence: Evidence<'a>,
    /// For each candidate.
    pub is_gold: Vec<bool>,
    pub is_request: bool,
}

pub fn with_cases(
    corpus: &Corpus,
    sets: &[PathBuf],
    act: impl FnOnce(&[Case]) -> Result<()>,
) -> Result<()> {
    let tasks = corpus::read_sets(sets)?;
    let mut indexes: BTreeMap<&str, Index> = BTreeMap::new();
    for task in &tasks {
        if !indexes.contains_key(task.base_commit.as_str()) {
            indexes.insert(&task.base_commit, corpus.index(task)?);
        }
    }
    let cases = tasks.par_iter().map(|task| {
        let evidence = Evidence::gather(&indexes[task.base_commit.as_str()], &task.prompt, 0);
        let paths = evidence.candidates.iter().map(|it| it.file.path());
        Case {
            is_gold: paths
                .map(|path| task.gold.iter().any(|it| it == path))
                .collect(),
            is_request: rank::is_request(&task.prompt),
            task,
            evidence,
        }
    });
    act(&cases.collect::<Vec<_>>())
}

#[derive(Default)]
struct Totals {
    tasks: f64,
    answerable: f64,
    reciprocal_ranks: f64,
    /// Tasks with every gold file in the top 1, 3 and 10.
    complete: [f64; 3],
    spoken: f64,
    right: f64,
    files_named: f64,
    blocks: Vec<String>,
}

impl Totals {
    fn add(&mut self, case: &Case, model: &Model) {
        let judgement = model.judge(&case.evidence);
        let hits: Vec<bool> = judgement
            .order
            .iter()
            .map(|it| case.is_gold[it.0])
            .collect();
        let found = |top: usize| hits.iter().take(top).filter(|&&hit| hit).count();
        self.tasks += 1.0;
        if !case.task.gold.is_empty() {
            self.answerable += 1.0;
            let first = hits.iter().take(TOP).position(|&hit| hit);
            self.reciprocal_ranks += first.map_or(0.0, |at| 1.0 / (at + 1) as f64);
            for (complete, top) in self.complete.iter_mut().zip([1, 3, TOP]) {
                *complete += f64::from(found(top) == case.task.gold.len());
            }
        }
        if let Some((block, named)) = judgement.block(&case.evidence).filter(|_| case.is_request) {
            self.spoken += 1.0;
            self.right += f64::from(found(named) > 0);
            self.files_named += named as f64;
            self.blocks.push(block);
        }
    }

    fn mrr(&self) -> f64 {
        self.reciprocal_ranks / self.answerable
    }
}

fn totals(cases: &[Case], models: &[Model]) -> BTreeMap<String, Totals> {
    let mut sets: BTreeMap<String, Totals> = BTreeMap::new();
    for (case, model) in cases.iter().zip(models) {
        let mut set = case.task.set.clone();
        if case.task.typed {
            let is_short = case.task.prompt.split_whitespace().count() <= SHORT_PROMPT;
            set += if is_short {
                ", up to five words"
            } else {
                ", longer"
            };
        }
        sets.entry(set).or_default().add(case, model);
    }
    sets
}

fn print(cases: &[Case], models: &[Model]) {
    let tokens = |block: &String| {
        tiktoken_rs::cl100k_base_singleton()
            .encode_ordinary(block)
            .len()
    };
    println!(
        "| Set | Tasks | MRR | Acc@1 | Acc@3 | Acc@10 | Speaks | Right | Files | Most tokens |"
    );
    println!("|{}", "---|".repeat(10));
    for (set, it) in totals(cases, models) {
        let [one, three, ten] = it.complete.map(|count| count / it.answerable);
        println!(
            "| {set} | {} | {:.3} | {one:.2} | {three:.2} | {ten:.2} | {:.1}% | {:.1}% | {:.1} | {} |",
            it.tasks,
            it.mrr(),
            100.0 * it.spoken / it.tasks,
            100.0 * it.right / it.spoken,
            it.files_named / it.spoken,
            it.blocks.iter().map(tokens).max().unwrap_or(0),
        );
    }
}

pub fn shipped(cases: &[Case]) -> Result<()> {
    print(cases, &vec![FITTED; cases.len()]);
    Ok(())
}

pub fn cross_validated(cases: &[Case]) {
    print(cases, &Folds::new(cases).held_out([true; _]));
}

pub fn ablation(cases: &[Case]) -> Result<()> {
    let (mut folds, mut has_heading) = (Folds::new(cases), false);
    let mut row = |name: &str, uses: Uses| {
        let sets = totals(cases, &folds.held_out(uses));
        if !std::mem::replace(&mut has_heading, true) {
            let names: String = sets.keys().map(|set| format!(" {set} |")).collect();
            println!("| MRR |{names}\n|---|{}", "---|".repeat(sets.len()));
        }
        let cells = sets.values().map(|it| format!(" {:.3} |", it.mrr()));
        println!("| {name} |{}", cells.collect::<String>());
    };
    row("All features", [true; _]);
    let mut groups = Feature::ALL.map(Feature::group).to_vec();
    groups.dedup();
    for group in groups {
        let uses = Feature::ALL.map(|feature| feature.group() != group);
        row(&format!("Without {group}"), uses);
    }
    row("`text` alone", Feature::ALL.map(|it| it == Feature::Text));
    Ok(())
}
