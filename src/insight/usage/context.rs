//! Where the context went: each request's recorded cost, split among what its prompt held.
//!
//! How much a context grew between two requests is recorded. Only the split of that growth among
//! the things that arrived in between is estimated, from their sizes.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::host::transcript::{Event, HookOutcome};
use crate::insight::history::{History, Step, Thread};
use crate::insight::model::{BYTES_PER_TOKEN, Cache, MAX_STARTUP_TOKENS};
use crate::insight::stats;

/// Growth past this many times the estimate is put down to what the transcript does not show.
const MOST_EXPLAINED: f64 = 1.5;
/// Each request is split among all of a thread's tools, so their number is bounded.
const MAX_TOOLS: usize = 100;
const ROUNDING_USD: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A conversation's first request: system prompt, tools, CLAUDE.md and the first prompt.
    Startup,
    /// Prompts, the agent's own words and calls, and summaries.
    Conversation,
    /// Skills, reminders, hooks' context and whatever else the client added.
    Client,
    /// One tool's results.
    Tool,
    /// What it cost to write a context again, over reading it, after the cache expired in a pause.
    ExpiredCache,
    /// The same with no such pause.
    BrokenCache,
    Output,
    Subagents,
}

/// The places in a thread's list of holders. Tools follow.
const FIXED: [Kind; 3] = [Kind::Startup, Kind::Conversation, Kind::Client];
const STARTUP: usize = 0;
const CONVERSATION: usize = 1;
const CLIENT: usize = 2;

#[derive(Clone, Debug, Serialize)]
pub struct Holder {
    pub kind: Kind,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub tool: String,
    /// Counted once, as they entered the context, were written again, or were generated.
    pub tokens: f64,
    /// Over their whole life in the context.
    pub usd: f64,
}

#[derive(Debug, Serialize)]
pub struct Context {
    /// The median size of a conversation's first request.
    pub median_startup_tokens: f64,
    /// Dearest first. Their costs add up to the recorded total.
    pub holders: Vec<Holder>,
}

/// What arrived in a thread's context, in order.
#[derive(Debug, Default)]
pub struct Growth {
    tools: Vec<Box<str>>,
    arrivals: Vec<Arrival>,
}

#[derive(Debug)]
struct Arrival {
    /// The first request that carried it.
    step: u32,
    holder: u32,
    bytes: u32,
}

#[derive(Default)]
pub struct GrowthWatch {
    growth: Growth,
    /// The holder of each call that awaits its result.
    calls: FxHashMap<u64, usize>,
}

impl GrowthWatch {
    pub fn see(&mut self, steps: usize, event: Event) {
        let (holder, bytes) = match event {
            Event::Prompt(prompt) => (CONVERSATION, prompt.text.size()),
            Event::Text(text) | Event::Thinking(text) => (CONVERSATION, text.size()),
            Event::Call(call) => {
                let holder = self.tool(call.name);
                self.calls.insert(xxh3_64(call.id.as_bytes()), holder);
                (CONVERSATION, call.size())
            }
            Event::Result(result) => {
                let holder = self.calls.remove(&xxh3_64(result.id.as_bytes()));
                (holder.unwrap_or(CLIENT), result.text.size())
            }
            Event::Injected(_, text) => (CLIENT, text.size()),
            Event::Hook(hook) if hook.outcome == HookOutcome::Context => {
                (CLIENT, hook.content.size())
            }
            _ => return,
        };
        let arrival = Arrival {
            step: steps as u32,
            holder: holder as u32,
            bytes: bytes as u32,
        };
        match self.growth.arrivals.last_mut() {
            Some(last) if (last.step, last.holder) == (arrival.step, arrival.holder) => {
                last.bytes = last.bytes.saturating_add(arrival.bytes);
            }
            _ => self.growth.arrivals.push(arrival),
        }
    }

    fn tool(&mut self, name: &str) -> usize {
        let tools = &mut self.growth.tools;
        // An MCP server's tools, `mcp__server__tool`, go together.
        let name = name
            .match_indices("__")
            .nth(1)
            .map_or(name, |(end, _)| &name[..end]);
        let place = |name: &str| tools.iter().position(|tool| **tool == *name);
        let name = if tools.len() >= MAX_TOOLS && place(name).is_none() {
            "other tools"
        } else {
            name
        };
        let index = place(name).unwrap_or_else(|| {
            tools.push(name.into());
            tools.len() - 1
        });
        FIXED.len() + index
    }

    pub fn finish(mut self) -> Growth {
        self.growth.arrivals.shrink_to_fit();
        self.growth
    }
}

/// Tokens and dollars.
#[derive(Clone, Copy, Default)]
struct Sum(f64, f64);

impl Sum {
    fn add(&mut self, tokens: f64, usd: f64) {
        *self = Self(self.0 + tokens, self.1 + usd);
    }
}

type Sums<'a> = BTreeMap<(Kind, &'a str), Sum>;

pub(super) fn attribute(history: &History, subagents_usd: f64) -> Context {
    let firsts = (history.main_threads().map(|thread| &thread.steps[0]))
        .filter(|first| !first.follows_compaction)
        .map(|first| first.prompt() as f64);
    let median_startup_tokens = stats::median(firsts).unwrap_or(0.0);
    let mut sums = Sums::new();
    for thread in history.main_threads() {
        let startup = startup(&thread.steps[0], median_startup_tokens);
        attribute_thread(history, thread, startup, &mut sums);
    }
    sums.insert((Kind::Subagents, ""), Sum(0.0, subagents_usd));
    let mut holders: Vec<Holder> = (sums.into_iter().filter(|(_, sum)| sum.1 > ROUNDING_USD))
        .map(|((kind, tool), Sum(tokens, usd))| Holder {
            kind,
            tool: tool.to_owned(),
            tokens: tokens.round(),
            usd,
        })
        .collect();
    holders.sort_by(|a, b| b.usd.total_cmp(&a.usd));
    Context {
        median_startup_tokens,
        holders,
    }
}

/// A thread's first request, unless that carries on from a conversation that is not in the file.
fn startup(first: &Step, median: f64) -> f64 {
    let tokens = first.prompt() as f64;
    let carries_on = first.follows_compaction || tokens > MAX_STARTUP_TOKENS.max(2.0 * median);
    if carries_on && median > 0.0 {
        tokens.min(median)
    } else {
        tokens
    }
}

fn attribute_thread<'a>(history: &History, thread: &'a Thread, startup: f64, sums: &mut Sums<'a>) {
    let tools = thread.growth.tools.iter().map(|tool| (Kind::Tool, &**tool));
    let keys: Vec<(Kind, &str)> = FIXED
        .map(|kind| (kind, ""))
        .into_iter()
        .chain(tools)
        .collect();
    let mut own = vec![Sum::default(); keys.len()];
    let [mut output, mut expired, mut broken] = [Sum::default(); 3];
    // The tokens of each holder that the context has, and those that it gains with this request.
    let (mut held, mut gained) = (vec![0.0; keys.len()], vec![0.0; keys.len()]);
    let mut arrivals = thread.growth.arrivals.iter().peekable();
    let mut last_output = 0.0;
    for (index, (step, cache)) in thread.steps.iter().zip(Cache::of(thread)).enumerate() {
        let usage = step.usage();
        let prompt = usage.prompt() as f64;
        gained.fill(0.0);
        while let Some(arrival) = arrivals.next_if(|arrival| arrival.step as usize <= index) {
            gained[arrival.holder as usize] += f64::from(arrival.bytes) / BYTES_PER_TOKEN;
        }
        if prompt == 0.0 {
            gained.fill(0.0);
        } else if index == 0 || step.follows_compaction {
            held[STARTUP + 1..].fill(0.0);
            held[STARTUP] = f64::min(held[STARTUP], prompt);
            gained.fill(0.0);
            gained[STARTUP] = if index == 0 { startup } else { 0.0 };
            gained[CONVERSATION] = prompt - held[STARTUP] - gained[STARTUP];
        } else {
            // Thinking is often hidden from the transcript, but is in the output count.
            gained[CONVERSATION] = f64::max(gained[CONVERSATION], last_output);
            fit(&mut held, &mut gained, prompt);
        }
        last_output = usage.output as f64;
        if step.is_counted {
            let price = &history.model(step).price;
            let rates = price.rates(&usage, usage.prompt());
            let uncached = prompt - usage.cache_read as f64;
            let premium = stats::share(rates.uncached_usd(&usage), uncached) - rates.cache_read;
            let growth: f64 = gained.iter().sum();
            let written = uncached.min(growth);
            for ((sum, held), gained) in own.iter_mut().zip(&held).zip(&gained) {
                let carried = if prompt > 0.0 { held + gained } else { 0.0 };
                sum.add(
                    *gained,
                    carried * rates.cache_read + written * stats::share(*gained, growth) * premium,
                );
            }
            let rewritten = uncached - written;
            (if cache.has_expired() {
                &mut expired
            } else {
                &mut broken
            })
            .add(rewritten, rewritten * premium);
            output.add(
                last_output,
                last_output * rates.output + price.searches_usd(&usage),
            );
        }
        held.iter_mut()
            .zip(&gained)
            .for_each(|(held, gained)| *held += gained);
    }
    let others = [
        (Kind::Output, output),
        (Kind::ExpiredCache, expired),
        (Kind::BrokenCache, broken),
    ];
    for (key, sum) in keys
        .into_iter()
        .zip(own)
        .chain(others.map(|(kind, sum)| ((kind, ""), sum)))
    {
        sums.entry(key).or_default().add(sum.0, sum.1);
    }
}

/// Scales the estimates in `gained`, or else what is `held`, until both add up to `prompt`.
fn fit(held: &mut [f64], gained: &mut [f64], prompt: f64) {
    let scale = |tokens: &mut [f64], total: f64| {
        let times = stats::share(total, tokens.iter().sum());
        tokens.iter_mut().for_each(|tokens| *tokens *= times);
    };
    let growth = prompt - held.iter().sum::<f64>();
    if growth < 0.0 {
        held[STARTUP] = held[STARTUP].min(prompt);
        let rest = prompt - held[STARTUP];
        scale(&mut held[STARTUP + 1..], rest);
        gained.fill(0.0);
    } else {
        let explained = growth.min(gained.iter().sum::<f64>() * MOST_EXPLAINED);
        scale(gained, explained);
        gained[CLIENT] += growth - explained;
    }
}
