//! Writes a transcript in the client's format, one step of a conversation at a time.
#![allow(dead_code, reason = "the evals, tests and benchmarks each use a part")]

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub struct Script {
    pub text: String,
    /// What each later response records.
    pub model: &'static str,
    pub usage: Value,
    pub timestamp: String,
    pub is_subagent: bool,
    folder: PathBuf,
    rows: usize,
}

impl Script {
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self {
            text: String::new(),
            model: "claude-opus-5-6",
            usage: json!({"input_tokens": 3, "cache_read_input_tokens": 30_000, "output_tokens": 90}),
            timestamp: "2026-01-01T09:00:00.000Z".into(),
            is_subagent: false,
            folder: folder.as_ref().to_owned(),
            rows: 0,
        }
    }

    pub fn row(&mut self, fields: Value) -> &mut Self {
        self.rows += 1;
        let mut row = json!({
            "isSidechain": self.is_subagent, "cwd": self.folder, "version": "2.1.358",
            "uuid": format!("row-{}", self.rows), "timestamp": self.timestamp,
        });
        let all = row.as_object_mut().unwrap();
        all.extend(fields.as_object().unwrap().clone());
        self.text += &format!("{row}\n");
        self
    }

    pub fn user(&mut self, text: &str) -> &mut Self {
        self.row(json!({"type": "user", "message": {"role": "user", "content": text}}))
    }

    /// Text in the user's role that the client wrote.
    pub fn meta(&mut self, text: &str) -> &mut Self {
        self.row(json!({"type": "user", "isMeta": true, "message": {"content": text}}))
    }

    fn response(&mut self, block: Value) -> &mut Self {
        let message = json!({
            "id": format!("msg_{}", self.rows), "role": "assistant", "model": self.model,
            "content": [block], "usage": self.usage,
        });
        self.row(json!({"type": "assistant", "message": message}))
    }

    pub fn agent(&mut self, text: &str) -> &mut Self {
        self.response(json!({"type": "text", "text": text}))
    }

    pub fn call(&mut self, tool: &str, input: Value, result: &str, is_error: bool) -> &mut Self {
        let id = format!("toolu_{}", self.rows);
        self.response(json!({"type": "tool_use", "id": id, "name": tool, "input": input}));
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error});
        self.row(json!({"type": "user", "message": {"role": "user", "content": [block]}}))
    }

    pub fn edit(&mut self, file: &str) -> &mut Self {
        let input = json!({"file_path": self.folder.join(file), "old_string": "a", "new_string": "b"});
        self.call("Edit", input, "The file has been updated.", false)
    }

    pub fn read(&mut self, file: &str, first: u64, lines: u64, content: &str) -> &mut Self {
        let input = json!({"file_path": self.folder.join(file), "offset": first, "limit": lines});
        self.call("Read", input, content, false)
    }

    pub fn bash(&mut self, command: &str, exit_code: u8, output: &str) -> &mut Self {
        let result = match exit_code {
            0 => output.to_owned(),
            code => format!("Exit code {code}\n{output}"),
        };
        self.call("Bash", json!({"command": command}), &result, exit_code != 0)
    }

    /// Each task as its status and its text.
    pub fn tasks(&mut self, tasks: &[(&str, &str)]) -> &mut Self {
        let todo = |(status, text): &(&str, &str)| json!({"content": text, "status": status});
        let todos: Vec<Value> = tasks.iter().map(todo).collect();
        self.call("TodoWrite", json!({"todos": todos}), "Updated.", false)
    }

    pub fn compaction(&mut self, summary: &str) -> &mut Self {
        let metadata = json!({"trigger": "auto", "preTokens": 170_000});
        self.row(json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}))
            .row(json!({"type": "user", "isCompactSummary": true, "message": {"content": summary}}))
    }
}
