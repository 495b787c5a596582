//! Asking by name alone: `refs`, `outline`, and `symbol` with no file.

use serde_json::json;

use super::shop;
use crate::support::Sandbox;

#[test]
fn refs_gives_each_use_with_the_definition_around_it() {
    let sandbox = shop();
    sandbox.write(
        "tests/test_tax.py",
        "from shop import vat_rate as vat\ndef test_it():\n    assert vat()\n",
    );
    assert_eq!(
        sandbox.tare(&["refs", "vat_rate"]),
        "shop/__init__.py:1: from .tax import vat_rate
shop/orders.py:3: from shop import vat_rate
shop/orders.py:10 in method Order.total: return BODY_TEXT * vat_rate()
tests/test_tax.py:1: from shop import vat_rate as vat
tests/test_tax.py:3 in function test_it: assert vat()
"
    );
    let uses = sandbox.tare_json(&["refs", "vat_rate", "--limit", "3", "--json"]);
    assert_eq!(uses["omitted"], 2);
    assert_eq!(
        uses["uses"][2]["within"],
        json!({"name": "Order.total", "kind": "method", "line": 8, "end": 10})
    );
    assert!(
        sandbox
            .tare(&["refs", "Order.total"])
            .contains("2 definitions are called `total`")
    );
    assert_eq!(
        sandbox.tare(&["refs", "refund"]),
        "No parsed file uses `refund`.\n"
    );
    assert!(
        sandbox
            .tare_error(&["refs", "vat_rat"])
            .contains("nearest: vat_rate")
    );
}

#[test]
fn comments_strings_longer_words_and_declarations_are_no_uses() {
    let sandbox = Sandbox::new();
    let files = [
        (
            "a.cpp",
            "int tax() {}\n// tax\nauto s = \"tax\" + taxes;\n#define ALL tax()\n",
        ),
        (
            "a.cs",
            "class A { int tax() {}\n// tax\nstring s = \"tax\" + taxes;\nstring t = $\"{tax()}\"; }\n",
        ),
        (
            "a.go",
            "package a; func tax() {}\n// tax\nvar s = \"tax\" + taxes\nvar t = tax\n",
        ),
        (
            "a.java",
            "class A { int tax() {}\n// tax\nString s = \"tax\" + taxes;\nF t = A::tax; }\n",
        ),
        (
            "a.kt",
            "fun tax() {}\n// tax\nval s = \"tax\" + taxes\nval t = \"${tax()}\"\n",
        ),
        (
            "a.php",
            "<?php function tax() {}\n// tax\n$s = \"tax\" . taxes;\n$t = tax();\n",
        ),
        (
            "a.py",
            "def tax(): pass\n# tax\ns = 'tax' + taxes\nt = f'{tax()}'\n",
        ),
        (
            "a.rb",
            "def tax; end\n# tax\ns = 'tax' + taxes\nbefore_action :tax\n",
        ),
        (
            "a.rs",
            "fn tax() {}\n/// tax\nconst S: A = (\"tax\", taxes);\nall!(tax);\n",
        ),
        (
            "a.svelte",
            "<script>function tax() {}</script>\n<!-- tax -->\n<style>.tax {}</style>\n{tax()}\n",
        ),
        (
            "a.swift",
            "func tax() {}\n// tax\nlet s = \"tax\" + taxes\nlet t = \"\\(tax())\"\n",
        ),
        (
            "a.ts",
            "function tax() {}\n// tax\nlet s = 'tax' + taxes\nlet t = { tax }\n",
        ),
    ];
    for (file, source) in files {
        sandbox.write(file, source);
    }
    let uses = sandbox.tare_json(&["refs", "tax", "--json"]);
    let places =
        (uses["uses"].as_array().unwrap().iter()).map(|it| json!([it["path"], it["line"]]));
    assert_eq!(
        Vec::from_iter(places),
        files.map(|(file, _)| json!([file, 4]))
    );
}

#[test]
fn a_kotlin_annotation_is_a_use() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.kt",
        "annotation class Audit\n@Audit\nclass A {\n  @Throws(Audit::class) fun f() {}\n}\n",
    );
    assert_eq!(
        sandbox.tare(&["refs", "Audit"]),
        "a.kt:2 in class A: @Audit\na.kt:4 in method A.f: @Throws(Audit::class) fun f() {}\n"
    );
}

#[test]
fn a_kotlin_class_is_found_below_another_mention_of_class() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.kt",
        "@Made(Factory::class)\nclass A @Inject constructor()\nclass B\nclass C constructor()\n",
    );
    assert_eq!(
        sandbox.tare(&["outline", "a.kt"]),
        "a.kt (4 lines)\n1-2 class A\n3-3 class B\n4-4 class C\n"
    );
}

#[test]
fn a_language_that_is_not_parsed_is_said_to_be() {
    let sandbox = shop();
    sandbox.write(
        "lib/cart.ex",
        "defmodule Cart do\n  def checkout(), do: refund()\nend\n",
    );
    sandbox.write("Footer.vue", "<template></template>\n");
    let unparsed = "1 file that tare does not parse: lib/cart.ex:2";
    for command in ["find", "symbol"] {
        let error = sandbox.tare_error(&[command, "checkout"]);
        assert!(
            error.contains(unparsed) && !error.contains("nothing"),
            "{error}"
        );
    }
    assert!(sandbox.tare(&["refs", "refund"]).contains(unparsed));
    for args in [
        &["outline", "lib/cart.ex"][..],
        &["symbol", "lib/cart.ex", "Cart"],
        &["deps", "lib/cart.ex"],
    ] {
        let output = sandbox
            .command(crate::support::TARE)
            .args(args)
            .output()
            .unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains("in no language that tare parses"), "{said}");
    }
    assert!(
        sandbox
            .tare_error(&["find", "Footer"])
            .contains("a file is: Footer.vue")
    );
}

#[test]
fn a_component_is_used_by_its_tag_in_either_spelling() {
    let sandbox = shop();
    let markup = "<template>\n<CartRow/>\n<cart-row/>\n<cart-row-total/>\n</template>\n";
    let script = "<script setup>\nimport CartRow from './CartRow.vue'\n</script>\n";
    sandbox.write("Cart.vue", [markup, script].concat());
    let uses = sandbox.tare_json(&["refs", "CartRow", "--json"]);
    let lines = uses["uses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["line"]);
    assert_eq!(Vec::from_iter(lines), [2, 3, 7]);
}

#[test]
fn an_outline_has_every_definition() {
    let sandbox = shop();
    assert_eq!(
        sandbox.tare(&["outline", "shop/orders.py"]),
        "shop/orders.py (18 lines)\n6-14 class Order\n 7-10 total\n 12-14 total\n17-18 function refund\n"
    );
    assert_eq!(
        sandbox.tare(&["outline", "README.md"]),
        "README.md (1 line)\n1-1 Shop\n"
    );
    sandbox.write(
        "many.py",
        String::from_iter((0..3000).map(|n| format!("X{n} = 1\n"))),
    );
    assert_eq!(
        sandbox.tare_json(&["outline", "many.py", "--json"])["definitions"][2999],
        json!({"name": "X2999", "kind": "constant", "start": 3000, "end": 3000, "depth": 0})
    );
    sandbox.write("broken.py", "def f(:\n");
    assert!(
        sandbox
            .tare(&["outline", "broken.py"])
            .contains("not fully parsed")
    );
}

#[test]
fn a_symbol_needs_no_file() {
    let sandbox = shop();
    let in_file = sandbox.tare(&["symbol", "shop/orders.py", "refund"]);
    assert_eq!(sandbox.tare(&["symbol", "refund"]), in_file);
    sandbox.write("a_test.py", "def refund(): pass\n");
    assert_eq!(
        sandbox.tare(&["symbol", "refund"]),
        in_file + "Also defined in:\na_test.py:1-1 function refund\n"
    );
    assert!(
        sandbox
            .tare_error(&["symbol", "shop/tax.py"])
            .contains("give a name after it")
    );
}

#[test]
fn a_huge_class_comes_as_its_outline_unless_all_is_asked_for() {
    let sandbox = Sandbox::new();
    let methods =
        String::from_iter((0..200).map(|n| format!("    def m{n}(self):\n        return BODY\n")));
    sandbox.write(
        "a.py",
        format!(
            "class Big:\n    \"\"\"Big.\"\"\"\n{methods}def long():\n{}",
            "    BODY\n".repeat(400)
        ),
    );
    let outline = sandbox.tare(&["symbol", "Big"]);
    assert!(
        outline.starts_with(
            "a.py:1-402 class Big\n1\tclass Big:\n2\t    \"\"\"Big.\"\"\"\nIt is long"
        ),
        "{outline}"
    );
    assert!(outline.ends_with(" 401-402 m199\n") && !outline.contains("BODY"));
    let whole = sandbox.tare(&["symbol", "Big", "--all"]);
    assert_eq!(whole.matches("BODY").count(), 200);
    assert_eq!(sandbox.tare(&["symbol", "a.py", "Big"]), whole);
    assert_eq!(
        sandbox.tare(&["symbol", "long"]).matches("BODY").count(),
        400
    );
}
