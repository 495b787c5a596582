//! The cost model: what a thread would have cost, had something been different.
//!
//! From the record it takes how the context grew, how much the model wrote, when the client
//! compacted, and whether each request found its cache warm. What is read from the cache and what
//! is written to it, it works out for itself, so its cost with nothing changed is a check on it.

use serde::Serialize;

use super::history::{History, Step, Thread};
use crate::host::transcript::Usage;
use crate::host::window::{self, Knobs};
use crate::prices::Rates;

/// About how many bytes of a transcript's text make one of the model's tokens.
pub const BYTES_PER_TOKEN: f64 = 2.8;
/// A first request larger than this carries an earlier conversation, and is not all start-up.
pub const MAX_STARTUP_TOKENS: f64 = 80_000.0;
/// A smaller miss is the end of a prompt shifting, and not a lost cache.
const MIN_MISS_TOKENS: f64 = 1000.0;
/// The instruction that asks for a summary.
const SUMMARY_PROMPT_TOKENS: f64 = 1500.0;
/// A compaction that would free less than this is put off.
const MIN_FREED_TOKENS: f64 = 5000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    FiveMinutes,
    OneHour,
}

impl Lifetime {
    pub fn milliseconds(self) -> i64 {
        match self {
            Self::FiveMinutes => 300_000,
            Self::OneHour => 3_600_000,
        }
    }

    fn write_rate(self, rates: &Rates) -> f64 {
        match self {
            Self::FiveMinutes => rates.cache_write_5m,
            Self::OneHour => rates.cache_write_1h,
        }
    }
}

/// How a request found the cache.
#[derive(Clone, Copy, Debug)]
pub struct Cache {
    /// Most of what the last request had cached beyond its start-up was gone.
    pub is_cold: bool,
    /// Milliseconds since the last request.
    pub pause: i64,
    /// Of what was cached before this request, and of what it writes.
    pub found: Lifetime,
    pub writes: Lifetime,
}

impl Cache {
    /// One for each of a thread's steps.
    pub fn of(thread: &Thread) -> impl Iterator<Item = Self> {
        let startup = startup_tokens(thread);
        let (mut last, mut lifetime): (Option<&Step>, _) = (None, Lifetime::FiveMinutes);
        thread.steps.iter().map(move |step| {
            let (usage, found) = (step.usage(), lifetime);
            if usage.cache_write() > 0 {
                let is_long = usage.cache_write_1h > usage.cache_write_5m;
                lifetime = if is_long {
                    Lifetime::OneHour
                } else {
                    Lifetime::FiveMinutes
                };
            }
            let carried = last.map_or(0, Step::prompt).min(usage.prompt()) as f64;
            let missed = carried - usage.cache_read as f64;
            let pause = last
                .filter(|last| last.time != 0)
                .map_or(0, |last| step.time - last.time);
            last = Some(step);
            let is_cold =
                !step.follows_compaction && missed > MIN_MISS_TOKENS.max((carried - startup) / 2.0);
            Self {
                is_cold,
                pause,
                found,
                writes: lifetime,
            }
        })
    }

    pub fn has_expired(&self) -> bool {
        self.is_cold && self.pause > self.found.milliseconds()
    }

    fn is_cold_with(&self, lifetime: Lifetime) -> bool {
        match (lifetime == self.found, self.pause > lifetime.milliseconds()) {
            (true, _) => self.is_cold,
            (false, is_late) => is_late || (self.is_cold && !self.has_expired()),
        }
    }
}

/// What every request of a thread carries: its smallest prompt.
pub fn startup_tokens(thread: &Thread) -> f64 {
    let smallest = thread
        .steps
        .iter()
        .map(Step::prompt)
        .filter(|&prompt| prompt > 0)
        .min();
    (smallest.unwrap_or(0) as f64).min(MAX_STARTUP_TOKENS)
}

/// What one compaction costs, in the model's tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CompactionCost {
    /// What the model writes to make the summary.
    pub summary_output_tokens: f64,
    /// The context afterwards, beyond start-up: the summary and what the client attaches again.
    pub kept_tokens: f64,
    pub packet_tokens: f64,
    /// What the agent reads again, and the requests that this takes.
    pub reread_tokens: f64,
    pub extra_requests: f64,
    /// The output of each extra request.
    pub request_output_tokens: f64,
}

/// A difference that a hook makes just before a request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    pub step: usize,
    /// Added to the context, or taken from it, until the next compaction.
    pub tokens: f64,
    /// Requests that the agent has to make on top of those recorded.
    pub requests: f64,
}

/// What is different. The default is nothing.
#[derive(Clone, Copy, Default)]
pub struct Scenario<'a> {
    /// A compaction window, and the cost of each compaction that it adds.
    pub window: Option<(u64, &'a CompactionCost)>,
    /// The main thread's cache lifetime.
    pub lifetime: Option<Lifetime>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bill {
    pub usd: f64,
    /// All that was sent and generated, counted at each request.
    pub tokens: f64,
    /// Beyond those recorded.
    pub compactions: u64,
}

impl std::ops::Add for Bill {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            usd: self.usd + other.usd,
            tokens: self.tokens + other.tokens,
            compactions: self.compactions + other.compactions,
        }
    }
}

impl std::iter::Sum for Bill {
    fn sum<I: Iterator<Item = Self>>(bills: I) -> Self {
        bills.fold(Self::default(), |sum, bill| sum + bill)
    }
}

/// The size of context at which a window makes the client compact.
pub fn compaction_point(window: u64) -> u64 {
    let knobs = Knobs {
        window: Some(window),
        ..Knobs::default()
    };
    window::point("", window::LARGE, &knobs).tokens
}

/// The output of a request that only asks for something again.
pub const EXTRA_REQUEST_OUTPUT_TOKENS: f64 = 200.0;

/// The requests that stand for one recorded step, priced as that step was.
struct Till<'a> {
    history: &'a History,
    step: &'a Step,
    usage: Usage,
    lifetime: Lifetime,
    bill: Bill,
}

impl Till<'_> {
    fn charge(&mut self, times: f64, prompt: f64, cached: f64, output: f64) {
        let rates = self
            .history
            .model(self.step)
            .price
            .rates(&self.usage, prompt as u64);
        let uncached = prompt - cached;
        // What the client left outside the cache stays outside, as all does where there is none.
        let plain = (self.usage.input as f64).min(uncached.max(0.0));
        let input = cached * rates.cache_read
            + plain * rates.input
            + (uncached - plain) * self.lifetime.write_rate(&rates);
        self.bill.usd += times * (input + output * rates.output);
        self.bill.tokens += times * (prompt + output);
    }

    /// Charges a compaction of `prompt` tokens and the recovery from it. Gives the context after.
    fn compact(&mut self, cost: &CompactionCost, startup: f64, prompt: f64, cached: f64) -> f64 {
        self.bill.compactions += 1;
        self.charge(
            1.0,
            prompt + SUMMARY_PROMPT_TOKENS,
            cached,
            cost.summary_output_tokens,
        );
        let rebuilt = startup + cost.kept_tokens + cost.packet_tokens;
        let recovered = cost.context_after(startup);
        // None of the new context is taken to be cached, not even its start-up.
        self.charge(1.0, recovered, 0.0, 0.0);
        let midway = f64::midpoint(rebuilt, recovered);
        self.charge(
            cost.extra_requests,
            midway,
            midway,
            cost.request_output_tokens,
        );
        recovered
    }
}

impl CompactionCost {
    fn context_after(&self, startup: f64) -> f64 {
        startup
            + self.kept_tokens
            + self.packet_tokens
            + self.reread_tokens
            + self.extra_requests * self.request_output_tokens
    }
}

/// A thread's modelled cost. `changes` must be in order of step. The recorded compactions stay
/// where they were, and their summaries, which are not in the record, are not charged.
pub fn bill(
    history: &History,
    thread: &Thread,
    scenario: Scenario,
    changes: impl IntoIterator<Item = Change>,
) -> Bill {
    let startup = startup_tokens(thread);
    let limit = (scenario.window).map(|(window, cost)| {
        (
            (compaction_point(window) as f64).max(cost.context_after(startup) + MIN_FREED_TOKENS),
            cost,
        )
    });
    let lifetime = scenario.lifetime.filter(|_| thread.is_main);
    let mut changes = changes.into_iter().peekable();
    let mut total = Bill::default();
    // The last request's size, as recorded and as modelled.
    let (mut was, mut context) = (0.0, 0.0);
    for (index, (step, cache)) in thread.steps.iter().zip(Cache::of(thread)).enumerate() {
        let usage = step.usage();
        let (recorded, read) = (usage.prompt() as f64, usage.cache_read as f64);
        let mut change = Change::default();
        while let Some(next) = changes.next_if(|change| change.step <= index) {
            (change.tokens, change.requests) =
                (change.tokens + next.tokens, change.requests + next.requests);
        }
        let is_new = index == 0 || step.follows_compaction || recorded == 0.0 || was == 0.0;
        let carried = if is_new {
            0.0
        } else if recorded < was {
            // The client dropped old thinking or results, or the user rewound: the rest shrinks alike.
            let (floor, share) = (
                f64::min(startup, context),
                (recorded - startup) / (was - startup),
            );
            floor + (context - floor) * share
        } else {
            context
        };
        let growth = if is_new {
            recorded
        } else {
            (recorded - was).max(0.0)
        };
        let mut prompt = (carried + growth + change.tokens).max(0.0);
        let mut cached = if is_new {
            read.min(prompt)
        } else if cache.is_cold_with(lifetime.unwrap_or(cache.found)) {
            // What other conversations share of the start-up may still be there.
            if cache.is_cold {
                read.min(startup).min(prompt)
            } else {
                0.0
            }
        } else {
            // The cache can hold more than was carried, after a request that went unrecorded.
            carried + (read - was).max(0.0)
        };

        let mut till = Till {
            history,
            step,
            usage,
            lifetime: lifetime.unwrap_or(cache.writes),
            bill: Bill::default(),
        };
        if let Some((_, cost)) = limit.filter(|&(limit, _)| prompt > limit && !is_new) {
            let last_exchange = (prompt - carried).max(0.0);
            cached = till.compact(cost, startup, prompt, cached);
            prompt = cached + last_exchange;
            // That charged the first reading of the new context, which this request would repeat.
            till.charge(-1.0, cached, cached, 0.0);
        }
        till.charge(1.0, prompt, cached, usage.output as f64);
        till.charge(change.requests, prompt, prompt, EXTRA_REQUEST_OUTPUT_TOKENS);
        till.bill.usd += history.model(step).price.searches_usd(&usage);
        if step.is_counted {
            total = total + till.bill;
        }
        (was, context) = (recorded, prompt);
    }
    total
}
