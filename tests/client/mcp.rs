//! The MCP server, and what `tare lint` says loads at start-up, in the real client.

use serde_json::json;

use crate::model::{flat, text, tool};
use crate::rig::Rig;
use crate::support::{TARE, stdout};

fn with_server(rig: Rig) -> Rig {
    let rig = rig.allowing(&["mcp__tare", "EnterWorktree"]);
    rig.write(
        "shop.py",
        "def total():\n    return 'committed'\n\n\ndef other():\n    pass\n",
    );
    rig.commit("Start");
    let add = ["mcp", "add", "--scope", "user", "tare", "--", TARE, "mcp"];
    stdout(rig.command(&rig.client).args(add).output().unwrap());
    rig
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_model_gets_every_tools_answer() {
    let rig = with_server(Rig::new());
    rig.write(rig.root.join("outside.py"), "hidden = 1\n");
    let calls = [
        (
            "symbol",
            json!({"file": "shop.py", "name": "total"}),
            "shop.py:1-2 function total\n1\tdef total():",
        ),
        (
            "lines",
            json!({"file": "shop.py", "start": 5, "end": 99}),
            "shop.py:5-6 of 6",
        ),
        (
            "symbol",
            json!({"name": "other"}),
            "shop.py:5-6 function other",
        ),
        ("outline", json!({"file": "shop.py"}), "5-6 function other"),
        (
            "refs",
            json!({"name": "other"}),
            "No parsed file uses `other`",
        ),
        ("map", json!({}), "function total:1 other:5"),
        (
            "search",
            json!({"query": "total"}),
            "shop.py:1-2 function total",
        ),
        (
            "notes",
            json!({"add": "Prices are in cents"}),
            "Saved as note 1.",
        ),
        ("savings", json!({}), "slices of"),
        (
            "lines",
            json!({"file": "../outside.py", "start": 1, "end": 1}),
            "outside the project",
        ),
    ];
    let names: Vec<String> = (calls.iter().map(|call| format!("mcp__tare__{}", call.0))).collect();
    rig.model.script([tool(
        "ToolSearch",
        json!({"query": format!("select:{}", names.join(","))}),
    )]);
    rig.model
        .script((calls.iter().zip(&names)).map(|(call, name)| tool(name, call.1.clone())));
    rig.model.script([text("done")]);
    rig.run(&["go"]);

    let results = rig.results();
    assert_eq!(results.len(), 1 + calls.len());
    for (result, (_, _, expected)) in results[1..].iter().zip(&calls) {
        assert!(result.text.contains(expected), "{result:?}");
        assert_eq!(result.is_error, expected.contains("outside"));
    }
    let first = rig.requests()[0].to_string();
    assert!(first.contains("mcp__tare__symbol") && !first.contains("One declaration"));
}

fn follows_the_agent_into_a_worktree(rig: Rig) {
    let rig = with_server(rig);
    rig.write("shop.py", "def total():\n    return 'edited'\n");
    let call = || {
        tool(
            "mcp__tare__symbol",
            json!({"file": "shop.py", "name": "total"}),
        )
    };
    rig.model.script([
        tool(
            "ToolSearch",
            json!({"query": "select:mcp__tare__symbol,EnterWorktree"}),
        ),
        call(),
        tool("EnterWorktree", json!({"name": "side"})),
        call(),
        text("done"),
    ]);
    rig.run(&["go"]);
    let results = rig.results();
    assert!(results[1].text.contains("edited"), "{results:?}");
    assert!(results[3].text.contains("committed"), "{results:?}");
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_server_follows_the_agent_into_a_worktree() {
    follows_the_agent_into_a_worktree(Rig::new());
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_server_follows_an_older_client_too() {
    follows_the_agent_into_a_worktree(Rig::with_client("TARE_TEST_OLD_CLIENT"));
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn lint_lists_exactly_the_files_that_reach_the_model() {
    let rig = with_server(Rig::new());
    let slug = rig
        .project
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_alphanumeric(), "-");
    let memory = format!("../home/.claude/projects/{slug}/memory/MEMORY.md");
    let imports = "MARK @a.md `@code.md` x@mail.md @dot.md. @part.md#x @sp\\ ace.md @~/outside.md\n\n\
                   <!-- @comment.md -->\n\n```\n@fence.md\n```\n";
    let described = "---\nname: it\ndescription: >\n  MARK\n---\nbody";
    let mut files = vec![
        ("CLAUDE.md", imports),
        ("a.md", "MARK @b.md"),
        ("b.md", "MARK @c.md"),
        ("c.md", "MARK @d.md"),
        ("d.md", "MARK @e.md"),
        ("../home/.claude/CLAUDE.md", "MARK @~/own.md"),
        (
            ".claude/rules/scoped.md",
            "---\npaths:\n  - src/**\n---\nMARK",
        ),
        (".claude/skills/one/SKILL.md", described),
        (
            ".claude/skills/two/SKILL.md",
            "---\ndescription: MARK\ndisable-model-invocation: true\n---\n",
        ),
        (".claude/agents/it.md", described),
    ];
    let plain = "e.md code.md mail.md dot.md part.md comment.md fence.md CLAUDE.local.md .claude/CLAUDE.md AGENTS.md \
                 sub/CLAUDE.md ../CLAUDE.md ../home/outside.md ../home/own.md .claude/rules/deep/rule.md \
                 ../home/.claude/rules/rule.md .claude/commands/group/run.md";
    files.extend(
        plain
            .split(' ')
            .chain(["sp ace.md", &memory])
            .map(|path| (path, "MARK")),
    );
    let mark = |at: usize| format!("mark{at}x");
    let paths: Vec<_> = (files.iter().enumerate())
        .map(|(at, (path, text))| {
            rig.write(path, text.replace("MARK", &mark(at)))
                .canonicalize()
                .unwrap()
        })
        .collect();
    rig.run(&["go"]);

    let sent = flat(&rig.requests()[0]) + &rig.requests()[0].to_string();
    let report = rig.tare_json(&["lint", "--json"]);
    let listed: Vec<_> = (report["files"].as_array().unwrap().iter())
        .map(|file| rig.project.join(file["path"].as_str().unwrap()))
        .collect();
    assert!(listed.len() > 15);
    for (at, path) in paths.iter().enumerate() {
        assert_eq!(listed.contains(path), sent.contains(&mark(at)), "{path:?}");
    }
    assert_eq!(report["servers"][0]["calls"], 0);
    assert!(
        report["servers"][0]["tokens"].as_u64() > Some(20),
        "{report:#}"
    );
}
