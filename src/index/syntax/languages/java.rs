//! Java.

use tree_sitter::Node;

use super::{Docs, Next, Rule, Spec, child, is_shouted};
use crate::index::syntax::walk::Walk;
use crate::index::syntax::{Kind, Takes};

pub static JAVA: Spec = Spec::new(
    || tree_sitter_java::LANGUAGE.into(),
    rule,
    Docs::Marked(&["/**", "///"]),
    |_, node, _| (child(node, "modifiers").and_then(|words| child(words, "private"))).is_none(),
);

fn rule(kind: &str) -> Rule {
    match kind {
        "identifier" => Rule::Name,
        "type_identifier" => Rule::TypeName,
        "line_comment" | "block_comment" => Rule::Comment,
        "string_literal" => Rule::Skip,
        "lambda_expression" | "static_initializer" | "object_creation_expression" => Rule::Closure,
        "class_declaration" | "record_declaration" => Rule::Defines(Kind::Class),
        "interface_declaration" | "annotation_type_declaration" => Rule::Defines(Kind::Interface),
        "enum_declaration" => Rule::Defines(Kind::Enum),
        "enum_constant" => Rule::Defines(Kind::Variant),
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "annotation_type_element_declaration" => Rule::Defines(Kind::Method),
        "field_declaration" | "constant_declaration" => Rule::Read(field),
        "package_declaration" => Rule::Read(package),
        "import_declaration" => Rule::Read(import),
        _ => Rule::Enter,
    }
}

fn field(walk: &mut Walk, node: Node) -> Next {
    for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
        if let Some(name) = declarator.child_by_field_name("name") {
            let kind = match is_shouted(walk.text(name)) {
                true => Kind::Constant,
                false => Kind::Field,
            };
            walk.define(node, name, kind);
        }
    }
    Next::Enter
}

fn dotted<'s>(walk: &Walk<'s>, node: Node) -> &'s str {
    let name = child(node, "scoped_identifier").or_else(|| child(node, "identifier"));
    name.map_or("", |name| walk.text(name))
}

fn package(walk: &mut Walk, node: Node) -> Next {
    walk.parsed.package = dotted(walk, node).to_owned();
    Next::Skip
}

fn import(walk: &mut Walk, node: Node) -> Next {
    let path = dotted(walk, node);
    if child(node, "asterisk").is_some() {
        walk.import(node, path, Takes::All, "", false);
    } else if let Some((package, name)) = path.rsplit_once('.') {
        walk.import(node, package, Takes::Name(name.to_owned()), name, false);
    }
    Next::Skip
}
