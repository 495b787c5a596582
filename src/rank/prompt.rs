//! Reading a prompt: its words, the names in it that look like code, and the paths that it gives.
//! Nothing here knows the project.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::index::terms::{self, Term, is_listed};
use crate::text;

/// Of a longer prompt only the start and the end are read: pasted text lies between them.
const HEAD_BYTES: usize = 10_000;
const TAIL_BYTES: usize = 2_000;
const MAX_TITLE_BYTES: usize = 240;
const MAX_MENTIONS: usize = 60;

/// Words with which people steer an agent. They say nothing of where the work is.
const CHATTER: &str = "yes yeah yep yup ok okay sure please pls thanks thank thx great good nice \
    cool perfect fine right wrong sorry hi hello hey hmm oh lgtm sounds looks look go ahead continue \
    proceed resume carry keep going next stop wait try retry let lets want need think know see make \
    made get got take give tell say said explain help done finish finished work works working still \
    already really actually maybe yet back up down out off over all both everything anything \
    something thing things one two first second last option way like well ready fix fixed fixes \
    fixing add use using change changes changed update implement address apply check run rerun \
    commit commits committed push pushed pull merge merged rebase amend squash revert undo stash \
    branch main master pr prs git review comments feedback plan step steps phase task issue issues \
    bug problem code file files ship create open new start remove delete write draft latest";

/// Words with which people describe any change or any fault.
const WEAK: &str = "support supports allow allows avoid prevent ensure improve improved improvement \
    improvements handle handles handling correct correctly incorrect incorrectly proper properly \
    instead rather without within missing unused unnecessary redundant simplify refactor cleanup \
    clean better able unable possible fail fails failed failing failure broken breaks break case \
    cases always never sometimes even also since currently current expected expect unexpected actual \
    behavior behaviour result results seems seem example following reproduce reproduction describe \
    description version versions feature request provide provided causes cause caused happens happen \
    adding added adds used uses makes making gives getting tried trying consider believe idea useful \
    similar different simple minor small certain specific additional multiple via etc preserve respect \
    drop skip restore replace move rename introduce enable reduce misleading inconsistent regression";

/// How often something occurs in each part of a prompt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    /// In the first line.
    pub title: f32,
    pub prose: f32,
    /// In fenced or indented blocks.
    pub code: f32,
}

impl Counts {
    fn add(&mut self, other: Self, times: f32) {
        self.title += other.title * times;
        self.prose += other.prose * times;
        self.code += other.code * times;
    }

    pub(super) fn weight(self) -> f32 {
        super::knob("TW", 1.2) * self.title.min(1.0)
            + (self.title + self.prose + super::knob("CW", 0.5) * self.code).ln_1p()
    }
}

#[derive(Debug)]
pub(super) struct Word {
    pub term: Term,
    /// Its first spelling, in lower case.
    pub text: String,
    pub counts: Counts,
    /// Several words run together, whether the prompt wrote them so or not.
    pub is_compound: bool,
    pub is_chatter: bool,
    pub is_weak: bool,
    pub is_code: bool,
    pub is_plain: bool,
    pub first: usize,
}

/// What may be the name of a definition.
#[derive(Debug)]
pub(super) struct Name {
    pub key: Term,
    pub text: String,
    /// The keys of the names that stood before it, as in `Cart.total`.
    pub scopes: Vec<Term>,
    pub counts: Counts,
    /// How plainly it is code, up to 1.
    pub certainty: f32,
}

/// A path, or a dotted module.
#[derive(Debug)]
pub(super) struct Mention {
    pub parts: Vec<String>,
    pub is_module: bool,
    pub line: Option<u32>,
    pub counts: Counts,
    /// It is a frame of a Python traceback, which has the innermost last.
    pub is_python_frame: bool,
}

#[derive(Debug, Default)]
pub(super) struct Prompt {
    pub words: Vec<Word>,
    pub names: Vec<Name>,
    pub mentions: Vec<Mention>,
    /// The terms of the first line, in order, without compounds.
    pub title: Vec<Term>,
    pub body: Vec<Term>,
    /// The keys of runs of words that may be quoted from a message in the code.
    pub phrases: Vec<Term>,
    pub wants_tests: bool,
    pub wants_docs: bool,
    /// The number of words as typed.
    pub length: usize,
    word_at: FxHashMap<String, usize>,
    term_at: FxHashMap<Term, usize>,
    name_at: FxHashMap<Term, usize>,
}

impl Prompt {
    pub(super) fn read(whole: &str) -> Self {
        let mut prompt = Self::default();
        let text = without_comments(clip(whole));
        let (mut is_fenced, mut has_title) = (false, false);
        for mut line in text.lines().filter(|line| !line.trim().is_empty()) {
            if has_title && is_boilerplate(line) {
                continue;
            }
            let mut counts = Counts::default();
            if line.trim_start().starts_with("```") && line.matches("```").count() == 1 {
                is_fenced = !is_fenced;
                continue;
            } else if is_fenced || (has_title && line.starts_with(['\t', ' ', '>', '$'])) {
                counts.code = 1.0;
            } else if has_title {
                counts.prose = 1.0;
            } else {
                has_title = true;
                let title = text::head(line, MAX_TITLE_BYTES);
                let is_cut = title.len() < line.len();
                let end = title.rfind(' ').filter(|_| is_cut).unwrap_or(title.len());
                let mut in_title = counts;
                in_title.title = 1.0;
                prompt.line(&line[..end], in_title);
                (line, counts.prose) = (&line[end..], 1.0);
            }
            prompt.line(line, counts);
        }
        prompt
    }

    /// Whether it says anything but how to go on.
    pub(super) fn has_subject(&self) -> bool {
        let is_telling = |word: &Word| !word.is_chatter && !word.is_compound;
        self.words.iter().any(is_telling)
            || self.names.iter().any(|name| name.certainty >= 1.0)
            || !self.mentions.is_empty()
    }

    fn line(&mut self, line: &str, counts: Counts) {
        let mut rest = String::with_capacity(line.len());
        for token in line.split_whitespace() {
            self.length += 1;
            self.mentions_in(token, line, counts);
            // An address says where something is, in words that are not the project's.
            rest.push_str(token.find("://").map_or(token, |at| {
                token[..at].trim_end_matches(|c: char| c.is_ascii_alphabetic())
            }));
            rest.push(' ');
        }
        terms::phrases(message_in(&rest, counts), |key| {
            if self.phrases.len() < super::knob("PHR", 40.0) as usize
                && !self.phrases.contains(&key)
            {
                self.phrases.push(key);
            }
        });
        for token in rest.split(|c: char| !c.is_alphanumeric() && c != '-') {
            let token = token.trim_matches('-');
            if token.contains('-') && token.len() < 60 && counts.code == 0.0 {
                let c = super::knob("HYP", 0.6);
                self.name(&token.replace('-', "_"), None, counts, c);
                self.name(&token.replace('-', ""), None, counts, c);
                if token.matches('-').count() > 1 {
                    self.word(&token.replace('-', "").to_lowercase(), counts, 1.0, true);
                }
            }
        }
        let mut previous: Option<(std::ops::Range<usize>, Vec<String>)> = None;
        let mut in_ticks = false;
        terms::words(&rest, |at| {
            let word = &rest[at.clone()];
            // Pairs of Chinese or Japanese characters overlap.
            let from = previous.as_ref().map_or(0, |(before, _)| before.end);
            let gap = rest.get(from..at.start).unwrap_or_default();
            in_ticks ^= gap
                .split(|c| c != '`')
                .filter(|run| !run.is_empty())
                .count()
                % 2
                == 1;
            let parts = terms::parts(word);
            for part in parts.iter().filter(|part| terms::is_telling(part)) {
                let term = self.word(part, counts, 1.0, false);
                self.title.extend((counts.title > 0.0).then_some(term));
                if counts.title == 0.0 {
                    self.body.push(term);
                }
                let w = &mut self.words[self.term_at[&term]];
                w.is_plain |= parts.len() == 1;
                w.is_code |= in_ticks || gap == ".";
            }
            if parts.len() > 1 {
                self.word(&parts.concat(), counts, 1.0, true);
            }
            if let Some((_, before)) = &previous
                && let ([before], [own]) = (&before[..], &parts[..])
                && (gap == "-" || (gap == " " && counts.title > 0.0))
                && (gap == "-" || (terms::is_telling(before) && terms::is_telling(own)))
            {
                self.word(&format!("{before}{own}"), counts, 0.5, true);
            }
            if counts.title > 0.0 && !in_ticks && parts.len() == 1 {
                self.wants_tests |= is_listed("test tests spec specs", &parts[0]);
                self.wants_docs |=
                    is_listed("docs doc readme documentation changelog guide", &parts[0]);
            }
            let is_member = matches!(gap, "." | "::" | "#" | "()." | "->");
            let scope = previous.as_ref().filter(|_| is_member);
            let after = &rest[at.end..];
            let is_code = in_ticks || is_member || word.contains('_') || after.starts_with('(');
            let certainty = match word.starts_with(char::is_uppercase) {
                _ if is_code || parts.len() > 1 => 1.0,
                true if previous.is_some() => 0.6,
                _ if counts.title > 0.0 && parts.iter().all(|p| terms::is_telling(p)) => 0.25,
                _ => 0.0,
            };
            if certainty > 0.0 && word.len() > 1 {
                let scope = scope.map(|(before, _)| terms::definition_key(&rest[before.clone()]));
                self.name(word, scope, counts, certainty);
            }
            previous = Some((at, parts));
        });
    }

    fn word(&mut self, text: &str, counts: Counts, times: f32, is_compound: bool) -> Term {
        let at = self.word_at.get(text).copied().unwrap_or_else(|| {
            let term = terms::stem(text);
            let at = *self.term_at.entry(term).or_insert(self.words.len());
            if at == self.words.len() {
                self.words.push(Word {
                    term,
                    text: text.to_owned(),
                    counts: Counts::default(),
                    is_compound,
                    is_chatter: is_listed(CHATTER, text),
                    is_weak: is_listed(WEAK, text),
                    is_code: false,
                    is_plain: false,
                    first: self.length,
                });
            }
            self.word_at.insert(text.to_owned(), at);
            at
        });
        self.words[at].counts.add(counts, times);
        self.words[at].term
    }

    fn name(&mut self, word: &str, scope: Option<Term>, counts: Counts, certainty: f32) {
        let key = terms::definition_key(word);
        let at = *self.name_at.entry(key).or_insert(self.names.len());
        if at == self.names.len() {
            self.names.push(Name {
                key,
                text: word.to_owned(),
                scopes: Vec::new(),
                counts: Counts::default(),
                certainty,
            });
        }
        let name = &mut self.names[at];
        name.counts.add(counts, 1.0);
        name.certainty = name.certainty.max(certainty);
        name.scopes
            .extend(scope.filter(|scope| !name.scopes.contains(scope)));
    }

    fn mentions_in(&mut self, token: &str, line: &str, counts: Counts) {
        if !token.contains(['.', '/', ':', '\\']) {
            return;
        }
        let token = token.replace("::", "\x01");
        let is_in_path = |c: char| c.is_alphanumeric() || "_-./\\+[]\x01".contains(c);
        for piece in token.split(|c| !is_in_path(c)) {
            let after = token.split_once(piece).map_or("", |(_, after)| after);
            let piece = piece
                .trim_end_matches(['.', '/', ']'])
                .trim_start_matches('[');
            // `tests/test_cart.py::test_total` is a path; `cart::total` is a module.
            let (path, _) = piece.split_once('\x01').unwrap_or((piece, ""));
            let has_folder = path.contains(['/', '\\']);
            let extension = path.rsplit_once('.').map_or("", |(_, end)| end);
            let is_file = has_folder || crate::index::Role::is_known_extension(extension);
            let parts: Vec<String> = match is_file {
                true => path.split(['/', '\\']).map(str::to_lowercase).collect(),
                false => piece.split(['.', '\x01']).map(str::to_lowercase).collect(),
            };
            let is_wordy = parts
                .last()
                .is_some_and(|last| last.contains(char::is_alphabetic));
            if !is_wordy || (!is_file && parts.len() < 2) {
                continue;
            }
            let in_frame = line.split_once("\", line ").map(|(_, after)| after);
            let number = (after
                .strip_prefix(':')
                .or(after.strip_prefix("#L"))
                .or(in_frame))
            .and_then(|after| {
                after
                    .split(|c: char| !c.is_ascii_digit())
                    .next()?
                    .parse()
                    .ok()
            });
            let mention = Mention {
                parts,
                is_module: !is_file,
                line: number,
                counts,
                is_python_frame: is_file && (in_frame.is_some() || line.contains(".py in ")),
            };
            let is_same =
                |known: &&mut Mention| known.parts == mention.parts && known.line.is_none();
            if let Some(known) = self.mentions.iter_mut().find(is_same) {
                known.counts.add(counts, 1.0);
            } else if self.mentions.len() < MAX_MENTIONS * (1 + usize::from(is_file)) {
                self.mentions.push(mention);
            }
        }
    }
}

/// The part of a line that may be a message which the program gave.
fn message_in(line: &str, counts: Counts) -> &str {
    const MARKS: [&str; 6] = ["rror:", "rror]", "ption:", "arning:", "panic", "ERROR"];
    if counts.title > 0.0 {
        return line;
    }
    let marked = MARKS
        .iter()
        .filter_map(|mark| Some(line.find(mark)? + mark.len()))
        .min();
    let quoted = || {
        line.find(['"', '“'])
            .filter(|_| counts.prose > 0.0)
            .map(|at| &line[at..line.rfind(['"', '”']).unwrap_or(at).max(at)])
    };
    marked.map(|at| &line[at..]).or_else(quoted).unwrap_or(
        if super::knob("ALLPHR", 0.0) > 0.0 && counts.code > 0.0 {
            line
        } else {
            ""
        },
    )
}

/// A line of a list of versions, or a heading or a box to tick from an issue template.
fn is_boilerplate(line: &str) -> bool {
    let line = line.trim();
    let tokens = line
        .split([' ', '\t', '=', ':', '@'])
        .filter(|it| !it.is_empty());
    let is_version = |token: &str| {
        let token = token.trim_start_matches(['v', '"', '^', '~', '(', '`']);
        let is_number = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
        token
            .split_once('.')
            .is_some_and(|(major, minor)| is_number(major) && is_number(minor))
    };
    let is_short = tokens.clone().nth(5).is_none();
    let is_setting =
        line.ends_with(": None") || (!line.contains('(') && tokens.skip(1).any(is_version));
    let is_heading = line.starts_with("##") || (line.starts_with("**") && line.ends_with("**"));
    (is_short && is_setting && super::knob("VERS", 1.0) > 0.0)
        || ((is_heading && !line.contains('`') || line.starts_with("- ["))
            && super::knob("HEAD", 1.0) > 0.0)
}

fn clip(prompt: &str) -> Cow<'_, str> {
    if prompt.len() <= HEAD_BYTES + TAIL_BYTES {
        return Cow::Borrowed(prompt);
    }
    let tail = &prompt[prompt.ceil_char_boundary(prompt.len() - TAIL_BYTES)..];
    Cow::Owned([text::head(prompt, HEAD_BYTES), "\n", tail].concat())
}

/// An issue template's instructions are in HTML comments.
fn without_comments(text: Cow<'_, str>) -> String {
    let (mut kept, mut rest) = (String::with_capacity(text.len()), &*text);
    while let Some((before, comment)) = rest.split_once("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}
