//! What the start of every conversation costs, and the passages that could go.
//!
//! A report names files and lines, and quotes nothing.

mod passages;

use std::fmt;
use std::path::Path;

use serde::Serialize;

use self::passages::Finding;
use crate::format::{count, counted};
use crate::host::startup::{self, Kind, Line, Loaded, Server, Startup};
use crate::{text, tokens};

/// The most findings that the text lists. JSON has them all.
const MAX_SHOWN: usize = 30;

#[derive(Debug, Serialize)]
pub(crate) struct Report {
    /// Estimated, as is every count of tokens here.
    tokens: usize,
    files: Vec<File>,
    servers: Vec<Server>,
    /// How many conversations were searched for calls to the servers.
    conversations: usize,
    /// The costliest first.
    findings: Vec<Finding>,
    problems: Vec<String>,
}

#[derive(Debug, Serialize)]
struct File {
    path: String,
    kind: Kind,
    tokens: usize,
}

fn cost(lines: &[Line]) -> usize {
    let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
    tokens::estimate(texts.join("\n").trim())
}

/// The report on what loads at start-up. Paths are given from `folder` where they are in it.
pub(crate) fn startup(startup: Startup, folder: &Path) -> Report {
    let mut report = Report::new(startup.files, 0, folder);
    report.tokens += startup
        .servers
        .iter()
        .filter_map(|it| it.tokens)
        .sum::<usize>();
    Report {
        servers: startup.servers,
        conversations: startup.conversations,
        problems: startup.problems,
        ..report
    }
}

/// The report on a prompt. What start-up has already said counts as repeated.
pub(crate) fn prompt(prompt: &str, mut startup: Startup, folder: &Path) -> Report {
    let first = startup.files.len();
    startup.files.push(Loaded {
        kind: Kind::Prompt,
        path: "stdin".into(),
        lines: startup::numbered(prompt),
    });
    Report::new(startup.files, first, folder)
}

impl Report {
    /// On the files from `first` on.
    fn new(mut loaded: Vec<Loaded>, first: usize, folder: &Path) -> Self {
        for file in &mut loaded {
            file.path = file
                .path
                .strip_prefix(folder)
                .unwrap_or(&file.path)
                .to_owned();
        }
        let mut findings = passages::repeated(&loaded, first);
        findings.extend(loaded[first..].iter().flat_map(passages::oversized));
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.tokens));
        let file = |file: &Loaded| File {
            path: file.path.display().to_string(),
            kind: file.kind,
            tokens: cost(&file.lines),
        };
        let files: Vec<File> = loaded[first..].iter().map(file).collect();
        Self {
            tokens: files.iter().map(|file| file.tokens).sum(),
            files,
            servers: Vec::new(),
            conversations: 0,
            findings,
            problems: Vec::new(),
        }
    }

    fn write_costs(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total = counted(self.tokens as u64, "token");
        match self.files.first() {
            Some(file) if file.kind == Kind::Prompt => {
                return writeln!(f, "The prompt is about {total} (estimated).");
            }
            None if self.servers.is_empty() => {
                return writeln!(
                    f,
                    "No instructions, skills or MCP servers load at start-up here."
                );
            }
            _ => writeln!(
                f,
                "About {total} (estimated) load at start-up and are sent with every request.\n"
            )?,
        }
        for file in &self.files {
            let kind = format!("{:?}", file.kind).to_lowercase();
            writeln!(
                f,
                "{:>8}  {kind:<12}  {}",
                count(file.tokens as u64),
                text::one_line(&file.path)
            )?;
        }
        for server in &self.servers {
            let tokens = server
                .tokens
                .map_or("?".to_owned(), |tokens| count(tokens as u64));
            writeln!(
                f,
                "{tokens:>8}  {:<12}  {}",
                "MCP server",
                text::one_line(&server.name)
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write_costs(f)?;
        let mut rows: Vec<String> = self
            .findings
            .iter()
            .take(MAX_SHOWN)
            .map(Finding::to_string)
            .collect();
        if self.findings.len() > MAX_SHOWN {
            rows.push(format!(
                "{} smaller findings are in --json.",
                self.findings.len() - MAX_SHOWN
            ));
        }
        if self.conversations > 0 {
            let searched = counted(self.conversations as u64, "conversation");
            rows.extend(self.servers.iter().filter(|server| server.calls == 0).map(|server| {
                format!("MCP server {}: never used in this project ({searched} searched); /mcp can disable it", server.name)
            }));
        } else if !self.servers.is_empty() {
            rows.push(
                "This project has no conversations yet to show which MCP servers are used."
                    .to_owned(),
            );
        }
        if rows.is_empty() && !self.files.is_empty() {
            rows.push("Nothing is repeated or oversized.".to_owned());
        }
        rows.extend(
            self.problems
                .iter()
                .map(|problem| format!("Left out: {problem}")),
        );
        if !rows.is_empty() {
            writeln!(f)?;
        }
        rows.iter()
            .try_for_each(|row| writeln!(f, "{}", text::one_line(row)))
    }
}
