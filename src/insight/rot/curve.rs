//! Steps counted into buckets, and the rates and intervals that follow.

use std::ops::Range;

use serde::Serialize;

use super::{DEEP, FRESH, Signal, Step};
use crate::insight::stats::{self, Interval};

/// With fewer steps, a rate is of low confidence.
const MIN_STEPS: u64 = 15;
const SEED: u64 = 1;

/// A share of steps, with its Wilson 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub n: u64,
    pub degraded: u64,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
    pub low_confidence: bool,
}

impl Rate {
    fn new(degraded: u64, n: u64) -> Self {
        let Interval { low, high } = stats::wilson(degraded, n);
        Self {
            n,
            degraded,
            rate: stats::share(degraded as f64, n as f64),
            low,
            high,
            low_confidence: n < MIN_STEPS,
        }
    }

    pub fn is_confident(&self) -> bool {
        !self.low_confidence
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Bucket {
    pub label: String,
    /// It holds `from` and stops short of `to`. The last has no end.
    pub from: f64,
    pub to: Option<f64>,
    #[serde(flatten)]
    pub rate: Rate,
    /// The steps with each signal.
    #[serde(serialize_with = "by_name")]
    pub signals: [u64; 5],
}

fn by_name<S: serde::Serializer>(counts: &[u64; 5], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(Signal::ALL.map(Signal::name).into_iter().zip(counts))
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub fresh: Rate,
    pub deep: Rate,
    /// Deep over fresh. There is none if a zone is empty or no fresh step is degraded.
    pub ratio: Option<f64>,
    /// The two Wilson intervals do not overlap.
    pub separated: bool,
    /// The ratio's 95% interval over whole conversations. An end that is unbounded is null in JSON.
    pub bootstrap: Option<Interval>,
    pub deep_conversations: u64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    n: u64,
    degraded: u64,
    signals: [u64; 5],
}

impl Tally {
    fn add(&mut self, step: &Step) {
        self.n += 1;
        self.degraded += u64::from(step.degraded);
        for signal in Signal::ALL {
            self.signals[signal as usize] += u64::from(step.signals.has(signal));
        }
    }

    /// The steps with one signal, or with any.
    fn hits(&self, signal: Option<Signal>) -> u64 {
        signal.map_or(self.degraded, |signal| self.signals[signal as usize])
    }
}

pub(super) struct Curve {
    buckets: Vec<Tally>,
    /// Each conversation's fresh and deep steps.
    zones: Vec<[Tally; 2]>,
}

impl Curve {
    pub fn new(buckets: usize) -> Self {
        Self {
            buckets: vec![Tally::default(); buckets],
            zones: Vec::new(),
        }
    }

    /// Counts one conversation.
    pub fn add(&mut self, steps: &[Step], bucket_of: impl Fn(&Step) -> usize) {
        let mut zones = [Tally::default(); 2];
        for step in steps {
            let bucket = bucket_of(step);
            self.buckets[bucket].add(step);
            if let Some(zone) = [FRESH, DEEP].iter().position(|zone| zone.contains(&bucket)) {
                zones[zone].add(step);
            }
        }
        self.zones.push(zones);
    }

    pub fn rate(&self, buckets: Range<usize>, signal: Option<Signal>) -> Rate {
        let tallies = || self.buckets.iter().take(buckets.end).skip(buckets.start);
        Rate::new(
            tallies().map(|tally| tally.hits(signal)).sum(),
            tallies().map(|tally| tally.n).sum(),
        )
    }

    pub fn deep_conversations(&self) -> u64 {
        self.zones.iter().filter(|[_, deep]| deep.n > 0).count() as u64
    }

    pub fn compare(&self, signal: Option<Signal>) -> Comparison {
        let (fresh, deep) = (self.rate(FRESH, signal), self.rate(DEEP, signal));
        let counts =
            |[fresh, deep]: &[Tally; 2]| [fresh.hits(signal), fresh.n, deep.hits(signal), deep.n];
        let units: Vec<[u64; 4]> = self.zones.iter().map(counts).collect();
        let bootstrap = stats::bootstrap(&units, SEED, |sample| {
            let sum = |sums: [u64; 4], unit: &&[u64; 4]| {
                std::array::from_fn(|index| sums[index] + unit[index])
            };
            let [fresh_hits, fresh_n, deep_hits, deep_n] =
                sample.iter().fold([0; 4], sum).map(|sum| sum as f64);
            Some((deep_hits / deep_n) / (fresh_hits / fresh_n))
        });
        Comparison {
            fresh,
            deep,
            ratio: (deep.n > 0 && fresh.degraded > 0).then(|| deep.rate / fresh.rate),
            separated: deep.low > fresh.high || deep.high < fresh.low,
            bootstrap,
            deep_conversations: self.deep_conversations(),
        }
    }

    /// `edges` are where the buckets begin.
    pub fn buckets(
        &self,
        edges: impl IntoIterator<Item = f64>,
        label: fn(f64, Option<f64>) -> String,
    ) -> Vec<Bucket> {
        let edges: Vec<f64> = edges.into_iter().collect();
        let bucket = |(index, tally): (usize, &Tally)| {
            let (from, to) = (edges[index], edges.get(index + 1).copied());
            Bucket {
                label: label(from, to),
                from,
                to,
                rate: Rate::new(tally.degraded, tally.n),
                signals: tally.signals,
            }
        };
        self.buckets.iter().enumerate().map(bucket).collect()
    }
}
