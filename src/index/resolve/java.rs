//! Where a Java class is: in a file of its name, under folders named after its package.

use super::files::ancestors;
use super::{FileId, Resolver};
use crate::index::syntax::{Import, Parsed, Takes};

/// The file of a class, or of the class around a nested class or a static member.
fn class(resolver: &Resolver, file: FileId, parsed: &Parsed, qualified: &str) -> Option<FileId> {
    let files = &resolver.files;
    let own_root = (files
        .folder_of(file)
        .strip_suffix(&parsed.package.replace('.', "/")))
    .map(|root| root.trim_end_matches('/'));
    ancestors(&qualified.replace('.', "/"))
        .filter(|path| path.contains('/'))
        .find_map(|path| {
            let tail = format!("{path}.java");
            (own_root.and_then(|root| files.at(root, &tail)))
                .or_else(|| files.ending_in(file, &tail))
        })
}

/// The names that a file uses and that could be classes from elsewhere.
fn unbound(parsed: &Parsed) -> impl Iterator<Item = &str> {
    let imported: rustc_hash::FxHashSet<&str> =
        (parsed.imports.iter().map(|it| it.local.as_str())).collect();
    (parsed.references.iter().map(|it| it.name.as_str()))
        .filter(move |name| name.starts_with(char::is_uppercase) && !imported.contains(name))
}

pub fn imported(
    resolver: &Resolver,
    file: FileId,
    import: &Import,
    parsed: &Parsed,
) -> Vec<FileId> {
    let find = |name: &str| class(resolver, file, parsed, &format!("{}.{name}", import.module));
    match &import.takes {
        Takes::Name(name) => Vec::from_iter(find(name)),
        _ => match class(resolver, file, parsed, &import.module) {
            Some(with_static_members) => vec![with_static_members],
            None => (unbound(parsed)
                .filter(|name| exists(resolver, name))
                .filter_map(find))
            .collect(),
        },
    }
}

fn exists(resolver: &Resolver, class: &str) -> bool {
    !resolver.files.named(&format!("{class}.java")).is_empty()
}

pub fn siblings(resolver: &Resolver, file: FileId, parsed: &Parsed) -> Vec<FileId> {
    let folder = resolver.files.folder_of(file);
    (unbound(parsed).filter(|name| exists(resolver, name)))
        .filter_map(|name| {
            // Tests share a package with the code that they test, but not a folder.
            (resolver.files.at(folder, &format!("{name}.java"))).or_else(|| {
                class(
                    resolver,
                    file,
                    parsed,
                    &format!("{}.{name}", parsed.package),
                )
                .filter(|_| !parsed.package.is_empty())
            })
        })
        .collect()
}
