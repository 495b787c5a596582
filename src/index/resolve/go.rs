//! Where a Go package is, and which of its files defines a name.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{ancestors, join, name};
use super::names::{Place, key};
use super::{FileId, Resolver};
use crate::index::syntax::Parsed;

type Names = FxHashMap<u64, FileId>;

#[derive(Default)]
pub struct Cache {
    /// Each `go.mod`, by the module path that it declares.
    modules: OnceLock<FxHashMap<String, FileId>>,
    /// The names of each package, by its first file.
    packages: Mutex<FxHashMap<FileId, Arc<Names>>>,
}

pub fn module<'a>(resolver: &Resolver<'a>, spec: &str) -> Option<Place<'a>> {
    let files = &resolver.files;
    let modules = resolver.go.modules.get_or_init(|| {
        let declared = |&file: &FileId| {
            let text = resolver.manifest(file)?;
            let line = (text.lines()).find_map(|line| line.trim_start().strip_prefix("module"))?;
            Some((
                line.split_whitespace().next()?.trim_matches('"').to_owned(),
                file,
            ))
        };
        files.named("go.mod").iter().filter_map(declared).collect()
    });
    let folder = ancestors(spec)
        .find_map(|prefix| {
            join(
                files.folder_of(*modules.get(prefix)?),
                &spec[prefix.len()..],
            )
        })
        .or_else(|| join("vendor", spec))?;
    files.folder(&folder).map(Place::Folder)
}

fn is_test(resolver: &Resolver, file: FileId) -> bool {
    resolver.files.path(file).ends_with("_test.go")
}

fn sources(resolver: &Resolver, folder: &str) -> Vec<FileId> {
    let files = &resolver.files;
    (files.inside(folder).iter().copied())
        .filter(|&file| files.path(file).ends_with(".go"))
        .collect()
}

pub fn defining(resolver: &Resolver, folder: &str, name: &str, from_test: bool) -> Option<FileId> {
    let first = *resolver.files.inside(folder).first()?;
    let known = resolver.go.packages.lock().ok()?.get(&first).cloned();
    let names = known.or_else(|| {
        let mut files = sources(resolver, folder);
        files.sort_by_key(|&file| is_test(resolver, file));
        let mut names = Names::default();
        for file in files {
            for &name in &resolver.scope(file).defined {
                names.entry(name).or_insert(file);
            }
        }
        let names = Arc::new(names);
        resolver
            .go
            .packages
            .lock()
            .ok()?
            .insert(first, Arc::clone(&names));
        Some(names)
    })?;
    (names.get(&key(name)).copied()).filter(|&file| from_test || !is_test(resolver, file))
}

/// The file that stands for a package which is imported with no name used.
pub fn main_file(resolver: &Resolver, folder: &str) -> Option<FileId> {
    (resolver.files.at(folder, &format!("{}.go", name(folder)))).or_else(|| {
        sources(resolver, folder)
            .into_iter()
            .find(|&file| !is_test(resolver, file))
    })
}

pub fn siblings(resolver: &Resolver, file: FileId, parsed: &Parsed) -> Vec<FileId> {
    let members = parsed.imports.iter().flat_map(|import| &import.members);
    let foreign: FxHashSet<&str> = members.flat_map(|path| path.split('.')).collect();
    let folder = resolver.files.folder_of(file);
    (parsed.references.iter())
        .filter(|it| !foreign.contains(it.name.as_str()))
        .filter_map(|it| defining(resolver, folder, &it.name, is_test(resolver, file)))
        .collect()
}
