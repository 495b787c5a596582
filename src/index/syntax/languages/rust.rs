//! Rust.

use tree_sitter::Node;

use super::{Docs, Next, Rule, Spec, child, children, type_name};
use crate::index::syntax::walk::{Walk, first_line};
use crate::index::syntax::{Kind, Takes};

const MAX_USE_DEPTH: u32 = 16;

pub static RUST: Spec = Spec::new(
    || tree_sitter_rust::LANGUAGE.into(),
    rule,
    Docs::Marked(&["///", "/**"]),
    is_exported,
)
.with_paths("::", is_root);

fn rule(kind: &str) -> Rule {
    match kind {
        "identifier" | "field_identifier" | "crate" => Rule::Name,
        "type_identifier" => Rule::TypeName,
        "line_comment" | "block_comment" => Rule::Comment,
        "string_literal" | "raw_string_literal" => Rule::Skip,
        "inner_attribute_item" => Rule::Skip,
        "attribute_item" => Rule::Attribute,
        "function_item" | "function_signature_item" => Rule::Defines(Kind::Function),
        "struct_item" | "union_item" => Rule::Defines(Kind::Struct),
        "enum_item" => Rule::Defines(Kind::Enum),
        "enum_variant" => Rule::Defines(Kind::Variant),
        "field_declaration" => Rule::Defines(Kind::Field),
        "trait_item" => Rule::Defines(Kind::Trait),
        "type_item" | "associated_type" => Rule::Defines(Kind::Type),
        "const_item" | "static_item" => Rule::Defines(Kind::Constant),
        "macro_definition" => Rule::Defines(Kind::Macro),
        "impl_item" => Rule::Read(implementation),
        "mod_item" => Rule::Read(module),
        "macro_invocation" => Rule::Read(macro_call),
        "use_declaration" => Rule::Read(import),
        "extern_crate_declaration" => Rule::Read(extern_crate),
        "super" => Rule::Read(|walk, node| match inline_modules(walk).is_empty() {
            true => walk.mention(node, false),
            false => Next::Skip,
        }),
        _ => Rule::Enter,
    }
}

fn is_public(walk: &Walk, node: Node) -> bool {
    walk.text(node).starts_with("pub")
}

fn is_exported(walk: &Walk, node: Node, _: &str) -> bool {
    match node.kind() {
        "impl_item" | "enum_variant" => true,
        "macro_definition" => walk.attributes().contains("macro_export"),
        _ => is_public(walk, node) || walk.parent_kind() == Some(Kind::Trait),
    }
}

/// Any crate can be named with no `use`.
fn is_root(name: &str) -> bool {
    let is_number = name.starts_with(['i', 'u', 'f'])
        && (&name[1..] == "size" || name[1..].parse::<u8>().is_ok());
    name.starts_with(char::is_lowercase)
        && !is_number
        && !["str", "char", "bool", "clippy", "rustfmt"].contains(&name)
}

fn implementation(walk: &mut Walk, node: Node) -> Next {
    if let Some(target) = walk.field(node, "type") {
        walk.define_as(node, type_name(target), first_line(node), Kind::Impl);
    }
    Next::Enter
}

/// The `mod name { ... }` blocks around the node, outermost first.
fn inline_modules(walk: &Walk) -> Vec<String> {
    let mut names: Vec<String> = (walk.enclosing())
        .filter(|definition| definition.kind == Kind::Module)
        .map(|module| module.name.clone())
        .collect();
    names.reverse();
    names
}

/// `path` as it would be written at the top of the file.
fn from_top(walk: &Walk, path: &[&str]) -> String {
    let modules = inline_modules(walk);
    if modules.is_empty() || !matches!(path.first(), Some(&("self" | "super"))) {
        return path.join("::");
    }
    let mut base = vec!["self"];
    base.extend(modules.iter().map(String::as_str));
    let mut rest = path.strip_prefix(&["self"]).unwrap_or(path);
    while let (["super", after @ ..], true) = (rest, base.len() > 1) {
        base.pop();
        rest = after;
    }
    if rest.first() == Some(&"super") {
        base.clear();
    }
    [&base, rest].concat().join("::")
}

fn module(walk: &mut Walk, node: Node) -> Next {
    if let (Some(name), None) = (walk.field(node, "name"), node.child_by_field_name("body")) {
        let file = (walk.attributes().split_once("#[path"))
            .and_then(|(_, rest)| rest.split('"').nth(1))
            .map_or_else(|| from_top(walk, &["self", name]), String::from);
        walk.import(node, &file, Takes::Module, name, false);
    }
    walk.define_field(node, "name", Kind::Module)
}

/// Macros such as `cfg_if!` hold whole items, which the grammar sees only as tokens.
fn macro_call(walk: &mut Walk, node: Node) -> Next {
    let Some(tokens) = child(node, "token_tree").filter(|_| !walk.is_local()) else {
        return Next::Enter;
    };
    let mut inside = tokens.range();
    if !walk.text(tokens).starts_with('{') || tokens.has_error() {
        return Next::Enter;
    }
    inside.start_byte += 1;
    inside.start_point.column += 1;
    inside.end_byte -= 1;
    inside.end_point.column -= 1;
    walk.embedded(inside)
}

fn import(walk: &mut Walk, node: Node) -> Next {
    if let Some(tree) = node.child_by_field_name("argument") {
        use_tree(walk, tree, &[], is_public(walk, node), 0);
    }
    Next::Skip
}

fn use_tree<'s>(walk: &mut Walk<'s>, node: Node, prefix: &[&'s str], public: bool, depth: u32) {
    if depth > MAX_USE_DEPTH || prefix.len() > MAX_USE_DEPTH as usize {
        return;
    }
    let written = match node.kind() {
        "use_list" => "",
        "scoped_use_list" | "use_as_clause" => walk.field(node, "path").unwrap_or_default(),
        _ => walk.text(node),
    };
    let mut path = prefix.to_vec();
    let parts = written.split("::").map(str::trim);
    path.extend(parts.filter(|part| !part.is_empty()));
    if node.kind().ends_with("use_list") {
        for item in children(node.child_by_field_name("list").unwrap_or(node)) {
            use_tree(walk, item, &path, public, depth + 1);
        }
        return;
    }
    if path.len() > 1 && path.last() == Some(&"self") {
        path.pop();
    }
    let Some((&name, module)) = path.split_last() else {
        return;
    };
    let local = walk.field(node, "alias").unwrap_or(name);
    let (module, takes, local) = match name {
        "*" => (module, Takes::All, ""),
        _ if module.is_empty() || name == "super" => (&path[..], Takes::Module, local),
        _ => (module, Takes::Name(name.to_owned()), local),
    };
    walk.import(node, &from_top(walk, module), takes, local, public);
}

fn extern_crate(walk: &mut Walk, node: Node) -> Next {
    if let Some(name) = walk.field(node, "name") {
        let local = walk.field(node, "alias").unwrap_or(name);
        walk.import(node, name, Takes::Module, local, is_public(walk, node));
    }
    Next::Skip
}
