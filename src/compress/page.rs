//! An output as lines, and the edits that reducers make to them.
//!
//! A reducer only reads lines and proposes edits. They are applied here, which is what guarantees
//! that a protected line stays whole and that everything left out is counted.

pub use crate::output::is_protected;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt::Write;
use std::ops::Range;

/// What a line is, as far as any reducer has found out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Unknown,
    /// Content that the agent asked for. No later reducer sees it.
    Asked,
    /// What a digest shows first of such content, such as a commit's subject.
    Title,
    /// What it shows next, such as the name of a file in a diff.
    Subtitle,
    /// A line that ends the failure or diagnostic above it.
    Heading,
    /// The name of a failed test, with its report below.
    Failure,
    /// A line of the form `place: message`.
    Diagnostic,
    /// Part of the failure or diagnostic above it.
    Body,
    /// As `Body`, but two failures that differ only here are the same failure.
    Detail,
    /// Counts of a whole run.
    Total,
}

#[derive(Debug)]
pub struct Line<'a> {
    text: Cow<'a, str>,
    body: Range<usize>,
    pub role: Role,
    /// Whether it holds a string that the user never wants dropped.
    pub is_protected: bool,
    /// How many lines of the output it stands for; more than one only in a sifted output.
    pub weight: usize,
}

impl<'a> Line<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>, role: Role) -> Self {
        let text = text.into();
        let end = text.trim_ascii_end().len();
        Self {
            body: end - text[..end].trim_ascii_start().len()..end,
            text,
            role,
            is_protected: false,
            weight: 1,
        }
    }

    /// The line as printed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line without the space around it.
    pub fn body(&self) -> &str {
        &self.text[self.body.clone()]
    }

    pub fn indent(&self) -> usize {
        self.body.start
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.role, Role::Asked | Role::Title | Role::Subtitle)
    }

    /// Whether it can be part of the report on a failure above it.
    pub fn is_inside(&self) -> bool {
        matches!(self.role, Role::Unknown | Role::Body | Role::Detail)
    }

    fn rewrite(&mut self, text: String) {
        let new = Self::new(text, self.role);
        (self.text, self.body) = (new.text, new.body);
    }
}

/// The body of line `at`, or nothing past either end.
pub fn body_at<'a>(lines: &'a [Line], at: usize) -> &'a str {
    lines.get(at).map_or("", Line::body)
}

/// The index of the first line from `from` on that `is_end` holds for, or the number of lines.
pub fn until(lines: &[Line], from: usize, is_end: impl Fn(&Line) -> bool) -> usize {
    (from..lines.len())
        .find(|&at| is_end(&lines[at]))
        .unwrap_or(lines.len())
}

/// What the hint calls something that was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Passing,
    Printed,
    Progress,
    Source,
    Frames,
    Notes,
    Repeats,
    Similar,
    Advice,
    Headers,
    Layout,
    Plumbing,
    Nulls,
    Context,
    Prose,
}

impl Cut {
    fn words(self) -> &'static str {
        match self {
            Self::Passing => "passing lines",
            Self::Printed => "passing tests' output",
            Self::Progress => "progress",
            Self::Source => "source excerpts",
            Self::Frames => "library frames",
            Self::Notes => "library notes",
            Self::Repeats => "repeats",
            Self::Similar => "similar lines",
            Self::Advice => "usage tips",
            Self::Headers => "headers",
            Self::Layout => "layout",
            Self::Plumbing => "API metadata",
            Self::Nulls => "null fields",
            Self::Context => "context lines",
            Self::Prose => "long text",
        }
    }
}

enum Edit {
    Drop(Cut),
    Replace(String, Cut),
    Mark(Role),
    Before(String, Role),
}

/// The changes that one reducer proposes. Indices are those of the lines it was given.
#[derive(Default)]
pub struct Edits {
    offset: usize,
    list: Vec<(usize, Edit)>,
}

impl Edits {
    fn push(&mut self, at: usize, edit: Edit) {
        self.list.push((self.offset + at, edit));
    }

    pub fn drop(&mut self, at: usize, cut: Cut) {
        self.push(at, Edit::Drop(cut));
    }

    pub fn drop_all(&mut self, range: impl IntoIterator<Item = usize>, cut: Cut) {
        range.into_iter().for_each(|at| self.drop(at, cut));
    }

    pub fn replace(&mut self, at: usize, text: impl Into<String>, cut: Cut) {
        self.push(at, Edit::Replace(text.into(), cut));
    }

    pub fn mark(&mut self, at: usize, role: Role) {
        self.push(at, Edit::Mark(role));
    }

    pub fn mark_all(&mut self, range: Range<usize>, role: Role) {
        range.for_each(|at| self.mark(at, role));
    }

    /// Adds a line in front of line `at`, which may be one past the last.
    pub fn insert(&mut self, at: usize, text: impl Into<String>, role: Role) {
        self.push(at, Edit::Before(text.into(), role));
    }
}

struct Tally {
    cut: Cut,
    lines: usize,
    bytes: usize,
}

pub struct Page<'a> {
    pub lines: Vec<Line<'a>>,
    tallies: Vec<Tally>,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str, never_drop: &[String]) -> Self {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let mut lines = Vec::with_capacity(ends.clone().count() + 1);
        let mut start = 0;
        for end in ends.chain([text.len()]) {
            let text = &text[start..end];
            lines.push(Line {
                is_protected: is_protected(text, never_drop),
                ..Line::new(text, Role::Unknown)
            });
            start = end + 1;
        }
        let tallies = Vec::new();
        Self { lines, tallies }
    }

    /// Gives `reduce` each section that no earlier reducer has closed. True if it proposed anything.
    pub fn reduce(&mut self, mut reduce: impl FnMut(&[Line], &mut Edits)) -> bool {
        let mut edits = Edits::default();
        for section in self.lines.split(Line::is_closed) {
            if !section.is_empty() {
                reduce(section, &mut edits);
            }
            edits.offset += section.len() + 1;
        }
        let is_changed = !edits.list.is_empty();
        if is_changed {
            self.apply(edits.list);
        }
        is_changed
    }

    fn apply(&mut self, mut edits: Vec<(usize, Edit)>) {
        if !edits.is_sorted_by_key(|(at, _)| *at) {
            edits.sort_by_key(|(at, _)| *at);
        }
        // In place, since touching fresh memory is much of what a small output costs.
        let mut lines = std::mem::take(&mut self.lines);
        let mut added = Vec::new();
        let mut edits = edits.into_iter().peekable();
        let (mut at, mut kept) = (0, 0);
        lines.retain_mut(|line| {
            let mut is_kept = true;
            while let Some((_, edit)) = edits.next_if(|(target, _)| *target == at) {
                match edit {
                    Edit::Before(text, role) => added.push((kept, Line::new(text, role))),
                    Edit::Mark(role) => line.role = role,
                    _ if line.is_protected || !is_kept => {}
                    Edit::Drop(cut) => {
                        self.count(cut, line.weight, line.text.len() + 1);
                        is_kept = false;
                    }
                    Edit::Replace(text, cut) => {
                        self.count(cut, 0, line.text.len().saturating_sub(text.len()));
                        line.rewrite(text);
                    }
                }
            }
            (at, kept) = (at + 1, kept + usize::from(is_kept));
            is_kept
        });
        for (_, edit) in edits {
            if let Edit::Before(text, role) = edit {
                added.push((kept, Line::new(text, role)));
            }
        }
        // From the end, each line moves down by the number of lines added above it.
        lines.resize_with(kept + added.len(), || Line::new("", Role::Unknown));
        while let Some((target, line)) = added.pop() {
            let shift = added.len() + 1;
            (target..kept)
                .rev()
                .for_each(|at| lines.swap(at, at + shift));
            (lines[target + shift - 1], kept) = (line, target);
        }
        self.lines = lines;
    }

    fn count(&mut self, cut: Cut, lines: usize, bytes: usize) {
        match self.tallies.iter_mut().find(|tally| tally.cut == cut) {
            Some(tally) => (tally.lines, tally.bytes) = (tally.lines + lines, tally.bytes + bytes),
            None => self.tallies.push(Tally { cut, lines, bytes }),
        }
    }

    pub fn text(&self) -> String {
        let size: usize = self.lines.iter().map(|line| line.text.len() + 1).sum();
        let mut text = String::with_capacity(size + 200);
        for line in &self.lines {
            text.push_str(&line.text);
            text.push('\n');
        }
        text
    }

    /// What was left out, most first. Trimmed content is always named; small change is not.
    pub fn left_out(&mut self) -> String {
        self.tallies.sort_by_key(|tally| Reverse(tally.bytes));
        let all: usize = self.tallies.iter().map(|tally| tally.bytes).sum();
        let mut words = String::new();
        for (rank, tally) in self.tallies.iter().enumerate() {
            let is_named = match tally.cut {
                Cut::Printed
                | Cut::Context
                | Cut::Prose
                | Cut::Frames
                | Cut::Similar
                | Cut::Plumbing
                | Cut::Nulls => true,
                Cut::Layout | Cut::Headers => rank == 0,
                _ => tally.bytes * 8 >= all,
            };
            if rank > 0 && !is_named {
                continue;
            }
            if rank > 0 {
                words.push_str(", ");
            }
            if tally.cut == Cut::Passing && tally.lines > 1 {
                let _ = write!(words, "{} ", tally.lines);
            }
            words.push_str(tally.cut.words());
        }
        words
    }
}
