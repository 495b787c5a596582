//! Reading Claude Code's settings files.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::{config, text};

pub(crate) const MAX_BYTES: u64 = 4 << 20;

/// Whose settings a file holds. Later scopes win over earlier ones.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    User,
    Project,
    Local,
    Managed,
}

impl Scope {
    /// The scopes that a user can write.
    pub(crate) const WRITABLE: [Self; 3] = [Self::User, Self::Project, Self::Local];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Managed => "managed",
        }
    }

    /// The folder of this scope's settings, commands, skills and agents.
    pub fn folder(self, project: &Path) -> Result<PathBuf> {
        Ok(match self {
            Self::User => config_dir()?,
            Self::Project | Self::Local => project.join(".claude"),
            Self::Managed if cfg!(target_os = "macos") => {
                "/Library/Application Support/ClaudeCode".into()
            }
            Self::Managed => "/etc/claude-code".into(),
        })
    }

    pub fn file(self, project: &Path) -> Result<PathBuf> {
        Ok(self.folder(project)?.join(match self {
            Self::User | Self::Project => "settings.json",
            Self::Local => "settings.local.json",
            Self::Managed => "managed-settings.json",
        }))
    }
}

/// The client's own folder.
pub(crate) fn config_dir() -> Result<PathBuf> {
    (config::variable("CLAUDE_CONFIG_DIR").map(PathBuf::from))
        .or_else(|| config::variable("HOME").map(|home| Path::new(&home).join(".claude")))
        .context("cannot find Claude Code's folder; set HOME or CLAUDE_CONFIG_DIR")
}

/// The client's `.claude.json`, which lists MCP servers.
pub(crate) fn client_state_file() -> Result<PathBuf> {
    (config::variable("CLAUDE_CONFIG_DIR").or_else(|| config::variable("HOME")))
        .map(|folder| Path::new(&folder).join(".claude.json"))
        .context("cannot find Claude Code's folder; set HOME or CLAUDE_CONFIG_DIR")
}

/// One settings file that exists.
#[derive(Debug)]
pub struct Layer {
    pub scope: Scope,
    pub path: PathBuf,
    pub value: Value,
}

/// Every settings file that applies to a project, weakest first.
#[derive(Debug, Default)]
pub struct Settings {
    pub layers: Vec<Layer>,
    /// Files that could not be read, and so are left out.
    pub problems: Vec<String>,
}

impl Settings {
    pub fn load(project: &Path) -> Self {
        let mut settings = Self::default();
        for scope in Scope::WRITABLE.into_iter().chain([Scope::Managed]) {
            let Ok(path) = scope.file(project) else {
                continue;
            };
            // In the home folder, the project's file is the user's.
            if settings.layers.iter().any(|layer| layer.path == path) {
                continue;
            }
            match read(&path) {
                Ok(Some(value)) => settings.layers.push(Layer { scope, path, value }),
                Ok(None) => {}
                Err(error) => settings.problems.push(format!("{error:#}")),
            }
        }
        settings
    }

    /// The value in force at a JSON pointer.
    pub fn get(&self, pointer: &str) -> Option<&Value> {
        (self.layers.iter().rev()).find_map(|layer| layer.value.pointer(pointer))
    }

    /// A variable as the client will see it: from the settings' `env`, or else this process's.
    pub fn variable(&self, name: &str) -> Option<String> {
        match self.get(&format!("/env/{name}")) {
            Some(Value::String(value)) => Some(value.clone()),
            Some(other) => Some(other.to_string()),
            None => config::variable(name),
        }
    }
}

/// A JSON settings file, or `None` where there is none.
pub fn read(path: &Path) -> Result<Option<Value>> {
    match text::read(path, MAX_BYTES) {
        Ok(source) => parse(&source, path).map(Some),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The object in a settings file's text. A blank file is an empty one.
pub fn parse(source: &str, path: &Path) -> Result<Value> {
    if source.trim().is_empty() {
        return Ok(Value::Object(serde_json::Map::new()));
    }
    match serde_json::from_str(source) {
        Ok(value @ Value::Object(_)) => Ok(value),
        Ok(_) => bail!("{}:1: settings must be a JSON object", path.display()),
        Err(error) => bail!("{}:{}: invalid JSON: {error}", path.display(), error.line()),
    }
}
