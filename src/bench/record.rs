//! The line of JSON that each trial leaves.

use serde::{Deserialize, Serialize};

use super::plan::{Cache, Compaction, Kind};

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    /// It ran to its end and was scored. Running out of turns is the agent's doing, and counts.
    Ok,
    RateLimited,
    Crashed,
    /// `--max-cost` cut it short.
    CostLimit,
    /// The task's check could not give a score.
    CheckError,
}

/// What was used, subagents and summaries included.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Spent {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub cost_usd: f64,
    pub requests: u64,
    pub duration_seconds: f64,
}

impl std::ops::AddAssign for Spent {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.cache_read_tokens += other.cache_read_tokens;
        self.cache_write_tokens += other.cache_write_tokens;
        self.cost_usd += other.cost_usd;
        self.requests += other.requests;
        self.duration_seconds += other.duration_seconds;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    Task,
    Padding,
    Question,
}

#[derive(Debug, Serialize)]
pub(super) struct PromptRecord {
    pub role: Role,
    #[serde(flatten)]
    pub spent: Spent,
    pub out_of_turns: bool,
    /// What the check gave after a prompt of the task.
    pub task_score: Option<f64>,
    /// Whether the check gave full marks, or the question was answered rightly.
    pub passed: Option<bool>,
}

#[derive(Debug, Serialize)]
pub(super) struct Recall {
    #[serde(flatten)]
    pub at: Compaction,
    pub canary_recall: Option<usize>,
    pub canary_total: usize,
    /// From 0 to 100.
    pub preservation_rate: Option<f64>,
    /// Nothing was compacted, so the trial says nothing about its threshold.
    pub no_compaction: bool,
}

/// A trial that did not run to its end has no scores.
#[derive(Debug, Serialize)]
pub(super) struct Record {
    pub version: u32,
    pub experiment: Kind,
    /// The same for every attempt at one trial.
    pub key: String,
    pub timestamp: String,
    pub task: String,
    pub arm: String,
    pub trial: u32,
    pub cache: Cache,
    pub status: Status,
    pub error: Option<String>,
    pub task_score: Option<f64>,
    pub max_score: f64,
    pub passed: Option<bool>,
    #[serde(flatten)]
    pub recall: Option<Recall>,
    #[serde(flatten)]
    pub spent: Spent,
    /// The largest context that was sent.
    pub token_count: u64,
    pub compaction_events: u64,
    /// What the first request got from the cache, which shows how warm that really was.
    pub first_cache_read_tokens: Option<u64>,
    /// Whether tare's hooks left a trace.
    pub hooks_ran: bool,
    pub session_id: String,
    pub model: String,
    pub max_turns: u32,
    pub seed: u64,
    pub client_version: String,
    pub tare_version: &'static str,
    pub commit: String,
    /// Changes with the task's prompts, tools or check.
    pub task_digest: String,
    /// The folder of its raw output, beside the results.
    pub raw: String,
    pub prompts: Vec<PromptRecord>,
}
