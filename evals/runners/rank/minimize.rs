//! Minimising a smooth function with Newton's method.

const MAX_STEPS: usize = 50;
/// A step that gains less than this ends the search.
const TOLERANCE: f64 = 0.02;

/// A function near a point.
pub struct Shape {
    pub value: f64,
    pub gradient: Vec<f64>,
    /// The second derivatives, or a positive definite stand-in for them.
    pub curvature: Vec<Vec<f64>>,
}

impl Shape {
    /// The sum of the squares of `point`'s parts, each times its `cost`.
    pub fn ridge(point: &[f64], cost: impl Fn(usize) -> f64) -> Self {
        let all = 0..point.len();
        let row = |at| all.clone().map(move |to| f64::from(at == to));
        let scaled = |at| row(at).map(|it| 2.0 * cost(at) * it).collect();
        Self {
            value: all.clone().map(|at| cost(at) * point[at].powi(2)).sum(),
            gradient: all.clone().map(|at| 2.0 * cost(at) * point[at]).collect(),
            curvature: all.clone().map(scaled).collect(),
        }
    }

    /// The step to the lowest point of the parabola, by Gaussian elimination.
    fn step(self) -> Vec<f64> {
        let (mut rows, mut step) = (self.curvature, self.gradient);
        for at in 0..step.len() {
            let pivot = rows[at].clone();
            for other in (0..step.len()).filter(|&other| other != at) {
                let times = rows[other][at] / pivot[at];
                add(&mut rows[other], -times, &pivot);
                step[other] -= times * step[at];
            }
        }
        (0..step.len()).map(|at| -step[at] / rows[at][at]).collect()
    }
}

/// Adds `times * b` to `a`.
pub fn add<T: Copy + Into<f64>>(a: &mut [f64], times: f64, b: &[T]) {
    (a.iter_mut().zip(b)).for_each(|(a, &b)| *a += times * b.into());
}

/// The lowest point of a function, searched for from `point`.
pub fn minimize(mut point: Vec<f64>, function: impl Fn(&[f64]) -> Shape) -> Vec<f64> {
    let mut shape = function(&point);
    for _ in 0..MAX_STEPS {
        let (value, step) = (shape.value, shape.step());
        let lower = (0..10).find_map(|halvings| {
            let mut next = point.clone();
            add(&mut next, 0.5_f64.powi(halvings), &step);
            let shape = function(&next);
            (shape.value <= value).then_some((next, shape))
        });
        let Some(lower) = lower else { break };
        (point, shape) = lower;
        if value - shape.value < TOLERANCE {
            break;
        }
    }
    point
}
