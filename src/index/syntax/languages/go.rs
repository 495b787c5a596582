//! Go.

use tree_sitter::Node;

use super::{Docs, Next, Rule, Spec, child, type_name, unquoted};
use crate::index::syntax::walk::Walk;
use crate::index::syntax::{Kind, Takes};

pub static GO: Spec = Spec::new(
    || tree_sitter_go::LANGUAGE.into(),
    rule,
    Docs::Adjacent,
    |_, _, name| name.starts_with(char::is_uppercase),
);

fn rule(kind: &str) -> Rule {
    match kind {
        "identifier" | "field_identifier" | "package_identifier" => Rule::Name,
        "type_identifier" => Rule::TypeName,
        "comment" => Rule::Comment,
        "interpreted_string_literal" | "raw_string_literal" => Rule::Skip,
        "func_literal" => Rule::Closure,
        "function_declaration" => Rule::Defines(Kind::Function),
        "method_elem" => Rule::Defines(Kind::Method),
        "field_declaration" => Rule::Defines(Kind::Field),
        "type_alias" => Rule::Defines(Kind::Type),
        "const_spec" => Rule::Defines(Kind::Constant),
        "var_spec" => Rule::Defines(Kind::Variable),
        "type_declaration" | "const_declaration" | "var_declaration" => Rule::Read(declaration),
        "type_spec" => Rule::Read(named_type),
        "method_declaration" => Rule::Read(method),
        "package_clause" => Rule::Read(package),
        "import_spec" => Rule::Read(import),
        _ => Rule::Enter,
    }
}

/// In a bracketed group each name has its own comment and lines.
fn declaration(_: &mut Walk, node: Node) -> Next {
    child(node, "(").map_or(Next::Wrap, |_| Next::Enter)
}

fn named_type(walk: &mut Walk, node: Node) -> Next {
    let kind = match node.child_by_field_name("type").map(|body| body.kind()) {
        Some("struct_type") => Kind::Struct,
        Some("interface_type") => Kind::Interface,
        _ => Kind::Type,
    };
    walk.define_field(node, "name", kind)
}

fn method(walk: &mut Walk, node: Node) -> Next {
    let receiver = (node.child_by_field_name("receiver"))
        .and_then(|list| walk.field(child(list, "parameter_declaration")?, "type"));
    if let Some(name) = node.child_by_field_name("name")
        && let Some(method) = walk.define(node, name, Kind::Method)
    {
        method.scope = type_name(receiver.unwrap_or_default()).to_owned();
    }
    Next::Enter
}

fn package(walk: &mut Walk, node: Node) -> Next {
    if let Some(name) = child(node, "package_identifier") {
        walk.parsed.package = walk.text(name).to_owned();
    }
    Next::Skip
}

fn import(walk: &mut Walk, node: Node) -> Next {
    let path = unquoted(walk.field(node, "path").unwrap_or_default());
    match walk.field(node, "name").unwrap_or_else(|| usual_name(path)) {
        "." => walk.import(node, path, Takes::All, "", false),
        local => walk.import(node, path, Takes::Module, local, false),
    }
    Next::Skip
}

/// `yaml` for `x/yaml/v3`, `x/yaml.v3` and `x/go-yaml`.
fn usual_name(path: &str) -> &str {
    let is_version =
        |part: &str| (part.strip_prefix('v')).is_some_and(|n| n.parse::<u8>().is_ok_and(|n| n > 1));
    (path.rsplit(['/', '.', '-']))
        .find(|part| !is_version(part) && *part != "go")
        .unwrap_or(path)
}
