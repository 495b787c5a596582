//! The prompt hook's places: the right definition, with the lines to read.

use super::Frozen;
use crate::index::shop;

fn first_line(project: &Frozen, prompt: &str) -> String {
    let block = project.first(prompt).unwrap();
    block.lines().nth(1).unwrap().to_owned()
}

#[test]
fn a_word_that_is_all_over_a_file_does_not_choose_the_place() {
    let sandbox = shop();
    let others: String = ["run", "shell", "version", "load"]
        .map(|name| format!("def {name}_command(kiosk):\n    return kiosk.{name}()\n\n\n"))
        .concat();
    let group =
        "class KioskGroup:\n    \"\"\"The kiosk commands of a kiosk.\"\"\"\n    kiosk = None\n\n\n";
    let routes =
        "@option(\"--sort\", is_flag=True)\ndef routes_command(kiosk):\n    print(kiosk.routes)\n";
    sandbox.write("kiosk/cli.py", [group, &others, routes].concat());
    let line = first_line(&Frozen::new(sandbox), "add a --json flag to kiosk routes");
    assert_eq!(line, "kiosk/cli.py:22-24 function routes_command");
}

#[test]
fn a_flag_leads_to_the_command_and_not_to_what_the_flag_is_named_after() {
    let sandbox = shop();
    let app = "def setup(app):\n    app.json, app.routes = provider(), []\n";
    sandbox.write("kiosk/app.py", app);
    let command = "@option(\"--sort\")\ndef routes_command(app):\n    print(app.routes)\n";
    sandbox.write("kiosk/cli.py", command);
    let first = |prompt| sandbox.tare_json(&["rank", "--json", prompt])["files"][0]["path"].clone();
    assert_eq!(first("add a --json flag to routes"), "kiosk/cli.py");
    assert_eq!(first("add a json flag to routes"), "kiosk/app.py");
}

#[test]
fn a_long_class_stands_for_the_lines_before_its_methods() {
    let sandbox = shop();
    let methods = (0..100).map(|it| format!("    def step{it}(self):\n        pass\n"));
    let head = "class Warehouse:\n    shelves = 4\n\n";
    sandbox.write("shop/a.py", head.to_owned() + &methods.collect::<String>());
    let project = Frozen::new(sandbox);
    let line = first_line(&project, "a `Warehouse` needs more shelves");
    assert_eq!(line, "shop/a.py:1-3 class Warehouse");
    let line = first_line(&project, "add more warehouse shelves");
    assert_eq!(line, "shop/a.py");
}

#[test]
fn a_prompt_in_everyday_words_of_any_language_finds_the_code() {
    let sandbox = shop();
    for name in ["Footer", "Search", "Header"] {
        let source =
            format!("export function {name}() {{\n  return <div className=\"{name}\" />;\n}}\n");
        sandbox.write(format!("src/{name}.tsx"), source);
    }
    sandbox.write("content/one.md", "搜索功能没有结果的时候，我们怎么办？\n");
    sandbox.write("content/two.md", "这个功能没有结果。搜索很重要。\n");
    let project = Frozen::new(sandbox);
    let footer = first_line(&project, "the footer looks off on mobile");
    assert_eq!(footer, "src/Footer.tsx:1-3 function Footer");
    for prompt in ["搜索功能没有结果", "検索が動かない", "검색이 안 돼요"] {
        let block = project.first(prompt).unwrap();
        assert!(
            block.ends_with("):\nsrc/Search.tsx:1-3 function Search"),
            "{block}"
        );
    }
}
