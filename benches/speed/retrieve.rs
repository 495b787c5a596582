//! `tare symbol` against a bare parse of the same file plus the start of a process, and the
//! import graph at ten times the files.

use tare::index::resolve::Resolver;
use tare::index::syntax::{self, Language};

use crate::measure::{compare, process, time};
use crate::support::{Sandbox, TARE};

/// For each file, one unit of code with `N` where its number goes.
const UNITS: [(&str, &str); 6] = [
    (
        "shop.py",
        "class OrderN(Base):\n    \"\"\"An order.\"\"\"\n\n    @cached\n    def total(self, rate=2):\n        lines = [line.price * rate for line in self.lines if line.open]\n        if not lines:\n            raise ValueError(\"empty\")\n        return money.round(sum(lines), places=2)\n\n",
    ),
    (
        "shop.ts",
        "/** An order. */\nexport class OrderN extends Base {\n  total(rate: number = 2): number {\n    const lines = this.lines.filter((line) => line.open).map((line) => line.price * rate);\n    if (!lines.length) {\n      throw new Error(\"empty\");\n    }\n    return money.round(sum(lines), { places: 2 });\n  }\n}\n",
    ),
    (
        "shop.rs",
        "impl OrderN {\n    /// The total.\n    #[inline]\n    pub fn total(&self, rate: u32) -> Result<Cents> {\n        let lines = self.lines.iter().filter(|line| line.open);\n        ensure!(!self.lines.is_empty(), \"empty\");\n        Ok(money::round(lines.map(|line| line.price * rate).sum(), 2))\n    }\n}\n\n",
    ),
    (
        "shop.go",
        "// total adds up.\nfunc (o *OrderN) total(rate int) (int, error) {\n\tsum := 0\n\tfor _, line := range o.lines {\n\t\tsum += line.price * rate\n\t}\n\tif sum == 0 {\n\t\treturn 0, errors.New(\"empty\")\n\t}\n\treturn money.Round(sum, 2), nil\n}\n",
    ),
    (
        "Shop.java",
        "/** An order. */\nclass OrderN extends Base {\n  @Override\n  public int total(int rate) {\n    int sum = 0;\n    for (Line line : lines) {\n      sum += line.price() * rate;\n    }\n    return Money.round(sum, 2);\n  }\n}\n",
    ),
    (
        "shop.cpp",
        "// Adds up.\nint OrderN::total(int rate) const {\n  int sum = 0;\n  for (const auto& line : lines_) {\n    sum += line.price() * rate;\n  }\n  if (sum == 0) throw Empty(\"empty\");\n  return money::round(sum, 2);\n}\n\n",
    ),
];

pub fn run() {
    let sandbox = Sandbox::new();
    for (file, unit) in UNITS {
        for units in [20, 500] {
            let source: String = (0..units)
                .map(|n| unit.replace("OrderN", &format!("Order{n}")))
                .collect();
            sandbox.write(file, &source);
            let grammar = Language::of(file).unwrap().grammar();
            let bare_parse = || {
                let mut parser = tree_sitter::Parser::new();
                parser.set_language(&grammar).unwrap();
                drop(parser.parse(&source, None).unwrap());
            };
            let pair = compare(
                21,
                || {
                    process(
                        sandbox.command(TARE).args(["symbol", file, "Order9.total"]),
                        None,
                    )
                },
                || process(sandbox.command(TARE).arg("--version"), None) + time(bare_parse),
            );
            pair.print(
                &format!(
                    "symbol, {file} of {} lines / parse + start",
                    source.lines().count()
                ),
                "2x",
                None,
            );
        }
    }
    let pair = compare(3, || resolve_all(100_000), || resolve_all(10_000));
    pair.print("import graph, 100,000 / 10,000 files", "linear", None);
}

/// Resolves a project of packages of a hundred modules, each re-exported by its package.
fn resolve_all(files: usize) -> std::time::Duration {
    let name = |n: usize| {
        if n.is_multiple_of(100) {
            "index".to_owned()
        } else {
            format!("m{}", n % 100)
        }
    };
    let paths: Vec<String> = (0..files)
        .map(|n| format!("src/p{}/{}.ts", n / 100, name(n)))
        .collect();
    let hub: String = (1..100)
        .map(|n| format!("export * from './m{n}';\n"))
        .collect();
    let module = |n: usize| {
        format!(
            "import {{ f{0} }} from '../p{0}';\nimport './m1';\nexport function f{n}() {{}}\n",
            99 - n % 99
        )
    };
    let sources = (0..100).map(|n| if n == 0 { hub.clone() } else { module(n) });
    let parsed: Vec<_> = sources
        .map(|source| syntax::parse(Language::TypeScript, &source))
        .collect();
    let facts = |file: u32| Some(parsed[file as usize % 100].clone());
    time(|| {
        let resolver = Resolver::new(paths.iter().map(String::as_str), &facts, &|_| None);
        let edges: usize = (0..files as u32)
            .map(|file| resolver.links(file).edges.len())
            .sum();
        assert!(edges > 3 * files);
    })
}
