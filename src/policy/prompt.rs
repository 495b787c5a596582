//! The files that a prompt is about.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::Result;

use super::{Policy, Site};
use crate::config::Part;
use crate::host::transcript;
use crate::ledger::Item;
use crate::{rank, text};

/// The list of files that the agent has opened or been pointed to.
const KNOWN_FILES: &str = "known";

impl Policy<'_> {
    pub(super) fn know_file(&mut self, path: &Path) {
        if self.is_on(Part::Autocontext) && self.world.site().is_some() {
            let known = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            (self.memory).remember(KNOWN_FILES, &text::one_line(&known.to_string_lossy()));
        }
    }

    pub(super) fn name_files(&mut self, site: Site, prompt: &str) -> Result<()> {
        let remembered = LazyCell::new(|| self.memory.recall(KNOWN_FILES));
        let touched =
            LazyCell::new(|| transcript::touched_files(site.transcript).unwrap_or_default());
        let is_known = |path: &Path| {
            let name = path.to_string_lossy();
            remembered.lines().any(|line| line == text::one_line(&name))
                || touched.iter().any(|file| *file == name)
        };
        let Some(suggestion) = rank::suggest(site.project, site.folder, prompt, &is_known)? else {
            return Ok(());
        };
        drop(remembered);
        for path in &suggestion.paths {
            (self.memory).remember(KNOWN_FILES, &text::one_line(&path.to_string_lossy()));
        }
        self.say(Item::Files, &suggestion.text);
        Ok(())
    }
}
