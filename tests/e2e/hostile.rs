//! Whatever a hook is sent and wherever it runs, it exits 0 with one valid reply or none.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, TARE_HOOK, bash_result, logs, pipe, tree};

const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "SessionEnd",
    "Unheard",
];

/// The hook under a 1 GB cap, after `setup` in its shell.
fn hook(sandbox: &Sandbox, setup: &str) -> Command {
    let mut shell = sandbox.command("sh");
    shell.args([
        "-c",
        &format!("ulimit -v 1048576 2>/dev/null; {setup} exec \"$0\" \"$@\""),
        TARE_HOOK,
    ]);
    shell
}

/// The reply, which must be well formed.
fn survives(command: &mut Command, input: &[u8]) -> String {
    let output = pipe(command, input);
    let start = String::from_utf8_lossy(&input[..input.len().min(300)]);
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{start}: {output:?}"
    );
    let reply = String::from_utf8(output.stdout).unwrap();
    let is_json = serde_json::from_str::<Value>(&reply).is_ok_and(|reply| reply.is_object());
    assert!(
        reply.is_empty() || is_json || start.contains("PreCompact"),
        "{start}: {reply}"
    );
    assert!(!reply.contains("\"allow\""));
    reply
}

fn full_payload(sandbox: &Sandbox, event: &str) -> Value {
    let mut payload = sandbox.payload(event, bash_result("pytest -v", &logs::passing(100)));
    payload["prompt"] = json!("Why does parse_invoice fail?");
    payload["source"] = json!("compact");
    payload
}

#[test]
fn broken_input_gets_silence_and_a_log_line_that_quotes_none_of_it() {
    let sandbox = Sandbox::new();
    let deep = format!(
        r#"{{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{{"file_path":"a","offset":{}{}}}}}"#,
        "[".repeat(200_000),
        "]".repeat(200_000)
    );
    let inputs: [&[u8]; 9] = [
        b"",
        b"{\"secret",
        b"[\"secret\"]",
        b"null",
        b"\xff\xfe\0",
        br#"{"hook_event_name":"PreToolUse","is_interrupt":"secret"}"#,
        br#"{"hook_event_name":"UserPromptSubmit","prompt":"secret \ud83d"}"#,
        deep.as_bytes(),
        &[b'['; 1 << 20],
    ];
    for input in inputs {
        assert_eq!(survives(&mut hook(&sandbox, ""), input), "");
    }
    let log = fs::read_to_string(sandbox.home.join(".local/state/tare/hook.log")).unwrap();
    assert!(
        log.lines().count() == inputs.len() && !log.contains("secret"),
        "{log}"
    );
}

#[test]
fn any_field_of_any_event_may_have_any_type() {
    let sandbox = Sandbox::new();
    for event in EVENTS {
        let payload = full_payload(&sandbox, event);
        for key in payload.as_object().unwrap().keys() {
            for value in [
                json!(null),
                json!(-1),
                json!(""),
                json!({"command": [], "stdout": 1}),
            ] {
                let mut payload = payload.clone();
                payload[key] = value;
                survives(&mut hook(&sandbox, ""), payload.to_string().as_bytes());
            }
        }
    }
    let log = fs::read_to_string(sandbox.home.join(".local/state/tare/hook.log")).unwrap();
    assert!(!log.contains("panic") && !log.contains("crashed"), "{log}");
}

#[test]
fn unknown_flags_huge_fields_and_ids_with_slashes_do_no_harm() {
    let sandbox = Sandbox::new();
    for args in [
        &["--nope"][..],
        &["squeeze"],
        &["squeeze", "x", "y"],
        &["squeeze", "1"],
        &["statusline"],
    ] {
        assert_eq!(survives(hook(&sandbox, "").args(args), b"["), "");
    }
    let line = sandbox.payload("PostToolUse", bash_result("make", &"x".repeat(10 << 20)));
    let prompt = sandbox.payload(
        "UserPromptSubmit",
        json!({"prompt": "some word ".repeat(500_000)}),
    );
    for payload in [line, prompt] {
        survives(&mut hook(&sandbox, ""), payload.to_string().as_bytes());
    }
    for event in EVENTS {
        let mut payload = full_payload(&sandbox, event);
        for key in ["session_id", "agent_id", "tool_use_id"] {
            payload[key] = json!("../../../../../../escaped");
        }
        survives(&mut hook(&sandbox, ""), payload.to_string().as_bytes());
    }
    assert!(
        tree(&sandbox.root)
            .iter()
            .all(|path| !path.to_string_lossy().contains("escaped"))
    );
}

#[test]
fn no_home_no_room_and_a_folder_that_is_gone_do_no_harm() {
    let sandbox = Sandbox::new();
    let unwritable = "export HOME=/dev/null TMPDIR=/dev/null CLAUDE_CODE_TMPDIR=/dev/null;";
    for (setup, can_save) in [
        ("ulimit -f 0;", false),
        (unwritable, false),
        ("unset HOME;", true),
        ("mkdir gone; cd gone; rmdir ../gone;", true),
    ] {
        for event in EVENTS {
            let mut payload = full_payload(&sandbox, event);
            payload["cwd"] = json!(sandbox.project.join("gone"));
            let reply = survives(
                hook(&sandbox, setup).arg("--scope=user"),
                payload.to_string().as_bytes(),
            );
            assert_eq!(
                reply.contains("100 passed"),
                can_save && event == "PostToolUse",
                "{setup} {event}"
            );
        }
    }
}

#[test]
fn input_that_never_ends_meets_the_deadline() {
    let sandbox = Sandbox::new();
    survives(&mut hook(&sandbox, ""), b"");
    let mut child = sandbox
        .command(TARE_HOOK)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let _held_open = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty());
    let log = fs::read_to_string(sandbox.home.join(".local/state/tare/hook.log")).unwrap();
    assert!(log.ends_with("gave up at the deadline\n"), "{log}");
}

#[test]
fn a_payload_with_a_byte_order_mark_gets_the_same_reply() {
    let sandbox = Sandbox::new();
    let payload = full_payload(&sandbox, "PostToolUse");
    let plain = survives(&mut hook(&sandbox, ""), payload.to_string().as_bytes());
    assert!(!plain.is_empty());
    let saved = format!("\u{feff}{payload:#}\n").replace('\n', "\r\n");
    assert_eq!(survives(&mut hook(&sandbox, ""), saved.as_bytes()), plain);
}
