//! Minimising a smooth function with L-BFGS.

const MEMORY: usize = 20;
const MAX_STEPS: usize = 300;
/// A step that gains less than this share ends the search.
const TOLERANCE: f64 = 1e-6;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `a + times * b`.
fn plus(a: &[f64], times: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + times * b).collect()
}

/// The lowest point near `point` of a function that gives its value and its gradient.
pub fn minimize(mut point: Vec<f64>, function: impl Fn(&[f64]) -> (f64, Vec<f64>)) -> Vec<f64> {
    let (mut value, mut gradient) = function(&point);
    // Recent steps, each with the change that it made to the gradient.
    let mut past: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    for _ in 0..MAX_STEPS {
        let (mut uphill, mut shares) = (gradient.clone(), Vec::new());
        for (step, change) in past.iter().rev() {
            shares.push(dot(step, &uphill) / dot(step, change));
            uphill = plus(&uphill, -shares[shares.len() - 1], change);
        }
        let scale = match past.last() {
            Some((step, change)) => dot(step, change) / dot(change, change),
            None => 1.0 / dot(&gradient, &gradient).sqrt().max(1.0),
        };
        uphill.iter_mut().for_each(|part| *part *= scale);
        for ((step, change), share) in past.iter().zip(shares.iter().rev()) {
            uphill = plus(
                &uphill,
                share - dot(change, &uphill) / dot(step, change),
                step,
            );
        }
        let lower = (0..30).find_map(|halvings| {
            let next = plus(&point, -(0.5_f64.powi(halvings)), &uphill);
            let (next_value, next_gradient) = function(&next);
            (next_value < value).then_some((next, next_value, next_gradient))
        });
        let Some((next, next_value, next_gradient)) = lower else {
            break;
        };
        let (step, change) = (
            plus(&next, -1.0, &point),
            plus(&next_gradient, -1.0, &gradient),
        );
        if dot(&step, &change) > 0.0 {
            past.drain(..past.len().saturating_sub(MEMORY - 1));
            past.push((step, change));
        }
        let gain = value - next_value;
        (point, value, gradient) = (next, next_value, next_gradient);
        if gain < TOLERANCE * value.abs() {
            break;
        }
    }
    point
}
