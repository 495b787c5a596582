//! The same history, modelled at each compaction window and with each cache lifetime.

mod recovery;

use rayon::prelude::*;
use serde::Serialize;

pub use recovery::{Assumptions, MIN_COMPACTIONS, Recovery, RecoveryWatch};

use super::history::{History, Source};
use super::model::{self, Bill, Cache, CompactionCost, Lifetime, Scenario};
use super::rot;
use super::stats::{self, Interval};

/// In thousands of tokens, from the least that the client accepts.
const WINDOWS: [u64; 16] = [
    100, 110, 120, 130, 140, 150, 160, 180, 200, 225, 250, 300, 400, 500, 700, 1000,
];
/// The re-reading and the extra requests are also tried at these multiples.
const SENSITIVITIES: [f64; 3] = [0.5, 2.0, 3.0];
/// Fewer main-thread requests are too few to tune from.
pub const MIN_REQUESTS: u64 = 100;
/// A smaller share of the cost is not worth a change.
const MIN_SAVING: f64 = 0.01;
/// A packet's budget is in cl100k tokens, and the model's own are smaller.
const PACKET_TOKENS_PER_BUDGET: f64 = 1.5;
const SEED: u64 = 1;

/// The history at one window.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Outcome {
    /// The value of the client's setting.
    pub window: u64,
    /// The size of context at which the client then compacts.
    pub compacts_at: u64,
    pub usd: f64,
    /// As a share of the modelled cost with nothing changed; negative for a loss.
    pub saving: f64,
    pub extra_compactions: u64,
}

/// The curve again, with the re-reading and the extra requests multiplied.
#[derive(Debug, Serialize)]
pub struct Sensitivity {
    pub times: f64,
    pub best: Outcome,
    pub curve: Vec<Outcome>,
}

#[derive(Debug, Serialize)]
pub struct CacheReport {
    /// Main-thread pauses that only the 1-hour cache outlasts, and those that neither does.
    pub pauses_under_an_hour: u64,
    pub longer_pauses: u64,
    /// The share of main-thread cache writes that were of the 1-hour kind.
    pub one_hour_share: f64,
    pub five_minutes_usd: f64,
    pub one_hour_usd: f64,
    /// The same two at the best window.
    pub five_minutes_at_best_usd: f64,
    pub one_hour_at_best_usd: f64,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub recorded_usd: f64,
    /// The model's cost with nothing changed.
    pub modelled_usd: f64,
    pub requests: u64,
    pub enough_history: bool,
    /// The cheapest window; of equals, the largest.
    pub best: Outcome,
    /// The 95% interval of its saving, resampling whole conversations.
    pub best_saving_interval: Option<Interval>,
    pub curve: Vec<Outcome>,
    pub assumptions: Assumptions,
    pub sensitivity: Vec<Sensitivity>,
    pub cache: CacheReport,
    pub rot_verdict: rot::Verdict,
    pub rot_knee: Option<rot::Bucket>,
    pub source: Source,
}

impl Report {
    /// Whether the history supports setting the best window.
    pub fn is_worth_applying(&self) -> bool {
        self.enough_history && self.best.saving >= MIN_SAVING
    }
}

/// The charge for a compaction in `history`, whose packets have a budget of `packet_budget` tokens.
pub fn assumptions(history: &History, packet_budget: usize) -> Assumptions {
    Assumptions::of(history, packet_budget as f64 * PACKET_TOKENS_PER_BUDGET)
}

/// Each conversation's bill.
fn bills(history: &History, scenario: Scenario) -> Vec<Bill> {
    let conversations = history.conversations.par_iter();
    conversations
        .map(|conversation| {
            conversation
                .threads
                .iter()
                .map(|thread| model::bill(history, thread, scenario, []))
                .sum()
        })
        .collect()
}

fn total(history: &History, scenario: Scenario) -> Bill {
    bills(history, scenario).into_iter().sum()
}

/// The history at each window.
pub fn curve(history: &History, cost: &CompactionCost) -> Vec<Outcome> {
    let unchanged = total(history, Scenario::default()).usd;
    let outcome = |window: u64| {
        let bill = total(
            history,
            Scenario {
                window: Some((window, cost)),
                lifetime: None,
            },
        );
        Outcome {
            window,
            compacts_at: model::compaction_point(window),
            usd: bill.usd,
            saving: stats::share(unchanged - bill.usd, unchanged),
            extra_compactions: bill.compactions,
        }
    };
    WINDOWS.map(|thousands| outcome(thousands * 1000)).into()
}

pub fn cheapest(curve: &[Outcome]) -> Outcome {
    let cheapest = curve.iter().rev().min_by(|a, b| a.usd.total_cmp(&b.usd));
    *cheapest.expect("a curve has every window")
}

pub fn report(history: &History, packet_budget: usize) -> Report {
    let assumptions = assumptions(history, packet_budget);
    let cost = &assumptions.cost;
    let outcomes = curve(history, cost);
    let best = cheapest(&outcomes);
    let at_best = Some((best.window, cost));
    let unchanged = bills(history, Scenario::default());
    let pairs: Vec<(&Bill, Bill)> = unchanged
        .iter()
        .zip(bills(
            history,
            Scenario {
                window: at_best,
                lifetime: None,
            },
        ))
        .collect();
    let best_saving_interval = stats::bootstrap(&pairs, SEED, |sample| {
        let (before, after) = sample.iter().fold((0.0, 0.0), |sums, (before, after)| {
            (sums.0 + before.usd, sums.1 + after.usd)
        });
        Some(1.0 - after / before)
    });
    let sensitivity = |times: f64| {
        let cost = CompactionCost {
            reread_tokens: cost.reread_tokens * times,
            extra_requests: cost.extra_requests * times,
            ..*cost
        };
        let curve = curve(history, &cost);
        Sensitivity {
            times,
            best: cheapest(&curve),
            curve,
        }
    };
    let requests = history
        .main_threads()
        .flat_map(|thread| thread.counted())
        .count() as u64;
    let rot = rot::report(history, None, rot::Rereads::Strict);
    Report {
        recorded_usd: history.recorded_usd(),
        modelled_usd: unchanged.iter().copied().sum::<Bill>().usd,
        requests,
        enough_history: requests >= MIN_REQUESTS,
        best,
        best_saving_interval,
        curve: outcomes,
        assumptions,
        sensitivity: SENSITIVITIES.map(sensitivity).into(),
        cache: cache_report(history, at_best),
        rot_verdict: rot.verdict,
        rot_knee: rot.knee,
        source: history.source.clone(),
    }
}

fn cache_report(history: &History, at_best: Option<(u64, &CompactionCost)>) -> CacheReport {
    let (mut pauses_under_an_hour, mut longer_pauses, mut long, mut written) = (0, 0, 0, 0);
    for thread in history.main_threads() {
        for (step, cache) in thread
            .steps
            .iter()
            .zip(Cache::of(thread))
            .filter(|(step, _)| step.is_counted)
        {
            if cache.pause > Lifetime::OneHour.milliseconds() {
                longer_pauses += 1;
            } else if cache.pause > Lifetime::FiveMinutes.milliseconds() {
                pauses_under_an_hour += 1;
            }
            long += step.usage().cache_write_1h;
            written += step.usage().cache_write();
        }
    }
    let usd = |window, lifetime| {
        total(
            history,
            Scenario {
                window,
                lifetime: Some(lifetime),
            },
        )
        .usd
    };
    CacheReport {
        pauses_under_an_hour,
        longer_pauses,
        one_hour_share: stats::share(long as f64, written as f64),
        five_minutes_usd: usd(None, Lifetime::FiveMinutes),
        one_hour_usd: usd(None, Lifetime::OneHour),
        five_minutes_at_best_usd: usd(at_best, Lifetime::FiveMinutes),
        one_hour_at_best_usd: usd(at_best, Lifetime::OneHour),
    }
}
