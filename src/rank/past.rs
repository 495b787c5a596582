//! Evidence in git history: commits like the prompt, files changed together, and recency.

use super::content::bits;
use super::feature::{Feature as F, Values};
use super::query::{Query, rarity};
use crate::index::File;

const SIMILAR_COMMITS: usize = 30;
const SUBJECT_TERMS: usize = 32;

/// What one commit has to do with the prompt.
#[derive(Clone, Copy, Default)]
struct Bearing {
    /// Which of the heaviest terms its subject holds.
    terms: u32,
    likeness: f32,
    /// Its pull on each of its files, from the matching files among them.
    pull: [f32; 2],
}

pub(super) struct Past {
    commits: Vec<Bearing>,
    /// The weight of each term among the subjects.
    weights: Vec<f32>,
    titles: Vec<f32>,
    /// The commits most like the prompt, each with its vote for each of its files.
    similar: Vec<(usize, f32)>,
}

impl Past {
    pub(super) fn new(query: &Query) -> Self {
        let history = &query.index.history;
        let mut commits = vec![Bearing::default(); history.commits()];
        let mut weights = Vec::new();
        for (bit, term) in query.terms.iter().take(SUBJECT_TERMS).enumerate() {
            let (count, list) = history.find(term.word.term);
            let among_subjects = rarity(count.max(0) as usize, commits.len());
            let mix = super::knob("MIX", 0.5);
            let weight =
                term.weight / term.rarity * among_subjects.powf(mix) * term.rarity.powf(1.0 - mix);
            weights.push(weight);
            for posting in list {
                if let Some(commit) = commits.get_mut(posting.document()) {
                    commit.terms |= 1 << bit;
                    commit.likeness += weight * (f32::from(posting.strength()) / 128.0).sqrt();
                }
            }
        }
        let likeness = commits.iter().map(|commit| commit.likeness).zip(0..);
        let similar = super::best(likeness, SIMILAR_COMMITS)
            .into_iter()
            .map(|(likeness, at)| {
                let files = query.index.changed_by(at as usize).count().max(1) as f32;
                (at as usize, likeness * likeness / files.sqrt())
            });
        Self {
            similar: similar.collect(),
            commits,
            weights,
            titles: query
                .terms
                .iter()
                .map(|t| t.word.counts.title.min(1.0))
                .collect(),
        }
    }

    /// The files that the most similar commits changed, each with its votes.
    pub(super) fn votes(&self, query: &Query) -> Vec<(f32, u32)> {
        let votes = self.similar.iter().flat_map(|&(commit, vote)| {
            query.index.changed_by(commit).map(move |file| (vote, file))
        });
        super::summed(votes.collect())
    }

    /// Lets a matching file pull on the files that change with it.
    pub(super) fn pull(&mut self, file: File, strength: f32) {
        let share = pull_of(file, strength);
        for &commit in file.commits() {
            if let Some(commit) = self.commits.get_mut(commit as usize) {
                commit.pull[usize::from(file.role() != crate::index::Role::Source)] += share;
            }
        }
    }

    /// `own_pull` is the strength with which this very file pulled.
    pub(super) fn read(&self, file: File, own_pull: f32, values: &mut Values) {
        let mut counts = [0.0_f32; SUBJECT_TERMS];
        let (mut lately, mut pull) = (f32::from(file.is_uncommitted()), 0.0);
        let mut pull2 = 0.0;
        let own_pull = pull_of(file, own_pull) * file.commits().len() as f32;
        for &age in file.commits() {
            let commit = self.commits.get(age as usize).copied().unwrap_or_default();
            bits(commit.terms).for_each(|bit| counts[bit] += 1.0);
            values[F::BestCommit] = values[F::BestCommit].max(commit.likeness);
            pull += commit.pull[0];
            pull2 += commit.pull[1];
            lately += 1.0 / (1.0 + (age as f32 / super::knob("AGE", 150.0)).powi(2));
        }
        let changes = file.commits().len() as f32;
        let saturation = 0.7 + changes / super::knob("SAT", 40.0);
        let subjects = counts.iter().zip(&self.weights);
        values[F::Subjects] = subjects
            .map(|(n, weight)| weight * n / (n + saturation))
            .sum();
        if file.role() == crate::index::Role::Source {
            pull -= own_pull
        } else {
            pull2 -= own_pull
        }
        values[F::ChangedWith] = pull.max(0.0).sqrt();
        values[F::ChangedWithTest] = pull2.max(0.0).sqrt();
        values[F::SubjectsTitle] = counts
            .iter()
            .zip(&self.weights)
            .zip(&self.titles)
            .map(|((n, w), t)| t * w * n / (n + saturation))
            .sum();
        values[F::Changes] = changes.ln_1p() / 5.0;
        values[F::Lately] = lately.ln_1p() / 2.0;
        let last = file
            .is_uncommitted()
            .then_some(&0)
            .or(file.commits().first());
        values[F::JustNow] = last.map_or(0.0, |&age| {
            1.0 / (1.0 + age as f32 / super::knob("NOW", 4.0))
        });
    }
}

/// A file that seldom changes says little about its company.
fn pull_of(file: File, strength: f32) -> f32 {
    strength / (file.commits().len() as f32 + 3.0)
}
