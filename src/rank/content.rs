//! Evidence in one file's record: its text, its path, and its best definition and line.

use super::feature::{Feature as F, Values};
use super::query::{Query, QueryTerm};
use crate::index::record::{Record, Span, Usage};
use crate::index::terms;
use crate::index::{File, USUAL_LENGTH};

/// How many of the heaviest terms are followed to their lines.
const PLACED_TERMS: usize = 32;
/// The length of a usual definition, in terms.
const USUAL_SPAN: f32 = 120.0;

/// What a definition has of the prompt.
#[derive(Clone, Copy, Default)]
struct Match {
    /// The lines that hold the term at hand.
    count: f32,
    score: f32,
    code: f32,
    in_code: f32,
    title: f32,
    name: f32,
    name_terms: u8,
}

/// Buffers that serve one file after another.
#[derive(Default)]
pub(super) struct Reader {
    usages: Vec<Usage>,
    pub strengths: Vec<f32>,
    /// For each line, which of the heaviest terms it holds.
    lines: Vec<u32>,
    touched: Vec<usize>,
    matches: Vec<Match>,
}

impl Reader {
    /// Sets the features that come from `file` alone, and gives its best definition.
    pub(super) fn read(&mut self, query: &Query, file: File, values: &mut Values) -> Option<Span> {
        let record = file.record();
        self.usages.clear();
        (self.usages).extend(query.terms.iter().map(|term| record.usage(term.word.term)));
        self.whole_file(query, &record, values);
        self.strengths.extend(
            self.usages
                .iter()
                .map(|u| u.strength(record.header.length as f32 / USUAL_LENGTH)),
        );
        name(query, file.path(), values);
        self.follow(query, &record, values);
        self.best_lines(query, values);
        self.best_definition(query, &record, file, values)
    }

    fn whole_file(&self, query: &Query, record: &Record, values: &mut Values) {
        let length = record.header.length as f32 / USUAL_LENGTH;
        let (mut name_terms, mut name_weight) = (0.0, 0.0);
        for (term, usage) in query.terms.iter().zip(&self.usages) {
            let QueryTerm {
                word,
                rarity,
                weight,
                ..
            } = *term;
            let strength = usage.strength(length);
            let in_title = word.counts.title.min(1.0) * rarity;
            let defined = usage.definitions() as f32;
            values[F::Text] += weight * strength;
            values[F::Title] += in_title * strength;
            values[F::Prose] += word.counts.prose.ln_1p() * rarity * strength;
            values[F::Ticked] += weight
                * strength
                * f32::from(word.is_code && word.counts.title + word.counts.prose > 0.0);
            values[F::InBlocks] += word.counts.code.ln_1p() * rarity * strength;
            values[F::Rare] += weight
                * strength
                * f32::from(term.holders.count * 100 <= query.index.len().max(500));
            values[F::Density] += weight * (usage.lines() as f32).ln_1p();
            values[F::Coverage] += in_title * f32::from(strength > 0.0);
            values[F::Compounds] += weight * strength * f32::from(word.is_compound);
            values[F::Purpose] += weight * f32::from(usage.in_purpose());
            values[F::Path] += weight * f32::from(usage.in_folder());
            values[F::Folder] += weight * f32::from(usage.in_folder() && !usage.in_name());
            values[F::NameFlat] += weight / rarity * f32::from(usage.in_name())
                / record.header.name_terms.max(1) as f32;
            values[F::DefinedWords] += weight * defined / (defined + 1.0);
            name_terms += f32::from(usage.in_name());
            name_weight += weight * f32::from(usage.in_name());
        }
        values[F::FileName] = name_weight * name_terms / record.header.name_terms.max(1) as f32;
        values[F::Size] = (record.header.length as f32).ln_1p() / 10.0;
    }

    /// Finds the lines and definitions that hold the heaviest terms.
    fn follow(&mut self, query: &Query, record: &Record, values: &mut Values) {
        (self.touched.drain(..)).for_each(|line| self.lines[line] = 0);
        self.matches.clear();
        self.matches.resize(record.spans.len(), Match::default());
        let owner = |line: usize| record.owner(line).span();
        for (bit, (term, &usage)) in query
            .terms
            .iter()
            .zip(&self.usages)
            .take(PLACED_TERMS)
            .enumerate()
        {
            let places = record.places(usage);
            let remarks = places
                .iter()
                .filter(|p| record.owner(p.line()).is_remark())
                .count() as f32;
            let code = places.len() as f32 - remarks;
            let norm = 1.6 * (0.4 + 0.6 * record.header.length as f32 / USUAL_LENGTH);
            values[F::InCode] += term.weight * code / (code + norm);
            values[F::TitleCode] +=
                term.word.counts.title.min(1.0) * term.rarity * code / (code + norm);
            values[F::InRemarks] += term.weight * remarks / (remarks + norm / 2.0);
            for place in places {
                let line = place.line();
                if line >= self.lines.len() {
                    self.lines.resize(line + 256, 0);
                }
                if self.lines[line] == 0 {
                    self.touched.push(line);
                }
                self.lines[line] |= 1 << bit;
                if let Some(found) = self.matches.get_mut(owner(line)) {
                    found.count += 1.0;
                    found.in_code += f32::from(!record.owner(line).is_remark());
                    if place.is_name() && record.spans[owner(line)].line as usize == line {
                        found.count += super::knob("NB", 2.0);
                        found.name += term.weight;
                        found.name_terms += 1;
                    }
                }
            }
            for at in places.iter().map(|place| owner(place.line())) {
                if let Some(found) = self.matches.get_mut(at).filter(|found| found.count > 0.0) {
                    let length = f32::from(record.spans[at].length) / USUAL_SPAN;
                    let b = super::knob("DB", 0.4);
                    let strength = found.count
                        / (found.count + super::knob("DK", 1.0) * (1.0 - b + b * length));
                    found.score += term.weight * strength;
                    found.title += term.word.counts.title.min(1.0) * term.rarity * strength;
                    found.code +=
                        term.weight * found.in_code / (found.in_code + 1.0 - b + b * length);
                    found.in_code = 0.0;
                    found.count = 0.0;
                }
            }
        }
    }

    fn best_lines(&self, query: &Query, values: &mut Values) {
        let win = super::knob("WIN", 8.0) as usize;
        let mut neighbours = [0_u32; PLACED_TERMS];
        for &line in &self.touched {
            let held = self.lines[line];
            let near = self.lines[line..(line + win).min(self.lines.len())]
                .iter()
                .fold(0, |a, b| a | b);
            values[F::Window] =
                values[F::Window].max(bits(near).map(|bit| query.terms[bit].weight).sum());
            if held.count_ones() < 2 {
                continue;
            }
            let (mut all, mut title) = (0.0, 0.0);
            for bit in bits(held) {
                let term = &query.terms[bit];
                all += term.weight;
                title += term.word.counts.title.min(1.0) * term.rarity;
                neighbours[bit] |= held;
            }
            values[F::BestLine] = values[F::BestLine].max(all);
            values[F::BestTitleLine] = values[F::BestTitleLine].max(title);
        }
        let placed = &query.terms[..query.terms.len().min(PLACED_TERMS)];
        let bit = |term| placed.iter().position(|placed| placed.word.term == term);
        let mut seen = [0_u32; 32];
        for pair in query.prompt.body.windows(2) {
            if let (Some(first), Some(second)) = (bit(pair[0]), bit(pair[1]))
                && first != second
                && (neighbours[first] & !seen[first]) >> second & 1 == 1
            {
                seen[first] |= 1 << second;
                values[F::BodyPairs] += placed[first].weight.min(placed[second].weight);
            }
        }
        for pair in query.prompt.title.windows(2) {
            if let (Some(first), Some(second)) = (bit(pair[0]), bit(pair[1]))
                && neighbours[first] >> second & 1 == 1
            {
                values[F::Pairs] += placed[first].rarity + placed[second].rarity;
            }
        }
    }

    fn best_definition(
        &self,
        query: &Query,
        record: &Record,
        file: File,
        values: &mut Values,
    ) -> Option<Span> {
        let named = query.named.get(&file.id()).copied().unwrap_or_default();
        let given = (named.line).map(|line| record.owner(line as usize).span());
        let mut best = (0.0, None);
        let mut seen = Vec::new();
        let mut sum = 0.0_f32;
        values[F::TopDefs] = self
            .matches
            .iter()
            .map(|m| m.score.powi(4))
            .sum::<f32>()
            .powf(0.25);
        values[F::Callables] = (record
            .spans
            .iter()
            .filter(|s| s.kind().is_callable())
            .count() as f32)
            .ln_1p()
            / 5.0;
        for (at, (span, found)) in record.spans.iter().zip(&self.matches).enumerate() {
            let share = f32::from(found.name_terms) / f32::from(span.name_terms.max(1));
            let by_name = found.name * share * share;
            let mut fit = found.score + 0.5 * by_name;
            let mut raise = |feature, value: f32| values[feature] = values[feature].max(value);
            raise(F::BestDefinition, found.score);
            raise(F::DefCode, found.code);
            raise(F::BestForTitle, found.title);
            raise(F::DefinitionName, by_name);
            if named.defines > 0.0
                && span.defines()
                && let Some(exact) = query.names.get(&span.key)
            {
                let name = exact.name;
                let is_case = record.label(span).ends_with(&name.text);
                raise(F::DefinesCase, f32::from(is_case) * exact.weight / 2.0);
                if is_case && !span.kind().is_data() && !seen.contains(&span.key) {
                    seen.push(span.key);
                    sum += exact.weight;
                }
                raise(
                    if span.kind().is_callable() {
                        F::DefinesCall
                    } else if span.kind().is_data() {
                        F::DefinesData
                    } else {
                        F::DefinesType
                    },
                    exact.weight / 2.0,
                );
                let scope = query.names.get(&span.scope_key);
                let together = match name.scopes.contains(&span.scope_key) {
                    true => 1.0,
                    false => scope.map_or(0.0, |scope| 0.5 * scope.name.certainty),
                };
                raise(
                    F::DefinesTitle,
                    exact.weight * name.counts.title.min(1.0) / 2.0,
                );
                raise(
                    F::DefinesMember,
                    together * name.certainty * name.counts.weight().min(2.0) / 2.0,
                );
                fit += (1.0 + fit) * name.certainty * (1.0 + together);
            }
            if given == Some(at) {
                fit += 1.0 + 2.0 * fit;
            }
            if fit > best.0 {
                best = (fit, Some(*span));
            }
        }
        values[F::DefinesSum] = sum.ln_1p();
        best.1
    }
}

pub(super) fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// How much of the file's name the first line's words spell, even where it is written as one
/// word, like `findpaths`.
fn name(query: &Query, path: &str, values: &mut Values) {
    values[F::NameInTitle] = spelled(query, terms::module_name(path), true);
    values[F::NameInBody] = spelled(query, terms::module_name(path), false);
    values[F::FolderInTitle] = path
        .rsplit('/')
        .skip(1)
        .take(2)
        .filter(|f| *f != terms::module_name(path) && *f != path.split('/').next().unwrap())
        .map(|f| spelled(query, f, true))
        .fold(0.0, f32::max);
}

fn spelled(query: &Query, name: &str, title: bool) -> f32 {
    const MIN_PREFIX: usize = 4;
    let name = name.as_bytes().iter();
    let name: Vec<u8> = (name.filter(|byte| !b"_-".contains(byte)).take(32))
        .map(u8::to_ascii_lowercase)
        .collect();
    let mut spelled = 0_u64;
    let words: Vec<_> = if title {
        query
            .prompt
            .words
            .iter()
            .take_while(|word| word.counts.title > 0.0)
            .collect()
    } else {
        query.terms.iter().take(12).map(|t| t.word).collect()
    };
    let words = words.into_iter();
    for word in words.map(|word| word.text.as_bytes()) {
        for start in 0..name.len() {
            let shared = name[start..]
                .iter()
                .zip(word)
                .take_while(|(a, b)| a == b)
                .count();
            if shared >= MIN_PREFIX.min(word.len().max(3)) || word == name {
                spelled |= ((1 << shared) - 1) << start;
            }
        }
    }
    (spelled.count_ones() as f32 / name.len().max(1) as f32).powi(2)
}
