//! The tight layout of JSON.

use rustc_hash::FxHashMap;

use super::parse::Value;
use crate::compress::kinds::markup;
use crate::compress::page::Cut;
use crate::compress::reducers::Context;
use crate::compress::scan;

/// A shorter value is about as long as the words that would refer to it.
const MIN_REPEAT_BYTES: usize = 60;

/// A line is broken after this many bytes, so that a digest has lines to choose from.
const LINE_BYTES: usize = 240;

/// The lines that GitHub itself shows above a review comment.
const HUNK_LINES: usize = 4;

/// `lean` clips a string to about this many bytes.
const LEAN_BYTES: usize = 2000;

type Fields<'a> = Vec<(&'a str, Value<'a>)>;

pub struct Writer<'a> {
    context: &'a Context,
    pub text: String,
    /// The most that was left out.
    pub cut: Cut,
    line_start: usize,
    /// The last long value of each key.
    last: FxHashMap<&'a str, Value<'a>>,
}

impl<'a> Writer<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            text: String::new(),
            cut: Cut::Layout,
            line_start: 0,
            last: FxHashMap::default(),
        }
    }

    pub fn documents(&mut self, mut values: Vec<Value<'a>>) {
        values.iter_mut().for_each(|value| self.prune(value));
        if !self.table(&values) {
            for value in &values {
                self.value("", value);
                self.break_line();
            }
        }
    }

    /// Drops the fields of a hypermedia API's resource that are of use only to a program.
    fn prune(&mut self, value: &mut Value<'a>) {
        match value {
            Value::List(items) => items.iter_mut().for_each(|item| self.prune(item)),
            Value::Record(fields) => {
                let has = |name| fields.iter().any(|(key, _)| *key == name);
                if has("node_id") && (has("url") || has("html_url")) {
                    let is_account = has("login") && has("gravatar_id") && !has("created_at");
                    fields.retain(|(key, value)| match is_account {
                        true => matches!(
                            *key,
                            "login" | "id" | "contributions" | "permissions" | "role_name"
                        ),
                        false => !is_plumbing(key, value),
                    });
                    self.cut = Cut::Plumbing;
                }
                fields.iter_mut().for_each(|(_, value)| self.prune(value));
            }
            Value::Scalar(_) | Value::CutOff => {}
        }
    }

    fn break_line(&mut self) {
        self.text.push('\n');
        self.line_start = self.text.len();
    }

    fn separate(&mut self, index: usize) {
        if index > 0 {
            self.text.push(',');
            if self.text.len() - self.line_start > LINE_BYTES {
                self.break_line();
            }
        }
    }

    fn value(&mut self, key: &'a str, value: &Value<'a>) {
        if !key.is_empty() && self.last.get(key) == Some(value) {
            return self.text.push_str("(as above)");
        }
        let start = self.text.len();
        match value {
            Value::CutOff => self.text.push('…'),
            Value::Scalar(token) => self.scalar(key, token),
            Value::Record(fields) => self.record(fields.iter()),
            Value::List(items) => {
                self.text.push('[');
                if !self.table(items) {
                    for (index, item) in items.iter().enumerate() {
                        self.separate(index);
                        self.value("", item);
                    }
                }
                self.text.push(']');
            }
        }
        if self.text.len() - start >= MIN_REPEAT_BYTES {
            self.last.insert(key, value.clone());
        } else {
            self.last.remove(key);
        }
    }

    fn scalar(&mut self, key: &str, token: &str) {
        let is_unasked = self.context.is_lean || self.context.asked.only_writes;
        let hunk_end = token.rmatch_indices("\\n").nth(HUNK_LINES - 1);
        if let Some((start, _)) = hunk_end.filter(|_| key == "diff_hunk" && is_unasked) {
            self.cut = Cut::Plumbing;
            return self.text.extend(["\"[…]", &token[start..]]);
        }
        let start = self.text.len();
        if key == "body" && self.context.asked.has_hosted_text {
            let mut is_code = false;
            for line in token.split_inclusive("\\n") {
                is_code ^= line.starts_with("```");
                self.text.push_str(&if is_code {
                    line.into()
                } else {
                    markup::strip(line)
                });
            }
        } else {
            self.text.push_str(token);
        }
        if self.context.is_lean && self.text.len() - start > LEAN_BYTES {
            let whole = self.text.split_off(start);
            self.text.push_str(&scan::clip(&whole, LEAN_BYTES));
            self.cut = Cut::Prose;
        }
    }

    fn key(&mut self, key: &str) {
        let is_plain = key
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"_-./@$".contains(&b));
        let quote = if is_plain && !key.is_empty() {
            ""
        } else {
            "\""
        };
        self.text.extend([quote, key, quote]);
    }

    fn record<'b>(&mut self, fields: impl Iterator<Item = &'b (&'a str, Value<'a>)>)
    where
        'a: 'b,
    {
        self.text.push('{');
        for (index, (key, value)) in fields.enumerate() {
            self.separate(index);
            if !(key.is_empty() && *value == Value::CutOff) {
                self.key(key);
                self.text.push(':');
            }
            self.value(key, value);
        }
        self.text.push('}');
    }

    /// Writes records that have the same keys as rows. False if `items` are not such records.
    fn table(&mut self, items: &[Value<'a>]) -> bool {
        let rows = items.iter().map(|item| match item {
            Value::Record(fields) => Some(fields),
            _ => None,
        });
        let Some(rows) = rows
            .collect::<Option<Vec<&Fields>>>()
            .filter(|rows| rows.len() >= 3)
        else {
            return false;
        };
        let first = rows[0];
        let keys = |row: &'_ Fields<'a>| row.iter().map(|(key, _)| *key).collect::<Vec<_>>();
        let (shared, own): (Vec<usize>, Vec<usize>) =
            match rows.iter().all(|row| keys(row) == keys(first)) {
                true => (0..first.len())
                    .partition(|&at| rows.iter().all(|row| row[at].1 == first[at].1)),
                false => return false,
            };
        // In a wider row, a reader loses count of which value belongs to which key.
        let is_narrow = own.len() <= 8;
        if own.is_empty() || (shared.is_empty() && !is_narrow) {
            return false;
        }
        self.text.push_str(&format!("{} rows", rows.len()));
        if !shared.is_empty() {
            self.text.push_str(", each with ");
            self.record(shared.iter().map(|&at| &first[at]));
        }
        for (index, &at) in own.iter().enumerate().filter(|_| is_narrow) {
            self.text.push_str(if index == 0 { " of " } else { "," });
            self.key(first[at].0);
        }
        self.text.push(':');
        for row in rows {
            self.break_line();
            if !is_narrow {
                self.record(own.iter().map(|&at| &row[at]));
                continue;
            }
            for (index, &at) in own.iter().enumerate() {
                self.text.extend((index > 0).then_some(','));
                self.value(row[at].0, &row[at].1);
            }
        }
        true
    }
}

fn is_plumbing(key: &str, value: &Value) -> bool {
    match value {
        _ if matches!(key, "node_id" | "_links" | "gravatar_id" | "avatar_url") => true,
        Value::Scalar(link) => {
            key.ends_with("url") && scan::contains_any(link, &["://api.", "/api/v3/"])
        }
        Value::Record(counts) => {
            key == "reactions" && counts.contains(&("total_count", Value::Scalar("0")))
        }
        _ => false,
    }
}
