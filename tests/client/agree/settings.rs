//! Settings: which of them are in force, and what follows from them.

use serde_json::{Value, json};

use super::{problems, problems_in};
use crate::model::{Kind, bash, text};
use crate::rig::Rig;
use crate::support::{TARE, stdout};

const OPUS: &str = "claude-opus-5-6";

/// The compaction point by the client's own account, and by `tare status` run by its agent.
fn points(rig: &Rig, folder: &str, args: &[&str]) -> [Value; 2] {
    rig.model
        .script([bash("true"), bash("tare status --json"), text("ok")]);
    let mut conversation = rig.start_in(&rig.project.join(folder), args);
    conversation.say("go");
    let printed = rig.results().pop().unwrap().text;
    let status: Value = serde_json::from_str(&printed).expect(&printed);
    let client = conversation.ask("get_context_usage")["autoCompactThreshold"].take();
    [client, status["compacts_at"].clone()]
}

fn with(mut settings: Value) -> Rig {
    settings["permissions"] = json!({"allow": ["Bash"]});
    Rig::new().with_settings(settings).installed()
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn a_window_saved_by_the_clients_command_outranks_the_general_one() {
    let rig = with(json!({}));
    rig.tare(&["install", "--with", "early-compact"]);
    rig.run(&["/autocompact 600k"]);
    assert_eq!(points(&rig, "", &[]), [567_000, 567_000]);
    let key = format!("modelSettings.{OPUS}.autoCompactWindow");
    assert!(problems(&rig).contains(&key), "{}", problems(&rig));
    assert!(
        rig.tare(&["install", "--with", "early-compact"])
            .contains(&key)
    );

    rig.tare(&["install", "--with", "early-compact=150k"]);
    assert_eq!(points(&rig, "", &[]), [117_000, 117_000]);
    assert_eq!(problems(&rig), "");
    rig.tare(&["uninstall", "--only", "early-compact"]);
    assert_eq!(points(&rig, "", &[]), [567_000, 567_000]);
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn variables_and_flags_move_the_point() {
    let window = json!({"autoCompactWindow": 300_000});
    let declared = json!({"env": {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}});
    let short_replies =
        json!({"autoCompactWindow": 300_000, "env": {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "8000"}});
    let cases: [(&Value, &[&str], u64); 4] = [
        (&declared, &["--model", "my-gateway"], 95_000),
        (&short_replies, &[], 279_000),
        (&window, &["--autocompact", "500k"], 467_000),
        (
            &window,
            &["--settings", r#"{"autoCompactWindow": 200000}"#],
            167_000,
        ),
    ];
    for (settings, args, point) in cases {
        assert_eq!(
            points(&with(settings.clone()), "", args),
            [point, point],
            "{settings} {args:?}"
        );
    }
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn auto_for_one_model_gives_it_the_default_window() {
    let rig = with(
        json!({"autoCompactWindow": 200_000, "modelSettings": {OPUS: {"autoCompactWindow": "auto"}}}),
    );
    assert_eq!(points(&rig, "", &[])[1], 367_000);
    // The client's own account leaves out the default window, so its conduct is asked instead.
    let summaries = [360_000, 370_000].map(|tokens| {
        let last = bash("echo c").usage(json!({"input_tokens": tokens}));
        rig.model.script([bash("echo a"), bash("echo b"), last]);
        rig.run(&["go"]);
        rig.model.requests(Kind::Summary).len()
    });
    assert_eq!(summaries, [0, 1]);
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn shared_settings_come_from_where_the_client_started_and_local_ones_from_the_top() {
    let rig = with(json!({}));
    let set =
        |file: &str, window: u64| rig.write(file, json!({"autoCompactWindow": window}).to_string());
    set(".claude/settings.json", 200_000);
    set("api/.claude/settings.json", 300_000);
    rig.commit("Start");
    assert_eq!(points(&rig, "api", &[]), [267_000, 267_000]);
    rig.model.script([bash("cd api")]);
    assert_eq!(points(&rig, "", &[]), [167_000, 167_000]);
    set(".claude/settings.local.json", 500_000);
    assert_eq!(points(&rig, "api", &[]), [467_000, 467_000]);
}

/// Whether tare's SessionStart ran in a client started in `folder`.
fn hooks_run(rig: &Rig, folder: &str) -> bool {
    rig.model.script([bash("type __tare"), text("ok")]);
    rig.start_in(&rig.project.join(folder), &["--allowedTools", "Bash"])
        .say("go");
    rig.results().pop().unwrap().text.contains("is a function")
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn doctor_knows_that_a_client_in_a_subfolder_misses_the_projects_hooks() {
    let rig = Rig::new();
    rig.write("api/main.py", "");
    rig.commit("Start");
    rig.tare(&["install", "--project"]);
    assert!(hooks_run(&rig, "") && !hooks_run(&rig, "api"));
    assert_eq!(problems(&rig), "");
    assert!(problems_in(&rig, &rig.project.join("api")).contains("does not read"));

    let tare_in_api = |command: &str| {
        let mut tare = rig.command(TARE);
        tare.current_dir(rig.project.join("api"))
            .args([command, "--project"]);
        stdout(tare.output().unwrap())
    };
    rig.write("api/.claude/settings.json", "{}");
    tare_in_api("install");
    assert!(hooks_run(&rig, "api"));
    // The first takes out the subfolder's own install, and the second the one at the top.
    tare_in_api("uninstall");
    assert!(rig.project.join(".claude/settings.json").exists());
    tare_in_api("uninstall");
    assert!(!rig.project.join(".claude/settings.json").exists());
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn doctor_names_a_lock_on_hooks_just_when_the_client_heeds_it() {
    let locks = [
        ("allowManagedHooksOnly", json!(true)),
        ("strictPluginOnlyCustomization", json!(["hooks"])),
    ];
    for (key, value) in locks {
        let own = with(json!({key: value}));
        assert!(hooks_run(&own, ""), "{key}");
        assert_eq!(problems(&own), "");
        let managed = own.with_policy(json!({key: value}));
        assert!(!hooks_run(&managed, ""), "{key}");
        assert!(problems(&managed).contains(key));
    }
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn a_managed_drop_in_outranks_every_other_window() {
    let rig = with(json!({"modelSettings": {OPUS: {"autoCompactWindow": 600_000}}}));
    let rig = rig.with_policy(json!({"autoCompactWindow": 200_000}));
    let drop_in = rig.policy_folder().join("managed-settings.d/10.json");
    rig.write(drop_in, r#"{"autoCompactWindow": 300000}"#);
    assert_eq!(points(&rig, "", &[]), [267_000, 267_000]);
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn doctor_says_that_the_long_cache_is_outranked_just_when_it_is() {
    const LONG: &str = "ENABLE_PROMPT_CACHING_1H";
    const VARIABLE: &str = "CLAUDE_CODE_PROMPT_CACHE_TTL";
    for (settings, is_long) in [
        (json!({"env": {LONG: "1"}, "promptCacheTtl": "5m"}), false),
        (
            json!({"env": {LONG: "1", VARIABLE: "1h"}, "promptCacheTtl": "5m"}),
            true,
        ),
        (
            json!({"env": {LONG: "1", VARIABLE: "1h", "FORCE_PROMPT_CACHING_5M": "1"}}),
            false,
        ),
    ] {
        let rig = with(settings.clone());
        rig.run(&["go"]);
        assert_eq!(
            rig.requests()[0].to_string().contains(r#""ttl":"1h""#),
            is_long,
            "{settings}"
        );
        assert_eq!(problems(&rig).contains(LONG), !is_long, "{settings}");
    }
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn a_named_folder_of_transcripts_is_found() {
    let rig = with(json!({"autoCompactWindow": 200_000}));
    let folder = rig.home.join(".claude");
    let rig = (rig.with_env("CLAUDE_CONFIG_DIR", folder.to_str().unwrap()))
        .with_env("CLAUDE_CODE_PROJECT_DIR_NAME", "work");
    rig.run(&["go"]);
    assert!(folder.join("projects/work").is_dir());
    assert_eq!(rig.tare_json(&["status", "--json"])["compacts_at"], 167_000);
}
