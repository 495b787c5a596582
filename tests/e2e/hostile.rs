//! Whatever a hook is sent and wherever it runs, it exits 0 with one valid reply or none.

use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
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
        br#"{"hook_event_name":"UserPromptSubmit","prompt":"secret \ud8"}"#,
        deep.as_bytes(),
        &[b'['; 1 << 20],
    ];
    for input in inputs {
        assert_eq!(survives(&mut hook(&sandbox, ""), input), "");
    }
    let log = fs::read_to_string(sandbox.state().join("hook.log")).unwrap();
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
    let log = fs::read_to_string(sandbox.state().join("hook.log")).unwrap();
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
    assert!(!sandbox.state().exists(), "the handler makes the folder");
    let mut child = sandbox
        .command(TARE_HOOK)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let _held_open = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty());
    let log = fs::read_to_string(sandbox.state().join("hook.log")).unwrap();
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

#[test]
fn a_payload_with_half_a_surrogate_pair_is_worked_on() {
    let sandbox = Sandbox::new();
    let payload = full_payload(&sandbox, "PostToolUse").to_string();
    let cut = payload.replacen("100 passed", r"100 passed \ud83d", 1);
    let reply = survives(&mut hook(&sandbox, ""), cut.as_bytes());
    assert!(reply.contains("100 passed \u{fffd}"), "{reply}");
}

#[test]
fn a_reply_that_is_read_after_the_deadline_is_still_whole() {
    let sandbox = Sandbox::new();
    let mut payload = full_payload(&sandbox, "PostToolUse");
    // More than a pipe holds, so that the hook has to wait for its reader.
    payload["tool_response"]["note"] = json!("x".repeat(300_000));
    let mut command = sandbox.command(TARE_HOOK);
    let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()).unwrap();
    (child
        .stdin
        .take()
        .unwrap()
        .write_all(payload.to_string().as_bytes()))
    .unwrap();
    let mut reply = vec![0];
    child
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut reply)
        .unwrap();
    std::thread::sleep(Duration::from_secs(2));
    reply.extend(child.wait_with_output().unwrap().stdout);
    let reply: Value = serde_json::from_slice(&reply).unwrap();
    assert_eq!(
        reply["hookSpecificOutput"]["updatedToolOutput"]["note"],
        payload["tool_response"]["note"]
    );
}

#[test]
fn every_signal_of_a_crash_ends_in_silence_and_a_log_line() {
    let sandbox = Sandbox::new();
    let signals = [
        Signal::ABORT,
        Signal::BUS,
        Signal::FPE,
        Signal::ILL,
        Signal::SEGV,
        Signal::TRAP,
    ];
    for signal in signals {
        let mut command = sandbox.command(TARE_HOOK);
        let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()).unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // More than a pipe holds: once it is written, the hook is reading and has its handlers.
        stdin.write_all(&vec![b' '; 300_000]).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stdout.is_empty(),
            "{signal:?}: {output:?}"
        );
    }
    let log = fs::read_to_string(sandbox.state().join("hook.log")).unwrap();
    assert_eq!(log.matches("crashed").count(), signals.len(), "{log}");
}
