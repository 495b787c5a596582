//! Where a Python module is.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::files::{ancestors, join, name, parent};
use super::names::Place;
use super::{FileId, Resolver};

const ENDINGS: [&str; 4] = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];
/// Folders that projects put on the import path.
const SOURCE_FOLDERS: [&str; 3] = ["src", "lib", "python"];

#[derive(Default)]
pub struct Cache {
    /// The `__init__.py` of each package that can be installed, by the package's name.
    installable: OnceLock<FxHashMap<String, Vec<FileId>>>,
}

pub fn module<'a>(resolver: &Resolver<'a>, file: FileId, spec: &str) -> Option<Place<'a>> {
    let files = &resolver.files;
    let dotted = spec.trim_start_matches('.');
    let folders = ancestors(files.folder_of(file));
    if let Some(up) = (spec.len() - dotted.len()).checked_sub(1) {
        return inside(resolver, folders.clone().nth(up)?, dotted);
    }
    // A package's own folder is not on the import path, so its `json.py` does not hide the real one.
    let roots =
        folders.filter(|folder| folder.is_empty() || files.at(folder, "__init__.py").is_none());
    let mut without_init = None;
    for root in roots {
        match inside(resolver, root, dotted) {
            Some(Place::File(found)) if found != file => return Some(Place::File(found)),
            Some(folder @ Place::Folder(_)) => without_init = without_init.or(Some(folder)),
            _ => {}
        }
    }
    let top = dotted.split('.').next()?;
    let installed = (resolver
        .python
        .installable
        .get_or_init(|| installable(resolver))
        .get(top))
    .and_then(|inits| files.nearest(file, inits.iter().copied()))
    .and_then(|init| inside(resolver, parent(files.folder_of(init)), dotted));
    (installed.or_else(|| inside(resolver, "src", dotted))).or(without_init)
}

fn installable(resolver: &Resolver) -> FxHashMap<String, Vec<FileId>> {
    let files = &resolver.files;
    let mut packages = FxHashMap::<_, Vec<_>>::default();
    for &init in files.named("__init__.py") {
        let package = files.folder_of(init);
        let root = parent(package);
        let has = |file: &str| files.at(root, file).is_some();
        let is_root = SOURCE_FOLDERS.contains(&name(root))
            || ["pyproject.toml", "setup.py", "setup.cfg", "manage.py"]
                .into_iter()
                .any(has);
        if is_root && !has("__init__.py") {
            packages
                .entry(name(package).to_owned())
                .or_default()
                .push(init);
        }
    }
    packages
}

/// The module at a dotted path from a folder.
pub fn inside<'a>(resolver: &Resolver<'a>, folder: &str, dotted: &str) -> Option<Place<'a>> {
    let files = &resolver.files;
    let stem = join(folder, &dotted.replace('.', "/"))?;
    let holds_python =
        |folder: &&str| (files.inside(folder).iter()).any(|&it| files.path(it).ends_with(".py"));
    (files.with_ending(&stem, &ENDINGS).map(Place::File))
        .or_else(|| files.folder(&stem).filter(holds_python).map(Place::Folder))
}

pub fn child<'a>(resolver: &Resolver<'a>, file: FileId, child: &str) -> Option<Place<'a>> {
    let path = resolver.files.path(file);
    (name(path).starts_with("__init__.")).then(|| inside(resolver, parent(path), child))?
}
