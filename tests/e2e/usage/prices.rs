//! What else a request is billed for, and where it costs more.

use serde_json::{Value, json};

use super::column;
use crate::support::Sandbox;
use crate::support::transcript::{Transcript, assert_near};

fn response(id: &str, model: &str, usage: Value) -> String {
    json!({"type": "assistant", "message": {"id": id, "model": model, "usage": usage}}).to_string()
        + "\n"
}

#[test]
fn the_advisor_is_billed_at_its_own_prices_once_and_is_no_context() {
    let sandbox = Sandbox::new();
    let own = json!({"type": "message", "cache_read_input_tokens": 150_000, "output_tokens": 100});
    let advisor = json!({"type": "advisor_message", "model": "claude-opus-5-6", "input_tokens": 150_000, "output_tokens": 2000});
    let usage = json!({"cache_read_input_tokens": 300_000, "output_tokens": 200, "iterations": [own, advisor, own]});
    for file in ["logs/a.jsonl", "logs/fork.jsonl"] {
        sandbox.write(
            file,
            response("msg_1", "claude-sonnet-5-6", usage.clone()).repeat(2),
        );
    }
    let report = sandbox.tare_json(&["usage", "logs", "--json"]);
    assert_eq!(report["totals"]["requests"], 1);
    assert_eq!(
        column(&report, "models", "name"),
        json!(["claude-opus-5-6", "claude-sonnet-5-6"])
    );
    assert_near(&report["models"][0]["usd"], 0.64);
    assert_near(&report["totals"]["usd"], 0.672);
    assert_near(&report["context"]["holders"][0]["usd"], 0.656);
    assert_near(&report["context"]["median_startup_tokens"], 150_000.0);
    assert_near(
        &sandbox.tare_json(&["tune", "logs", "--json"])["modelled_usd"],
        0.672,
    );
    assert_near(
        &sandbox.tare_json(&["usage", "logs", "--json", "--model", "opus"])["totals"]["usd"],
        0.64,
    );
}

#[test]
fn a_regional_endpoint_costs_a_tenth_more() {
    let sonnet = "claude-sonnet-4-5-20250929";
    let (bedrock, vertex) = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX");
    #[rustfmt::skip]
    let cases = [
        ("msg_1", "eu.anthropic.claude-sonnet-4-5-20250929-v1:0", json!({}), 3.3),
        ("msg_1", "global.anthropic.claude-sonnet-4-5-20250929-v1:0", json!({bedrock: "1"}), 3.0),
        ("msg_1", "us.anthropic.claude-sonnet-4-20250514-v1:0", json!({}), 3.0),
        ("msg_1", sonnet, json!({bedrock: "1"}), 3.0),
        ("msg_bdrk_1", sonnet, json!({}), 3.0),
        ("msg_bdrk_1", sonnet, json!({bedrock: "1", "AWS_REGION": "eu-west-1"}), 3.3),
        ("msg_bdrk_1", sonnet, json!({bedrock: "1", "ANTHROPIC_BEDROCK_REGION_PREFIX": "global"}), 3.0),
        ("msg_bdrk_1", sonnet, json!({bedrock: "1", "ANTHROPIC_MODEL": "global.anthropic.claude-sonnet-4-5-20250929-v1:0"}), 3.0),
        ("msg_vrtx_1", sonnet, json!({vertex: "1"}), 3.3),
        ("msg_vrtx_1", sonnet, json!({vertex: "1", "CLOUD_ML_REGION": "global"}), 3.0),
        ("msg_vrtx_1", sonnet, json!({"CLOUD_ML_REGION": "global", "VERTEX_REGION_CLAUDE_4_5_SONNET": "europe-west1"}), 3.3),
    ];
    let sandbox = Sandbox::new();
    for (id, model, env, usd) in cases {
        sandbox.write(
            "a.jsonl",
            response(id, model, json!({"input_tokens": 1_000_000})),
        );
        sandbox.write(
            sandbox.home.join(".claude/settings.json"),
            json!({"env": env}).to_string(),
        );
        let found = sandbox.tare_json(&["usage", "a.jsonl", "--json"])["totals"]["usd"]
            .as_f64()
            .unwrap();
        assert!((found - usd).abs() < 1e-9, "{id} {model} {env}: {found}");
    }
}

#[test]
fn a_saved_token_is_worth_every_request_that_would_have_carried_it() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("a");
    crate::dashboard::move_to(&mut transcript, -600)
        .work(1, 20_000)
        .work(4, 0);
    transcript.write(sandbox.home.join(".claude/projects/-shop"));
    let entry = |item: &str, before: u64, after: u64| json!({"day": "2026-03-01", "item": item, "count": 1, "before": before, "after": after});
    let lines = [
        json!({"version": 1, "project": "/home/user/shop", "merged_bytes": 0, "merged_net": 0}),
        entry("output", 3000, 1000),
        entry("startup", 9000, 1000),
        entry("tool_loaded", 0, 500),
    ];
    let ledger = sandbox.data().join("ledger/shop.jsonl");
    sandbox.write(ledger, lines.map(|line| line.to_string()).join("\n"));
    let report = sandbox.tare_json(&["savings", "--json"]);
    // A token is written once. It is then read by all four later requests, or by two on average.
    let token = |reads: f64| 1.2 * (3.75 + reads * 0.3) / 1e6;
    let request = (20_000.0 * 0.3 + 200.0 * 15.0) / 1e6;
    let parts = [
        2000.0 * token(2.0),
        8000.0 * token(4.0),
        -500.0 * token(2.0) - request,
    ];
    for (index, usd) in parts.into_iter().enumerate() {
        assert_near(&report["parts"][index]["net_usd"], usd);
    }
    assert_near(&report["net_usd"], parts.iter().sum());
}
