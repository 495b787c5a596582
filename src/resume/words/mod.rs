//! Reading prose without a model: which sentences of a prompt the user typed, and what each is for.
//!
//! Nothing here rewords anything. A sentence is kept as it stands or left out.

mod cues;
mod paste;
mod sentences;
pub(super) mod signals;
pub(super) mod vocabulary;

use rustc_hash::FxHashMap;

use super::mask::mask;
use crate::text;
use cues::{Cue, Reading};
pub(super) use paste::Author;

/// Of a longer prompt only both ends are read, each this long.
const MAX_END_BYTES: usize = 128 << 10;
/// From this score on, a sentence is taken to state a fact.
pub(super) const FACT: f32 = 3.5;
/// What the user did not write is kept only where it has nothing to do with the rest, and so was
/// most likely typed into it.
const STRAY_FACT: f32 = 2.5;
const MAX_STRAY_FACTS: usize = 10;
/// Whatever opens a conversation sets it up, so this much of it is kept, however it is worded.
const OPENING_BYTES: usize = 1_400;
const PLAN_LEAD: usize = 3;
/// A remark with fewer subjects, such as "that would be it", means nothing out of its place.
const MIN_SUBJECTS: usize = 4;
/// From this score on, a remark may be a fact.
const LIKELY_FACT: f32 = 2.0;

/// Why a sentence is worth carrying over, most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Worth {
    /// It takes back or changes something said before.
    Change,
    Rule,
    Fact,
    /// Any other statement. It is kept while there is room.
    Remark,
    /// A question, a passing request or an acknowledgement.
    Passing,
}

#[derive(Clone, Debug)]
pub(super) struct Sentence {
    /// On one line, with credentials masked.
    pub text: String,
    pub author: Author,
    pub worth: Worth,
    /// It asks for work or for an answer.
    pub is_request: bool,
    /// It holds nothing but words such as "yes" and "go ahead".
    pub is_assent: bool,
    points_back: bool,
    is_likely_fact: bool,
    /// How much it looks like a fact.
    pub score: f32,
    /// Hashes of the words that carry its meaning.
    pub subjects: Vec<u64>,
}

impl Sentence {
    /// Whether it can be understood long after the exchange that it was part of.
    pub fn stands_alone(&self) -> bool {
        self.is_likely_fact || (self.subjects.len() >= MIN_SUBJECTS && !self.points_back)
    }

    /// Whether it is worth remembering however long ago it was said.
    pub fn lasts(&self) -> bool {
        self.worth <= Worth::Fact || (self.worth == Worth::Remark && self.is_likely_fact)
    }
}

/// The sentences of a prompt, less all that was pasted into it.
pub(super) fn read(prompt: &str, is_opening: bool) -> Vec<Sentence> {
    let prompt = mask(&both_ends(prompt));
    let paragraphs = paste::prose(&prompt);
    let mut found: Vec<(usize, Author, &str, Reading)> = Vec::new();
    for (index, paragraph) in paragraphs.iter().enumerate() {
        if is_opening || matches!(paragraph.author, Author::User | Author::Plan) {
            let texts = (paragraph.lines.iter()).flat_map(|line| sentences::split(line));
            found.extend(texts.map(|text| (index, paragraph.author, text, Reading::of(text))));
        }
    }
    let mut uses: FxHashMap<u64, usize> = FxHashMap::default();
    for word in found.iter().flat_map(|(.., reading)| &reading.unusual) {
        *uses.entry(*word).or_default() += 1;
    }
    let mut sentences = Vec::new();
    // "Remember these:" speaks for the rest of its paragraph, or for the next if it ends its own.
    let mut announced: Option<(usize, Worth)> = None;
    for (position, (index, author, text, reading)) in found.iter().enumerate() {
        let score = reading.fact_score(|word| uses[&word] <= 2);
        // An afterthought has nothing in common with the rest of its prompt.
        let is_afterthought = position > 0
            && position + 1 == found.len()
            && reading.says_enough()
            && reading.unusual.iter().all(|word| uses[word] == 1);
        let score = score + f32::from(u8::from(is_afterthought && !reading.unusual.is_empty()));
        let mut worth = match author {
            Author::User => worth(reading, score),
            _ => Worth::Passing,
        };
        if let Some((until, lead)) = announced
            && *index <= until
            && *author == Author::User
            && (lead == Worth::Rule || !reading.is_request())
        {
            worth = worth.min(lead);
        }
        if *author == Author::User && reading.announces(text) {
            let is_last = found.get(position + 1).is_some_and(|next| next.0 != *index);
            let until = index + usize::from(is_last && text.ends_with(':'));
            announced = Some((until, worth.clamp(Worth::Rule, Worth::Fact)));
        }
        let is_at_an_end = *index == 0 || index + 1 == paragraphs.len();
        sentences.push(Sentence {
            text: text::one_line(text).into_owned(),
            author: *author,
            worth,
            is_request: reading.is_request(),
            is_assent: reading.is_assent,
            points_back: reading.has(Cue::Pointer),
            is_likely_fact: score >= LIKELY_FACT && reading.says_enough(),
            score: score + f32::from(u8::from(is_at_an_end)),
            subjects: reading.subjects.clone(),
        });
    }
    if is_opening {
        promote_opening(&mut sentences);
    }
    // A plan's first sentences say what it is for.
    let mut lead = 0..PLAN_LEAD;
    sentences.retain(|sentence| {
        sentence.author == Author::User
            || (sentence.author == Author::Plan && lead.next().is_some())
            || sentence.worth == Worth::Fact
    });
    sentences
}

fn worth(reading: &Reading, score: f32) -> Worth {
    let is_question = reading.has(Cue::Question);
    if reading.is_assent {
        Worth::Passing
    } else if reading.has(Cue::Retraction) || (reading.has(Cue::Change) && !is_question) {
        Worth::Change
    } else if reading.has(Cue::FirmRule) || (reading.is_rule() && !is_question) {
        Worth::Rule
    } else if !is_question && (reading.has(Cue::Memo) || score >= FACT) {
        Worth::Fact
    } else if reading.is_request() && !reading.has(Cue::Wish) && score < LIKELY_FACT {
        Worth::Passing
    } else {
        Worth::Remark
    }
}

fn promote_opening(sentences: &mut [Sentence]) {
    let mut ranked: Vec<&mut Sentence> = sentences.iter_mut().collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    let (mut bytes, mut strays) = (0, 0);
    for sentence in ranked {
        if sentence.author == Author::Unsure && paste::is_message(&sentence.text) {
            continue;
        } else if matches!(sentence.author, Author::Plan | Author::Other) {
            if sentence.score >= STRAY_FACT && strays < MAX_STRAY_FACTS {
                sentence.worth = Worth::Fact;
                strays += 1;
            }
        } else if sentence.worth > Worth::Fact && !sentence.is_assent {
            bytes += sentence.text.len();
            if bytes <= OPENING_BYTES {
                sentence.worth = Worth::Fact;
            }
        }
    }
}

fn both_ends(prompt: &str) -> std::borrow::Cow<'_, str> {
    if prompt.len() <= 2 * MAX_END_BYTES {
        return prompt.into();
    }
    let head = text::head(prompt, MAX_END_BYTES);
    let (middle, tail) = prompt.split_at(prompt.ceil_char_boundary(prompt.len() - MAX_END_BYTES));
    // A fence that opens or closes in the part left out must still do so.
    let fences = memchr::memmem::find_iter(&middle.as_bytes()[head.len()..], "\n```").count();
    format!("{head}{}\n{tail}", "\n```".repeat(fences % 2)).into()
}

/// The first heading of a plan or document.
pub(super) fn title(document: &str) -> Option<String> {
    let heading = document.lines().find(|line| line.starts_with('#'))?;
    Some(quote(heading.trim_start_matches('#'), 160))
}

/// The title of the plan that `prompt` hands over, if that is what it does.
pub(super) fn plan_title(prompt: &str) -> Option<String> {
    title(&prompt[prompt.find(paste::PLAN_START)?..])
}

/// The end of what the agent said: as many sentences of its last line as fit.
pub(super) fn ending(said: &str) -> Option<String> {
    const BYTES: usize = 240;
    let line = (said.lines())
        .rfind(|line| line.contains(char::is_alphabetic) && !line.starts_with('|'))?;
    let mut sentences = sentences::split(line);
    let mut text = sentences.pop()?.to_owned();
    while let Some(earlier) = sentences.pop_if(|it| it.len() + text.len() < BYTES) {
        text = format!("{earlier} {text}");
    }
    Some(quote(&text, BYTES))
}

/// `text` fit for one line of a packet: masked, and cut after about `bytes` bytes.
pub(super) fn quote(text: &str, bytes: usize) -> String {
    // Masking comes first, since the start of a credential may no longer look like one.
    let masked = mask(text::head(text, bytes + 4096));
    let line = masked.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = text::one_line(&line);
    if line.len() <= bytes {
        return line.into_owned();
    }
    format!("{}…", text::head(&line, bytes).trim_end())
}
