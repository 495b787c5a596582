//! `tare rot`.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::transcript::{Transcript, assert_near};

/// The signals of each step of a conversation.
fn signals(flags: &[&str], build: impl FnOnce(&mut Transcript)) -> Vec<String> {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("a");
    build(&mut transcript);
    transcript.write(&sandbox.project);
    let report = sandbox.tare_json(&[&["rot", ".", "--json"], flags].concat());
    let names = |step: &Value| {
        let names: Vec<String> = serde_json::from_value(step["signals"].clone()).unwrap();
        names.join(" ") + if step["reversal"] == true { "!" } else { "" }
    };
    report["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(names)
        .collect()
}

/// Conversations in which every tenth step fails, and from 60% fill every second one.
pub fn planted(sandbox: &Sandbox) {
    for number in 0..4 {
        let mut transcript = Transcript::new(&format!("rot{number}"));
        transcript.prompt("Port the parser").work(1, 20_000);
        for step in number..number + 80 {
            let every = if transcript.request(2000).context >= 120_000 {
                2
            } else {
                10
            };
            match step % every {
                0 => transcript.fail(&format!("make target{step}")),
                _ => transcript.say("Working."),
            };
        }
        transcript.write(sandbox.project.join("logs"));
    }
}

#[test]
fn planted_rot_is_found_and_every_figure_follows_from_the_steps() {
    let sandbox = Sandbox::new();
    planted(&sandbox);
    let report = sandbox.tare_json(&["rot", "logs", "--json"]);
    assert_eq!(
        (&report["verdict"], &report["knee"]["label"]),
        (&json!("rot"), &json!("60-70%"))
    );
    let steps = report["steps"].as_array().unwrap();
    let is_degraded = |step: &&Value| step["signals"] != json!([]);
    for (tenth, bucket) in (0..).zip(report["buckets"].as_array().unwrap()) {
        let own = || {
            steps
                .iter()
                .filter(|step| step["prompt_tokens"].as_u64().unwrap() / 20_000 == tenth)
        };
        assert_eq!(
            (&bucket["n"], &bucket["degraded"]),
            (
                &json!(own().count()),
                &json!(own().filter(is_degraded).count())
            )
        );
    }
    assert_near(
        &report["degraded_usd"],
        steps
            .iter()
            .filter(is_degraded)
            .map(|step| step["usd"].as_f64().unwrap())
            .sum(),
    );
    assert_eq!(report, sandbox.tare_json(&["rot", "logs", "--json"]));
    assert_eq!(
        sandbox.tare_json(&["rot", "logs", "--json", "--window", "1M"])["verdict"],
        "not enough data"
    );
    insta::assert_snapshot!(sandbox.tare(&["rot", "logs"]));
}

#[test]
fn refusals_are_no_errors_and_a_retry_is_within_six_steps() {
    let found = signals(&[], |transcript| {
        let refusal = "The user doesn't want to proceed with this tool use.";
        transcript
            .request(9)
            .error("Bash", json!({"command": "make"}), refusal);
        transcript.request(9).fail("make").work(5, 9);
        transcript
            .request(9)
            .bash("make", "ok")
            .request(9)
            .bash("make", "ok");
    });
    assert_eq!(found, ["", "tool_error", "", "", "", "", "", "retry!", ""]);
}

#[test]
fn a_failed_edit_is_a_reversal_only_in_a_file_edited_before() {
    let found = signals(&[], |transcript| {
        transcript.request(9).edit("/a");
        for file in ["/b", "/a"] {
            transcript.request(9).error(
                "Edit",
                json!({"file_path": file}),
                "String to replace not found in file.",
            );
        }
        transcript
            .request(9)
            .say("My mistake, that was the wrong file.");
    });
    assert_eq!(
        found,
        [
            "",
            "tool_error edit_failure",
            "tool_error edit_failure!",
            "self_correction!"
        ]
    );
}

#[test]
fn a_reread_is_of_unchanged_lines_that_are_still_in_context() {
    let build = |transcript: &mut Transcript| {
        transcript.request(9).read("/a", None, "1\n2");
        transcript.request(9).read("/a", Some(3), "3\n4");
        transcript.request(9).read("/a", Some(2), "2\n3");
        transcript.request(9).read("/a", Some(2), "2\nchanged");
        transcript.compact(9).request(9).read("/a", Some(2), "2");
        transcript
            .request(9)
            .edit("/a")
            .request(9)
            .read("/a", Some(2), "2");
    };
    assert_eq!(signals(&[], build), ["", "", "reread", "", "", "", ""]);
    assert_eq!(
        signals(&["--loose-rereads"], build),
        ["", "reread", "reread", "reread", "reread", "", "reread"]
    );
}

#[test]
fn short_conversations_and_subagents_are_left_out() {
    let found = signals(&[], |transcript| {
        transcript.work(2, 9).agent = Some("1");
        transcript.work(5, 9);
    });
    assert!(found.is_empty());
}

#[test]
fn a_mix_of_models_is_not_rot() {
    // Neither model changes with depth, but the one that slips more also fills its window.
    let report = |deep_every: u64| {
        let sandbox = Sandbox::new();
        for number in 0..8 {
            let mut transcript = Transcript::new(&format!("mix{number}"));
            let is_large = number % 2 == 0;
            if is_large {
                transcript.model = "claude-opus-4-7";
            }
            for step in number..number + 90 {
                let every = match transcript.request(2000).context {
                    _ if is_large => 30,
                    120_000.. => deep_every,
                    _ => 4,
                };
                match step % every {
                    0 => transcript.fail(&format!("make target{step}")),
                    _ => transcript.say("Working."),
                };
            }
            transcript.write(&sandbox.project);
        }
        let json = sandbox.tare_json(&["rot", ".", "--json"]);
        (json, sandbox.tare(&["rot", "."]).replace('\n', " "))
    };
    let (flat, said) = report(4);
    assert!(flat["separated"] == true && flat["bootstrap"]["low"].as_f64() > Some(1.0));
    assert_eq!(flat["verdict"], "no measurable rot");
    assert!((flat["within_models"]["ratio"].as_f64().unwrap() - 1.0).abs() < 0.1);
    assert!(
        said.contains("the mix of models can explain that"),
        "{said}"
    );
    assert_eq!(report(2).0["verdict"], "rot");
}
