//! The declarations of a name in one file.

use anyhow::{Context, Result, bail, ensure};

use super::{Excerpt, Slice, isolate, python};
use crate::index::syntax::{self, Definition, Kind, Language, Parsed};
use crate::text;

const SUGGESTIONS: usize = 5;

/// A name as asked for: `price`, `Order.price`, `Order::price` or `price()`.
pub(super) struct Wanted(String);

impl Wanted {
    pub fn new(name: &str) -> Self {
        let name = name.trim();
        let bare = name
            .strip_suffix("()")
            .filter(|bare| !bare.ends_with("operator"));
        Self(bare.unwrap_or(name).replace("::", "."))
    }

    /// The part after the last dot.
    pub fn last(&self) -> &str {
        self.0.rsplit('.').next().unwrap_or_default()
    }

    /// How far a definition is from this name, if it answers to it at all. Less is nearer.
    pub fn distance(&self, definition: &Definition) -> Option<(bool, u8, bool)> {
        let owners = self.0.strip_suffix(&definition.name)?;
        let owners = if owners.is_empty() {
            owners
        } else {
            owners.strip_suffix('.')?
        };
        let mut scope = definition.scope.split('.');
        let is_within =
            owners.is_empty() || owners.split('.').all(|owner| scope.any(|it| it == owner));
        let is_constructor = definition.scope.rsplit('.').next() == Some(&definition.name);
        let steps = match definition.scope.strip_suffix(owners) {
            Some("") if !definition.local || !owners.is_empty() => 0,
            Some(_) if !is_constructor || !owners.is_empty() => 1,
            _ => 2,
        };
        is_within.then_some((
            definition.kind == Kind::Impl,
            steps,
            definition.local && steps > 0,
        ))
    }

    /// Whether a definition's name is near enough to be worth weighing as a suggestion.
    pub fn resembles(&self, definition: &Definition) -> bool {
        let (a, b) = (text::head(self.last(), 200), &definition.name);
        strsim::jaro(&a.to_lowercase(), &b.to_lowercase()) > 0.7
    }

    /// Those of `definitions` that are nearest.
    fn among(&self, definitions: impl Iterator<Item = Definition>) -> Vec<Definition> {
        let mut found: Vec<_> = definitions
            .filter(|it| self.distance(it).is_some())
            .collect();
        let nearest = found.iter().filter_map(|it| self.distance(it)).min();
        found.retain(|it| self.distance(it) == nearest);
        found
    }

    /// A sentence with the names that may have been meant, if there are any.
    pub fn suggestions(&self, definitions: impl Iterator<Item = Definition>) -> String {
        let mut names: Vec<(String, String)> = (definitions.filter(|it| it.kind != Kind::Impl))
            .map(|it| {
                (
                    if self.0.contains('.') {
                        it.qualified()
                    } else {
                        it.name.clone()
                    },
                    it.qualified(),
                )
            })
            .collect();
        names.sort_unstable();
        let nearest = text::nearest(&self.0, names.iter().map(|it| it.0.as_str()), SUGGESTIONS);
        let full =
            |key: &&str| text::one_line(&names[names.partition_point(|it| it.0.as_str() < *key)].1);
        match nearest.iter().map(full).collect::<Vec<_>>().join(", ") {
            list if list.is_empty() => list,
            list => format!("; nearest: {list}"),
        }
    }
}

impl std::fmt::Display for Wanted {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "`{}`", text::one_line(text::head(&self.0, 200)))
    }
}

/// A file, parsed just now.
pub struct Declarations<'a> {
    path: &'a str,
    source: &'a str,
    language: Language,
    parsed: Parsed,
}

impl<'a> Declarations<'a> {
    pub fn of(path: &'a str, source: &'a str) -> Result<Self> {
        let shown = text::one_line(path);
        let language = Language::of(path).with_context(|| {
        format!("{shown} is not Python, TypeScript, JavaScript, Rust, Go, Java, C or C++; `lines` reads any text")
    })?;
        let mut parsed = syntax::parse(language, source);
        if parsed.has_errors && language == Language::Python {
            let again = python::reindented(source).map(|it| syntax::parse(language, &it));
            parsed = (again.filter(|it| !it.has_errors && !it.abandoned)).unwrap_or(parsed);
        }
        ensure!(
            !parsed.abandoned,
            "{shown} is too large or too slow to parse; `lines` can read it"
        );
        Ok(Self {
            path,
            source,
            language,
            parsed,
        })
    }

    /// Every declaration of `name`, with its doc comment, decorators and attributes.
    pub fn named(&self, name: &str) -> Result<Excerpt> {
        let Self {
            path,
            source,
            language,
            ref parsed,
        } = *self;
        let (shown, wanted) = (text::one_line(path), Wanted::new(name));
        ensure!(
            !wanted.0.is_empty(),
            "give the name of a declaration, such as Order.price"
        );
        let mut found = match parsed.has_errors {
            true => {
                wanted.among(isolate::named(language, source, parsed, wanted.last()).into_iter())
            }
            false => Vec::new(),
        };
        if found.is_empty() {
            found = wanted.among(
                parsed
                    .definitions
                    .iter()
                    .filter(|it| wanted.distance(it).is_some())
                    .cloned(),
            );
        }
        if found.is_empty() {
            bail!(
                "{shown} does not declare {wanted}{}",
                wanted.suggestions(parsed.definitions.iter().cloned())
            );
        }
        found.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
        let slice = |it: Definition| Slice {
            name: Some(it.qualified()),
            kind: Some(it.kind),
            start: it.start as usize,
            end: it.end as usize,
            approximate: it.has_errors,
            text: String::new(),
        };
        Ok(Excerpt::new(
            path,
            source,
            found.into_iter().map(slice).collect(),
        ))
    }
}
