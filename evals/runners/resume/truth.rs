//! What a transcript holds, read with `serde_json` alone, so that a fault in tare's own reader
//! shows as a miss.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde_json::Value;

pub struct Prompt {
    pub line: Range<usize>,
    pub text: String,
    record: Value,
}

impl Prompt {
    /// Its line, with another text.
    pub fn with_text(&self, text: &str) -> String {
        let mut record = self.record.clone();
        record["message"]["content"] = text.into();
        format!("{record}\n")
    }
}

/// Places are byte offsets.
#[derive(Default)]
pub struct Truth {
    pub line_ends: Vec<usize>,
    pub folders: BTreeSet<String>,
    pub prompts: Vec<Prompt>,
    /// Each edit that succeeded, at the end of its result's line.
    pub edits: Vec<(usize, String)>,
    pub compactions: Vec<usize>,
    /// The main agent's reads and edits, as tool and file.
    opened: Vec<(usize, String, String)>,
    requests: Vec<(usize, String)>,
    calls: HashMap<String, String>,
}

impl Truth {
    pub fn of(transcript: &str) -> Self {
        let (mut truth, mut start) = (Self::default(), 0);
        for line in transcript.split_inclusive('\n') {
            let span = start..start + line.len();
            start = span.end;
            truth.line_ends.push(span.end);
            for record in serde_json::Deserializer::from_str(line)
                .into_iter()
                .map_while(Result::ok)
            {
                truth.see(&record, &span, record["isSidechain"] != true);
            }
        }
        truth
    }

    fn see(&mut self, record: &Value, line: &Range<usize>, is_main: bool) {
        let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        self.folders
            .extend(record["cwd"].as_str().map(String::from));
        let (content, request) = (
            &record["message"]["content"],
            word(&record["message"]["id"]),
        );
        match record["type"].as_str() {
            Some("progress") => return self.see(&record["data"]["message"], line, false),
            Some("system") if is_main && record["subtype"] == "compact_boundary" => {
                self.compactions.push(line.start)
            }
            Some("assistant")
                if is_main && self.requests.last().is_none_or(|(_, id)| *id != request) =>
            {
                self.requests.push((line.start, request.clone()));
            }
            Some("user") if is_main => {
                self.prompts.extend(typed(record).map(|text| Prompt {
                    line: line.clone(),
                    text,
                    record: record.clone(),
                }));
            }
            Some("user" | "assistant") => {}
            _ => return,
        }
        for block in content.as_array().into_iter().flatten() {
            let file = word(&block["input"]["file_path"]) + &word(&block["input"]["notebook_path"]);
            let tool = word(&block["name"]);
            let is_edit = ["Edit", "MultiEdit", "Write", "NotebookEdit"].contains(&tool.as_str());
            if is_edit {
                self.calls.insert(word(&block["id"]), file.clone());
            }
            if is_main && (is_edit || tool == "Read") {
                self.opened.push((line.start, tool, file));
            }
            if let Some(file) = self.calls.remove(&word(&block["tool_use_id"]))
                && block["is_error"] != true
            {
                self.edits.push((line.end, file));
            }
        }
    }

    /// The files read within some requests after `at` that had been read or edited before it.
    pub fn opened_again(&self, at: usize, requests: usize) -> BTreeSet<&str> {
        let mut later = self.requests.iter().filter(|(place, _)| *place > at);
        let end = later.nth(requests).map_or(usize::MAX, |(place, _)| *place);
        let was_known =
            |file: &str| (self.opened.iter()).any(|(place, _, known)| *place < at && known == file);
        (self.opened.iter())
            .filter(|(place, tool, file)| {
                (at..end).contains(place) && tool == "Read" && was_known(file)
            })
            .map(|(.., file)| file.as_str())
            .collect()
    }
}

/// The text of a record, unless the client wrote it.
fn typed(record: &Value) -> Option<String> {
    let content = &record["message"]["content"];
    let blocks = content.as_array().into_iter().flatten();
    let mut texts =
        (content.as_str().into_iter()).chain(blocks.filter_map(|block| block["text"].as_str()));
    let is_own = |text: &&str| {
        !["<", "[Request", "Caveat:", "Unknown s", "This session is"]
            .iter()
            .any(|start| text.trim_start().starts_with(start))
    };
    let is_flagged = record["isMeta"] == true || record["isCompactSummary"] == true;
    texts.find(is_own).filter(|_| !is_flagged).map(String::from)
}
