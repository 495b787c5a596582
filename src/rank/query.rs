//! A prompt set against an index: which of its terms count, and which files it names.

use rustc_hash::FxHashMap;

use super::prompt::{Counts, Mention, Name, Prompt, Word};
use crate::index::terms::{self, Term};
use crate::index::{Holders, Index, Role};

const MAX_TERMS: usize = 64;
const MAX_NAMES: usize = 40;
/// A name that more files have than this points at none of them.
const MAX_NAMESAKES: usize = 400;

#[derive(Debug)]
pub(super) struct QueryTerm<'a> {
    pub word: &'a Word,
    pub holders: Holders<'a>,
    /// Its inverse document frequency.
    pub rarity: f32,
    /// Its rarity times its weight in the prompt.
    pub weight: f32,
}

#[derive(Debug)]
pub(super) struct QueryName<'a> {
    pub name: &'a Name,
    /// Its weight in the prompt, shared among the files that define it.
    pub weight: f32,
}

/// How plainly the prompt names a file, in each way.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Named {
    pub path: f32,
    pub module: f32,
    /// 1 for the innermost frame of a stack trace, and less further out.
    pub frame: f32,
    /// It defines names of the prompt.
    pub defines: f32,
    pub line: Option<u32>,
    /// It holds phrases of the prompt, and this one of them.
    pub message: f32,
    pub phrase: Option<Term>,
}

#[derive(Debug)]
pub(super) struct Query<'a> {
    pub index: &'a Index,
    pub prompt: &'a Prompt,
    /// Those that the project has, heaviest first.
    pub terms: Vec<QueryTerm<'a>>,
    pub names: FxHashMap<Term, QueryName<'a>>,
    pub named: FxHashMap<u32, Named>,
    /// The share of the prompt's telling words that the project has nowhere.
    pub unknown: f32,
}

pub(super) fn rarity(holders: usize, all: usize) -> f32 {
    ((all.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln_1p()
}

impl<'a> Query<'a> {
    pub(super) fn new(index: &'a Index, prompt: &'a Prompt) -> Self {
        let (mut terms, mut known, mut telling) = (Vec::new(), 0.0, f32::EPSILON);
        let sources = index.roles().iter().filter(|r| **r == 0).count();
        for word in &prompt.words {
            let holders = index.find(word.term);
            if !word.is_compound && !word.is_chatter {
                telling += word.counts.weight();
                known += word.counts.weight() * f32::from(holders.count > 0);
            }
            use super::knob as k;
            let roles = index.roles();
            let (mut n, mut sum, mut top, mut all) = (0.0_f32, 0.0, 0.0_f32, 0.0_f32);
            for (id, strength) in holders.files() {
                all += 1.0;
                if roles[id as usize] == 0 {
                    n += 1.0;
                    sum += strength as f32 / 254.0;
                    top = top.max(strength as f32 / 254.0);
                }
            }
            let src = if all as usize >= holders.count {
                n
            } else {
                n.max(holders.count as f32 * sources as f32 / index.len() as f32)
            };
            let subj = rarity(
                index.history.find(word.term).0 as usize,
                index.commits().max(1),
            ) / rarity(0, index.commits().max(1));
            let r = rarity(holders.count, index.len()).powf(1.0 - k("SRC", 0.0))
                * rarity(src as usize, sources).powf(k("SRC", 0.0));
            let r = 3.0 * (r / 3.0).powf(k("IDF", 1.0));
            let f = |b: bool| f32::from(b);
            let rarity = r
                * (k("BURST", 0.0) * ((sum + 0.5) / (n + 1.0) - 0.5)
                    + k("TOP", 0.0) * (top - 0.9)
                    + k("SUBJ", 0.0) * (subj - 0.6)
                    + k("CHAT", -0.7) * f(word.is_chatter)
                    + k("WEAK", 0.0) * f(word.is_weak)
                    + k("COMP", 0.0) * f(word.is_compound)
                    + k("CODEY", 0.0) * f(word.is_code)
                    + k("PLAIN", 0.0) * f(!word.is_plain && !word.is_compound))
                .exp();
            terms.extend((holders.count > 0).then_some(QueryTerm {
                word,
                holders,
                rarity,
                weight: rarity
                    * word.counts.weight()
                    * (word.first as f32 / 20.0 + 1.0).powf(-k("POS", 0.0)),
            }));
        }
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.truncate(MAX_TERMS);
        let mut query = Self {
            index,
            prompt,
            terms,
            names: FxHashMap::default(),
            named: FxHashMap::default(),
            unknown: 1.0 - known / telling,
        };
        query.find_definitions();
        query.find_mentions();
        for &phrase in &prompt.phrases {
            let holders = index.find(phrase);
            if holders.count <= 10 {
                for (id, _) in holders.files() {
                    let named = query.named.entry(id).or_default();
                    named.message += 1.0 / holders.count.max(1) as f32;
                    named.phrase = Some(phrase);
                }
            }
        }
        query
    }

    fn find_definitions(&mut self) {
        let weight = |name: &Name| name.counts.weight() * name.certainty;
        let mut names: Vec<&Name> = self.prompt.names.iter().collect();
        names.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let roles = self.index.roles();
        for name in names.into_iter().take(MAX_NAMES) {
            let holders = self.index.find(name.key);
            if holders.count > MAX_NAMESAKES {
                continue;
            }
            let share = |&(id, _): &(u32, u8)| match roles.get(id as usize) {
                Some(&role) if role == Role::Source as u8 => 1.0,
                _ => 0.25,
            };
            let rivals: f32 = holders.files().map(|file| share(&file)).sum();
            let weight = weight(name) / rivals.max(1.0).powf(super::knob("RIV", 0.75));
            for (id, _) in holders.files() {
                self.named.entry(id).or_default().defines += weight;
            }
            self.names.insert(name.key, QueryName { name, weight });
        }
    }

    fn find_mentions(&mut self) {
        let mentions = &self.prompt.mentions;
        let python_frames = mentions.iter().rev().filter(|it| it.is_python_frame);
        let mut depth = 0.0;
        for mention in python_frames.chain(mentions.iter().filter(|it| !it.is_python_frame)) {
            let files = self.files_of(mention);
            let share = 1.0 / files.len() as f32;
            let Counts { title, prose, code } = mention.counts;
            let is_frame = mention.is_python_frame || (mention.line.is_some() && code > 0.0);
            depth += f32::from(is_frame && !files.is_empty());
            let place = if title > 0.0 {
                1.0
            } else if prose > 0.0 {
                0.7
            } else {
                0.35
            };
            for id in files {
                let named = self.named.entry(id).or_default();
                named.line = named.line.or(mention.line);
                let (way, value) = match mention.is_module {
                    true => (&mut named.module, share * place),
                    false if is_frame => (&mut named.frame, share / depth.sqrt()),
                    false => (&mut named.path, share * place),
                };
                *way = way.max(value);
            }
        }
    }

    /// The files that fit a mention best. A module may be followed by the names of its members.
    fn files_of(&self, mention: &Mention) -> Vec<u32> {
        let parts: Vec<&str> = mention.parts.iter().map(String::as_str).collect();
        if !mention.is_module {
            return self.ending_in(
                &parts,
                1 + usize::from(!parts[parts.len() - 1].contains('.')),
            );
        }
        let prefixes = (2..=parts.len().min(8)).rev();
        (prefixes.map(|length| self.ending_in(&parts[..length], 2)))
            .find(|files| !files.is_empty())
            .unwrap_or_default()
    }

    /// The files whose paths share the longest ending with `parts`, of at least `least` parts.
    fn ending_in(&self, parts: &[&str], least: usize) -> Vec<u32> {
        let has_extension = parts.last().is_some_and(|name| name.contains('.'));
        let key = terms::module_key(terms::module_name(&parts.join("/")));
        let (mut best, mut files) = (least, Vec::new());
        for (id, _) in self.index.find(key).files().take(MAX_NAMESAKES) {
            let path = self.index.get(id).map_or("", |file| file.path());
            let mut own = path.rsplit('/');
            let mut name = own.next().unwrap_or_default();
            if !has_extension {
                let (stem, module) = (terms::file_stem(name), terms::module_name(path));
                name = if stem == module {
                    stem
                } else {
                    own.find(|it| *it == module).unwrap_or(stem)
                };
            }
            let own = std::iter::once(name)
                .chain(own)
                .filter(|part| *part != "src");
            let given = parts.iter().rev().filter(|part| **part != "src");
            let shared =
                (own.zip(given)).take_while(|(own, given)| own.eq_ignore_ascii_case(given));
            // The whole path beats a longer one with the same ending.
            let is_whole = path.eq_ignore_ascii_case(&parts.join("/"));
            let shared = shared.count() + 2 * usize::from(is_whole);
            if shared > best {
                (best, files) = (shared, Vec::new());
            }
            files.extend((shared == best).then_some(id));
        }
        files
    }
}
