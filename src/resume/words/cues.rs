//! What the wording of one sentence gives away.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use xxhash_rust::xxh3::xxh3_64;

use super::vocabulary::{self, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cue {
    /// It takes something back, even when put as a question.
    Retraction,
    Change,
    /// It lays down a rule, even when put as a question.
    FirmRule,
    Rule,
    /// "always" or "never", which make a rule unless they describe what a program does.
    Frequency,
    Description,
    /// It asks for something to be kept in mind.
    Memo,
    /// It names a list that follows.
    List,
    Personal,
    /// It says what something is.
    Statement,
    /// It points at something said just before, and means little without it.
    Pointer,
    Question,
    Request,
    /// A request that says how things should be.
    Wish,
}

/// Phrases in lower case, without apostrophes, between `|`. `^` is the start of a clause and `$`
/// its end.
#[rustfmt::skip]
const PHRASES: [(Cue, &str); 14] = [
    (Cue::Retraction, "^ actually|scratch that|changed my mind|change of plan|change of plans|\
        second thought|second thoughts|never mind|nevermind|^ correction|take that back|\
        i was wrong|i misspoke|i meant|disregard|^ forget|ignore what i|ignore my|ignore that|\
        i said earlier|i said before|earlier i said|strike that|on reflection"),
    (Cue::Change, "instead $|instead of|no longer|anymore|any more $|after all|^ update $|\
        moved to|changed to|pushed to|postponed|rescheduled|^ switch to|lets switch|switching to|\
        go back to|you can now|you may now|now allowed|fine now|ok now|okay now|make that|\
        ^ rather than|is now"),
    (Cue::FirmRule, "please dont|please do not|please never|please always|from now on|from here on|\
        going forward|under no circumstances|whatever you do|for the rest of|^ never|^ always|\
        without touching|without changing|without modifying|without breaking|without adding|\
        but dont|but do not|but never"),
    (Cue::Rule, "^ dont|^ do not|and dont|and do not|so dont|must|mustnt|should not|shouldnt|\
        should never|should always|may not|make sure|be sure|^ ensure|^ avoid|to avoid using|^ only|\
        only use|use only|only ever|^ keep|^ no|^ use|^ stop|^ leave|^ stay|^ stick|stick to|\
        stick with|prefer|prefers|preferred|preference|id rather|i would rather|i like|i love|i hate|\
        i dislike|i dont like|i do not like|i cant stand|i dont want|i do not want|we dont want|\
        we dont use|we do not|we cant use|we cannot|we use|we only|i only|i always|i never|we always|\
        we never|you cant|you cannot|off limits|hands off|not allowed|not to be|forbidden|banned|\
        mandatory|is required|are required|non negotiable|is frozen|are frozen|whenever|every time|\
        each time|at all times|in future|in the future|has to|have to be|have to stay|to stay|\
        to remain|should stay|should remain|no more than|at most|at least|^ rule|^ constraint|\
        ^ requirement|^ important|convention|policy|^ ask me|^ ask before|^ ask first|check with me|\
        ^ call me|^ address me|^ answer in|^ reply in|^ respond in|^ write in|^ refer to|before you|\
        before committing|before pushing|before every|before each|after every|after each|^ all|\
        ^ every|^ be careful|^ be brief|^ be concise|^ try not|^ refrain|^ treat|\
        nunca|siempre|sempre|jamais|toujours|niemals|nie|immer|никогда|всегда"),
    (Cue::Frequency, "always|never"),
    (Cue::Description, "it always|it never|is always|is never|are always|are never|was never|\
        were never|was always|its always|its never|this always|this never|that never|that always|\
        never gets|never got|never used|never called|never read|ive never|have never|has never"),
    (Cue::Memo, "^ remember|to remember|you remember|should remember|and remember|memorize|memorise|in mind|fyi|btw|by the way|for the record|for reference|\
        future reference|for later|for context|for your information|^ note|note that|take note|\
        make a note|dont forget|do not forget|before i forget|heads up|so you know|you should know|\
        ^ ps|^ unrelated|side note|^ aside|an aside|^ fact|^ facts|fun fact|^ reminder|in case i|\
        in case you|in case it|ask you later|incidentally|off topic|^ nb|hold on to|hold onto|jot"),
    (Cue::List, "rules|constraints|requirements|preferences|conventions|guidelines|facts|details|\
        things to|these|the following|background|notes"),
    (Cue::Personal, "my|our|mine|^ i am|^ im|i live|i work|i was born|i have a|i drive|i own|\
        i go by|we are|^ were|we call|we have a"),
    (Cue::Statement, "is|are|was|were|will be|called|named|equals|has|lives|owns|runs on|goes by|due|\
        starts|ends|expires|ships|costs|belongs|takes place|happens"),
    (Cue::Pointer, "^ it|^ its|^ this|^ that|^ thats|^ there|^ theres|^ they|^ these|^ those|^ which|\
        ^ if|^ because|^ i think|^ i guess|^ i feel|^ i wonder|^ maybe|^ seems|^ looks|^ still"),
    (Cue::Question, "^ can you|^ can we|^ could you|^ could we|^ would you|^ should we|^ should i|\
        ^ do you|^ do we|^ does it|^ did you|^ is it|^ is there|^ are there|^ why|^ how do|\
        ^ how does|^ how can|^ how about|^ what about|^ what is|^ whats|^ what do"),
    (Cue::Request, "^ lets|^ let us|i want|id like|i would like|i need|we need|we want|need you to|\
        your task|your job|the task|^ task|^ goal|the goal|our goal|my goal|^ help|^ have a look|\
        can you|could you|^ go ahead|^ we should|^ we have to|^ time to"),
    (Cue::Wish, "should|i want|id like|i would like|i need|we need|we want|needs to|^ go with"),
];

/// The same for scripts that put no spaces between words, or endings on them.
#[rustfmt::skip]
const FRAGMENTS: [(Cue, &str); 2] = [
    (Cue::Rule, "不要|必须|禁止|务必|始终|ないで|必ず|絶対|하지 마|반드시|절대|항상"),
    (Cue::Memo, "记住|請記|覚えて|기억"),
];

/// Words that may stand before the one that really starts a clause.
#[rustfmt::skip]
const FILLERS: [&str; 17] = [
    "please", "pls", "and", "also", "but", "so", "ok", "okay", "oh", "just", "now", "then", "yes",
    "yeah", "hey", "well", "first",
];

static MATCHER: LazyLock<(AhoCorasick, Vec<Cue>)> = LazyLock::new(|| {
    let spell = |table: &'static [(Cue, &str)], edge: &'static str| {
        table.iter().flat_map(move |&(cue, phrases)| {
            (phrases.split('|')).map(move |phrase| (format!("{edge}{phrase}{edge}"), cue))
        })
    };
    let (patterns, cues): (Vec<_>, _) = spell(&PHRASES, " ").chain(spell(&FRAGMENTS, "")).unzip();
    let mut builder = AhoCorasick::builder();
    let matcher = builder
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(patterns);
    (matcher.expect("a few hundred short phrases fit"), cues)
});

#[derive(Debug, Default)]
pub(super) struct Reading {
    cues: u16,
    words: usize,
    pub is_assent: bool,
    /// It holds a name, a number or a quotation.
    has_value: bool,
    /// How many of its words are paths or identifiers.
    code: usize,
    /// Hashes of its words, less the commonest.
    pub subjects: Vec<u64>,
    /// Those of them that programmers do not use every day.
    pub unusual: Vec<u64>,
}

impl Reading {
    pub fn of(sentence: &str) -> Self {
        let mut reading = Self {
            is_assent: true,
            has_value: sentence.contains(['"', '“']),
            ..Self::default()
        };
        // Fillers are spelled out for phrases that hold them, and a new clause starts after them.
        let mut plain = String::from(" ^ ");
        let mut filled = String::from(" ^ ");
        let (mut is_first, mut lower) = (true, String::new());
        for token in sentence.split(' ') {
            let word = token.trim_matches(|c: char| !c.is_alphanumeric());
            lower.clear();
            for c in word.chars().filter(|c| !['\'', '’', '.'].contains(c)) {
                match c {
                    '-' => lower.push(' '),
                    _ if c.is_ascii() => lower.push(c.to_ascii_lowercase()),
                    _ => lower.extend(c.to_lowercase()),
                }
            }
            let ends_clause = token.ends_with([',', ';', ':', '.', '!', '?', ')', '-', '—', '–']);
            let starts_clause = plain.ends_with("^ ");
            if !word.is_empty() {
                reading.weigh(token, word, &lower, starts_clause);
                // "No, that's wrong" is an answer, where "no new crates" is a rule.
                let lower = if lower == "no" && ends_clause {
                    "nope"
                } else {
                    &lower
                };
                filled.extend([lower, " "]);
                if !(starts_clause && FILLERS.contains(&lower)) {
                    plain.extend([lower, " "]);
                    if starts_clause
                        && is_first
                        && vocabulary::is_command(lower)
                        && !token.ends_with(':')
                    {
                        reading.add(Cue::Request);
                    }
                    is_first &= ends_clause && reading.words <= 3;
                }
            }
            if ends_clause && !plain.ends_with("^ ") {
                plain.push_str("$ ^ ");
            }
        }
        let (matcher, cues) = &*MATCHER;
        for found in matcher.find_overlapping_iter(&format!("{plain}$ {filled}")) {
            reading.add(cues[found.pattern()]);
        }
        if sentence
            .trim_end_matches(|c: char| !c.is_alphanumeric() && c != '?')
            .ends_with('?')
            || sentence.ends_with('？')
        {
            reading.add(Cue::Question);
        }
        if sentence.contains(": ") || sentence.contains('=') || sentence.contains("->") {
            reading.add(Cue::Statement);
        }
        reading
    }

    fn weigh(&mut self, token: &str, word: &str, lower: &str, starts_clause: bool) {
        self.words += 1;
        self.is_assent &= vocabulary::is_assent(lower);
        if !word.is_ascii() && word.chars().any(|c| c >= '\u{2e80}') {
            // These scripts have no spaces, and about two characters to a word.
            let words = word.as_bytes().chunks(6).map(xxh3_64);
            self.subjects.extend(words.clone());
            return self.unusual.extend(words);
        }
        let has_hump = |two: &[u8]| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase();
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let is_code = token.contains('`')
            || (!has_digit
                && !word.contains('@')
                && word.len() > 4
                && word.contains(['_', '/', '(', '.']))
            || (!has_digit && word.as_bytes().windows(2).any(has_hump));
        if is_code {
            self.code += 1;
            self.subjects.push(xxh3_64(lower.as_bytes()));
            return;
        }
        let (kind, stem) = vocabulary::look_up(lower);
        if kind == Kind::Common {
            return;
        }
        let hash = xxh3_64(stem.as_bytes());
        self.subjects.push(hash);
        // A small number that stands first counts a list's items.
        if kind == Kind::Unusual && !(has_digit && word.len() <= 2 && starts_clause) {
            self.unusual.push(hash);
            self.has_value |= has_digit || (word.starts_with(char::is_uppercase) && !starts_clause);
        }
        self.has_value |= kind == Kind::Time;
    }

    fn add(&mut self, cue: Cue) {
        self.cues |= 1 << cue as u16;
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.cues & 1 << cue as u16 != 0
    }

    pub fn is_request(&self) -> bool {
        self.has(Cue::Request) || self.has(Cue::Question)
    }

    /// A word or two that nobody knows is more often a slip or a cheer than a fact.
    pub fn says_enough(&self) -> bool {
        self.has_value
            || self.subjects.len() > 2
            || (self.subjects.len() == 2 && self.has(Cue::Statement))
    }

    pub fn is_rule(&self) -> bool {
        self.has(Cue::Rule) || (self.has(Cue::Frequency) && !self.has(Cue::Description))
    }

    /// Whether it introduces rules or facts, as "Some things to remember:" does.
    pub fn announces(&self, sentence: &str) -> bool {
        let is_list = self.has(Cue::List) && !self.has(Cue::Request);
        if sentence.ends_with(':') {
            self.has(Cue::Memo) || self.is_rule() || is_list
        } else {
            self.has(Cue::Memo) && is_list
        }
    }

    /// How much it looks like a fact about the world, and not like talk about the code. A word
    /// that the rest of the prompt repeats is part of its subject, so `is_rare` is false for it.
    pub fn fact_score(&self, is_rare: impl Fn(u64) -> bool) -> f32 {
        let rare = self.unusual.iter().filter(|&&word| is_rare(word)).count();
        let off_topic = rare as f32 / self.subjects.len().max(2) as f32;
        let signs = [
            (self.has(Cue::Memo), 2.0),
            (self.has(Cue::Personal), 1.5),
            (self.has(Cue::Statement), 1.0),
            (self.has_value, 1.0),
            (rare >= 2, 0.5),
            (self.code > 0, -1.0),
            (self.code > 1, -1.0),
            (self.has(Cue::Pointer), -1.0),
            (self.is_request(), -1.5),
            (self.words > 25, -1.0),
        ];
        let weights = signs.iter().filter(|(holds, _)| *holds);
        2.5 * off_topic + weights.map(|(_, weight)| weight).sum::<f32>()
    }
}
