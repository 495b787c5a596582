//! Paths in a prompt, on their own or in a stack trace, and the files that they mean.

use super::prompt::Counts;
use crate::index::{Index, Role, terms};

/// A name that more files have than this points at none of them.
pub(super) const MAX_NAMESAKES: usize = 400;

#[derive(Debug)]
pub(super) struct Mention {
    /// In lower case.
    pub parts: Vec<String>,
    pub line: Option<u32>,
    pub counts: Counts,
    /// It is a frame of a Python traceback, which has the innermost last.
    pub is_python_frame: bool,
}

impl Mention {
    /// The paths in `token`, which is a run of `line` without spaces.
    pub(super) fn all_in(token: &str, line: &str, counts: Counts) -> impl Iterator<Item = Self> {
        let is_in_path = |c: char| c.is_alphanumeric() || "_-./\\+[]".contains(c);
        token
            .split(move |c| !is_in_path(c))
            .filter_map(move |piece| {
                let path = piece
                    .trim_end_matches(['.', '/', ']'])
                    .trim_start_matches('[');
                let name = path.rsplit(['/', '\\']).next()?;
                let has_extension =
                    || (name.rsplit_once('.')).is_some_and(|it| Role::is_known_extension(it.1));
                if !name.contains(char::is_alphabetic) || (name == path && !has_extension()) {
                    return None;
                }
                let (_, after) = token.split_once(piece)?;
                let in_frame = line.split_once("\", line ").map(|(_, after)| after);
                let number = (after.strip_prefix(':').or(after.strip_prefix("#L"))).or(in_frame);
                let digits = number.and_then(|it| it.split(|c: char| !c.is_ascii_digit()).next());
                Some(Self {
                    parts: path.split(['/', '\\']).map(str::to_lowercase).collect(),
                    line: digits.and_then(|digits| digits.parse().ok()),
                    counts,
                    is_python_frame: in_frame.is_some() || line.contains(".py in "),
                })
            })
    }

    pub(super) fn is_frame(&self) -> bool {
        self.is_python_frame || (self.line.is_some() && self.counts.code > 0.0)
    }

    /// The files whose paths share the longest ending with it. Without an extension, a name alone
    /// is not enough.
    pub(super) fn files(&self, index: &Index) -> Vec<u32> {
        let has_extension = self.parts.last().is_some_and(|name| name.contains('.'));
        let whole = self.parts.join("/");
        let key = terms::module_key(terms::module_name(&whole));
        let (mut best, mut files) = (1 + usize::from(!has_extension), Vec::new());
        for (id, _) in index.find(key).files().take(MAX_NAMESAKES) {
            let path = index.get(id).map_or("", |file| file.path());
            let mut own = path.rsplit('/');
            let mut name = own.next().unwrap_or_default();
            if !has_extension {
                let (stem, module) = (terms::file_stem(name), terms::module_name(path));
                name = if stem == module {
                    stem
                } else {
                    own.find(|it| *it == module).unwrap_or(stem)
                };
            }
            let own = std::iter::once(name).chain(own).filter(|it| *it != "src");
            let given = self.parts.iter().rev().filter(|it| *it != "src");
            let shared =
                (own.zip(given)).take_while(|(own, given)| own.eq_ignore_ascii_case(given));
            // The whole path beats a longer one with the same ending.
            let shared = shared.count() + 2 * usize::from(path.eq_ignore_ascii_case(&whole));
            if shared > best {
                (best, files) = (shared, Vec::new());
            }
            files.extend((shared == best).then_some(id));
        }
        files
    }
}
