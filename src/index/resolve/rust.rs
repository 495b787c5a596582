//! Where a Rust module is: the tree of `mod` files, and the crates of a workspace.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use toml_edit::{DocumentMut, Item};

use super::files::{ancestors, join, name, parent};
use super::{FileId, Resolver};

/// Each file directly in one of these is a crate of its own.
const TARGET_FOLDERS: [&str; 4] = ["bin", "tests", "examples", "benches"];

#[derive(Default)]
pub struct Cache(OnceLock<Crates>);

#[derive(Default)]
struct Crates {
    /// The root file of each library, under every name that code uses for it.
    libraries: FxHashMap<String, Vec<FileId>>,
    /// The root files that manifests give a path for, sorted.
    roots: Vec<FileId>,
}

fn crates<'r>(resolver: &'r Resolver) -> &'r Crates {
    resolver.rust.0.get_or_init(|| {
        let mut crates = Crates::default();
        let mut renames = Vec::new();
        for &file in resolver.files.named("Cargo.toml") {
            if let Some(manifest) = resolver
                .manifest(file)
                .and_then(|text| text.parse::<DocumentMut>().ok())
            {
                crates.add(resolver, resolver.files.folder_of(file), manifest.as_item());
                renames.extend(renamed_dependencies(manifest.as_item()));
            }
        }
        for (alias, package) in renames {
            if let Some(roots) = crates.libraries.get(&package).cloned() {
                crates.libraries.entry(alias).or_insert(roots);
            }
        }
        crates.roots.sort_unstable();
        crates
    })
}

impl Crates {
    fn add(&mut self, resolver: &Resolver, folder: &str, manifest: &Item) {
        let text = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        if let Some(root) = resolver
            .files
            .at(folder, text("lib", "path").unwrap_or("src/lib.rs"))
        {
            self.roots.push(root);
            for name in [text("package", "name"), text("lib", "name")]
                .into_iter()
                .flatten()
            {
                self.libraries
                    .entry(name.replace('-', "_"))
                    .or_default()
                    .push(root);
            }
        }
        let targets = (["bin", "test", "example", "bench"].iter())
            .filter_map(|kind| manifest.get(kind)?.as_array_of_tables())
            .flatten();
        (self.roots)
            .extend(targets.filter_map(|it| resolver.files.at(folder, it.get("path")?.as_str()?)));
    }
}

/// Each `alias = { package = "name" }`.
fn renamed_dependencies(manifest: &Item) -> Vec<(String, String)> {
    let tables = [Some(manifest), manifest.get("workspace")]
        .into_iter()
        .flatten();
    (tables.flat_map(|table| ["dependencies", "dev-dependencies"].map(|kind| table.get(kind))))
        .filter_map(|dependencies| dependencies?.as_table_like())
        .flat_map(|dependencies| dependencies.iter())
        .filter_map(|(alias, it)| {
            Some((
                alias.replace('-', "_"),
                it.get("package")?.as_str()?.replace('-', "_"),
            ))
        })
        .collect()
}

/// The file that a path starts from, and the parts still to follow.
pub fn start<'s>(
    resolver: &Resolver,
    file: FileId,
    spec: &'s str,
) -> Option<(FileId, impl Iterator<Item = &'s str> + use<'s>)> {
    let (first, rest) = spec.split_once("::").unwrap_or((spec, ""));
    let scope = resolver.scope(file);
    // `use serde;` binds the name of a crate, not of something in this file.
    let is_own = scope.has(first) && scope.module_called(first) != Some(first);
    let (start, rest) = match first {
        _ if spec.ends_with(".rs") => {
            (resolver.files.at(resolver.files.folder_of(file), spec)?, "")
        }
        "crate" | "super" => (child(resolver, file, first)?, rest),
        "self" => (file, rest),
        "std" | "core" | "alloc" if !is_own => return None,
        _ if is_own => (file, spec),
        _ => match crates(resolver).libraries.get(first) {
            Some(roots) => (resolver.files.nearest(file, roots.iter().copied())?, rest),
            // Before the 2018 edition, a `use` starts at the crate's root.
            None => (child(resolver, root(resolver, file), first)?, rest),
        },
    };
    Some((start, rest.split("::").filter(|part| !part.is_empty())))
}

pub fn child(resolver: &Resolver, file: FileId, child: &str) -> Option<FileId> {
    match child {
        "crate" => Some(root(resolver, file)),
        "super" => above(resolver, file),
        _ => {
            let spec = resolver.scope(file).module_called(child);
            if let Some(path) = spec.filter(|spec| spec.ends_with(".rs")) {
                return resolver.files.at(resolver.files.folder_of(file), path);
            }
            let stem = join(folder_of_children(resolver, file), child)?;
            (resolver.files.with_ending(&stem, &[".rs", "/mod.rs"]))
                .filter(|&found| found != file && !is_root(resolver, found))
        }
    }
}

fn is_root(resolver: &Resolver, file: FileId) -> bool {
    let path = resolver.files.path(file);
    let folder = parent(path);
    let has = |folder: &str, file: &str| resolver.files.at(folder, file).is_some();
    let is_target = TARGET_FOLDERS.contains(&name(folder))
        && (has(parent(folder), "Cargo.toml") || folder.ends_with("src/bin"))
        && owner(resolver, folder, file).is_none();
    matches!(name(path), "lib.rs" | "main.rs")
        || is_target
        || crates(resolver).roots.binary_search(&file).is_ok()
}

fn folder_of_children<'a>(resolver: &Resolver<'a>, file: FileId) -> &'a str {
    let path = resolver.files.path(file);
    match name(path) == "mod.rs" || is_root(resolver, file) {
        true => parent(path),
        false => path.trim_end_matches(".rs"),
    }
}

/// The file whose modules are in `folder`. Where a library and a program share it, the one that
/// declares `module`.
fn owner(resolver: &Resolver, folder: &str, module: FileId) -> Option<FileId> {
    let files = &resolver.files;
    let path = files.path(module);
    let called = name(path.trim_end_matches("/mod.rs").trim_end_matches(".rs"));
    let roots = &crates(resolver).roots;
    let usual = ["/mod.rs", ".rs", "/lib.rs", "/main.rs"]
        .into_iter()
        .filter_map(|end| files.with_ending(folder, &[end]));
    let mut candidates = usual.filter(|&it| it != module).peekable();
    let first = candidates.peek().copied();
    let named = std::iter::once_with(|| files.inside(folder))
        .flatten()
        .copied()
        .filter(|it| *it != module && roots.binary_search(it).is_ok());
    (candidates
        .chain(named)
        .find(|&it| resolver.scope(it).has(called)))
    .or(first)
}

fn above(resolver: &Resolver, file: FileId) -> Option<FileId> {
    if is_root(resolver, file) {
        return None;
    }
    // An inline module has a folder but no file.
    (ancestors(parent(folder_of_children(resolver, file)))).find_map(|folder| {
        let is_package = resolver.files.at(folder, "Cargo.toml").is_some();
        owner(resolver, folder, file)
            .map(Some)
            .or(is_package.then_some(None))
    })?
}

fn root(resolver: &Resolver, file: FileId) -> FileId {
    const MAX_DEPTH: usize = 32;
    let chain = std::iter::successors(Some(file), |&file| above(resolver, file));
    chain.take(MAX_DEPTH).last().unwrap_or(file)
}
