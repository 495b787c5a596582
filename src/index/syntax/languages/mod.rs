//! The languages. Each is a [`Spec`]: a grammar, and what its kinds of node mean.

mod c;
mod go;
mod java;
mod python;
mod rust;
mod script;

use std::path::Path;
use std::sync::OnceLock;

use serde::Serialize;
use tree_sitter::Node;

use super::Kind;
use super::walk::Walk;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    TypeScript,
    Tsx,
    JavaScript,
    Rust,
    Go,
    Java,
    C,
    Cpp,
}

impl Language {
    /// By the end of the name, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?.to_str()?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" => Self::Python,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "java" => Self::Java,
            "c" => Self::C,
            // A `.h` may be either, and the C++ grammar reads both.
            "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "ipp" | "inl" => Self::Cpp,
            _ => return None,
        })
    }

    pub fn grammar(self) -> tree_sitter::Language {
        (self.spec().grammar)()
    }

    pub(super) fn spec(self) -> &'static Spec {
        match self {
            Self::Python => &python::PYTHON,
            Self::TypeScript => &script::TYPESCRIPT,
            Self::Tsx => &script::TSX,
            Self::JavaScript => &script::JAVASCRIPT,
            Self::Rust => &rust::RUST,
            Self::Go => &go::GO,
            Self::Java => &java::JAVA,
            Self::C => &c::C,
            Self::Cpp => &c::CPP,
        }
    }
}

pub struct Spec {
    pub grammar: fn() -> tree_sitter::Language,
    /// The rule for a kind of named node.
    pub rule: fn(&str) -> Rule,
    pub docs: Docs,
    /// Whether the definition that a node makes of a name is visible outside what encloses it.
    pub is_exported: fn(&Walk, Node, &str) -> bool,
    /// A list of exports hides what it leaves out.
    pub export_list_is_whole: bool,
    /// What joins the parts of a path to a module's member.
    pub separator: &'static str,
    /// Whether such a path can start with this name without an import.
    pub is_root: fn(&str) -> bool,
    by_id: OnceLock<Vec<Rule>>,
}

impl Spec {
    const fn new(
        grammar: fn() -> tree_sitter::Language,
        rule: fn(&str) -> Rule,
        docs: Docs,
        is_exported: fn(&Walk, Node, &str) -> bool,
    ) -> Self {
        Self {
            grammar,
            rule,
            docs,
            is_exported,
            export_list_is_whole: false,
            separator: ".",
            is_root: |_| false,
            by_id: OnceLock::new(),
        }
    }

    const fn with_whole_export_list(mut self) -> Self {
        self.export_list_is_whole = true;
        self
    }

    const fn with_paths(mut self, separator: &'static str, is_root: fn(&str) -> bool) -> Self {
        self.separator = separator;
        self.is_root = is_root;
        self
    }

    pub fn rules_by_id(&self) -> &[Rule] {
        self.by_id.get_or_init(|| {
            let grammar = (self.grammar)();
            let rule = |id| match grammar.node_kind_for_id(id) {
                Some(kind) if grammar.node_kind_is_named(id) => (self.rule)(kind),
                _ => Rule::Skip,
            };
            (0..grammar.node_kind_count() as u16).map(rule).collect()
        })
    }
}

/// Which comments document the definition after them.
#[derive(Clone, Copy)]
pub enum Docs {
    /// None: the documentation is in the body.
    Inside,
    /// Those that start with one of these, however far above.
    Marked(&'static [&'static str]),
    /// Any, with no blank line between.
    Adjacent,
}

/// What a kind of node means.
#[derive(Clone, Copy)]
pub enum Rule {
    /// Nothing of its own, but its children may.
    Enter,
    Skip,
    Comment,
    /// It belongs to the definition after it.
    Attribute,
    /// It belongs to the definitions directly in it, as `export` and `template` do.
    Wrapper,
    /// A function with no name.
    Closure,
    Name,
    TypeName,
    /// It defines what its `name` field holds.
    Defines(Kind),
    /// It takes a closer look.
    Read(fn(&mut Walk, Node) -> Next),
}

/// What to make of a node's children.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Enter,
    Skip,
    /// The rule has visited them itself.
    Visited,
    /// As [`Rule::Wrapper`].
    Wrap,
    /// The same, and they are exported.
    Export,
    /// As [`Rule::Closure`].
    Local,
}

fn children(node: Node) -> Vec<Node> {
    (node.named_children(&mut node.walk()))
        .filter(|child| !child.is_extra())
        .collect()
}

fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    (node.children(&mut node.walk())).find(|child| child.kind() == kind)
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '`'])
}

/// `Stack` for `*Stack[T]`, `&'a mut m::Stack<T>` and `dyn Stack`.
fn type_name(text: &str) -> &str {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let first_word = text.find(is_word).unwrap_or(0);
    let end = text[first_word..].find(['<', '[', '(', '+', ',', ';']);
    let path = &text[..end.map_or(text.len(), |end| first_word + end)];
    (path.rsplit(|c| !is_word(c)))
        .find(|word| !word.is_empty() && !["mut", "dyn"].contains(word))
        .unwrap_or(text)
}

/// Upper case marks a constant where the language has no word for one.
fn is_shouted(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}
