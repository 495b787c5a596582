//! What the user and the agent said to each other.

use std::collections::VecDeque;

use crate::resume::words::signals::{self, Signal};
use crate::resume::words::{self, Author, Sentence, Worth};

/// The goal is looked for in this many prompts, which may first lay down rules and facts.
const OPENING_PROMPTS: usize = 3;
/// Of older prompts only the rules and facts are kept.
const RECENT_PROMPTS: usize = 24;
/// Many times what a packet can hold. Past it, the oldest after the opening are only counted.
const MAX_SENTENCES: usize = 20_000;
/// How many rules a later remark is compared with.
const RECENT_RULES: usize = 64;
const MIN_WORK_SUBJECTS: usize = 3;
/// How many reactions may follow a request that is still the current one.
const MAX_REACTIONS: usize = 3;
/// Once the agent has spoken this often since, a next step has been taken or dropped.
const NEXT_STEP_LIFE: usize = 3;
const MAX_SAID: usize = 4;

/// When something was said: the number of the prompt that it is in or follows, and then a number
/// that grows through the prompt's sentences and on through the reply.
pub(in crate::resume) type Place = (usize, usize);

/// One thing that the user sent.
pub(in crate::resume) struct Prompt {
    /// Counts from 1.
    pub number: usize,
    pub sentences: Vec<Sentence>,
    /// What it asks for, where that is not in the user's words: a slash command or a plan.
    pub label: Option<String>,
    /// For a bare "yes", the end of what the agent had said.
    answers: String,
    pub is_opening: bool,
}

impl Prompt {
    /// The question that it only agrees to.
    pub fn question(&self) -> Option<String> {
        words::ending(&self.answers).filter(|asked| asked.ends_with('?'))
    }

    /// Whether it says something, where others only agree or paste.
    fn has_substance(&self) -> bool {
        let says = |sentence: &Sentence| sentence.author == Author::User && !sentence.is_assent;
        self.label.is_some() || self.sentences.iter().any(says)
    }

    fn is_request(&self) -> bool {
        let asks = |sentence: &Sentence| sentence.is_request && sentence.author == Author::User;
        self.label.is_some() || self.sentences.iter().any(asks)
    }

    /// Whether it tells the agent what to work on, where others only react.
    fn sets_work(&self) -> bool {
        let tells =
            |it: &Sentence| it.author == Author::User && it.subjects.len() >= MIN_WORK_SUBJECTS;
        self.has_substance() && (self.is_request() || self.sentences.iter().any(tells))
    }
}

/// A sentence that holds a signal.
pub(in crate::resume) struct Said {
    raw: String,
    pub by_user: bool,
    pub place: Place,
}

impl Said {
    pub fn text(&self) -> String {
        signals::shown(&self.raw)
    }
}

#[derive(Default)]
pub(in crate::resume) struct Dialogue {
    opening: Vec<Prompt>,
    older: VecDeque<Prompt>,
    recent: VecDeque<Prompt>,
    count: usize,
    has_typed: bool,
    /// The second half of the present [`Place`].
    heard: usize,
    older_sentences: usize,
    /// Rules and facts that there was no room to remember.
    pub forgotten: usize,
    rules: VecDeque<Vec<u64>>,
    /// The newest last, as with the lists below.
    pub decisions: VecDeque<Said>,
    /// A choice made since the latest decision.
    pub choice: Option<Said>,
    pub dead_ends: VecDeque<Said>,
    /// What the agent said comes next, since the user last asked for something.
    pub next_step: Option<Said>,
    since_next_step: usize,
    last_words: String,
}

impl Dialogue {
    pub fn prompts(&self) -> impl DoubleEndedIterator<Item = &Prompt> {
        self.opening.iter().chain(&self.older).chain(&self.recent)
    }

    pub fn goal(&self) -> Option<&Prompt> {
        (self.opening.iter().find(|prompt| prompt.is_request()))
            .or_else(|| self.prompts().find(|prompt| prompt.has_substance()))
    }

    /// The latest prompt that set work, and the reactions since.
    pub fn current(&self) -> Option<(&Prompt, Vec<&Prompt>)> {
        let latest = || self.prompts().rev().take(MAX_REACTIONS + 1);
        let current = (latest().find(|prompt| prompt.sets_work()))
            .or_else(|| self.prompts().rfind(|prompt| prompt.has_substance()))?;
        let since = latest().take_while(|prompt| prompt.number > current.number);
        Some((current, since.collect()))
    }

    /// The end of the agent's reply to the latest prompt.
    pub fn last_words(&self) -> Option<String> {
        words::ending(&self.last_words)
    }

    pub fn prompt(&mut self, text: &str) {
        // Asking for the packet is no part of the work.
        if text.len() > 80 || !(text.contains("tare resume") || text.contains("tare-resume")) {
            let label =
                words::plan_title(text).map(|title| format!("implement the plan \"{title}\""));
            let is_first = !std::mem::replace(&mut self.has_typed, true);
            self.add(text, label, is_first);
        }
    }

    pub fn command(&mut self, name: &str, arguments: &str) {
        if !name
            .rsplit(':')
            .next()
            .is_some_and(|name| name.starts_with("tare-"))
        {
            self.add(
                arguments,
                Some(words::quote(&format!("/{name}"), 80)),
                false,
            );
        }
    }

    /// Slash commands may come before the first prompt that is typed.
    fn add(&mut self, text: &str, label: Option<String>, is_first_typed: bool) {
        self.count += 1;
        let is_opening = self.recent.is_empty()
            && self.opening.len() < OPENING_PROMPTS
            && !(self.opening.iter())
                .any(|prompt| prompt.is_request() && !prompt.sentences.is_empty());
        let mut prompt = Prompt {
            number: self.count,
            sentences: words::read(text, is_opening || is_first_typed),
            label,
            answers: String::new(),
            is_opening: is_opening || is_first_typed,
        };
        for (at, sentence) in prompt.sentences.iter_mut().enumerate() {
            if sentence.author == Author::User {
                self.heard = at;
                self.follow_rules(sentence);
                self.listen(&sentence.text, true);
            }
        }
        self.heard = prompt.sentences.len();
        if prompt.has_substance() {
            self.next_step = None;
        } else {
            prompt.answers = std::mem::take(&mut self.last_words);
        }
        self.last_words.clear();
        if is_opening && prompt.has_substance() {
            self.opening.push(prompt);
        } else if !is_opening {
            self.keep(prompt);
        }
    }

    fn keep(&mut self, prompt: Prompt) {
        // A run of "yes" and "go on" must not push out the request that they are about.
        if !prompt.has_substance() {
            self.recent.pop_back_if(|last| !last.has_substance());
        }
        self.recent.push_back(prompt);
        if self.recent.len() > RECENT_PROMPTS
            && let Some(mut old) = self.recent.pop_front()
        {
            old.sentences.retain(Sentence::lasts);
            old.sentences.shrink_to_fit();
            self.older_sentences += old.sentences.len();
            self.older
                .extend(Some(old).filter(|old| !old.sentences.is_empty()));
        }
        while self.older_sentences > MAX_SENTENCES
            && let Some(oldest) = self.older.pop_front()
        {
            self.older_sentences -= oldest.sentences.len();
            self.forgotten += oldest.sentences.len();
        }
    }

    /// A rule must not outlive the sentence that revised it, however that was worded.
    fn follow_rules(&mut self, sentence: &mut Sentence) {
        let revises = |rule: &Vec<u64>| {
            let shared = rule
                .iter()
                .filter(|word| sentence.subjects.contains(word))
                .count();
            shared > 0 && shared * 2 >= rule.len() && shared * 3 >= sentence.subjects.len()
        };
        if sentence.worth <= Worth::Fact {
            if self.rules.len() == RECENT_RULES {
                self.rules.pop_front();
            }
            self.rules.push_back(sentence.subjects.clone());
        } else if sentence.worth == Worth::Remark && self.rules.iter().any(revises) {
            sentence.worth = Worth::Change;
        }
    }

    pub fn agent(&mut self, text: &str) {
        self.since_next_step += 1;
        if self.since_next_step > NEXT_STEP_LIFE {
            self.next_step = None;
        }
        self.listen(text, false);
        self.last_words.clear();
        (self.last_words)
            .push_str(&text[text.ceil_char_boundary(text.len().saturating_sub(2_000))..]);
    }

    /// The user's answer to a question that the agent put with its tool.
    pub fn answer(&mut self, question: &str, answer: &str) {
        let (question, answer) = (words::quote(question, 120), words::quote(answer, 140));
        self.note(
            Signal::Decision,
            format!("{answer} (asked: {question})"),
            true,
        );
    }

    pub fn approved(&mut self, plan: &str) {
        if let Some(title) = words::title(plan) {
            self.note(
                Signal::Decision,
                format!("approved the plan \"{title}\""),
                true,
            );
        }
    }

    fn listen(&mut self, text: &str, by_user: bool) {
        for (signal, sentence) in signals::find(text) {
            self.note(signal, sentence, by_user);
        }
    }

    fn note(&mut self, signal: Signal, text: String, by_user: bool) {
        let said = Said {
            raw: text,
            by_user,
            place: (self.count, self.heard),
        };
        self.heard += 1;
        let list = match signal {
            Signal::Decision => {
                self.choice = None;
                &mut self.decisions
            }
            Signal::DeadEnd => &mut self.dead_ends,
            Signal::Choice => return self.choice = Some(said),
            Signal::NextStep if by_user => return,
            Signal::NextStep => {
                (self.next_step, self.since_next_step) = (Some(said), 0);
                return;
            }
        };
        list.retain(|earlier| earlier.raw != said.raw);
        if list.len() == MAX_SAID {
            list.pop_front();
        }
        list.push_back(said);
    }
}
