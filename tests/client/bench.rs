//! `tare bench` from end to end. The scores are a script's, and say nothing about a real agent.

use std::fs;

use serde_json::{Value, json};

use crate::model::{Kind, Step, bash, flat, react, refusal, text, tool};
use crate::rig::Rig;
use crate::support::TARE;

/// Runs an experiment, and gives whether it succeeded and its lines of results.
fn bench(rig: &Rig, args: &str) -> (bool, Vec<Value>) {
    let out = rig.root.join("out");
    let mut command = rig.command(TARE);
    command.arg("bench").args(args.split(' ')).arg("--yes");
    let output = (command.arg("--claude").arg(&rig.client))
        .arg("--out")
        .arg(&out)
        .output()
        .unwrap();
    println!("{}", String::from_utf8_lossy(&output.stderr));
    let results = fs::read_to_string(out.join("results.jsonl")).unwrap();
    let lines = results.lines().map(|line| line.parse().unwrap());
    (output.status.success(), lines.collect())
}

fn tool_results(request: &Value) -> Vec<String> {
    let messages = request["messages"].as_array().unwrap().iter();
    let blocks = messages.filter_map(|message| message["content"].as_array());
    let results = blocks
        .flatten()
        .filter(|block| block["type"] == "tool_result");
    results.map(flat).collect()
}

/// Takes these steps in each conversation, and then stops.
fn each_run(steps: Vec<Step>) -> Step {
    react(move |request| {
        let next = steps.get(tool_results(request).len());
        next.cloned().unwrap_or_else(|| text("done"))
    })
}

fn arm<'a>(lines: &'a [Value], name: &str) -> &'a Value {
    lines.iter().find(|line| line["arm"] == name).unwrap()
}

#[test]
#[ignore = "needs the real client: tests/client/run"]
fn an_installed_tare_stays_out_of_the_control_arm_and_the_users_files_stay_as_they_are() {
    let rig = Rig::new()
        .with_settings(json!({"env": {"TARE": "1", "TARE_COMPRESS": "0"}}))
        .installed();
    let settings = rig.home.join(".claude/settings.json");
    let before = fs::read(&settings).unwrap();
    let fix = json!({
        "file_path": "shop/pricing.py",
        "old_string": "units > least",
        "new_string": "units >= least",
    });
    rig.model.afterwards(each_run(vec![
        bash("python3 -m unittest -v"),
        tool("Edit", fix),
        bash("touch made-without-permission"),
    ]));
    let (is_ok, lines) = bench(&rig, "ab --pairs 1 --cold-only --model claude-opus-5-6");
    assert!(is_ok && lines.len() == 2, "{lines:?}");
    for line in &lines {
        assert_eq!(line["task_score"], 10.0, "{line}");
        assert_eq!(line["hooks_ran"], line["arm"] == "on", "{line}");
        assert_eq!(
            [&line["requests"], &line["input_tokens"]],
            [4, 400],
            "{line}"
        );
        assert!(line["cost_usd"].as_f64().unwrap() > 0.0);
        assert_eq!(line["model"], "claude-opus-5-6");
        let raw = rig.root.join("out").join(line["raw"].as_str().unwrap());
        assert!(raw.join("transcript.jsonl").is_file());
    }
    let requests = rig.requests();
    for (line, last) in lines.iter().zip([&requests[3], &requests[7]]) {
        let [tests, _, refused] = &tool_results(last)[..] else {
            panic!("{last}");
        };
        let is_short = tests.len() < 3_000 && tests.contains("test_line_of_050_units");
        assert_eq!(is_short, line["arm"] == "on", "{tests}");
        assert!(refused.contains("denied"), "{refused}");
        let tools = last["tools"].as_array().unwrap().iter();
        let loaded = tools.filter(|tool| tool["defer_loading"] != true);
        let names: Vec<&Value> = loaded.map(|tool| &tool["name"]).collect();
        assert_eq!(names, ["Bash", "Edit", "Read"]);
    }
    assert_eq!(fs::read(&settings).unwrap(), before);
    assert_eq!(rig.ledger(), [] as [Value; 0]);
}

#[test]
#[ignore = "needs the real client: tests/client/run"]
fn each_prompt_is_charged_its_own_requests_and_those_of_its_subagents() {
    for client in ["TARE_TEST_CLIENT", "TARE_TEST_OLD_CLIENT"] {
        let rig = Rig::with_client(client);
        let task = "tools = ['Agent', 'Read']\ncheck = 'true'\nprompts = ['Delegate.', 'Thanks.']";
        rig.write("two.toml", task);
        let errand = json!({"description": "look", "prompt": "ERRAND", "run_in_background": false});
        rig.model.afterwards(react(move |request| {
            if flat(&request["messages"][0]).contains("ERRAND") {
                text("found").usage(json!({"input_tokens": 7_000}))
            } else if tool_results(request).is_empty() {
                tool("Agent", errand.clone())
            } else {
                text("done")
            }
        }));
        let (is_ok, lines) = bench(&rig, "ab --task two.toml --pairs 1 --cold-only");
        assert!(is_ok, "{lines:?}");
        let prompts = arm(&lines, "off")["prompts"].as_array().unwrap();
        let figures = |key: &str| prompts.iter().map(|p| p[key].clone()).collect::<Vec<_>>();
        assert_eq!(figures("input_tokens"), [7_200, 100], "{client}");
        assert_eq!(figures("requests"), [3, 1], "{client}");
    }
}

#[test]
#[ignore = "needs the real client: tests/client/run"]
fn a_threshold_really_fires_and_only_the_packet_carries_the_canaries_past_it() {
    let rig = Rig::new();
    let task = "check = 'false'\nprompts = ['Look around.', 'Go on.', 'Finish.']";
    rig.write("three.toml", task);
    // It fills the context on the task, and answers a question with all that it was sent.
    rig.model.afterwards(react(|request| {
        let sent = flat(request);
        if sent.contains("Answer from this conversation alone") {
            text(&sent)
        } else if sent.contains("A scripted summary") {
            text("done")
        } else {
            text("done").usage(json!({"input_tokens": 95_000}))
        }
    }));
    let (is_ok, lines) = bench(
        &rig,
        "compact --task three.toml --window 200K --threshold 50,70 --trials 1 --all",
    );
    assert!(is_ok && lines.len() == 4, "{lines:?}");
    assert_eq!(rig.model.requests(Kind::Summary).len(), 2);
    for line in &lines {
        let is_reached = line["threshold"] == 50;
        assert_eq!(line["compaction_events"], u64::from(is_reached), "{line}");
        assert_eq!(line["no_compaction"], !is_reached);
        let is_lost = is_reached && line["packet"] == false;
        assert_eq!(line["canary_recall"], if is_lost { 0 } else { 5 }, "{line}");
        assert_eq!(line["token_count"], 95_000);
        assert_eq!(line["task_score"], 0.0);
    }
}

#[test]
#[ignore = "needs the real client: tests/client/run"]
fn padding_brings_a_short_task_to_its_trigger() {
    let rig = Rig::new();
    rig.model.afterwards(react(|request| {
        text("done").usage(json!({"input_tokens": flat(request).len() / 3}))
    }));
    let args = "compact --task short --window 100K --threshold 50 --packet off --trials 1 --pad";
    let (is_ok, lines) = bench(&rig, args);
    assert!(is_ok && lines[0]["compaction_events"] == 1, "{lines:?}");
    assert_eq!(lines[0]["prompts"][1]["role"], "padding");
}

#[test]
#[ignore = "needs the real client: tests/client/run"]
fn a_rate_limit_is_no_score_and_the_same_command_goes_on() {
    let rig = Rig::new().with_env("CLAUDE_CODE_MAX_RETRIES", "0");
    rig.model.script([text("shipping.py, from 73.50 on")]);
    rig.model
        .afterwards(refusal(429, "rate_limit_error", "Slow down."));
    let args = "ab --task lookup --pairs 1 --cold-only";
    let (is_ok, lines) = bench(&rig, args);
    assert!(!is_ok);
    let outcome = |line: &Value| json!([line["status"], line["task_score"]]);
    assert_eq!(
        lines.iter().map(outcome).collect::<Vec<_>>(),
        [json!(["ok", 10.0]), json!(["rate_limited", null])]
    );
    rig.model.afterwards(text("shipping.py"));
    let (is_ok, lines) = bench(&rig, args);
    assert!(is_ok && lines.len() == 3, "{lines:?}");
    assert_eq!(outcome(&lines[2]), json!(["ok", 5.0]));
    assert_eq!(lines[2]["key"], lines[1]["key"]);
}

#[test]
#[ignore = "needs the real client: tests/client/run"]
fn only_the_arm_without_startup_is_sent_the_rare_tools_even_where_tare_is_installed() {
    let rig = Rig::new().installed();
    let (is_ok, lines) = bench(
        &rig,
        "ablate --part startup --task lookup --pairs 1 --cold-only",
    );
    assert!(is_ok && lines.len() == 2, "{lines:?}");
    for (line, request) in lines.iter().zip(rig.requests()) {
        let mut tools = request["tools"].as_array().unwrap().iter();
        let is_sent = tools.any(|tool| tool["name"] == "Workflow" && tool["defer_loading"] != true);
        assert_eq!(is_sent, line["arm"] == "no-startup", "{line}");
    }
}

#[test]
#[ignore = "needs the real client: tests/client/run"]
fn the_instant_compact_arm_carries_the_canaries_with_no_summary() {
    let rig = Rig::new();
    rig.write(
        "two.toml",
        "check = 'false'\nprompts = ['Look around.', 'Go on.', 'Finish.']",
    );
    (rig.model).script([
        text("looked"),
        text("done").usage(json!({"input_tokens": 95_000})),
    ]);
    rig.model.afterwards(react(|request| match flat(request) {
        sent if sent.contains("Answer from this conversation alone") => text(&sent),
        _ => text("done"),
    }));
    let args = "compact --task two.toml --window 200K --threshold 50 --trials 1 --all --packet instant-compact";
    let (is_ok, lines) = bench(&rig, args);
    assert!(is_ok && lines[0]["instant_compact"] == true, "{lines:?}");
    assert_eq!(
        [&lines[0]["compaction_events"], &lines[0]["canary_recall"]],
        [1, 5]
    );
    assert_eq!(rig.model.requests(Kind::Summary).len(), 0);
}
