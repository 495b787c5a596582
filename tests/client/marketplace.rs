//! The repository as a marketplace of one plugin.

use crate::model::bash;
use crate::rig::Rig;
use crate::support::{logs, stdout};

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_plugin_installs_from_the_marketplace_and_works() {
    let rig = Rig::new().allowing(&["Bash"]);
    // The client copies the plugin's whole folder, so it gets one without the build products.
    let source = rig.root.join("source");
    std::fs::create_dir(&source).unwrap();
    let mut copy = rig.command("cp");
    copy.current_dir(env!("CARGO_MANIFEST_DIR"));
    stdout(
        (copy
            .args(["-R", ".claude-plugin", "commands", "hooks", "skills"])
            .arg(&source)
            .output())
        .unwrap(),
    );
    for args in [
        &["marketplace", "add", source.to_str().unwrap()][..],
        &["install", "tare@tare"],
    ] {
        stdout((rig.command(&rig.client).arg("plugin").args(args).output()).unwrap());
    }

    let log = rig.write("run.txt", logs::passing(100));
    rig.program("pytest", &format!("cat {}", log.display()));
    rig.model.script([bash("pytest -v")]);
    rig.run(&["go"]);
    assert!(
        rig.results()[0].text.contains("[tare: "),
        "{:?}",
        rig.results()
    );
}
