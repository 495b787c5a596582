//! The project of a folder: its checkout or, without git, where the client was started.

use std::path::Path;

use anyhow::{Context, Result};

use crate::state::{Project, variable};

impl Project {
    /// The project of this process's working folder.
    pub fn current() -> Result<Self> {
        let folder = std::env::current_dir().context("cannot find the current folder")?;
        Ok(Self::of(&folder))
    }

    pub fn of(folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        Self::checkout_around(&folder).unwrap_or_else(|| {
            let root = variable("CLAUDE_PROJECT_DIR")
                .and_then(|start| Path::new(&start).canonicalize().ok())
                .filter(|start| folder.starts_with(start))
                .unwrap_or(folder);
            Self {
                main: root.clone(),
                root,
            }
        })
    }
}
