//! The layers of `ARCHITECTURE.md`: a module uses only those below it, and those beside it where no
//! circle results.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// Lowest first.
const LAYERS: [&[&str]; 8] = [
    &["config", "format", "state", "text", "tokens"],
    &["host"],
    &["ledger", "output", "prices", "shell"],
    &["index", "rank", "retrieve"],
    &[
        "compress",
        "guard",
        "housekeeping",
        "originals",
        "resume",
        "startup",
        "trap",
    ],
    &["policy"],
    &["bench", "doctor", "insight", "install", "lint", "report"],
    &["cli", "mcp"],
];

type Uses = BTreeMap<String, BTreeSet<String>>;

/// Adds the top-level modules that `tokens` name, in a module that is `depth` below the crate.
fn add_named(tokens: TokenStream, depth: usize, named: &mut BTreeSet<String>) {
    let is_colon = |tree: &TokenTree| matches!(tree, TokenTree::Punct(it) if it.as_char() == ':');
    let is_word = |tree: &TokenTree, word: &str| matches!(tree, TokenTree::Ident(it) if it == word);
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    for (at, tree) in trees.iter().enumerate() {
        if let TokenTree::Group(group) = tree {
            let is_module = at >= 2 && is_word(&trees[at - 2], "mod");
            add_named(group.stream(), depth + usize::from(is_module), named);
        }
        let steps = || {
            trees[..at]
                .rchunks_exact(3)
                .take_while(|step| is_colon(&step[1]) && is_colon(&step[2]))
        };
        let is_at_top = steps()
            .next()
            .is_some_and(|step| is_word(&step[0], "crate"))
            || steps()
                .take_while(|step| is_word(&step[0], "super"))
                .count()
                == depth;
        match tree {
            TokenTree::Ident(name) if is_at_top => drop(named.insert(name.to_string())),
            TokenTree::Group(list) if is_at_top => {
                let items: Vec<TokenTree> = list.stream().into_iter().collect();
                let items =
                    items.split(|tree| matches!(tree, TokenTree::Punct(it) if it.as_char() == ','));
                named.extend(items.filter_map(|item| Some(item.first()?.to_string())));
            }
            _ => {}
        }
    }
}

fn uses_of<'a>(files: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Uses {
    let mut uses = Uses::new();
    for (path, source) in files {
        let path = path.with_extension("");
        let module = path.iter().next().unwrap().to_str().unwrap();
        let depth = path.iter().filter(|part| *part != "mod").count();
        let named = uses.entry(module.to_owned()).or_default();
        add_named(source.parse().unwrap(), depth, named);
        named.remove(module);
    }
    uses
}

fn reaches(uses: &Uses, from: &str, to: &str, seen: &mut BTreeSet<String>) -> bool {
    let mut next = uses.get(from).into_iter().flatten();
    next.any(|next| next == to || (seen.insert(next.clone()) && reaches(uses, next, to, seen)))
}

fn faults(uses: &Uses) -> Vec<String> {
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let mut faults = Vec::new();
    for (module, used) in uses {
        if layer(module).is_none() {
            faults.push(format!("{module} is in no layer"));
            continue;
        }
        for other in used {
            if layer(other) > layer(module) {
                faults.push(format!("{module} uses {other}, which is above it"));
            } else if layer(other) == layer(module)
                && reaches(uses, other, module, &mut BTreeSet::new())
            {
                faults.push(format!("{module} is in a circle with {other}"));
            }
        }
    }
    faults
}

#[test]
fn every_module_keeps_to_its_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|end| end == "rs"))
        .filter(|path| *path != root.join("lib.rs") && *path != root.join("main.rs"))
        .map(|path| (fs::read_to_string(&path).unwrap(), path))
        .collect();
    let uses = uses_of(
        (files.iter()).map(|(source, path)| (path.strip_prefix(&root).unwrap(), source.as_str())),
    );
    assert_eq!(faults(&uses), [""; 0]);
    assert!(uses["policy"].contains("compress"));
}

#[test]
fn a_use_upwards_and_a_circle_are_found_however_they_are_written() {
    let files = [
        (
            "host/a.rs",
            "use crate::{text, policy::{self, cli}}; // crate::cli",
        ),
        (
            "ledger.rs",
            "fn f() { println!(\"crate::cli\", super::rank::f()) } mod tests { use super::mcp; }",
        ),
        ("config/mod.rs", "use crate::state::Dirs;"),
        ("state/a.rs", "use super::super::config; use super::cli;"),
        ("new.rs", ""),
    ];
    assert_eq!(
        faults(&uses_of(
            files.map(|(path, source)| (Path::new(path), source))
        )),
        [
            "config is in a circle with state",
            "host uses policy, which is above it",
            "ledger uses rank, which is above it",
            "new is in no layer",
            "state is in a circle with config",
        ]
    );
}
