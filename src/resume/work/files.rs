//! The files that were edited, and the lines that were being read.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::text;

/// The latest ranges of a file are the ones in use.
const MAX_RANGES: usize = 3;
const MAX_PATH_BYTES: usize = 400;

#[derive(Default)]
struct File {
    /// When it was last edited or read, by the clock of calls.
    edited: Option<u64>,
    read: Option<u64>,
    /// First and last lines, the newest last.
    ranges: Vec<(u64, u64)>,
}

#[derive(Default)]
pub(in crate::resume) struct Files {
    files: FxHashMap<String, File>,
    root: Option<PathBuf>,
    /// When the main agent last edited anything.
    pub last_edit: u64,
}

impl Files {
    /// Paths are given from the folder that the conversation began in, or from one above it that
    /// it went on to work in.
    pub fn visit(&mut self, cwd: &str) {
        let cwd = Path::new(cwd);
        if cwd.parent().is_some()
            && self
                .root
                .as_ref()
                .is_none_or(|root| root.starts_with(cwd) && root != cwd)
        {
            self.root = Some(cwd.to_owned());
        }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn edit(&mut self, path: &str, clock: u64, is_main: bool) {
        self.files.entry(path.to_owned()).or_default().edited = Some(clock);
        if is_main {
            self.last_edit = clock;
        }
    }

    /// What a command writes outside the project is scratch work.
    pub fn edit_by_command(&mut self, path: &Path, clock: u64, is_main: bool) {
        if self.root().is_some_and(|root| path.starts_with(root)) {
            self.edit(&path.to_string_lossy(), clock, is_main);
        }
    }

    /// `range` is the first line and the count. What lies outside the project is not its work.
    pub fn read(&mut self, path: &str, range: Option<(u64, u64)>, clock: u64) {
        if path.starts_with('/')
            && self
                .root()
                .is_some_and(|root| !Path::new(path).starts_with(root))
        {
            return;
        }
        let file = self.files.entry(path.to_owned()).or_default();
        file.read = Some(clock);
        let Some((start, lines)) = range.filter(|&(_, lines)| lines > 0) else {
            return;
        };
        let (mut first, mut last) = (start, start.saturating_add(lines - 1));
        file.ranges.retain(|&(start, end)| {
            let is_apart = end.saturating_add(1) < first || last.saturating_add(1) < start;
            if !is_apart {
                (first, last) = (first.min(start), last.max(end));
            }
            is_apart
        });
        if file.ranges.len() == MAX_RANGES {
            file.ranges.remove(0);
        }
        file.ranges.push((first, last));
    }

    /// Every edited file, the latest first.
    pub fn edited(&self) -> Vec<String> {
        self.latest_first(|file| file.edited)
            .map(|(name, _)| name)
            .collect()
    }

    /// The files that were read, the latest first, as `path:10-40,90-120`. An edited file is named
    /// again only for its ranges.
    pub fn in_use(&self) -> impl Iterator<Item = String> {
        let is_news = |file: &File| file.edited.is_none() || !file.ranges.is_empty();
        let files = self.latest_first(move |file| {
            file.read
                .filter(|_| is_news(file))
                .map(|at| at.max(file.edited.unwrap_or(0)))
        });
        files.map(|(mut name, file)| {
            let mut ranges = file.ranges.clone();
            ranges.sort_unstable();
            for (index, (first, last)) in ranges.into_iter().enumerate() {
                name += &format!("{}{first}-{last}", if index == 0 { ':' } else { ',' });
            }
            name
        })
    }

    fn latest_first(
        &self,
        when: impl Fn(&File) -> Option<u64>,
    ) -> impl Iterator<Item = (String, &File)> {
        let mut files: Vec<_> = (self.files.iter())
            .filter_map(|(path, file)| Some((std::cmp::Reverse(when(file)?), path, file)))
            .collect();
        files.sort_by_key(|&(when, path, _)| (when, path));
        files
            .into_iter()
            .map(|(_, path, file)| (self.name(path), file))
    }

    fn name(&self, path: &str) -> String {
        let inside = self
            .root()
            .and_then(|root| Path::new(path).strip_prefix(root).ok());
        let name = inside.and_then(Path::to_str).unwrap_or(path);
        text::one_line(text::head(name, MAX_PATH_BYTES)).into_owned()
    }
}
