//! Gathering evidence: a few dozen candidates from the inverted lists, then each one's features.

use super::content::Reader;
use super::feature::{Feature as F, Values};
use super::past::Past;
use super::prompt::Prompt;
use super::query::Query;
use super::{best, summed};
use crate::index::record::Span;
use crate::index::resolve::Via;
use crate::index::{File, Index, Role, terms};

/// How many candidates each source gives.
const BY_TEXT: usize = 30;
const BY_TEXT_NOT_CODE: usize = 10;
const BY_NAME: usize = 10;
const BY_HISTORY: usize = 8;
/// How many of the best matches lend evidence to their neighbours, of code and of the rest.
const SEEDS: usize = 5;

/// These are given as a share of the best candidate's.
const RELATIVE: [F; 32] = [
    F::InCode,
    F::InRemarks,
    F::Ticked,
    F::InBlocks,
    F::Rare,
    F::DefCode,
    F::TitleCode,
    F::SubjectsTitle,
    F::Distinct,
    F::Window,
    F::BodyPairs,
    F::TopDefs,
    F::Folder,
    F::Text,
    F::Title,
    F::Prose,
    F::Density,
    F::Coverage,
    F::Compounds,
    F::Purpose,
    F::Path,
    F::FileName,
    F::DefinedWords,
    F::BestDefinition,
    F::BestForTitle,
    F::DefinitionName,
    F::BestLine,
    F::BestTitleLine,
    F::Pairs,
    F::Subjects,
    F::SimilarCommits,
    F::BestCommit,
];

#[derive(Clone, Debug)]
pub struct Candidate<'a> {
    pub file: File<'a>,
    pub values: Values,
    pub(super) definition: Option<Span>,
    /// Before scaling: its score for the text, and for its best definition.
    pub(super) strength: [f32; 2],
}

/// All that the model is told about a prompt.
#[derive(Clone, Debug, Default)]
pub struct Evidence<'a> {
    /// In the order of their paths.
    pub candidates: Vec<Candidate<'a>>,
    /// From 0 for a one-line request to 1 for a full report.
    pub length: f32,
    pub(super) words: usize,
    pub(super) telling_words: usize,
    pub(super) unknown: f32,
    /// The score of a file that had every term, and the rarity of a term in one file only.
    pub(super) ideal: [f32; 2],
}

impl<'a> Evidence<'a> {
    /// Gathers at least `least` candidates, where that many files match at all.
    pub fn gather(index: &'a Index, prompt: &str, least: usize) -> Self {
        Self::of(index, &Prompt::read(prompt), least)
    }

    pub(super) fn of(index: &'a Index, prompt: &Prompt, least: usize) -> Self {
        let query = Query::new(index, prompt);
        let mut past = Past::new(&query);
        let votes = past.votes(&query);
        let mut reader = Reader::default();
        let files = (candidates(&query, &votes, least).into_iter()).filter_map(|id| index.get(id));
        let read = |file| {
            let mut values = Values::default();
            let definition = reader.read(&query, file, &mut values);
            standing(&query, file, &mut values);
            Candidate {
                file,
                values,
                definition,
                strength: [values[F::Text], values[F::BestDefinition]],
            }
        };
        let mut candidates: Vec<Candidate> = files.map(read).collect();

        let n = query.terms.len();
        for (t, term) in query.terms.iter().enumerate() {
            let st = |c: usize| reader.strengths[c * n + t].powf(super::knob("DP", 3.0));
            let total: f32 = (0..candidates.len())
                .filter(|&c| candidates[c].file.role() == Role::Source)
                .map(st)
                .sum();
            for (c, it) in candidates.iter_mut().enumerate() {
                it.values[F::Distinct] += term.weight * st(c) / (total + 0.5).sqrt();
            }
        }
        let seeds = seeds(&candidates);
        (seeds.iter()).for_each(|&(strength, file)| past.pull(file, strength));
        let definers: Vec<(f32, File)> = best(
            candidates
                .iter()
                .zip(0..)
                .filter(|it| it.0.file.role() == Role::Source)
                .map(|(it, at)| (it.values[F::DefinesSum] + it.values[F::DefinesTitle], at)),
            3,
        )
        .into_iter()
        .map(|(s, at)| (s.min(1.5), candidates[at as usize].file))
        .collect();
        for Candidate { file, values, .. } in &mut candidates {
            for (s, d) in &definers {
                if d.links().iter().any(|l| l.file() == file.id()) {
                    values[F::ImportedByDefiner] += s / (d.links().len() as f32 + 1.0).sqrt();
                }
            }
            let own = seeds.iter().find(|seed| seed.1.id() == file.id());
            past.read(*file, own.map_or(0.0, |seed| seed.0), values);
            let vote = votes.binary_search_by_key(&file.id(), |vote| vote.1);
            values[F::SimilarCommits] = vote.map_or(0.0, |at| votes[at].0);
            neighbours(&seeds, *file, values);
        }
        let ideal: f32 = query.terms.iter().map(|term| term.weight).sum();
        for feature in RELATIVE {
            let top = candidates
                .iter()
                .filter(|it| it.file.role() == Role::Source || super::knob("SMAX", 0.0) == 0.0)
                .map(|it| it.values[feature])
                .fold(0.0, f32::max);
            // Where even the best is a faint match, it is not blown up to 1.
            let scale = top
                .max(super::knob("FLOOR", 0.1) * ideal.min(40.0))
                .max(f32::EPSILON);
            candidates
                .iter_mut()
                .for_each(|it| it.values[feature] = (it.values[feature] / scale).min(1.5));
        }
        let telling = prompt
            .words
            .iter()
            .filter(|it| !it.is_chatter && !it.is_compound);
        Self {
            candidates,
            length: ((prompt.length.max(1) as f32 / 10.0).ln() / 8_f32.ln()).clamp(0.0, 1.0),
            words: prompt.length,
            telling_words: telling.count(),
            unknown: query.unknown,
            ideal: [ideal, super::query::rarity(1, index.len())],
        }
    }
}

fn candidates(query: &Query, votes: &[(f32, u32)], least: usize) -> Vec<u32> {
    let mut scores = vec![0.0_f32; query.index.len()];
    let mut matching = Vec::new();
    for term in &query.terms {
        term.holders.files().for_each(|(id, strength)| {
            if let Some(score) = scores.get_mut(id as usize) {
                matching.extend((*score == 0.0).then_some(id));
                *score += term.weight * (f32::from(strength) + 1.0);
            }
        });
    }
    let roles = query.index.roles();
    let is_code = |id: &u32| roles.get(*id as usize) == Some(&(Role::Source as u8));
    let scored = |id: u32| (scores[id as usize], id);
    let code = matching.iter().copied().filter(is_code).map(scored);
    let rest = matching
        .iter()
        .copied()
        .filter(|id| !is_code(id))
        .map(scored);
    let named = query.named.iter().map(|(&id, named)| {
        let mention = 10.0 * named.path + 4.0 * named.module + 4.0 * named.frame + named.message;
        (
            mention + named.defines * if is_code(&id) { 1.0 } else { 0.3 },
            id,
        )
    });
    let chosen = [
        best(code, BY_TEXT.max(least)),
        best(rest, BY_TEXT_NOT_CODE.max(least)),
        best(named, BY_NAME),
        best(
            votes.iter().copied().filter(|vote| is_code(&vote.1)),
            BY_HISTORY,
        ),
    ];
    // A hub holds a name that it only passes on.
    let hubs = chosen[0]
        .iter()
        .take(SEEDS)
        .filter_map(|it| query.index.get(it.1));
    let passed_on = hubs
        .flat_map(File::links)
        .filter(|link| link.via() == Via::Reexport);
    let behind =
        passed_on.filter_map(|link| Some((*scores.get(link.file() as usize)?, link.file())));
    let behind = best(summed(behind.collect()), SEEDS);
    let mut ids: Vec<u32> = chosen
        .iter()
        .flatten()
        .chain(&behind)
        .map(|it| it.1)
        .collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// What the file is, and how the prompt names it.
fn standing(query: &Query, file: File, values: &mut Values) {
    let named = query.named.get(&file.id()).copied().unwrap_or_default();
    values[F::NamedPath] = named.path;
    values[F::NamedModule] = named.module;
    values[F::Frame] = named.frame;
    values[F::FrameAny] = f32::from(named.frame > 0.0);
    values[F::Message] = named.message.ln_1p();
    values[F::NoHistory] = f32::from(file.commits().is_empty() && query.index.commits() > 100);
    values[F::Lang] = f32::from(file.language().is_none() && file.role() == Role::Source);
    values[F::Helper] =
        f32::from(file.role() == Role::Test) * (file.importer_ids().len() as f32).ln_1p() / 3.0;
    values[F::Tooling] = f32::from(
        file.role() == Role::Source
            && (terms::is_listed(
                "scripts script tools ci bin build_tools utils release .github setup.py",
                file.path().split('/').next().unwrap(),
            )),
    );
    values[F::Defines] = named.defines.ln_1p();
    values[F::Importers] = (file.importer_ids().len() as f32).ln_1p() / 5.0;
    let passed_on = file
        .links()
        .iter()
        .filter(|link| link.via() == Via::Reexport)
        .count() as f32;
    let own = file
        .record()
        .spans
        .iter()
        .filter(|span| span.kind().is_callable());
    values[F::Hub] = passed_on / (passed_on + 1.0 + 2.0 * own.take(50).count() as f32);
    let lower = file.path().to_ascii_lowercase();
    values[F::Stub] = f32::from(
        lower.ends_with(".pyi")
            || lower.ends_with(".d.ts")
            || lower.ends_with(".h")
            || lower.ends_with("types.ts"),
    );
    values[F::Changelog] = f32::from(
        file.role() != Role::Source
            && ["change", "history", "release", "whats", "news"]
                .iter()
                .any(|w| lower.contains(w)),
    );
    values[F::Front] = f32::from(
        terms::module_name(file.path())
            != terms::file_stem(file.path().rsplit('/').next().unwrap()),
    );
    values[F::Depth] = (lower.matches('/').count() as f32).ln_1p();
    values[F::Links] = (file.links().len() as f32).ln_1p() / 3.0;
    let role = match file.role() {
        Role::Source => return,
        Role::Test if query.prompt.wants_tests => F::WantedTest,
        Role::Docs if query.prompt.wants_docs => F::WantedDocs,
        Role::Test => F::Test,
        Role::Example => F::Example,
        Role::Docs => F::Docs,
        Role::Other => F::Other,
        Role::Generated => F::Generated,
    };
    // Whoever gives a file's path means that file, whatever it is.
    values[role] = 1.0 - named.path;
}

/// The best matches among code and among the rest, each with its strength up to 1.
fn seeds<'a>(candidates: &[Candidate<'a>]) -> Vec<(f32, File<'a>)> {
    let score = |it: &Candidate| it.strength[0] + it.strength[1];
    let top = candidates.iter().map(score).fold(f32::EPSILON, f32::max);
    let among = |code: bool| {
        let all = candidates.iter().zip(0..);
        let chosen = all.filter(|(it, _)| (it.file.role() == Role::Source) == code);
        best(chosen.map(|(it, at)| (score(it), at)), SEEDS)
    };
    let seeds = among(true).into_iter().chain(among(false));
    (seeds.map(|(score, at)| ((score / top).powi(3), candidates[at as usize].file))).collect()
}

fn neighbours(seeds: &[(f32, File)], file: File, values: &mut Values) {
    let link = |from: File, to: File| {
        let at = from
            .links()
            .binary_search_by_key(&to.id(), |link| link.file());
        at.ok().map(|at| from.links()[at].via())
    };
    let thinned = |among: usize| 1.0 / (among as f32 + 1.0).sqrt();
    let name = terms::module_name(file.path()).trim_start_matches('_');
    for &(strength, seed) in seeds.iter().filter(|seed| seed.1.id() != file.id()) {
        let is_code = seed.role() == Role::Source;
        let feature = match link(seed, file) {
            None => None,
            Some(Via::Reexport) => Some(F::Reexported),
            Some(_) if is_code => Some(F::ImportedByMatch),
            Some(_) => Some(F::ImportedByTest),
        };
        if let Some(feature) = feature {
            values[feature] += strength * thinned(seed.links().len());
        }
        if is_code
            && seed.path().rsplit_once('/').map(|p| p.0)
                == file.path().rsplit_once('/').map(|p| p.0)
        {
            values[F::Siblings] = values[F::Siblings].max(strength);
        }
        if is_code && link(file, seed).is_some() {
            values[F::ImportsMatch] += strength * thinned(seed.importer_ids().len());
        }
        if !is_code {
            let folder = seed.path().rsplit('/').nth(1).unwrap_or("");
            if folder.split(['_', '-']).any(|w| {
                w.len() > 2
                    && w != "tests"
                    && w != "test"
                    && w != "src"
                    && file
                        .path()
                        .split(['/', '.', '_'])
                        .any(|p| p.trim_end_matches('s') == w.trim_end_matches('s'))
            }) {
                values[F::TwinFolder] = values[F::TwinFolder].max(strength);
            }
        }
        if !is_code && subject_of(seed.path()).eq_ignore_ascii_case(name) {
            values[F::Twin] = values[F::Twin].max(strength);
        }
    }
}

/// The name of what a test or a page is about.
fn subject_of(path: &str) -> &str {
    let name = terms::module_name(path);
    let name = name.strip_prefix("test_").unwrap_or(name);
    let endings = ["_test", "_tests", "_spec", "Test", "Tests"];
    endings
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(name)
}
