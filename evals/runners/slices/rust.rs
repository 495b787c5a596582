//! Where `syn` puts each declaration of a Rust file.

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{ForeignItem, Ident, ImplItem, Item, TraitItem, Type};

use crate::exact::Declaration;

#[derive(Default)]
struct Visitor {
    scope: Vec<String>,
    found: Vec<Declaration>,
}

pub fn declarations(source: &str) -> Option<Vec<Declaration>> {
    let mut visitor = Visitor::default();
    let file = syn::parse_file(source).ok();
    file.iter().for_each(|file| visitor.visit_file(file));
    proc_macro2::extra::invalidate_current_thread_spans();
    file.map(|_| visitor.found)
}

impl Visitor {
    fn declare(
        &mut self,
        name: Option<&Ident>,
        node: &impl Spanned,
        inside: impl FnOnce(&mut Self),
    ) {
        let depth = self.scope.len();
        if let Some(name) = name.filter(|name| *name != "_") {
            self.scope.push(name.to_string());
            let span = node.span();
            (self.found).push((self.scope.join("."), span.start().line, span.end().line));
        }
        inside(self);
        self.scope.truncate(depth);
    }
}

fn type_name(target: &Type) -> Option<String> {
    match target {
        Type::Path(it) => Some(it.path.segments.last()?.ident.to_string()),
        Type::Reference(it) => type_name(&it.elem),
        _ => None,
    }
}

impl Visit<'_> for Visitor {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Const(it) => Some(&it.ident),
            Item::Enum(it) => Some(&it.ident),
            Item::Fn(it) => Some(&it.sig.ident),
            Item::Macro(it) => it.ident.as_ref(),
            Item::Mod(it) => Some(&it.ident),
            Item::Static(it) => Some(&it.ident),
            Item::Struct(it) => Some(&it.ident),
            Item::Trait(it) => Some(&it.ident),
            Item::Type(it) => Some(&it.ident),
            Item::Union(it) => Some(&it.ident),
            _ => None,
        };
        self.declare(name, item, |visitor| visit::visit_item(visitor, item));
    }

    /// The members of a tuple, a slice or a trait object have no `Type.method` to ask for.
    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if let Some(name) = type_name(&item.self_ty) {
            self.scope.push(name);
            visit::visit_item_impl(self, item);
            self.scope.pop();
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        let name = match item {
            ImplItem::Const(it) => Some(&it.ident),
            ImplItem::Fn(it) => Some(&it.sig.ident),
            ImplItem::Type(it) => Some(&it.ident),
            _ => None,
        };
        self.declare(name, item, |visitor| visit::visit_impl_item(visitor, item));
    }

    fn visit_trait_item(&mut self, item: &TraitItem) {
        let name = match item {
            TraitItem::Const(it) => Some(&it.ident),
            TraitItem::Fn(it) => Some(&it.sig.ident),
            TraitItem::Type(it) => Some(&it.ident),
            _ => None,
        };
        self.declare(name, item, |visitor| visit::visit_trait_item(visitor, item));
    }

    fn visit_foreign_item(&mut self, item: &ForeignItem) {
        let name = match item {
            ForeignItem::Fn(it) => Some(&it.sig.ident),
            ForeignItem::Static(it) => Some(&it.ident),
            _ => None,
        };
        self.declare(name, item, |_| {});
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.declare(Some(&variant.ident), variant, |visitor| {
            visit::visit_variant(visitor, variant)
        });
    }

    fn visit_field(&mut self, field: &syn::Field) {
        self.declare(field.ident.as_ref(), field, |_| {});
    }
}
