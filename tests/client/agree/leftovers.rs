//! What tare leaves on the disk, and what it does when there is no room.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::problems;
use crate::bash::{assert_shortens, with_suites};
use crate::model::bash;
use crate::rig::Rig;

fn make_old(path: &Path) {
    let month = Duration::from_hours(30 * 24);
    (File::open(path)
        .unwrap()
        .set_modified(SystemTime::now() - month))
    .unwrap();
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn a_start_clears_what_killed_writes_left_and_sets_the_trap_beside_any_backlog() {
    let rig = with_suites(Rig::new().allowing(&["Bash"]).installed());
    let folders = [
        "",
        ".claude",
        ".claude/skills/tare-remember",
        ".local/share/tare/notes",
    ];
    let abandoned =
        folders.map(|folder| rig.write(rig.home.join(folder).join(".tare-a1B2c3"), "{"));
    let users = rig.write(rig.home.join(".claude/.tare-notes.md"), "mine");
    abandoned
        .iter()
        .chain([&users])
        .for_each(|path| make_old(path));
    let being_written = rig.write(rig.home.join(".claude/.tare-d4E5f6"), "{");
    let conversations = rig.home.join(".local/state/tare/conversations");
    for number in 0..1_500 {
        let folder = conversations.join(format!("{number:016x}"));
        rig.write(folder.join("context/main.known"), "a.py\n");
        make_old(&folder.join("context"));
        make_old(&folder);
    }
    assert_shortens(&rig, &[]);
    assert!(abandoned.iter().all(|path| !path.exists()));
    assert!(users.exists() && being_written.exists());
    assert!(fs::read_dir(conversations).unwrap().count() < 1_500);
    assert!(!rig.home.join(".local/state/tare/hook.log").exists());
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn on_a_full_disk_commands_still_run_and_doctor_says_why_nothing_is_kept() {
    let rig = with_suites(Rig::new().allowing(&["Bash"]).installed());
    let state = rig.home.join(".local/state");
    let rig = rig.with_disk(&state, "1m");
    assert!(
        problems(&rig).contains("is nearly full"),
        "{}",
        problems(&rig)
    );
    assert!(fs::write(state.join("filler"), vec![0; 2 << 20]).is_err());
    rig.model.script([bash("red")]);
    rig.run(&["go"]);
    assert!(rig.results()[0].text.starts_with("Exit code 3\n"));
    assert!(problems(&rig).contains("is full"), "{}", problems(&rig));
}
