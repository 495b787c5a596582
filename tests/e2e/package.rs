//! Installing from a package that may go away.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Sandbox, TARE, TARE_HOOK, stdout, tree};

fn unpack(sandbox: &Sandbox) -> PathBuf {
    let folder = sandbox.root.join("npx cache");
    sandbox.write(folder.join("PACKAGED"), "");
    // By another process: a file that this one has open for writing could not be run.
    stdout(
        (sandbox
            .command("cp")
            .args([TARE, TARE_HOOK])
            .arg(&folder)
            .output())
        .unwrap(),
    );
    folder
}

fn run(sandbox: &Sandbox, program: PathBuf, args: &[&str]) -> String {
    stdout(sandbox.command(program).args(args).output().unwrap())
}

#[test]
fn the_hooks_outlive_the_package_and_a_purge_removes_the_programs() {
    let sandbox = Sandbox::new();
    let package = unpack(&sandbox);
    run(&sandbox, package.join("tare"), &["install", "--dry-run"]);
    assert_eq!(tree(&sandbox.home), [] as [PathBuf; 0]);

    run(
        &sandbox,
        package.join("tare"),
        &["install", "--with", "mcp"],
    );
    let settings = fs::read_to_string(sandbox.home.join(".claude/settings.json")).unwrap();
    let settings: Value = serde_json::from_str(&settings).unwrap();
    let hook = PathBuf::from(
        settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap(),
    );
    // As an older version would be, the copy is replaced.
    fs::write(&hook, "old").unwrap();
    run(&sandbox, package.join("tare"), &["install"]);
    fs::remove_dir_all(package).unwrap();
    assert!(run(&sandbox, hook, &["--version"]).starts_with("tare-hook "));
    for file in tree(&sandbox.home) {
        let text = fs::read_to_string(&file).unwrap_or_default();
        assert!(!text.contains("npx cache"), "{}", file.display());
    }

    run(
        &sandbox,
        sandbox.home.join(".local/bin/tare"),
        &["uninstall", "--purge"],
    );
    assert_eq!(tree(&sandbox.home), [] as [PathBuf; 0]);
}

#[test]
fn another_program_of_the_same_name_stays() {
    let sandbox = Sandbox::new();
    let (package, theirs) = (
        unpack(&sandbox),
        sandbox.write(sandbox.home.join(".local/bin/tare"), "theirs"),
    );
    run(&sandbox, package.join("tare"), &["install"]);
    run(&sandbox, package.join("tare"), &["uninstall", "--purge"]);
    assert_eq!(fs::read_to_string(theirs).unwrap(), "theirs");
}
