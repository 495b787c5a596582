//! What a report shows, apart from how it is drawn.

use super::chart::Chart;

#[derive(Debug)]
pub struct Page {
    pub title: String,
    pub subtitle: String,
    pub sections: Vec<Section>,
}

impl Page {
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: subtitle.into(),
            sections: Vec::new(),
        }
    }

    pub fn section(mut self, section: Section) -> Self {
        self.sections.push(section);
        self
    }

    /// The sections to link to, on a page that is long enough to need it.
    pub(super) fn contents(&self) -> impl Iterator<Item = &Section> {
        let is_long = self.sections.len() > 3;
        (self.sections.iter()).filter(move |section| is_long && !section.title.is_empty())
    }
}

#[derive(Debug)]
pub struct Section {
    /// May be empty.
    pub(super) title: String,
    pub(super) blocks: Vec<Block>,
}

#[derive(Debug)]
pub(super) enum Block {
    Text(String),
    Note(String),
    Figures(Vec<Figure>),
    Table(Table),
    Chart(Chart),
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            blocks: Vec::new(),
        }
    }

    pub(super) fn anchor(&self) -> String {
        (self.title.to_lowercase()).replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
    }

    fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Block::Text(text.into()))
    }

    /// Small print: a method or a caveat.
    pub fn note(self, text: impl Into<String>) -> Self {
        self.with(Block::Note(text.into()))
    }

    pub fn notes(self, notes: impl IntoIterator<Item = String>) -> Self {
        notes.into_iter().fold(self, Self::note)
    }

    pub fn figures(self, figures: impl IntoIterator<Item = Figure>) -> Self {
        self.with(Block::Figures(figures.into_iter().collect()))
    }

    pub fn table(self, table: Table) -> Self {
        self.with(Block::Table(table))
    }

    pub fn chart(self, chart: Chart) -> Self {
        self.with(Block::Chart(chart))
    }
}

/// A headline number.
#[derive(Debug)]
pub struct Figure {
    pub(super) label: String,
    pub(super) value: String,
}

impl Figure {
    pub fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            value: value.into(),
        }
    }
}

/// Names in the first column, and numbers in the others.
#[derive(Debug)]
pub struct Table {
    pub(super) headings: Vec<String>,
    pub(super) rows: Vec<Line>,
}

#[derive(Debug)]
pub(super) struct Line {
    pub cells: Vec<String>,
    pub bar: Option<f64>,
}

impl Table {
    pub fn new<S: Into<String>>(headings: impl IntoIterator<Item = S>) -> Self {
        Self {
            headings: headings.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(Line {
            cells: cells.into_iter().collect(),
            bar: None,
        });
    }

    /// A row that ends in a bar, as long as `size` is against the largest in the table.
    pub fn bar_row(&mut self, cells: impl IntoIterator<Item = String>, size: f64) {
        self.rows.push(Line {
            cells: cells.into_iter().collect(),
            bar: Some(size),
        });
    }

    pub(super) fn has_bars(&self) -> bool {
        self.rows.iter().any(|row| row.bar.is_some())
    }

    /// Each row with the length of its bar, from 0 to 1.
    pub(super) fn scaled(&self) -> impl Iterator<Item = (&[String], f64)> {
        let largest = self
            .rows
            .iter()
            .filter_map(|row| row.bar)
            .fold(f64::MIN_POSITIVE, f64::max);
        (self.rows.iter())
            .map(move |row| (&row.cells[..], row.bar.unwrap_or(0.0).max(0.0) / largest))
    }
}
