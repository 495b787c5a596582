//! Fitting the model: a softmax over each task's candidates, then a logistic fit for sureness.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use tare::rank::{FEATURES, Feature, Model, SIGNS};

use crate::measure::Case;
use crate::minimize::{Shape, add, minimize};

/// The cost of a weight's square, and of the square of its change from short prompts to long.
const RIDGE: [f64; 2] = [0.5, 2.0];
/// Few tasks have a vendored rival, so this weight is drawn towards a penalty and not towards 0.
const GENERATED: f64 = -2.5;
const FOLDS: usize = 7;
/// A candidate with less of the belief than this is left out of the curvature, to save time.
const FAINT: f64 = 0.004;

/// Which features a model may use.
pub type Uses = [bool; FEATURES];

pub fn on_all(cases: &[Case]) -> Model {
    let mut start = vec![0.0; 2 * FEATURES];
    fit(&cases.iter().collect::<Vec<_>>(), [true; _], &mut start)
}

/// Cross-validation by repository.
pub struct Folds<'a> {
    cases: &'a [Case<'a>],
    /// For each case.
    folds: Vec<usize>,
    /// For each fold, the weights last fitted without it, from which the next search starts.
    points: Vec<Vec<f64>>,
}

impl<'a> Folds<'a> {
    pub fn new(cases: &'a [Case<'a>]) -> Self {
        let repos: BTreeSet<&str> = cases.iter().map(|case| case.task.repo.as_str()).collect();
        let fold = |case: &Case| repos.range(..case.task.repo.as_str()).count() % FOLDS;
        Self {
            cases,
            folds: cases.iter().map(fold).collect(),
            points: vec![vec![0.0; 2 * FEATURES]; FOLDS],
        }
    }

    /// For each case, a model that has seen no task of its repository.
    pub fn held_out(&mut self, uses: Uses) -> Vec<Model> {
        let without = |(held, point)| {
            let others = (self.cases.iter().zip(&self.folds)).filter(|it| *it.1 != held);
            fit(&others.map(|it| it.0).collect::<Vec<_>>(), uses, point)
        };
        let models: Vec<Model> = self
            .points
            .par_iter_mut()
            .enumerate()
            .map(without)
            .collect();
        self.folds.iter().map(|&at| models[at].clone()).collect()
    }
}

/// `point` has each weight's mean over prompt lengths, then each one's change from short to long.
fn fit(cases: &[&Case], uses: Uses, point: &mut Vec<f64>) -> Model {
    let cases = cases.iter().copied().filter(|case| case.is_request);
    let teaches = |case: &&Case| case.is_gold.contains(&true) && !case.task.typed;
    let ordering: Vec<&Case> = cases.clone().filter(teaches).collect();
    let start = (point.iter().zip(uses.iter().cycle())).map(|(it, &used)| it * f64::from(used));
    *point = minimize(start.collect(), |point| order_loss(&ordering, uses, point));
    let mut model = Model {
        weights: std::array::from_fn(|at| [0.0, 1.0].map(|length| weight(point, at, length))),
        signs: [0.0; SIGNS.len()],
    };
    let outcome = |case: &Case| {
        let judgement = model.judge(&case.evidence);
        let named = &judgement.order[..judgement.named];
        let is_right = named.iter().any(|it| case.is_gold[it.0]);
        (!named.is_empty()).then_some((judgement.signs, is_right, f64::from(case.task.weight)))
    };
    let outcomes: Vec<_> = cases.filter_map(outcome).collect();
    let signs = minimize(vec![0.0; SIGNS.len()], |point| {
        let mut shape = Shape::ridge(point, |_| RIDGE[0] / 2.0);
        for (signs, is_right, weight) in &outcomes {
            let odds: f64 = (signs.iter().zip(point))
                .map(|(&a, b)| f64::from(a) * b)
                .sum();
            let chance = 1.0 / (1.0 + (-odds).exp());
            shape.value -= weight * if *is_right { chance } else { 1.0 - chance }.ln();
            let error = chance - f64::from(*is_right);
            add(&mut shape.gradient, weight * error, signs);
            for (row, &sign) in shape.curvature.iter_mut().zip(signs) {
                let spread = weight * chance * (1.0 - chance);
                add(row, spread * f64::from(sign), signs);
            }
        }
        shape
    });
    model.signs = std::array::from_fn(|at| signs[at] as f32);
    model
}

fn weight(point: &[f64], feature: usize, length: f32) -> f32 {
    point[feature] as f32 + point[FEATURES + feature] as f32 * (length - 0.5)
}

/// Minus the log of the belief that falls on gold files.
fn order_loss(cases: &[&Case], uses: Uses, point: &[f64]) -> Shape {
    let (mut from_prior, generated) = (point.to_vec(), Feature::Generated as usize);
    from_prior[generated] -= GENERATED * f64::from(uses[generated]);
    let mut shape = Shape::ridge(&from_prior, |at| RIDGE[at / FEATURES]);
    let mask = uses.map(f32::from);
    for case in cases {
        let (length, share) = (case.evidence.length, f64::from(case.task.weight));
        let weights: [f32; FEATURES] = std::array::from_fn(|at| weight(point, at, length));
        let rows = case.evidence.candidates.iter().map(|it| &it.values.0);
        let score = |row: &[f32; _]| row.iter().zip(&weights).map(|(a, b)| a * b).sum::<f32>();
        let odds: Vec<f64> = rows.clone().map(|it| f64::from(score(it)).exp()).collect();
        let all: f64 = odds.iter().sum();
        let on_gold = odds.iter().zip(&case.is_gold).filter(|it| *it.1);
        let gold: f64 = on_gold.map(|it| it.0).sum();
        shape.value -= share * (gold / all).ln();

        // The features' means under the belief, and under its part that falls on gold files.
        let [mut mean, mut wanted] = [[0.0; FEATURES]; 2];
        for ((row, odds), &is_gold) in rows.clone().zip(&odds).zip(&case.is_gold) {
            add(&mut mean, odds / all, row);
            if is_gold {
                add(&mut wanted, odds / gold, row);
            }
        }
        let mut spread = [[0.0_f32; FEATURES]; FEATURES];
        let strong = (rows.zip(&odds).zip(&case.is_gold))
            .filter(|((_, odds), is_gold)| **is_gold || **odds > FAINT * all);
        for ((row, odds), _) in strong {
            let off: [f32; FEATURES] =
                std::array::from_fn(|at| mask[at] * (row[at] - mean[at] as f32));
            for (line, own) in spread.iter_mut().zip(off) {
                let times = own * (odds / all) as f32;
                line.iter_mut()
                    .zip(off)
                    .for_each(|(it, other)| *it += times * other);
            }
        }
        let tilt = f64::from(length) - 0.5;
        for (half, times) in [(0, share), (FEATURES, share * tilt)] {
            for at in (0..FEATURES).filter(|&at| uses[at]) {
                shape.gradient[half + at] += times * (mean[at] - wanted[at]);
                let (left, right) = shape.curvature[half + at].split_at_mut(FEATURES);
                add(left, times, &spread[at]);
                add(right, times * tilt, &spread[at]);
            }
        }
    }
    shape
}

pub fn write(model: &Model, path: &Path) -> Result<()> {
    let mut out = String::from(
        "//! The fitted model. `run-rank fit --write` makes this file.\n\n\
         use super::model::Model;\n\n\
         #[rustfmt::skip]\n\
         #[allow(clippy::approx_constant, reason = \"a weight may come out near one by chance\")]\n\
         pub const FITTED: Model = Model {\n    weights: [\n",
    );
    for (feature, [short, long]) in Feature::ALL.iter().zip(model.weights) {
        writeln!(
            out,
            "        [{short:5.2}, {long:5.2}], // {}",
            feature.name()
        )?;
    }
    out.push_str("    ],\n    signs: [\n");
    for (name, weight) in SIGNS.iter().zip(model.signs) {
        writeln!(out, "        {weight:5.2}, // {name}")?;
    }
    Ok(std::fs::write(path, out + "    ],\n};\n")?)
}
