//! What the part would have done in recorded conversations, each time with the history of its day.

use super::history::Counted;
use super::{Choice, History, MAX_GIVEN_BACK, Taken};
use crate::config::Config;
use crate::host::hook;
use crate::host::startup::listing;
use crate::host::startup::seen::Seen;
use crate::host::transcript::{Event, Injected, Listed, Row};
use crate::ledger::Item;
use crate::tokens;

/// What the names of the deferred tools cost, in the first request and in the client's repeat.
const ANNOUNCEMENT_TOKENS: usize = 80;

/// One thread of a recorded conversation: the main one, or a subagent's.
#[derive(Debug, Default)]
pub struct Past {
    seen: Seen,
    /// What can bring a description back, with how many requests came before it.
    prompts: Vec<(usize, String)>,
    /// How many requests came before each compaction.
    compactions: Vec<usize>,
}

impl Past {
    pub fn see(&mut self, row: &Row, event: &Event) {
        let requests = self.seen.requests;
        let prompt = match event {
            Event::Prompt(prompt) => Some(prompt.text),
            Event::Injected(Injected::Delegation, text) if requests == 0 => Some(*text),
            Event::Compaction(_) => {
                self.compactions.push(requests);
                None
            }
            _ => None,
        };
        let prompt = prompt.map(|text| text.head(super::matching::PROMPT_BYTES).into_owned());
        self.prompts.extend(prompt.map(|text| (requests, text)));
        self.seen.see(row, event);
    }

    /// When its first request was made, in milliseconds since the Unix epoch.
    pub fn began(&self) -> Option<i64> {
        self.seen.time
    }
}

/// Something that trimming would have added to a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charge {
    /// The index of the first request that carries it.
    pub request: usize,
    pub item: Item,
    pub tokens: u64,
    /// It also takes a request of its own.
    pub is_extra_request: bool,
}

/// A skill or an agent that the model chose, and what it would have known of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chosen {
    pub of: Listed,
    pub name: String,
    /// The user typed `/name`, for which no description is needed.
    pub is_typed: bool,
    pub was_taken: bool,
    pub was_given_back: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Off every request of the thread.
    pub tokens: u64,
    pub charges: Vec<Charge>,
    /// The first use of each skill and agent that was on offer.
    pub chosen: Vec<Chosen>,
}

pub struct Replay {
    history: History,
    always_list: Vec<String>,
}

impl Replay {
    pub fn new(config: &Config) -> Self {
        Self {
            history: History::default(),
            always_list: config.always_list.clone(),
        }
    }

    /// The outcome for each thread of the next conversation. The main thread comes first.
    pub fn conversation(&mut self, threads: &[&Past]) -> Vec<Outcome> {
        let choice = Choice {
            history: &self.history,
            always_list: &self.always_list,
        };
        let outcomes = threads.iter().map(|past| thread(past, &choice)).collect();
        let mut counted = Counted::default();
        if let [main, subagents @ ..] = threads {
            self.history.add(&main.seen, &mut counted);
            for subagent in subagents {
                self.history.add_uses(&subagent.seen, &mut counted);
            }
        }
        outcomes
    }
}

fn thread(past: &Past, choice: &Choice) -> Outcome {
    let seen = &past.seen;
    let mut outcome = Outcome::default();
    defer_tools(seen, choice, &mut outcome);
    let mut taken: Vec<(Listed, Taken)> = Vec::new();
    for of in [Listed::Skills, Listed::Agents] {
        let entries = (seen.first_listings(of)).flat_map(|text| listing::entries(of, text));
        taken.extend(
            choice
                .descriptions(of, entries)
                .into_iter()
                .map(|it| (of, it)),
        );
    }
    outcome.tokens += taken.iter().map(|(_, it)| it.tokens as u64).sum::<u64>();

    // Each description that came back, with the request that first carried it.
    let mut returned: Vec<(usize, &(Listed, Taken))> = Vec::new();
    let has = |returned: &[(usize, &(Listed, Taken))], request: usize, of, name: &str| {
        let compaction = past.compactions.iter().rfind(|&&at| at <= request);
        let context = compaction.copied().unwrap_or(0)..=request;
        (returned.iter()).any(|(at, it)| context.contains(at) && it.0 == of && it.1.name == name)
    };
    for (request, prompt) in past.prompts.iter().filter(|_| !taken.is_empty()) {
        let has = |of, name: &str| has(&returned, *request, of, name);
        let needed = super::needed(prompt, &taken, MAX_GIVEN_BACK, has);
        if !needed.is_empty() {
            outcome.charges.push(Charge {
                request: *request,
                item: Item::Described,
                tokens: hook::context_tokens(&super::given_back(&needed)) as u64,
                is_extra_request: false,
            });
            returned.extend(needed.into_iter().map(|it| (*request, it)));
        }
    }
    let is_offered = |of, name: &str| seen.offers(of).any(|entry| entry.name == name);
    for used in seen.uses.iter().filter(|it| is_offered(it.of, &it.name)) {
        outcome.chosen.push(Chosen {
            of: used.of,
            name: used.name.clone(),
            is_typed: used.is_typed,
            was_taken: (taken.iter()).any(|it| it.0 == used.of && it.1.name == used.name),
            was_given_back: has(
                &returned,
                used.requests.saturating_sub(1),
                used.of,
                &used.name,
            ),
        });
    }
    outcome
}

fn defer_tools(seen: &Seen, choice: &Choice, outcome: &mut Outcome) {
    if !seen.has_tool_search() {
        return;
    }
    let sent = seen.sent_tools();
    let mut saved = 0;
    for tool in choice.tools() {
        let Some(&tokens) = sent.get(&tool.name) else {
            continue;
        };
        saved += tokens.saturating_sub(tokens::estimate(&tool.name));
        let uses = seen.uses.iter();
        let uses = uses.filter(|it| it.of == Listed::DeferredTools && it.name == tool.name);
        outcome.charges.extend(uses.map(|used| Charge {
            request: used.requests.saturating_sub(1),
            item: Item::ToolLoaded,
            tokens: tokens as u64,
            is_extra_request: true,
        }));
    }
    outcome.tokens += saved.saturating_sub(ANNOUNCEMENT_TOKENS) as u64;
}
