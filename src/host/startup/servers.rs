//! MCP servers: which are set up, what each adds to a conversation, and whether it is ever called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::host::transcript::{self, Event};
use crate::tokens;

const MAX_CONVERSATIONS: usize = 50;

#[derive(Debug, Serialize)]
pub(crate) struct Server {
    pub name: String,
    /// Its tools' names and its instructions, in the latest conversation that records them.
    pub tokens: Option<usize>,
    pub calls: usize,
}

/// The servers under `mcpServers` in `configs` or offered in the latest conversation, and how
/// many conversations in `folders` were read for them.
pub(super) fn survey(
    configs: [&Value; 3],
    folders: impl Iterator<Item = PathBuf>,
) -> (Vec<Server>, usize) {
    let disabled: Vec<&Value> = (["disabledMcpServers", "disabledMcpjsonServers"].iter())
        .flat_map(|key| {
            configs
                .iter()
                .filter_map(|config| config[*key].as_array())
                .flatten()
        })
        .collect();
    let mut names: BTreeMap<String, String> = (configs.iter())
        .filter_map(|config| config["mcpServers"].as_object())
        .flat_map(|servers| servers.keys())
        .map(|name| (key(name), name.clone()))
        .collect();

    let mut conversations: Vec<PathBuf> = folders
        .flat_map(|folder| transcript::newest(&folder))
        .collect();
    conversations.sort_by_cached_key(|path| {
        std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok())
    });
    conversations.truncate(MAX_CONVERSATIONS);
    let (mut calls, mut costs) = (BTreeMap::new(), BTreeMap::new());
    for (age, conversation) in conversations.iter().enumerate() {
        for (server, tokens) in read(conversation, &mut calls) {
            // Plugins and connectors bring servers that no file of settings names.
            if age == 0 && (server.starts_with("plugin_") || server.starts_with("claude_ai_")) {
                names
                    .entry(server.clone())
                    .or_insert_with(|| server.clone());
            }
            costs.entry(server).or_insert(tokens);
        }
    }
    names.retain(|_, name| !disabled.iter().any(|it| *it == name.as_str()));
    let servers = names.into_iter().map(|(key, name)| Server {
        name,
        tokens: costs.get(&key).copied(),
        calls: calls.get(&key).copied().unwrap_or(0),
    });
    (servers.collect(), conversations.len())
}

/// A server's name as it is spelled inside its tools' names.
fn key(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

fn server_of(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.split_once("__")?.0)
}

/// Counts a conversation's calls, and gives the tokens that each server added to it.
fn read(conversation: &Path, calls: &mut BTreeMap<String, usize>) -> BTreeMap<String, usize> {
    let mut added: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for file in transcript::subagent_files(conversation)
        .iter()
        .map(PathBuf::as_path)
        .chain([conversation])
    {
        // A transcript that cannot be read is one less to learn from.
        let _ = transcript::read(file, |_, event| match event {
            Event::Call(call) => {
                if let Some(server) = server_of(call.name) {
                    *calls.entry(server.to_owned()).or_default() += 1;
                }
            }
            Event::Attachment(it) if it.kind == "deferred_tools_delta" => {
                for line in it.text().lines() {
                    if let Some(server) = server_of(line) {
                        added
                            .entry(server.to_owned())
                            .or_default()
                            .insert(line.to_owned());
                    }
                }
            }
            Event::Attachment(it) if it.kind == "mcp_instructions_delta" => {
                let text = it.text();
                // The servers' names come first, and then each one's text under its name.
                let named: Vec<&str> = text
                    .lines()
                    .take_while(|line| !line.starts_with("## "))
                    .collect();
                let mut server = None;
                for line in text.lines() {
                    server = line
                        .strip_prefix("## ")
                        .filter(|name| named.contains(name))
                        .or(server);
                    if let Some(server) = server {
                        added
                            .entry(key(server))
                            .or_default()
                            .insert(line.to_owned());
                    }
                }
            }
            _ => {}
        });
    }
    let cost = |lines: BTreeSet<String>| tokens::estimate(&Vec::from_iter(lines).join("\n"));
    added
        .into_iter()
        .map(|(server, lines)| (server, cost(lines)))
        .collect()
}
