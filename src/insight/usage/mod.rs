//! Tokens and cost by day, project, model, conversation and task.

mod context;

use std::collections::BTreeMap;

use serde::Serialize;

pub use context::{Context, Growth, GrowthWatch, Holder, Kind};

use super::history::{Conversation, History, Source, Step};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub requests: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    /// Both kinds.
    pub cache_write_tokens: u64,
    pub cache_write_5m_tokens: u64,
    pub cache_write_1h_tokens: u64,
    pub usd: f64,
}

impl Totals {
    fn add(&mut self, step: &Step, usd: f64) {
        let usage = step.usage();
        self.requests += 1;
        self.input_tokens += usage.input;
        self.output_tokens += usage.output;
        self.cache_read_tokens += usage.cache_read;
        self.cache_write_tokens += usage.cache_write();
        self.cache_write_5m_tokens += usage.cache_write_5m;
        self.cache_write_1h_tokens += usage.cache_write_1h;
        self.usd += usd;
    }
}

/// One day, project, model, conversation or task.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Group {
    pub name: String,
    /// For a conversation, its first prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// With subagents.
    #[serde(flatten)]
    pub totals: Totals,
    pub subagent_requests: u64,
    pub subagent_usd: f64,
    /// A model of unknown price has a part in it.
    pub estimated: bool,
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// `main` and `subagents` together.
    pub totals: Totals,
    pub main: Totals,
    pub subagents: Totals,
    /// The client's own requests, for summaries and the like. Only newer clients log them, so they
    /// are in no other figure.
    pub side_calls: Totals,
    pub context: Context,
    /// In order of date. The others are dearest first.
    pub days: Vec<Group>,
    pub projects: Vec<Group>,
    pub models: Vec<Group>,
    pub conversations: Vec<Group>,
    pub tasks: Vec<Group>,
    pub source: Source,
}

/// The name of a day, project or model that the transcript does not give.
pub const UNKNOWN: &str = "(unknown)";

pub fn report(history: &History) -> Report {
    let [mut totals, mut main, mut subagents, mut side_calls] = [Totals::default(); 4];
    let (mut days, mut projects) = (BTreeMap::new(), BTreeMap::new());
    let mut models = vec![Group::default(); history.models.len()];
    let (mut conversations, mut tasks) = (Vec::new(), Vec::new());
    for conversation in &history.conversations {
        let project: &mut Group = projects.entry(conversation.project.as_str()).or_default();
        let mut whole = Group {
            name: conversation.id.clone(),
            title: conversation.tasks.first().map(|task| task.title.clone()),
            project: Some(conversation.project.clone()),
            ..Group::default()
        };
        let mut own_tasks = task_groups(conversation);
        for thread in &conversation.threads {
            for (index, step) in thread
                .steps
                .iter()
                .enumerate()
                .filter(|(_, step)| step.is_counted)
            {
                let usd = history.usd(step);
                totals.add(step, usd);
                (if thread.is_main {
                    &mut main
                } else {
                    &mut subagents
                })
                .add(step, usd);
                // A subagent works for the task in which it began, however long it runs.
                let task = conversation.tasks.partition_point(|task| {
                    if thread.is_main {
                        task.first_step <= index
                    } else {
                        task.time <= thread.steps[0].time
                    }
                });
                let day = days.entry(history.filter.day(step.time)).or_default();
                let model = &mut models[step.model as usize];
                for group in [day, model, project, &mut whole, &mut own_tasks[task]] {
                    group.totals.add(step, usd);
                    group.estimated |= history.model(step).price.is_estimated;
                    if !thread.is_main {
                        group.subagent_requests += 1;
                        group.subagent_usd += usd;
                    }
                }
            }
        }
        for step in conversation
            .side_calls
            .iter()
            .filter(|step| step.is_counted)
        {
            side_calls.add(step, history.usd(step));
        }
        conversations.push(whole);
        tasks.append(&mut own_tasks);
    }
    let named = |(name, group): (&str, Group)| Group {
        name: if name.is_empty() { UNKNOWN } else { name }.to_owned(),
        ..group
    };
    let dated = |(day, group): (Option<jiff::civil::Date>, Group)| {
        named((&day.map(|day| day.to_string()).unwrap_or_default(), group))
    };
    let model_names = history.models.iter().map(|model| model.name.as_str());
    Report {
        totals,
        main,
        subagents,
        side_calls,
        context: context::attribute(history, subagents.usd),
        days: days.into_iter().map(dated).collect(),
        projects: dearest_first(projects.into_iter().map(named).collect()),
        models: dearest_first(model_names.zip(models).map(named).collect()),
        conversations: dearest_first(conversations),
        tasks: dearest_first(tasks),
        source: history.source.clone(),
    }
}

/// One for the requests before any prompt, and then one for each task.
fn task_groups(conversation: &Conversation) -> Vec<Group> {
    let titles = conversation.tasks.iter().map(|task| task.title.as_str());
    let group = |title: &str| Group {
        name: title.to_owned(),
        conversation: Some(conversation.id.clone()),
        ..Group::default()
    };
    ["(before any prompt)"]
        .into_iter()
        .chain(titles)
        .map(group)
        .collect()
}

fn dearest_first(mut groups: Vec<Group>) -> Vec<Group> {
    groups.retain(|group| group.totals.requests > 0);
    groups.sort_by(|a, b| b.totals.usd.total_cmp(&a.totals.usd));
    groups
}
