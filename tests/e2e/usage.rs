//! `tare usage`, and `tare savings` beside it.

mod follow;
mod prices;

use std::fs;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::transcript::{Transcript, assert_near};

/// Two days, two projects, two models, a subagent, a pause and a damaged line.
pub fn sample(sandbox: &Sandbox) {
    let mut shop = Transcript::new("shop");
    shop.prompt("Fix the cart").request(20_000).read(
        "/home/user/shop/cart.py",
        None,
        &"x = 1\n".repeat(3000),
    );
    shop.request(10_000)
        .bash("pytest", &"ok\n".repeat(1000))
        .request(1500)
        .say("Fixed.");
    shop.pause(86_400)
        .prompt("Now add tax")
        .request(100)
        .say("Added.");
    shop.text += "{\"type\":\"user\",\"mess\n";
    shop.write(sandbox.project.join("logs"));

    let mut helper = Transcript::new("agent-1");
    (helper.agent, helper.model) = (Some("1"), "claude-haiku-4-5-20251001");
    helper
        .prompt("Look around")
        .work(2, 4000)
        .write(sandbox.project.join("logs/shop/subagents"));

    let mut blog = Transcript::new("blog");
    (blog.cwd, blog.model, blog.is_one_hour) = ("/home/user/blog".into(), "claude-opus-4-5", true);
    blog.prompt("Write a post")
        .work(1, 30_000)
        .write(sandbox.project.join("logs"));
}

fn column(report: &Value, table: &str, key: &str) -> Value {
    report[table]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

#[test]
fn a_request_on_three_lines_in_two_files_is_counted_once() {
    let sandbox = Sandbox::new();
    let line = |output: u64| {
        let usage = json!({"input_tokens": 0, "output_tokens": output, "cache_creation_input_tokens": 1_000_000,
            "cache_creation": {"ephemeral_1h_input_tokens": 1_000_000}});
        json!({"type": "assistant", "message": {"id": "msg_1", "model": "claude-sonnet-4-5", "usage": usage}}).to_string() + "\n"
    };
    sandbox.write("logs/a.jsonl", line(9));
    sandbox.write("logs/b.jsonl", [9, 9, 159].map(line).concat());
    sandbox.write("logs/c.jsonl", [9, 9, 159].map(line).concat());
    let totals = &sandbox.tare_json(&["usage", "logs", "--json"])["totals"];
    assert_eq!(
        (&totals["requests"], &totals["output_tokens"]),
        (&json!(1), &json!(159))
    );
    assert_near(&totals["usd"], 2.0 * 3.0 + 159.0 * 15e-6);
}

#[test]
fn every_table_adds_up_to_the_total() {
    let sandbox = Sandbox::new();
    sample(&sandbox);
    let mut report = sandbox.tare_json(&["usage", "logs", "--json"]);
    report["holders"] = report["context"]["holders"].take();
    for table in [
        "days",
        "projects",
        "models",
        "conversations",
        "tasks",
        "holders",
    ] {
        let costs: Vec<f64> = serde_json::from_value(column(&report, table, "usd")).unwrap();
        assert_near(&report["totals"]["usd"], costs.iter().sum());
    }
    assert_eq!(
        column(&report, "tasks", "name"),
        json!(["Write a post", "Fix the cart", "Now add tax"])
    );
    assert_eq!(
        column(&report, "tasks", "subagent_requests"),
        json!([0, 2, 0])
    );
    let holders = report["holders"].as_array().unwrap();
    let holder = |kind: &str| {
        holders
            .iter()
            .find(|holder| holder["kind"] == kind)
            .unwrap()
    };
    assert_near(&holder("startup")["tokens"], 50_000.0);
    assert_near(
        &holder("expired_cache")["usd"],
        31_500.0 * (3.75 - 0.3) / 1e6,
    );
}

#[test]
fn the_report_reads_well() {
    let sandbox = Sandbox::new().with_env("TZ", "UTC");
    sample(&sandbox);
    insta::assert_snapshot!(sandbox.tare(&["usage", "logs"]));
}

#[test]
fn filters_pick_requests() {
    let sandbox = Sandbox::new().with_env("TZ", "UTC");
    sample(&sandbox);
    let requests = |filter: &[&str]| {
        sandbox.tare_json(&[&["usage", "logs", "--json"], filter].concat())["totals"]["requests"]
            .clone()
    };
    assert_eq!(requests(&[]), 7);
    assert_eq!(requests(&["--since", "2026-03-02"]), 1);
    assert_eq!(requests(&["--until", "2026-03-01"]), 6);
    assert_eq!(requests(&["--project", "BLOG"]), 1);
    assert_eq!(requests(&["--project", "/home/user/sho"]), 0);
    assert_eq!(requests(&["--model", "haiku"]), 2);
    assert!(
        sandbox
            .tare_error(&["usage", "logs", "--since", "01/02/2026"])
            .contains("2026-03-01")
    );
}

#[test]
fn without_a_path_it_reads_the_clients_last_30_days() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home.join(".claude/projects");
    assert!(
        sandbox
            .tare_error(&["usage"])
            .contains(folder.to_str().unwrap())
    );
    assert!(
        sandbox
            .tare_error(&["usage", "nowhere"])
            .contains("nowhere")
    );
    let mut old = Transcript::new("old");
    old.pause(-400 * 86_400)
        .work(1, 100)
        .write(folder.join("-shop"));
    assert!(sandbox.tare(&["usage"]).contains("--since all"));
    assert_eq!(
        sandbox.tare_json(&["usage", "--since", "all", "--json"])["totals"]["requests"],
        1
    );
}

#[test]
fn an_unknown_model_is_estimated_until_the_user_prices_it() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("a");
    transcript.model = "house-model";
    transcript.work(1, 1_000_000).write(&sandbox.project);
    let model = || sandbox.tare_json(&["usage", ".", "--json"])["models"][0].clone();
    assert_eq!(model()["estimated"], true);
    assert!(
        sandbox
            .tare(&["usage", "."])
            .contains("for want of a price: house-model")
    );
    let prices = sandbox.write(
        sandbox.config().join("prices.toml"),
        "\u{feff}[models.House-Model]\r\ninput = 8\r\noutput = 0\r\n",
    );
    assert_eq!(
        (&model()["estimated"], &model()["usd"]),
        (&json!(false), &json!(10.0))
    );
    fs::write(prices, "[models.x]\ninput = \"1\"").unwrap();
    assert!(
        sandbox
            .tare_error(&["usage", "."])
            .contains("prices.toml:2")
    );
}

#[test]
fn a_subagent_that_is_both_nested_and_in_its_own_file_counts_once() {
    let sandbox = Sandbox::new();
    let mut helper = Transcript::new("agent-1");
    helper.agent = Some("1");
    helper
        .work(2, 1000)
        .write(sandbox.project.join("main/subagents"));
    let nested: Value = serde_json::from_str(helper.text.lines().next().unwrap()).unwrap();
    let progress = json!({"type": "progress", "data": {"message": nested, "type": "agent_progress", "agentId": "1"}});
    Transcript::new("main")
        .work(1, 1000)
        .row(progress)
        .write(&sandbox.project);
    let report = sandbox.tare_json(&["usage", "main.jsonl", "--json"]);
    assert_eq!(
        (
            &report["main"]["requests"],
            &report["subagents"]["requests"]
        ),
        (&json!(1), &json!(2))
    );
}

#[test]
fn a_page_never_replaces_a_transcript() {
    let sandbox = Sandbox::new();
    let path = Transcript::new("a").work(1, 100).write(&sandbox.project);
    let before = fs::read(&path).unwrap();
    assert!(
        sandbox
            .tare_error(&["usage", ".", "--html", "a.jsonl"])
            .contains("transcript")
    );
    assert_eq!(fs::read(path).unwrap(), before);
}

#[test]
fn savings_show_a_loss_as_one_and_slices_apart() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .tare(&["savings"])
            .contains("Nothing has been saved")
    );
    let entry = |day: &str, item: &str, before: u64, after: u64| json!({"day": day, "item": item, "count": 1, "before": before, "after": after});
    let lines = [
        json!({"version": 1, "project": "/home/user/shop", "merged_bytes": 0, "merged_net": 0}),
        entry("2026-03-01", "output", 3000, 1000),
        entry("2026-03-02", "reopened", 0, 3000),
        entry("2026-03-02", "slice", 90_000, 400),
    ];
    sandbox.write(
        sandbox.data().join("ledger/shop.jsonl"),
        lines.map(|line| line.to_string()).join("\n"),
    );
    assert_eq!(
        sandbox.tare_json(&["savings", "--json"])["net_tokens"],
        -1000
    );
    assert_eq!(
        sandbox.tare_json(&["savings", "--json", "--until", "2026-03-01"])["net_tokens"],
        2000
    );
    insta::assert_snapshot!(sandbox.tare(&["savings"]));

    sample(&sandbox);
    sandbox.tare(&["usage", "logs", "--html"]);
    assert!(
        fs::read_to_string(sandbox.project.join("tare-usage.html"))
            .unwrap()
            .contains("<dt>tokens net loss</dt><dd>1,000</dd>")
    );
}

#[test]
fn prices_of_version_1_still_open() {
    let sandbox = Sandbox::new();
    sandbox.write(
        sandbox.config().join("prices.toml"),
        include_str!("../formats/prices-v1.toml"),
    );
    Transcript::new("a")
        .work(2, 1_000_000)
        .write(&sandbox.project);
    let report = sandbox.tare_json(&["usage", ".", "--json"]);
    assert_eq!(report["source"]["prices_date"], "2026-03-01");
    assert_near(&report["totals"]["usd"], 4.001 + 2.0 * (0.5 + 4.001));
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("a");
    transcript.prompt("고쳐 주세요").work(3, 1000);
    let saved = format!("\u{feff}{}", transcript.text.replace('\n', "\r\n\r\n"));
    let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let report = |bytes: &[u8]| {
        sandbox.write("logs/a.JSONL", bytes);
        let mut report = sandbox.tare_json(&["usage", "logs", "--json"]);
        report["source"]["bytes"].take();
        report
    };
    let clean = report(transcript.text.as_bytes());
    assert_eq!(clean["tasks"][0]["requests"], 3);
    assert_eq!(report(saved.as_bytes()), clean);
    assert_eq!(report(&wide), clean);
    let bookkeeping_first = format!("{{\"type\":\"mode\",\"mode\":1}}\n{}", transcript.text);
    assert_eq!(
        report(bookkeeping_first.replace('\n', "\r").as_bytes()),
        clean
    );
}

#[test]
fn a_file_that_is_no_transcript_is_named_unless_others_are() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "logs/a.jsonl",
        b"[\n  {\n    \"type\": \"user\"\n  }\n]\n\xff\x00",
    );
    for report in ["usage", "rot", "replay", "tune"] {
        let error = sandbox.tare_error(&[report, "logs", "--json"]);
        assert!(
            error.contains("a.jsonl is not a Claude Code transcript"),
            "{error}"
        );
    }
    Transcript::new("b")
        .work(1, 100)
        .write(sandbox.project.join("logs"));
    assert!(
        sandbox
            .tare(&["usage", "logs"])
            .contains("Skipped 6 damaged lines")
    );
}

#[test]
fn an_output_count_too_small_for_its_text_is_flagged() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("a");
    transcript
        .work(1, 100)
        .request(100)
        .say(&"word ".repeat(300));
    transcript.write(&sandbox.project);
    let said = sandbox.tare(&["usage", "."]);
    assert!(said.contains("only a part of it for 1 request."), "{said}");
}

#[test]
fn a_conversation_carried_on_from_elsewhere_is_not_all_start_up() {
    let sandbox = Sandbox::new();
    for (name, first) in [("a", 20_000), ("b", 20_000), ("carried", 150_000)] {
        Transcript::new(name).work(1, first).write(&sandbox.project);
    }
    Transcript::new("summarised")
        .compact(35_000)
        .work(1, 0)
        .write(&sandbox.project);
    let holders = &sandbox.tare_json(&["usage", ".", "--json"])["context"];
    assert_eq!(
        column(holders, "holders", "kind"),
        json!(["conversation", "startup", "output"])
    );
    assert_eq!(
        column(holders, "holders", "tokens"),
        json!([145_000.0, 80_000.0, 400.0])
    );
}

#[test]
fn a_long_prompt_is_cut_between_characters() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("a");
    for start in ["", "a", "ab"] {
        transcript
            .prompt(&(start.to_owned() + &"시".repeat(20_000)))
            .work(1, 100);
    }
    transcript.write(&sandbox.project);
    let said = sandbox.tare(&["usage", ".", "--by", "task"]);
    assert!(
        said.matches("시…").count() == 3 && !said.contains('\u{fffd}'),
        "{said}"
    );
}
