//! The optional settings of `tare install --with NAME`.

use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::record::Change;
use super::{Target, json};
use crate::host::settings::{self, Scope};
use crate::host::window;
use crate::text;

/// The values of `autoCompactWindow` that the client heeds.
const WINDOWS: RangeInclusive<u64> = window::MIN_WINDOW..=window::LARGE;

#[derive(Debug)]
enum Source {
    /// Merged into the settings file.
    Settings(&'static str),
    /// Written to this path in the scope's folder.
    File(&'static str, &'static str),
    McpServer,
}

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../settings-templates/", $name))
    };
}

const EARLY_COMPACT: &str = "early-compact";
pub(super) const MCP: &str = "mcp";
static EXTRAS: [(&str, Source); 9] = [
    (
        EARLY_COMPACT,
        Source::Settings(template!("early-compact.json")),
    ),
    (
        "terse",
        Source::File("rules/tare-terse.md", template!("terse.md")),
    ),
    (
        "explorer",
        Source::File("agents/tare-explorer.md", template!("explorer.md")),
    ),
    (
        "thinking-cap",
        Source::Settings(template!("thinking-cap.json")),
    ),
    ("cache-1h", Source::Settings(template!("cache-1h.json"))),
    (
        "essential-traffic",
        Source::Settings(template!("essential-traffic.json")),
    ),
    (
        "deny-secrets",
        Source::Settings(template!("deny-secrets.json")),
    ),
    ("deny-noise", Source::Settings(template!("deny-noise.json"))),
    (MCP, Source::McpServer),
];

/// One optional setting, parsed from `NAME` or `early-compact=TOKENS`.
#[derive(Clone, Copy, Debug)]
pub struct Extra {
    pub name: &'static str,
    source: &'static Source,
    window: Option<u64>,
}

impl FromStr for Extra {
    type Err = anyhow::Error;

    fn from_str(word: &str) -> Result<Self> {
        let word = word.trim().to_ascii_lowercase();
        let (name, figure) = word
            .split_once('=')
            .map_or((word.as_str(), None), |(name, figure)| (name, Some(figure)));
        let Some((name, source)) = EXTRAS.iter().find(|(known, _)| *known == name) else {
            let names = EXTRAS.each_ref().map(|(name, _)| *name);
            let nearest = text::nearest(name, names, 1).concat();
            bail!(
                "no such setting; the nearest is {nearest}. There are: {}",
                names.join(", ")
            );
        };
        ensure!(
            figure.is_none() || *name == EARLY_COMPACT,
            "{name} takes no value"
        );
        Ok(Self {
            name,
            source,
            window: figure.map(parse_window).transpose()?,
        })
    }
}

fn parse_window(figure: &str) -> Result<u64> {
    (window::parse_tokens(figure).filter(|tokens| WINDOWS.contains(tokens))).with_context(|| {
        format!(
            "the client heeds a window of {} to {} tokens, such as 150k",
            WINDOWS.start(),
            WINDOWS.end()
        )
    })
}

impl Extra {
    pub(super) fn changes(&self, target: &Target) -> Result<Vec<Change>> {
        Ok(match self.source {
            Source::Settings(template) => {
                let mut template: Value = serde_json::from_str(template)?;
                if let Some(window) = self.window {
                    template[window::WINDOW_SETTING] = window.into();
                }
                leaves(&target.settings, "", template)
            }
            Source::File(path, text) => vec![Change::File {
                path: target.files_folder()?.join(path),
                text: (*text).to_owned(),
            }],
            Source::McpServer => vec![mcp_server(target)?],
        })
    }
}

/// A template as changes: objects merge, arrays gain items, and other values are set.
fn leaves(file: &Path, pointer: &str, template: Value) -> Vec<Change> {
    match template {
        Value::Object(fields) => (fields.into_iter())
            .flat_map(|(key, value)| leaves(file, &json::join(pointer, &key), value))
            .collect(),
        Value::Array(items) => (items.into_iter())
            .map(|value| Change::Push {
                file: file.into(),
                pointer: pointer.into(),
                value,
            })
            .collect(),
        value => vec![Change::Set {
            file: file.into(),
            pointer: pointer.into(),
            value,
            previous: None,
        }],
    }
}

/// Written where `claude mcp add` would write it, so that `claude` need not be on PATH.
fn mcp_server(target: &Target) -> Result<Change> {
    let here = std::env::current_exe()?;
    let (file, parent, program) = match target.scope {
        Scope::Project => (
            target.project.join(".mcp.json"),
            String::new(),
            "tare".into(),
        ),
        Scope::Local => {
            let project = json::join("/projects", &target.project.to_string_lossy());
            (settings::client_state_file()?, project, here)
        }
        _ => (settings::client_state_file()?, String::new(), here),
    };
    Ok(Change::Set {
        file,
        pointer: format!("{parent}/mcpServers/tare"),
        value: json!({"type": "stdio", "command": program.to_string_lossy(), "args": ["mcp"]}),
        previous: None,
    })
}
