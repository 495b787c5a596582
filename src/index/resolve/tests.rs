//! Small projects, and the edges of their first file.

use super::*;
use crate::index::syntax::parse;

/// The first file's edges as `path via`, and then its external modules.
fn links(project: &[(&str, &str)]) -> String {
    let facts = |file: FileId| {
        let (path, source) = project[file as usize];
        Some(parse(Language::of(path)?, source))
    };
    let read = |path: &str| Some(project.iter().find(|it| it.0 == path).unwrap().1.to_owned());
    let links = Resolver::new(project.iter().map(|it| it.0), &facts, &read).links(0);
    let edges =
        (links.edges.iter()).map(|edge| format!("{} {:?}", project[edge.to as usize].0, edge.via));
    edges.chain(links.external).collect::<Vec<_>>().join(", ")
}

#[test]
fn python_follows_a_package_in_a_src_layout_to_the_definition() {
    let project = [
        (
            "tests/test_a.py",
            "import json\nfrom shop.db import models\nfrom shop import tax\nmodels.Field()",
        ),
        ("src/shop/__init__.py", "from . import tax"),
        ("src/shop/json.py", ""),
        ("src/shop/tax.py", ""),
        ("src/shop/db/__init__.py", ""),
        (
            "src/shop/db/models/__init__.py",
            "from .base import Model\nfrom shop.db.models.fields import *",
        ),
        ("src/shop/db/models/base.py", "class Model: pass"),
        ("src/shop/db/models/fields.py", "class Field: pass"),
    ];
    assert_eq!(
        links(&project),
        "src/shop/tax.py Import, src/shop/db/models/__init__.py Import, src/shop/db/models/fields.py Hub, json"
    );
}

#[test]
fn python_relative_imports_and_packages_without_init() {
    let project = [
        (
            "app/api/__init__.py",
            "from ..core import util\nfrom .views import show\nfrom ..... import nothing",
        ),
        ("app/core/util.py", ""),
        ("app/api/views.py", "def show(): pass"),
    ];
    assert_eq!(
        links(&project),
        "app/core/util.py Reexport, app/api/views.py Reexport, ....."
    );
}

#[test]
fn hubs_that_export_each_other_end() {
    let project = [
        ("main.ts", "import { lost, found } from './a'"),
        ("a.ts", "export * from './b'"),
        ("b.ts", "export * from './a'; export * from './c'"),
        ("c.ts", "export const found = 1"),
    ];
    assert_eq!(links(&project), "a.ts Import, c.ts Hub");
}

#[test]
fn typescript_aliases_come_from_a_commented_base_config() {
    let project = [
        (
            "web/src/main.ts",
            "import { Button } from '@ui'; import x from '@app/x.js'; import 'lib/y'; import 'react'",
        ),
        (
            "web/tsconfig.json",
            "{ \"extends\": \"../base\", // shared\n}",
        ),
        (
            "base.json",
            r#"{"extends": "./web", "compilerOptions": {"baseUrl": "web", "paths": {"@*": ["no/*"], "@app/*": ["src/*"], "@ui": ["ui"],}}}"#,
        ),
        (
            "web/ui/index.ts",
            "export { default as Button } from './Button'",
        ),
        ("web/ui/Button.tsx", "export default function Button() {}"),
        ("web/src/x.ts", ""),
        ("web/lib/y.js", ""),
    ];
    assert_eq!(
        links(&project),
        "web/ui/index.ts Import, web/ui/Button.tsx Hub, web/src/x.ts Import, web/lib/y.js Import, react"
    );
}

#[test]
fn workspace_packages_lead_to_their_sources() {
    let project = [
        (
            "apps/web/main.js",
            "const core = require('@shop/core'); core.pay(); require('@shop/core/tax/vat'); require('#env')",
        ),
        (
            "apps/web/package.json",
            r##"{"imports": {"#env": "./env.js"}}"##,
        ),
        ("apps/web/env.js", ""),
        (
            "packages/core/package.json",
            r#"{"name": "@shop/core", "exports": {".": {"import": "./dist/esm/main.js"}, "./tax/*": "./dist/rates/*.js"}}"#,
        ),
        (
            "packages/core/src/main.ts",
            "import { charge } from './pay'; export { charge as pay }",
        ),
        ("packages/core/src/pay.ts", "export function charge() {}"),
        ("packages/core/src/rates/vat.ts", ""),
    ];
    assert_eq!(
        links(&project),
        "apps/web/env.js Import, packages/core/src/main.ts Import, packages/core/src/pay.ts Hub, packages/core/src/rates/vat.ts Import"
    );
}

#[test]
fn rust_follows_modules_and_workspace_crates() {
    let project = [
        (
            "app/src/web/routes.rs",
            "mod admin; use super::auth::check; use crate::Config; use std::fmt; use db::Pool;
             fn f() { money_lib::round(); } mod tests { use super::*; }",
        ),
        (
            "app/Cargo.toml",
            "[package]\nname='app'\n[dependencies]\ndb={package='shop-db',path='../db'}",
        ),
        ("app/src/lib.rs", ""),
        ("app/src/main.rs", "mod web; mod config; pub use config::*;"),
        ("app/src/config.rs", "pub struct Config;"),
        (
            "app/src/web/mod.rs",
            "mod routes; #[path = \"login.rs\"] mod auth;",
        ),
        ("app/src/web/login.rs", "pub fn check() {}"),
        ("app/src/web/routes/admin.rs", ""),
        ("db/Cargo.toml", "[package]\nname='shop-db'"),
        (
            "db/src/lib.rs",
            "cfg_rt! { mod pool; pub use self::pool::Pool; }",
        ),
        ("db/src/pool.rs", "pub struct Pool;"),
        (
            "money/Cargo.toml",
            "[package]\nname='money'\n[lib]\nname='money_lib'\npath='money.rs'",
        ),
        ("money/money.rs", "mod round; pub use round::round;"),
        ("money/round.rs", "pub fn round() {}"),
    ];
    assert_eq!(
        links(&project),
        "app/src/main.rs Import, app/src/config.rs Hub, app/src/web/login.rs Import, app/src/web/routes/admin.rs Import, \
         db/src/lib.rs Import, db/src/pool.rs Hub, money/money.rs Import, money/round.rs Hub, std"
    );
}

#[test]
fn go_names_lead_to_their_files() {
    let project = [
        (
            "svc/cmd/main.go",
            "package main\nimport (\"fmt\"; \"example.test/m/db\"; _ \"example.test/m/driver\")\nfunc main() { db.Open(); serve() }",
        ),
        ("svc/go.mod", "// The service.\r\nmodule example.test/m\r\n"),
        ("svc/cmd/serve.go", "package main\nfunc serve() {}"),
        ("svc/cmd/open.go", "package main\nfunc Open() {}"),
        ("svc/db/a_test.go", "package db_test\nfunc Open() {}"),
        ("svc/db/db.go", "package db\nfunc (c Conn) Open() {}"),
        ("svc/db/open.go", "package db\nfunc Open() {}"),
        ("svc/driver/init.go", "package driver"),
    ];
    assert_eq!(
        links(&project),
        "svc/cmd/serve.go Package, svc/db/open.go Import, svc/driver/init.go Import, fmt"
    );
}

#[test]
fn java_finds_classes_across_source_roots() {
    let project = [
        (
            "src/test/java/shop/CartTest.java",
            "package shop; import java.util.List; import shop.db.*; import static shop.tax.Tax.rate;
             class CartTest { Cart cart; Pool pool; List<Row> rows; }",
        ),
        ("src/main/java/shop/Cart.java", ""),
        ("src/main/java/shop/db/Pool.java", ""),
        ("src/main/java/shop/db/Unused.java", ""),
        ("src/main/java/shop/tax/Tax.java", ""),
        ("src/main/java/other/Row.java", ""),
    ];
    assert_eq!(
        links(&project),
        "src/main/java/shop/Cart.java Package, src/main/java/shop/db/Pool.java Import, src/main/java/shop/tax/Tax.java Import, java.util"
    );
}

#[test]
fn includes_prefer_what_is_near_and_leave_the_system_alone() {
    let project = [
        (
            "src/net/a.c",
            "#include \"util.h\"\n#include <shop/api.h>\n#include <time.h>\n#include \"zip.h\"\n",
        ),
        ("src/net/util.h", ""),
        ("src/util.h", ""),
        ("src/time.h", ""),
        ("include/shop/api.h", ""),
        ("deps/zip/zip.h", ""),
    ];
    assert_eq!(
        links(&project),
        "src/net/util.h Import, include/shop/api.h Import, deps/zip/zip.h Import, <time.h>"
    );
}

#[test]
fn the_interface_changes_with_names_and_not_with_bodies() {
    let of = |source| interface(&parse(Language::Python, source));
    assert_eq!(of("def f(): return 1"), of("\n\ndef f(): return g()"));
    assert_ne!(of("def f(): pass"), of("def g(): pass"));
    assert_ne!(of("from a import f"), of("from b import f"));
}
