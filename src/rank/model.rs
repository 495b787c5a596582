//! The model: a weight for each feature, and a second, smaller set that says how sure it is.

use super::evidence::Evidence;
use super::feature::{FEATURES, Feature, Values};

/// The most files that the hook names.
pub const MAX_NAMED: usize = 3;
/// A file after the first is named only if it is at least this likely.
const MIN_SHARE: f32 = 0.025;

/// What sureness is judged by.
pub const SIGNS: [&str; 8] = [
    "bias",
    "share",
    "strength",
    "exact",
    "telling_words",
    "chatter",
    "unknown",
    "length",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// For each feature, its weight in a one-line request and in a full report.
    pub weights: [[f32; 2]; FEATURES],
    pub signs: [f32; SIGNS.len()],
}

/// A model's view of the evidence.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// Best first: each candidate's position, its score, and its share of the belief.
    pub order: Vec<(usize, f32, f32)>,
    /// How many of them are worth naming.
    pub named: usize,
    pub signs: [f32; SIGNS.len()],
    /// The estimated chance that a file to work on is among those.
    pub sureness: f32,
}

impl Model {
    /// What each feature adds to a candidate's score.
    pub(crate) fn contributions(&self, values: &Values, length: f32) -> Values {
        Values(std::array::from_fn(|at| {
            let [short, long] = self.weights[at];
            values.0[at] * (short + (long - short) * length)
        }))
    }

    pub fn judge(&self, evidence: &Evidence) -> Judgement {
        let score = |values| {
            self.contributions(values, evidence.length)
                .0
                .iter()
                .sum::<f32>()
        };
        let candidates = evidence.candidates.iter().enumerate();
        let mut order: Vec<_> = candidates
            .map(|(at, it)| (at, score(&it.values), 0.0))
            .collect();
        order.sort_by(|a, b| b.1.total_cmp(&a.1));
        let Some(&(first, top, _)) = order.first() else {
            return Judgement::default();
        };
        let total: f32 = order.iter().map(|it| (it.1 - top).exp()).sum();
        order
            .iter_mut()
            .for_each(|it| it.2 = (it.1 - top).exp() / total);
        let worth = order[1..].iter().take_while(|it| it.2 >= MIN_SHARE);
        let named = MAX_NAMED.min(1 + worth.count());

        let share = order[..named]
            .iter()
            .map(|it| it.2)
            .sum::<f32>()
            .clamp(0.02, 0.98);
        let first = &evidence.candidates[first];
        let exact = [Feature::NamedPath, Feature::Frame, Feature::Defines];
        let telling = evidence.telling_words as f32;
        let signs = [
            1.0,
            (share / (1.0 - share)).ln(),
            first.strength.ln_1p(),
            exact
                .map(|feature| first.values[feature])
                .iter()
                .sum::<f32>()
                .min(1.0),
            telling.min(8.0).ln_1p(),
            1.0 - (telling / evidence.words.max(1) as f32).min(1.0),
            evidence.unknown,
            evidence.length,
        ];
        let odds: f32 = signs
            .iter()
            .zip(self.signs)
            .map(|(sign, weight)| sign * weight)
            .sum();
        // With few rivals, as in a small project, one stray word would win all the belief.
        let is_named = |feature| first.values[feature] > 0.2;
        let is_grounded = first.words >= 2.min(evidence.telling_words.div_ceil(2))
            || exact.into_iter().chain([Feature::Name]).any(is_named);
        Judgement {
            order,
            named,
            signs,
            sureness: f32::from(is_grounded) / (1.0 + (-odds).exp()),
        }
    }
}
