//! Kotlin, which shares its packages with Java.

use tree_sitter::Node;

use super::layout::in_quotes;
use super::{Layout, Next, Rule, Spec};
use super::{child, children, is_upper_case, java, type_name};
use crate::index::syntax::{Kind, Takes, Walk, first_line};

pub static KOTLIN: Spec = Spec {
    is_exported: |walk, node, _| !has_modifier(walk, node, "private"),
    layout: Layout {
        closer: "}",
        in_string: |source| in_quotes(source, r#"""""#),
        ..Layout::BRACES
    },
    modules: java::MODULES,
    ..Spec::new(
        "Kotlin",
        &["kt", "kts"],
        || tree_sitter_kotlin_ng::LANGUAGE.into(),
        rule,
    )
};

fn rule(kind: &str) -> Rule {
    match kind {
        "identifier" => Rule::Name,
        "line_comment" | "block_comment" => Rule::Comment,
        "lambda_literal"
        | "anonymous_function"
        | "anonymous_initializer"
        | "object_literal"
        | "getter"
        | "setter"
        | "block" => Rule::Closure,
        "class_declaration" => Rule::Read(class),
        "object_declaration" => Rule::Defines(Kind::Class),
        "companion_object" => {
            Rule::Read(|walk, node| by_keyword(walk, node, "companion", "Companion", Kind::Class))
        }
        "secondary_constructor" => Rule::Read(|walk, node| {
            by_keyword(walk, node, "constructor", "constructor", Kind::Method)
        }),
        "type_alias" => Rule::Read(|walk, node| walk.define_field(node, "type", Kind::Type)),
        "enum_entry" => {
            Rule::Read(|walk, node| define(walk, node, child(node, "identifier"), Kind::Variant))
        }
        "function_declaration" => Rule::Read(|walk, node| {
            define(walk, node, node.child_by_field_name("name"), Kind::Function)
        }),
        "property_declaration" => Rule::Read(property),
        "class_parameter" => Rule::Read(|walk, node| {
            let is_property = child(node, "val").or_else(|| child(node, "var"));
            define(
                walk,
                node,
                is_property.and(child(node, "identifier")),
                Kind::Field,
            )
        }),
        "package_header" => Rule::Read(|walk, node| {
            walk.set_package(dotted(walk, node));
            Next::Skip
        }),
        "import" => Rule::Read(import),
        _ => Rule::Enter,
    }
}

fn has_modifier(walk: &Walk, node: Node, word: &str) -> bool {
    (child(node, "modifiers").into_iter().flat_map(children)).any(|it| walk.text(it) == word)
}

fn class(walk: &mut Walk, node: Node) -> Next {
    let kind = match child(node, "interface") {
        Some(_) => Kind::Interface,
        None if has_modifier(walk, node, "enum") => Kind::Enum,
        None => Kind::Class,
    };
    walk.define_field(node, "name", kind)
}

/// Defines what may have no name of its own.
fn by_keyword(walk: &mut Walk, node: Node, keyword: &str, otherwise: &str, kind: Kind) -> Next {
    let line = first_line(child(node, keyword).unwrap_or(node));
    walk.define_as(
        node,
        walk.field(node, "name").unwrap_or(otherwise),
        line,
        kind,
    );
    Next::Enter
}

/// An extension at the top of a file, such as `fun List<T>.total()`, is `total` of `List`.
fn define(walk: &mut Walk, node: Node, name: Option<Node>, kind: Kind) -> Next {
    let Some(name) = name else {
        return Next::Enter;
    };
    let is_extension = walk.parent().is_none() && walk.source[..name.start_byte()].ends_with('.');
    let receiver = children(node)
        .into_iter()
        .find(|it| is_extension && it.kind().ends_with("_type"));
    let receiver = receiver.map_or("", |it| type_name(walk.text(it)));
    if let Some(definition) = walk.define(node, name, kind) {
        definition.nest_in(receiver);
    }
    Next::Enter
}

fn property(walk: &mut Walk, node: Node) -> Next {
    let is_member = node
        .parent()
        .is_some_and(|it| it.kind().ends_with("class_body"));
    if walk.is_local() && !is_member {
        return Next::Enter;
    }
    for variable in children(child(node, "multi_variable_declaration").unwrap_or(node)) {
        let name =
            child(variable, "identifier").filter(|_| variable.kind() == "variable_declaration");
        let kind = match name.is_some_and(|name| is_upper_case(walk.text(name))) {
            true => Kind::Constant,
            false => Kind::Variable,
        };
        define(walk, node, name, kind);
    }
    Next::Enter
}

fn dotted<'s>(walk: &Walk<'s>, node: Node) -> &'s str {
    child(node, "qualified_identifier").map_or("", |it| walk.text(it))
}

fn import(walk: &mut Walk, node: Node) -> Next {
    let path = dotted(walk, node);
    if child(node, "*").is_some() {
        walk.import(node, path, Takes::All, "", false);
    } else if let Some((package, name)) = path.rsplit_once('.') {
        let local = child(node, "identifier").map_or(name, |alias| walk.text(alias));
        walk.import(node, package, Takes::Name(name.to_owned()), local, false);
    }
    Next::Skip
}
