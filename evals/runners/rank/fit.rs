//! Fitting the model: a softmax over each task's candidates, then a logistic fit for sureness.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use tare::rank::{FEATURES, Feature, Model, SIGNS};

use crate::measure::Case;
use crate::minimize::{dot, minimize};

/// The cost of a weight's square, and of the square of its change from short prompts to long.
const RIDGE: f64 = 0.15;
const RIDGE_ON_CHANGE: f64 = 0.4;
const FOLDS: usize = 7;

pub fn on_all(cases: &[Case]) -> Model {
    fit(&cases.iter().collect::<Vec<_>>(), &|_| true)
}

/// For each case, a model that has seen no task of its repository.
pub fn held_out(cases: &[Case], uses: &(dyn Fn(Feature) -> bool + Sync)) -> Vec<Model> {
    let repos: BTreeSet<&str> = cases.iter().map(|case| case.task.repo.as_str()).collect();
    let fold = |case: &Case| repos.range(..case.task.repo.as_str()).count() % FOLDS;
    let without = |held| {
        fit(
            &cases
                .iter()
                .filter(|it| fold(it) != held)
                .collect::<Vec<_>>(),
            uses,
        )
    };
    let models: Vec<Model> = (0..FOLDS).into_par_iter().map(without).collect();
    cases
        .iter()
        .map(|case| models[fold(case)].clone())
        .collect()
}

fn fit(cases: &[&Case], uses: &dyn Fn(Feature) -> bool) -> Model {
    let used = Feature::ALL.map(uses);
    let answerable = cases
        .iter()
        .filter(|case| case.is_request && case.is_gold.contains(&true));
    let answerable: Vec<&Case> = answerable.copied().collect();
    let point = minimize(vec![0.0; 2 * FEATURES], |point| {
        order_loss(&answerable, &used, point)
    });
    let mut model = Model {
        weights: std::array::from_fn(|at| [point[at] as f32, point[FEATURES + at] as f32]),
        signs: [0.0; SIGNS.len()],
    };
    let outcomes = cases
        .iter()
        .filter(|case| case.is_request)
        .filter_map(|case| {
            let judgement = model.judge(&case.evidence);
            let named = &judgement.order[..judgement.named];
            let is_right = named.iter().any(|it| case.is_gold[it.0]);
            let signs = judgement.signs.map(f64::from);
            (!named.is_empty()).then_some((signs, is_right, f64::from(case.task.weight)))
        });
    let outcomes: Vec<_> = outcomes.collect();
    let signs = minimize(vec![0.0; SIGNS.len()], |point| {
        let mut loss = RIDGE * dot(point, point);
        let mut gradient: Vec<f64> = point.iter().map(|it| 2.0 * RIDGE * it).collect();
        for (signs, is_right, weight) in &outcomes {
            let chance = 1.0 / (1.0 + (-dot(signs, point)).exp());
            loss -= weight * if *is_right { chance } else { 1.0 - chance }.ln();
            let error = weight * (chance - f64::from(*is_right));
            (gradient.iter_mut().zip(signs)).for_each(|(part, sign)| *part += error * sign);
        }
        (loss, gradient)
    });
    model.signs = std::array::from_fn(|at| signs[at] as f32);
    model
}

/// Minus the log of the belief that falls on gold files. `point` is the weights for short prompts,
/// then for long ones.
fn order_loss(cases: &[&Case], used: &[bool], point: &[f64]) -> (f64, Vec<f64>) {
    let (short, long) = point.split_at(FEATURES);
    let (mut loss, mut gradient) = (0.0, vec![0.0; point.len()]);
    for case in cases {
        let (length, weight) = (f64::from(case.evidence.length), f64::from(case.task.weight));
        let weights: [f32; FEATURES] =
            std::array::from_fn(|at| (short[at] + (long[at] - short[at]) * length) as f32);
        let rows = case.evidence.candidates.iter().map(|it| &it.values.0);
        let score =
            |row: &[f32; FEATURES]| row.iter().zip(&weights).map(|(a, b)| a * b).sum::<f32>();
        let odds: Vec<f64> = rows
            .clone()
            .map(|row| f64::from(score(row)).exp())
            .collect();
        let all: f64 = odds.iter().sum();
        let on_gold = odds
            .iter()
            .zip(&case.is_gold)
            .filter(|(_, is_gold)| **is_gold);
        let gold: f64 = on_gold.map(|(odds, _)| odds).sum();
        loss -= weight * (gold / all).ln();
        let mut pull = [0.0_f32; FEATURES];
        for ((row, odds), &is_gold) in rows.zip(odds).zip(&case.is_gold) {
            let error = (odds / all - f64::from(is_gold) * odds / gold) as f32;
            (pull.iter_mut().zip(row)).for_each(|(pull, value)| *pull += error * value);
        }
        for at in (0..FEATURES).filter(|&at| used[at]) {
            gradient[at] += weight * (1.0 - length) * f64::from(pull[at]);
            gradient[FEATURES + at] += weight * length * f64::from(pull[at]);
        }
    }
    for at in 0..FEATURES {
        let (mean, change) = (short[at].midpoint(long[at]), long[at] - short[at]);
        loss += RIDGE * mean * mean + RIDGE_ON_CHANGE * change * change;
        gradient[at] += RIDGE * mean - 2.0 * RIDGE_ON_CHANGE * change;
        gradient[FEATURES + at] += RIDGE * mean + 2.0 * RIDGE_ON_CHANGE * change;
    }
    (loss, gradient)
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
