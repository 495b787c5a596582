//! `tare note`, and the file behind it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;

use crate::support::{SESSION, Sandbox, TARE, TARE_HOOK, bash_result, pipe, stdout};

fn texts(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.tare_json(&["note", "list", "--json"]);
    let notes = listed["notes"].as_array().unwrap().iter();
    notes
        .map(|note| note["text"].as_str().unwrap().into())
        .collect()
}

/// The project's notes file, after a first note has created it.
fn file(sandbox: &Sandbox) -> PathBuf {
    sandbox.tare(&["note", "add", "first"]);
    let files = fs::read_dir(sandbox.data().join("notes")).unwrap();
    (files.map(|file| file.unwrap().path()))
        .find(|path| path.extension().unwrap() == "json")
        .unwrap()
}

#[test]
fn notes_are_added_pinned_listed_and_removed() {
    let sandbox = Sandbox::new();
    let steps: [&[&str]; 9] = [
        &["note"],
        &["note", "add", "Invoices", "are rounded half to even"],
        &["note", "add", "--pin", "Never edit gen/\n\x1b[2J"],
        &["note", "add", "Invoices are rounded half to even"],
        &["note", "add", "soon gone"],
        &["note", "remove", "3"],
        &["note", "add", "gets a new id"],
        &["note", "pin", "4"],
        &["note", "list"],
    ];
    insta::assert_snapshot!(steps.map(|args| sandbox.tare(args)).concat());
    let unpinned = sandbox.tare_json(&["note", "unpin", "4", "--json"]);
    assert_eq!(unpinned["pinned"], json!(false));
}

#[test]
fn bad_input_is_refused_with_its_cause_and_changes_nothing() {
    let sandbox = Sandbox::new();
    for letter in ["a", "b", "c", "d"] {
        sandbox.tare(&["note", "add", "--pin", &letter.repeat(1000)]);
    }
    let long = "x".repeat(1001);
    for (args, cause) in [
        (&["note", "add", " "][..], "empty"),
        (&["note", "add", &long], "this has 1001"),
        (&["note", "add", "--pin", "more"], "would hold 4004"),
        (&["note", "pin", "9"], "no note 9"),
    ] {
        let error = sandbox.tare_error(args);
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(texts(&sandbox).len(), 4);
}

#[test]
fn a_note_from_stdin_is_read_as_people_save_it() {
    let sandbox = Sandbox::new();
    let input = "\u{feff}costs $(id)\r\nand 시\r\n\r\n".as_bytes();
    stdout(pipe(sandbox.command(TARE).args(["note", "add"]), input));
    assert_eq!(texts(&sandbox), ["costs $(id) and 시"]);
}

#[test]
fn concurrent_writers_lose_nothing_even_when_some_are_killed() {
    let sandbox = Sandbox::new();
    let writers: Vec<_> = (0..24)
        .map(|n| {
            let mut command = sandbox.command(TARE);
            command.args(["note", "add", &format!("note {n}")]);
            command.stdout(Stdio::null()).spawn().unwrap()
        })
        .collect();
    let mut acknowledged = Vec::new();
    for (n, mut writer) in writers.into_iter().enumerate().rev() {
        if n % 3 == 2 {
            writer.kill().unwrap();
        }
        if writer.wait().unwrap().success() {
            acknowledged.push(format!("note {n}"));
        }
    }
    let kept = texts(&sandbox);
    assert!(acknowledged.len() >= 16);
    assert!(
        acknowledged.iter().all(|text| kept.contains(text)),
        "{kept:?}"
    );
}

#[test]
fn the_first_format_opens_and_the_file_is_private() {
    let sandbox = Sandbox::new();
    let file = file(&sandbox);
    assert_eq!(
        fs::metadata(&file).unwrap().permissions().mode() & 0o777,
        0o600
    );
    fs::write(&file, include_str!("../formats/notes-1.json")).unwrap();
    assert_eq!(sandbox.tare(&["note", "add", "x"]), "Saved note 4: x\n");
    assert_eq!(texts(&sandbox)[0], "Never edit files under gen/");
}

#[test]
fn a_damaged_or_newer_file_is_named_and_left_alone() {
    let sandbox = Sandbox::new();
    let file = file(&sandbox);
    for (content, cause) in [("{\"version\":1,", "damaged"), ("{\"version\":2}", "newer")] {
        fs::write(&file, content).unwrap();
        let error = sandbox.tare_error(&["note", "add", "x"]);
        assert!(error.contains(cause) && error.contains(".json"), "{error}");
        assert_eq!(fs::read_to_string(&file).unwrap(), content);
    }
}

#[test]
fn worktrees_and_subfolders_share_notes_and_other_projects_do_not() {
    let mut sandbox = Sandbox::new();
    sandbox.write("sub/a", "");
    sandbox.commit("Start");
    sandbox.git(&["worktree", "add", "-q", "../other"]);
    sandbox.tare(&["note", "add", "shared"]);
    for (folder, count) in [("proj/sub", 1), ("other", 1), ("tmp", 0)] {
        sandbox.project = sandbox.root.join(folder);
        assert_eq!(texts(&sandbox).len(), count, "{folder}");
    }
}

#[test]
fn what_is_typed_after_the_slash_command_is_a_fact_unless_it_is_exactly_a_command() {
    let sandbox = Sandbox::new();
    let typed = |text: &str| {
        let mut command = sandbox.command(TARE);
        stdout(pipe(command.args(["note", "typed"]), text.as_bytes()))
    };
    let steps = [
        ("remove 2 retries if a \\!= b\n", "Saved note 1"),
        ("--pin --force is banned\n", "Saved note 2"),
        ("pin 1\n", "Pinned note 1: remove 2 retries if a != b"),
        ("unpin 1\n", "Unpinned note 1"),
        ("remove 1\n", "Removed note 1"),
        ("\n", "  2 pinned --force is banned"),
    ];
    for (text, start) in steps {
        let said = typed(text);
        assert!(said.starts_with(start), "{text}: {said}");
    }
}

#[test]
fn a_prompt_recalls_the_notes_that_match_once_and_with_credentials_masked() {
    let sandbox = Sandbox::new();
    for note in [
        "Invoices are rounded half to even",
        "The staging database takes PASSWORD=dummy123",
        "The mailer retries five times",
    ] {
        sandbox.tare(&["note", "add", note]);
    }
    let recalled = |prompt| sandbox.context("UserPromptSubmit", json!({"prompt": prompt}));
    let prompt = "why does the staging database refuse me?";
    assert_eq!(
        recalled(prompt).unwrap(),
        "Saved notes on this project (tare):\n- The staging database takes PASSWORD=[masked]"
    );
    assert_eq!(recalled(prompt), None);
    assert_eq!(recalled("center the login button"), None);
    sandbox.hook("PreCompact", json!({"trigger": "auto"}));
    assert!(recalled(prompt).is_some());
}

#[test]
fn where_the_notes_cannot_be_written_a_change_waits_for_the_next_hook() {
    let sandbox = Sandbox::new().with_env("TARE_AUTOCONTEXT", "0");
    let lock = file(&sandbox).with_extension("lock");
    fs::remove_file(&lock).unwrap();
    fs::create_dir(&lock).unwrap();
    let start = sandbox.payload("SessionStart", json!({"source": "startup"}));
    let mut hook = sandbox.command(TARE_HOOK);
    stdout(pipe(
        hook.env("CLAUDE_PROJECT_DIR", &sandbox.project),
        start.to_string().as_bytes(),
    ));
    assert!(
        sandbox
            .tare_error(&["note", "add", "in no conversation"])
            .contains("cannot write")
    );

    let mut sandbox = sandbox.with_env("CLAUDE_CODE_SESSION_ID", SESSION);
    assert_eq!(
        sandbox.tare(&["note", "add", "second"]),
        "Saved note 2: second\n"
    );
    sandbox.tare(&["note", "remove", "1"]);
    assert!(
        sandbox
            .tare_error(&["note", "pin", "1"])
            .contains("no note 1")
    );
    assert_eq!(texts(&sandbox), ["second"]);

    sandbox.env.pop();
    fs::remove_dir(&lock).unwrap();
    let stored = || fs::read_to_string(lock.with_extension("json")).unwrap();
    assert!(!stored().contains("second"));
    for _ in 0..2 {
        sandbox.hook("PostToolUse", bash_result("tare note list", ""));
        assert!(stored().contains("second") && !stored().contains("first"));
    }
}

#[test]
fn waiting_changes_of_the_first_format_are_saved_when_the_user_looks() {
    let sandbox = Sandbox::new();
    let name = file(&sandbox).with_extension("jsonl");
    let uid = rustix::process::getuid().as_raw();
    let folder = sandbox
        .tmp
        .join(format!("claude-{uid}/-proj/tare/notes-v1"));
    let sample = include_str!("../formats/notes-waiting-v1.jsonl");
    sandbox.write(folder.join(name.file_name().unwrap()), sample);
    assert_eq!(
        sandbox.tare(&["note", "list"]),
        "  2 pinned Never edit gen/\n"
    );
}
