//! A page as plain lines of a given width.

use std::io;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::chart::Chart;
use super::page::{Block, Page, Table};
use crate::text::one_line;

const BAR_WIDTH: usize = 12;
const MIN_NAME_WIDTH: usize = 12;
const GAP: &str = "  ";

/// The width to draw for: the terminal's within reason, or 100 columns in a pipe.
pub fn terminal_width() -> usize {
    let columns = rustix::termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col);
    if columns == 0 {
        100
    } else {
        usize::from(columns).clamp(60, 120)
    }
}

impl Page {
    pub fn terminal(&self, width: usize) -> String {
        let mut lines = wrap(&format!("{}: {}", self.title, self.subtitle), width);
        for section in &self.sections {
            lines.push(String::new());
            lines.extend(wrap(&section.title, width));
            for block in &section.blocks {
                lines.extend(match block {
                    Block::Text(text) | Block::Note(text) => wrap(text, width),
                    Block::Figures(figures) => {
                        let figures = figures
                            .iter()
                            .map(|figure| format!("{} {}", figure.value, figure.label));
                        fill(
                            figures.map(|figure| one_line(&figure).into_owned()),
                            " · ",
                            width,
                        )
                    }
                    Block::Table(rows) => table(rows, width),
                    Block::Chart(chart) => sparklines(chart, width),
                });
            }
        }
        lines.join("\n") + "\n"
    }
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    fill(
        one_line(text).split_whitespace().map(String::from),
        " ",
        width,
    )
}

fn fill(pieces: impl Iterator<Item = String>, joint: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if line.width() + joint.width() + piece.width() <= width => {
                line.extend([joint, &piece])
            }
            _ => lines.push(piece),
        }
    }
    lines
}

fn table(table: &Table, width: usize) -> Vec<String> {
    let safe = |cells: &[String]| -> Vec<String> {
        cells
            .iter()
            .map(|cell| one_line(cell).into_owned())
            .collect()
    };
    let mut rows = vec![(safe(&table.headings), 0.0)];
    rows.extend(table.scaled().map(|(cells, bar)| (safe(cells), bar)));
    let widest = |column: usize| {
        rows.iter()
            .filter_map(|(cells, _)| Some(cells.get(column)?.width()))
            .max()
    };
    let mut widths: Vec<usize> = (0..).map_while(widest).collect();
    let numbers: usize = widths.iter().skip(1).map(|column| column + GAP.len()).sum();
    let room = width.saturating_sub(numbers);
    let has_bars = table.has_bars() && room >= MIN_NAME_WIDTH + BAR_WIDTH + GAP.len();
    if let Some(names) = widths.first_mut() {
        let bars = usize::from(has_bars) * (BAR_WIDTH + GAP.len());
        *names = (*names).min((room - bars).max(MIN_NAME_WIDTH));
    }
    let line = |(cells, size): &(Vec<String>, f64)| {
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
            let cell = clip(cell, width);
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if column == 0 {
                cell + &padding
            } else {
                padding + &cell
            }
        };
        let mut cells: Vec<String> = cells.iter().zip(&widths).enumerate().map(cell).collect();
        cells.extend(has_bars.then(|| bar(*size)));
        cells.join(GAP).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// A path is known by its end, and anything else by its start.
fn clip(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= width
    };
    if text.starts_with('/') && !text.contains(' ') {
        let end: Vec<char> = text.chars().rev().take_while(fits).collect();
        ['…'].into_iter().chain(end.into_iter().rev()).collect()
    } else {
        text.chars().take_while(fits).chain(['…']).collect()
    }
}

fn bar(size: f64) -> String {
    let eighths = (size * (BAR_WIDTH * 8) as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// Each series as a row of blocks, of as many of the last places as fit.
fn sparklines(chart: &Chart, width: usize) -> Vec<String> {
    let skipped = chart.labels.len().saturating_sub(width);
    let (Some(first), Some(last)) = (chart.labels.get(skipped), chart.labels.last()) else {
        return Vec::new();
    };
    let shown = || {
        chart
            .series
            .iter()
            .map(|series| series.points.iter().skip(skipped))
    };
    let peak = shown()
        .flatten()
        .flatten()
        .map(|point| point.value)
        .fold(0.0, f64::max);
    let caption = format!(
        "{}, {first} to {last}; the peak is {}",
        chart.title,
        (chart.unit)(peak)
    );
    let block = |value: f64| {
        ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((value / peak * 8.0).ceil() as usize).min(8)]
    };
    let mut lines = wrap(&caption, width);
    lines.extend(shown().map(|points| {
        points
            .map(|point| block(point.map_or(0.0, |point| point.value)))
            .collect()
    }));
    lines
}
