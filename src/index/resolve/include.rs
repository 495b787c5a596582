//! Where a C or C++ header is. The build's search path is unknown, so the usual places are tried.

use super::files::{ancestors, join};
use super::{FileId, Resolver};

pub fn file(resolver: &Resolver, file: FileId, spec: &str) -> Option<FileId> {
    let files = &resolver.files;
    let path = spec.trim_matches(['<', '>']);
    // `<time.h>` is the system's, whatever else bears that name, unless the project publishes it.
    let is_system_like = spec.starts_with('<') && !path.contains('/');
    let places: &[&str] = if is_system_like {
        &["include"]
    } else {
        &["", "include", "src"]
    };
    ancestors(files.folder_of(file))
        .find_map(|folder| {
            places
                .iter()
                .find_map(|place| files.at(&join(folder, place)?, path))
        })
        .or_else(|| files.ending_in(file, path).filter(|_| !is_system_like))
}
