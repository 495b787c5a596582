//! Bash output, as the model gets it.

use std::fs;

use serde_json::json;

use crate::model::{Step, bash, flat, react, text, tool};
use crate::rig::{Rig, ToolResult};
use crate::support::logs::{self, original_in};

/// With `green`, a passing run of 300 tests, and `red`, a failing one of 60 KB that exits 3.
pub fn with_suites(rig: Rig) -> Rig {
    rig.write("green.log", logs::passing(300));
    rig.write("red.log", logs::failing(750));
    let project = rig.project.display();
    rig.program("green", &format!("cat {project}/green.log"));
    rig.program("red", &format!("cat {project}/red.log; exit 3"));
    rig
}

/// Runs both suites, and checks that both arrive short and true.
pub fn assert_shortens(rig: &Rig, args: &[&str]) {
    rig.model.script([bash("green"), bash("red")]);
    rig.start(args).say("go");
    let results = rig.results();
    let [.., green, red] = &results[..] else {
        panic!("{results:?}")
    };
    assert!(
        !green.is_error && green.text.contains("300 passed") && green.text.lines().count() < 8,
        "{green:?}"
    );
    assert!(
        red.is_error && red.text.starts_with("Exit code 3\n") && red.text.len() < 1_000,
        "{red:?}"
    );
    for fact in [
        "test_total",
        "assert 3 == 4",
        "tests/test_cart.py:41",
        "1 failed, 750 passed",
    ] {
        assert!(red.text.contains(fact), "{fact}: {red:?}");
    }
    assert_eq!(
        fs::read_to_string(original_in(&red.text)).unwrap(),
        logs::failing(750)
    );
}

fn ready() -> Rig {
    with_suites(
        Rig::new()
            .allowing(&["Bash(green*)", "Bash(red*)"])
            .installed(),
    )
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn a_green_run_and_a_long_failure_arrive_short() {
    assert!(logs::failing(750).len() > 60_000);
    let rig = ready();
    assert_shortens(&rig, &[]);
    let report = rig.tare(&["doctor"]);
    assert!(
        !report.contains("fix:")
            && report.contains("PostToolUseFailure fired")
            && report.contains("accepted all"),
        "{report}"
    );
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn an_output_over_the_limit_arrives_as_a_digest_with_its_end() {
    let rig = with_suites(Rig::new().allowing(&["Bash"]).installed());
    rig.model.script([bash("red | cat")]);
    rig.run(&["go"]);
    let ToolResult { text, is_error } = &rig.results()[0];
    assert!(
        !is_error && text.contains("assert 3 == 4") && !text.contains("persisted-output"),
        "{text}"
    );
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_original_opens_with_no_prompt_from_a_subagent_too() {
    let rig = ready();
    // Each step finds the path in what the model was sent, as an agent would.
    let with_path = |step: fn(&str) -> Step| {
        react(move |request| {
            let sent = flat(request);
            let line = sent
                .lines()
                .find(|line| line.contains("/tare/") && line.contains(".log"))
                .unwrap();
            step(original_in(line))
        })
    };
    let read = |path: &str| {
        tool(
            "Read",
            json!({"file_path": path, "offset": 700, "limit": 40}),
        )
    };
    rig.model.script([
        bash("red"),
        with_path(read),
        with_path(|path| bash(&format!("grep -n 'PASSED' {path} | head -n 200"))),
        with_path(|path| tool("Agent", json!({"description": "Look", "prompt": format!("Open {path}"), "run_in_background": false}))),
        with_path(read),
        text("Seen."),
    ]);
    let turn = &rig.run(&["go"])[0];
    assert_eq!(turn["permission_denials"], json!([]));
    let results = rig.results();
    for (at, lines) in [(1, 40), (2, 200), (3, 40)] {
        assert!(!results[at].is_error, "{:?}", results[at]);
        assert_eq!(
            results[at].text.matches("PASSED").count(),
            lines,
            "{:?}",
            results[at]
        );
    }
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn permissions_pipes_and_files_are_as_without_tare() {
    let outcome = |is_installed: bool| {
        let rules = json!({"allow": ["Bash(allowed*)", "Bash(red*)", "Bash(green*)", "Edit(./out)"], "ask": ["Bash(asked*)"], "deny": ["Bash(denied*)"]});
        let rig = with_suites(Rig::new().with_settings(json!({"permissions": rules})));
        let rig = if is_installed { rig.installed() } else { rig };
        let names = ["allowed", "asked", "denied", "unruled"];
        for name in names {
            rig.program(name, &format!("touch ran-{name}; echo {name}; exit 2"));
        }
        rig.model.script(
            names
                .into_iter()
                .chain(["red | grep -c PASSED", "red > out", "green | wc -l"])
                .map(bash),
        );
        let denials = rig.run(&["go"])[0]["permission_denials"]
            .as_array()
            .unwrap()
            .len();
        let ran = names.map(|name| rig.project.join(format!("ran-{name}")).exists());
        (
            rig.results(),
            denials,
            ran,
            fs::read_to_string(rig.project.join("out")).unwrap(),
        )
    };
    let (with, without) = (outcome(true), outcome(false));
    assert_eq!(with, without);
    assert_eq!(
        (with.1, with.2, with.0[4].text.as_str()),
        (3, [true, false, false, false], "750")
    );
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn background_output_stays_whole_and_a_lingering_child_adds_no_wait() {
    let rig = with_suites(Rig::new().allowing(&["Bash"]).installed());
    // It outlives its command, and ends only when a later command lets it.
    let lingering = "echo ready; (for i in $(seq 600); do [ -e stop ] && exit; sleep 0.1; done; touch waited) & false";
    rig.model.script([
        tool(
            "Bash",
            json!({"command": "red; code=$?; touch ended; exit $code", "run_in_background": true}),
        ),
        bash(lingering),
        bash("touch stop; until [ -e ended ]; do sleep 0.1; done; sleep 1"),
    ]);
    rig.run(&["go"]);
    let results = rig.results();
    let file = results[0]
        .text
        .split_whitespace()
        .map(|word| word.trim_end_matches('.'))
        .find(|word| word.ends_with(".output"));
    assert!(
        fs::read_to_string(file.unwrap())
            .unwrap()
            .starts_with(&logs::failing(750))
    );
    assert_eq!(results[1].text, "Exit code 1\nready");
    assert!(!rig.project.join("waited").exists());
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_users_own_command_stays_whole() {
    let rig = ready();
    rig.write("red.log", logs::failing(80));
    let mut conversation = rig.start(&[]);
    conversation.say("hello");
    conversation.send(json!({"type": "bash_command", "command": "red"}));
    let row = conversation.wait_for(|row| row.to_string().contains("assert 3 == 4"));
    assert_eq!(row.to_string().matches("PASSED").count(), 80, "{row}");
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn a_switch_takes_effect_in_a_running_conversation() {
    let rig = ready();
    rig.tare(&["off", "--here"]);
    let mut conversation = rig.start(&[]);
    for switch in [None, Some(["on", "--here"]), Some(["off", "failures"])] {
        switch.map(|args| rig.tare(&args));
        rig.model.script([bash("green"), bash("red"), text("ok")]);
        conversation.say("go");
    }
    let is_short: Vec<bool> = rig
        .results()
        .iter()
        .map(|result| result.text.len() < 1_000)
        .collect();
    assert_eq!(is_short, [false, false, true, true, true, false]);
}
