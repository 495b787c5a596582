//! Python.

use std::ops::Range;

use tree_sitter::Node;

use super::{Docs, Next, Rule, Spec, child, children, is_shouted, type_name, unquoted};
use crate::index::syntax::walk::{Walk, first_line};
use crate::index::syntax::{Kind, Takes};

pub static PYTHON: Spec = Spec::new(
    || tree_sitter_python::LANGUAGE.into(),
    rule,
    Docs::Inside,
    |_, _, name| !name.starts_with('_'),
)
.with_whole_export_list();

fn rule(kind: &str) -> Rule {
    match kind {
        "identifier" => Rule::Name,
        "comment" | "line_continuation" => Rule::Comment,
        "string_content" | "future_import_statement" => Rule::Skip,
        "decorated_definition" => Rule::Wrapper,
        "module" => Rule::Read(module),
        "function_definition" => Rule::Read(|walk, node| documented(walk, node, Kind::Function)),
        "class_definition" => Rule::Read(|walk, node| documented(walk, node, Kind::Class)),
        "type_alias_statement" => Rule::Read(type_alias),
        "assignment" | "augmented_assignment" => Rule::Read(assignment),
        "import_statement" | "import_from_statement" => Rule::Read(import),
        _ => Rule::Enter,
    }
}

fn docstring(body: Node) -> Option<Range<usize>> {
    let first = (body.named_children(&mut body.walk())).find(|child| !child.is_extra())?;
    Some(child(child(first, "string")?, "string_content")?.byte_range())
}

fn module(walk: &mut Walk, node: Node) -> Next {
    walk.headers.extend(docstring(node));
    Next::Enter
}

fn documented(walk: &mut Walk, node: Node, kind: Kind) -> Next {
    if walk.parent_kind().is_none()
        && let Some(doc) = node.child_by_field_name("body").and_then(docstring)
    {
        walk.document(walk.parsed.definitions.len(), doc);
    }
    walk.define_field(node, "name", kind)
}

fn type_alias(walk: &mut Walk, node: Node) -> Next {
    // The grammar also takes `type(x).y = z` for an alias.
    if let Some(left) = walk
        .field(node, "left")
        .filter(|left| !left.starts_with('('))
    {
        walk.define_as(node, type_name(left), first_line(node), Kind::Type);
    }
    Next::Enter
}

fn assignment(walk: &mut Walk, node: Node) -> Next {
    if walk.parent_kind().is_some_and(|kind| kind != Kind::Class) {
        return Next::Enter;
    }
    if walk.field(node, "left") == Some("__all__") {
        let items = node.child_by_field_name("right").map(children);
        for item in items
            .iter()
            .flatten()
            .filter(|item| item.kind() == "string")
        {
            let name = unquoted(walk.text(*item));
            walk.exports.push((name, name));
        }
    }
    // In `a = b = 1` the second assignment is the first one's value.
    let chain = std::iter::successors(Some(node), |link| link.child_by_field_name("right"));
    for link in chain.take_while(|link| link.kind() == "assignment") {
        let names = match link.child_by_field_name("left") {
            Some(left) if left.kind().contains("pattern") => children(left),
            left => left.into_iter().collect(),
        };
        for name in names.into_iter().filter(|name| name.kind() == "identifier") {
            let kind = match is_shouted(walk.text(name)) {
                true => Kind::Constant,
                false => Kind::Variable,
            };
            walk.define(node, name, kind);
        }
    }
    Next::Local
}

fn import(walk: &mut Walk, node: Node) -> Next {
    let from = walk.field(node, "module_name");
    if let (Some(from), Some(_)) = (from, child(node, "wildcard_import")) {
        walk.import(node, from, Takes::All, "", true);
    }
    for item in node.children_by_field_name("name", &mut node.walk()) {
        let name = walk.field(item, "name").unwrap_or(walk.text(item));
        let alias = walk.field(item, "alias");
        let takes = from.map_or(Takes::Module, |_| Takes::Name(name.to_owned()));
        // `import x as x` is how typed code marks a re-export.
        let reexport = alias == Some(name);
        walk.import(
            node,
            from.unwrap_or(name),
            takes,
            alias.unwrap_or(name),
            reexport,
        );
    }
    Next::Skip
}
