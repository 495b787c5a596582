//! A chart of values over labelled places, with intervals, and its geometry as SVG.

use std::collections::BTreeMap;
use std::fmt::Write;

use jiff::ToSpan;
use jiff::civil::Date;

use crate::insight::stats::Interval;

const MAX_DAYS: usize = 366;
const WIDTH: f64 = 900.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = 16.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 232.0;
/// About the width of a label's character.
const CHARACTER: f64 = 7.5;

#[derive(Debug)]
pub struct Chart {
    pub title: String,
    /// What the places along the bottom are.
    pub axis: String,
    pub labels: Vec<String>,
    pub series: Vec<Series>,
    pub shape: Shape,
    /// How a value is written: one of [`crate::format`].
    pub unit: fn(f64) -> String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Bars,
    Line,
}

#[derive(Debug)]
pub struct Series {
    /// For the legend, which a single series does without.
    pub name: String,
    /// One for each label.
    pub points: Vec<Option<Point>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub value: f64,
    pub interval: Option<Interval>,
    /// Drawn faintly, for a figure of low confidence.
    pub is_faint: bool,
}

impl From<f64> for Point {
    fn from(value: f64) -> Self {
        Self {
            value,
            interval: None,
            is_faint: false,
        }
    }
}

/// A chart in the SVG's own coordinates.
pub(super) struct Drawing<'a> {
    pub ticks: Vec<(f64, String)>,
    pub labels: Vec<(f64, &'a str)>,
    pub series: Vec<Strokes>,
}

pub(super) struct Strokes {
    pub line: String,
    pub marks: Vec<Mark>,
}

/// A bar or a dot as a path, with its interval as another.
pub(super) struct Mark {
    pub shape: String,
    pub whisker: String,
    pub is_faint: bool,
    pub tip: String,
}

impl Chart {
    /// A bar for each day of the last year of `days`, the idle ones included.
    pub fn by_day(
        title: &str,
        days: &BTreeMap<Date, f64>,
        unit: fn(f64) -> String,
    ) -> Option<Self> {
        let (first, last) = (*days.first_key_value()?.0, *days.last_key_value()?.0);
        let mut shown: Vec<Date> = last
            .series(-1.day())
            .take_while(|&day| day >= first)
            .take(MAX_DAYS)
            .collect();
        shown.reverse();
        let points = shown
            .iter()
            .map(|day| days.get(day).map(|&value| value.into()))
            .collect();
        Some(Self {
            title: title.to_owned(),
            axis: String::new(),
            labels: shown.iter().map(Date::to_string).collect(),
            series: vec![Series {
                name: String::new(),
                points,
            }],
            shape: Shape::Bars,
            unit,
        })
    }

    /// The lowest and highest ticks and the step between ticks. Zero is always in range.
    fn scale(&self) -> (f64, f64, f64) {
        let points = self
            .series
            .iter()
            .flat_map(|series| series.points.iter().flatten());
        // A faint point's interval can be vast, and would flatten everything else.
        let ends = points.flat_map(|point| match point.interval.filter(|_| !point.is_faint) {
            Some(interval) => [point.value, interval.low, interval.high],
            None => [point.value; 3],
        });
        let (low, high) = (ends.filter(|end| end.is_finite()))
            .fold((0.0_f64, 0.0_f64), |(low, high), end| {
                (low.min(end), high.max(end))
            });
        let high = if high - low > 1e-9 { high } else { 1.0 };
        let rough = (high - low) / 5.0;
        let power = 10_f64.powf(rough.log10().floor());
        let step = power
            * [1.0, 2.0, 5.0]
                .into_iter()
                .find(|times| power * times >= rough)
                .unwrap_or(10.0);
        (
            (low / step).floor() * step,
            (high / step).ceil() * step,
            step,
        )
    }

    pub(super) fn draw(&self) -> Drawing<'_> {
        let (low, high, step) = self.scale();
        let y = |value: f64| {
            tenth(BOTTOM - (value.clamp(low, high) - low) / (high - low) * (BOTTOM - TOP))
        };
        let slot = (WIDTH - LEFT - RIGHT) / self.labels.len().max(1) as f64;
        let centre = |place: usize| LEFT + slot * (place as f64 + 0.5);
        let lane = match self.shape {
            Shape::Line => 0.0,
            Shape::Bars => (slot * 0.8 / self.series.len().max(1) as f64).min(56.0),
        };
        let strokes = |(index, series): (usize, &Series)| {
            let shift = lane * (index as f64 - (self.series.len() as f64 - 1.0) / 2.0);
            let mut strokes = Strokes {
                line: String::new(),
                marks: Vec::new(),
            };
            for (place, (point, label)) in series.points.iter().zip(&self.labels).enumerate() {
                let Some(point) = point.filter(|point| point.value.is_finite()) else {
                    continue;
                };
                let (x, top) = (tenth(centre(place) + shift), y(point.value));
                if self.shape == Shape::Line && !point.is_faint {
                    let pen = if strokes.line.is_empty() { 'M' } else { 'L' };
                    let _ = write!(strokes.line, "{pen}{x} {top}");
                }
                let shape = match self.shape {
                    Shape::Bars => {
                        format!("M{:.1} {}V{top}h{lane:.1}V{1}z", x - lane / 2.0, y(0.0))
                    }
                    Shape::Line => format!("M{x} {top}m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"),
                };
                let whisker = point
                    .interval
                    .map_or(String::new(), |Interval { low, high }| {
                        format!("M{x} {}m-4 0h8m-4 0V{}m-4 0h8", y(low), y(high))
                    });
                let tip = format!("{label} {}: {}", series.name, self.describe(point));
                strokes.marks.push(Mark {
                    shape,
                    whisker,
                    is_faint: point.is_faint,
                    tip,
                });
            }
            strokes
        };
        let widest = self
            .labels
            .iter()
            .map(|label| label.chars().count())
            .max()
            .unwrap_or(0);
        let every = ((widest + 1) as f64 * CHARACTER / slot).ceil() as usize;
        let ticks =
            (0..=((high - low) / step).round() as u32).map(|tick| low + f64::from(tick) * step);
        let mut ticks: Vec<_> = ticks.map(|value| (y(value), (self.unit)(value))).collect();
        for (zeros, rest) in [(".00", ""), (".0%", "%")] {
            if (ticks.iter()).all(|(_, label)| label.ends_with(zeros) || !label.contains('.')) {
                (ticks.iter_mut()).for_each(|(_, label)| *label = label.replace(zeros, rest));
            }
        }
        Drawing {
            ticks,
            labels: (self.labels.iter().enumerate().step_by(every.max(1)))
                .map(|(place, label)| (tenth(centre(place)), label.as_str()))
                .collect(),
            series: self.series.iter().enumerate().map(strokes).collect(),
        }
    }

    fn describe(&self, point: Point) -> String {
        let value = (self.unit)(point.value);
        match point.interval {
            Some(Interval { low, high }) => {
                format!("{value} ({} to {})", (self.unit)(low), (self.unit)(high))
            }
            None => value,
        }
    }
}

fn tenth(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}
