//! A packet being filled: what is on it, what that costs, and what did not fit.

use std::collections::BTreeMap;

use crate::tokens;

/// The client turns a longer injection into a file and a preview.
pub const MAX_CHARS: usize = crate::host::hook::MAX_CONTEXT_CHARS;
/// Kept free for the line that counts omissions.
const FOOTER_CHARS: usize = 220;
const FOOTER_TOKENS: usize = 16;

/// The parts of a packet, in the order in which they are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    /// Requests, rules, facts and decisions, in the order in which they were said.
    Dialogue,
    InHand,
    Tasks,
    Pins,
    Edited,
    Check,
    Failed,
    InUse,
}

impl Section {
    /// Its heading, and what stands before each item.
    fn layout(self) -> (&'static str, &'static str) {
        match self {
            Self::Dialogue => ("", " "),
            Self::InHand | Self::Check | Self::Edited => ("", "\n"),
            Self::Tasks => ("\nStill to do:", "\n- "),
            Self::Pins => ("\nPinned notes:", "\n- "),
            Self::Failed => ("\nDid not work:", "\n- "),
            Self::InUse => ("\nRead lately:", " "),
        }
    }
}

pub(super) struct Item {
    pub section: Section,
    /// Its place in the section.
    pub order: (usize, usize),
    /// What starts a new line, which neighbours with the same label share.
    pub label: String,
    pub text: String,
    /// What it is counted as if it is left out, in the plural.
    pub kind: &'static str,
}

impl Item {
    pub fn new(section: Section, order: usize, kind: &'static str, text: String) -> Self {
        Self {
            section,
            order: (order, 0),
            label: String::new(),
            text,
            kind,
        }
    }

    /// A part of the dialogue, on a line that starts with `label`.
    pub fn said(order: (usize, usize), label: &str, kind: &'static str, text: String) -> Self {
        Self {
            order,
            label: format!("\n{label}:"),
            ..Self::new(Section::Dialogue, 0, kind, text)
        }
    }
}

pub(super) struct Sheet {
    title: &'static str,
    items: Vec<Item>,
    tokens: usize,
    chars: usize,
    /// Something was left out for want of tokens, so nothing of a lower priority may follow.
    is_full: bool,
    omitted: BTreeMap<(Section, &'static str), usize>,
}

/// A length as the client counts it.
pub(super) fn chars(text: &str) -> usize {
    text.encode_utf16().count()
}

/// What goes between two quoted sentences, so that they do not read as one.
pub(super) fn joint(before: &str, are_neighbours: bool) -> &'static str {
    match are_neighbours {
        false => " … ",
        true if before.ends_with(['.', '!', '?', ':', ';', ',', '。']) => " ",
        true => " / ",
    }
}

impl Sheet {
    pub fn new(title: &'static str) -> Self {
        Self {
            title,
            items: Vec::new(),
            tokens: tokens::estimate(title) + FOOTER_TOKENS,
            chars: chars(title) + FOOTER_CHARS,
            is_full: false,
            omitted: BTreeMap::new(),
        }
    }

    pub fn chars_left(&self) -> usize {
        MAX_CHARS.saturating_sub(self.chars)
    }

    /// Whether some item already holds `text`.
    pub fn says(&self, text: &str) -> bool {
        self.items.iter().any(|item| item.text.contains(text))
    }

    /// Adds items of one priority, best first, while the packet stays within `budget` tokens.
    pub fn fill(&mut self, items: impl IntoIterator<Item = Item>, budget: usize) {
        let was_full = self.is_full;
        for item in items {
            if was_full || !self.has_room(&item, budget) {
                self.is_full = true;
                self.omit(item.section, item.kind, 1);
            } else {
                self.items.push(item);
            }
        }
    }

    /// Adds items that no budget keeps out.
    pub fn insist(&mut self, items: impl IntoIterator<Item = Item>) {
        self.fill(items, usize::MAX);
        self.is_full = false;
    }

    pub fn omit(&mut self, section: Section, kind: &'static str, count: usize) {
        if count > 0 {
            *self.omitted.entry((section, kind)).or_default() += count;
        }
    }

    /// Whether `item` fits. If so, its cost is booked.
    fn has_room(&mut self, item: &Item, budget: usize) -> bool {
        if item.text.len() > 3 * self.chars_left() {
            return false;
        }
        let (heading, mark) = item.section.layout();
        let mut siblings = self
            .items
            .iter()
            .filter(|other| other.section == item.section);
        let heading = if siblings.clone().next().is_none() {
            heading
        } else {
            ""
        };
        let is_labelled = siblings.any(|other| other.label == item.label);
        let label = if is_labelled { "" } else { &item.label };
        let added = format!("{heading}{label}{mark}{}", item.text);
        // A label is printed again wherever another comes between, so its length always counts.
        let length = chars(&added) + item.label.len();
        let tokens = self.tokens + tokens::estimate(&added);
        let fits = length <= self.chars_left() && tokens <= budget;
        if fits {
            (self.tokens, self.chars) = (tokens, self.chars + length);
        }
        fits
    }

    /// The text, and how many items were left out.
    pub fn finish(mut self) -> (String, usize) {
        self.items.sort_by_key(|item| (item.section, item.order));
        let mut text = self.title.to_owned();
        for section in self.items.chunk_by(|a, b| a.section == b.section) {
            let (heading, mark) = section[0].section.layout();
            text += heading;
            for line in section.chunk_by(|a, b| a.label == b.label) {
                text += &line[0].label;
                for (index, item) in line.iter().enumerate() {
                    text += match index.checked_sub(1).filter(|_| !item.label.is_empty()) {
                        Some(last) => joint(&text, line[last].order.1 + 1 == item.order.1),
                        None => mark,
                    };
                    text += &item.text;
                }
            }
        }
        if self.items.is_empty() {
            text += "\nThe transcript records no work.";
        }
        let counts: Vec<String> = (self.omitted.iter())
            .map(|(&(_, kind), &count)| match count {
                1 => format!("1 {}", kind.trim_end_matches('s')),
                _ => format!("{count} {kind}"),
            })
            .collect();
        if !counts.is_empty() {
            text += &format!("\nLeft out: {}.", counts.join(", "));
        }
        (text, self.omitted.values().sum())
    }
}
