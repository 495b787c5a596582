//! The real client in a scratch home, talking to the scripted model.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::model::{Kind, Model, flat};
use crate::support::{Sandbox, TARE, stdout};

const PATIENCE: Duration = Duration::from_secs(180);

/// A [`Sandbox`] whose every command has the model's address and a dummy key, and finds `tare`
/// and the project's `bin/` on its PATH.
pub struct Rig {
    mounts: Mounts,
    pub sandbox: Sandbox,
    pub model: Model,
    pub client: PathBuf,
}

/// Where the client looks for managed settings.
const POLICY_FOLDER: &str = "/etc/claude-code";

/// Mounts that only this test's thread and its children see.
#[derive(Default)]
struct Mounts(Vec<PathBuf>);

impl Mounts {
    fn add(&mut self, args: &[&str], target: &Path) {
        if self.0.is_empty() {
            // SAFETY: the call takes no pointer, and changes only this thread's view of the mounts.
            #[cfg(target_os = "linux")]
            let is_own = unsafe { libc::unshare(libc::CLONE_NEWNS) } == 0;
            #[cfg(not(target_os = "linux"))]
            let is_own = false;
            assert!(is_own, "cannot make a mount namespace");
            stdout(
                Command::new("mount")
                    .args(["--make-rprivate", "/"])
                    .output()
                    .unwrap(),
            );
        }
        stdout(
            Command::new("mount")
                .args(args)
                .arg(target)
                .output()
                .unwrap(),
        );
        self.0.push(target.to_owned());
    }
}

impl Drop for Mounts {
    /// The next test may run on the same thread.
    fn drop(&mut self) {
        for target in self.0.iter().rev() {
            let _ = Command::new("umount").arg("--lazy").arg(target).status();
        }
    }
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// A tool's result as the model was first sent it.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

impl Rig {
    /// The pinned client, with tare not installed.
    pub fn new() -> Self {
        Self::with_client("TARE_TEST_CLIENT")
    }

    /// The client that a variable names.
    pub fn with_client(variable: &str) -> Self {
        let devices = fs::read_to_string("/proc/net/dev").unwrap();
        let interfaces: Vec<_> = devices
            .lines()
            .filter_map(|line| Some(line.split_once(':')?.0.trim()))
            .collect();
        assert_eq!(
            interfaces,
            ["lo"],
            "start these tests with tests/client/run"
        );
        let model = Model::start();
        let sandbox = Sandbox::new();
        let programs = Path::new(TARE).parent().unwrap().display();
        let path = format!("{}/bin:{programs}:/usr/bin:/bin", sandbox.project.display());
        let sandbox = sandbox
            .with_env("PATH", &path)
            .with_env("SHELL", "/bin/bash")
            .with_env("ANTHROPIC_API_KEY", "dummy")
            .with_env(
                "ANTHROPIC_BASE_URL",
                &format!("http://127.0.0.1:{}", model.port()),
            )
            .with_env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .with_env("DISABLE_TELEMETRY", "1")
            .with_env("DISABLE_ERROR_REPORTING", "1")
            .with_env("DISABLE_AUTOUPDATER", "1");
        let client = std::env::var_os(variable).expect(variable).into();
        Self {
            mounts: Mounts::default(),
            sandbox,
            model,
            client,
        }
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.sandbox = self.sandbox.with_env(name, value);
        self
    }

    /// Replaces the user's settings; call it before [`Self::installed`].
    pub fn with_settings(self, settings: Value) -> Self {
        self.write(
            self.home.join(".claude/settings.json"),
            format!("{settings:#}\n"),
        );
        self
    }

    /// Gives the client and tare these managed settings, in a mount namespace of this thread's own.
    /// More files can be written to [`Self::policy_folder`].
    pub fn with_policy(mut self, settings: Value) -> Self {
        let folder = self.policy_folder();
        self.write(folder.join("managed-settings.json"), settings.to_string());
        if !Path::new(POLICY_FOLDER).exists() {
            let layers = format!("lowerdir={}/etc:/etc", self.root.display());
            (self.mounts).add(
                &["-t", "overlay", "-o", &layers, "overlay"],
                Path::new("/etc"),
            );
        }
        (self.mounts).add(
            &["--bind", folder.to_str().unwrap()],
            Path::new(POLICY_FOLDER),
        );
        self
    }

    pub fn policy_folder(&self) -> PathBuf {
        self.root.join(&POLICY_FOLDER[1..])
    }

    /// Puts a disk of `size`, such as `1m`, at `folder`.
    pub fn with_disk(mut self, folder: &Path, size: &str) -> Self {
        fs::create_dir_all(folder).unwrap();
        (self.mounts).add(
            &["-t", "tmpfs", "-o", &format!("size={size}"), "tmpfs"],
            folder,
        );
        self
    }

    /// Settings that run every command in the sandbox, with no prompt.
    pub fn sandboxed(self) -> Self {
        let sandbox =
            json!({"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false});
        self.with_settings(json!({"sandbox": sandbox, "permissions": {"allow": ["Bash"]}}))
    }

    /// Settings that allow these tools or rules.
    pub fn allowing(self, rules: &[&str]) -> Self {
        self.with_settings(json!({"permissions": {"allow": rules}}))
    }

    /// After `tare install`.
    pub fn installed(self) -> Self {
        self.tare(&["install"]);
        self
    }

    /// Puts a shell script on the PATH.
    pub fn program(&self, name: &str, script: &str) {
        let path = self.write(format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Starts a headless client with more arguments.
    pub fn start(&self, args: &[&str]) -> Conversation {
        self.start_in(&self.project, args)
    }

    pub fn start_in(&self, folder: &Path, args: &[&str]) -> Conversation {
        let mut child = (self.command(&self.client))
            .current_dir(folder)
            .args(["-p", "--verbose", "--input-format", "stream-json"])
            .args(["--output-format", "stream-json"])
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, rows) = mpsc::channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        thread::spawn(move || {
            let mut rows = lines
                .map_while(Result::ok)
                .filter_map(|line| serde_json::from_str(&line).ok());
            rows.try_for_each(|row: Value| sender.send(row))
        });
        Conversation { child, rows }
    }

    /// One whole conversation. Gives each prompt's `result` row.
    pub fn run(&self, prompts: &[&str]) -> Vec<Value> {
        let mut conversation = self.start(&[]);
        prompts
            .iter()
            .map(|prompt| conversation.say(prompt))
            .collect()
    }

    /// The agents' requests so far.
    pub fn requests(&self) -> Vec<Value> {
        self.model.requests(Kind::Main)
    }

    /// The text of the messages of the agents' latest request.
    pub fn last_sent(&self) -> String {
        flat(self.requests().last().unwrap())
    }

    /// Every tool result so far, in the order in which the model first got them.
    pub fn results(&self) -> Vec<ToolResult> {
        let (mut ids, mut results) = (Vec::new(), Vec::new());
        for request in self.requests() {
            let messages = request["messages"].as_array().unwrap().iter();
            for block in messages
                .filter_map(|message| message["content"].as_array())
                .flatten()
            {
                if block["type"] == "tool_result" && !ids.contains(&block["tool_use_id"]) {
                    ids.push(block["tool_use_id"].clone());
                    results.push(ToolResult {
                        text: flat(block),
                        is_error: block["is_error"] == true,
                    });
                }
            }
        }
        results
    }
}

/// A running client. Dropping it ends the conversation and waits for the client.
pub struct Conversation {
    child: Child,
    rows: Receiver<Value>,
}

impl Conversation {
    /// Sends a prompt, and gives the `result` row that ends its turn.
    pub fn say(&mut self, prompt: &str) -> Value {
        self.send(json!({"type": "user", "message": {"role": "user", "content": prompt}}));
        self.wait_for(|row| row["type"] == "result")
    }

    /// The answer to a control request, such as `get_context_usage` or `get_settings`.
    pub fn ask(&mut self, subtype: &str) -> Value {
        self.send(json!({"type": "control_request", "request_id": subtype, "request": {"subtype": subtype}}));
        self.wait_for(|row| row["type"] == "control_response")["response"]["response"].take()
    }

    pub fn send(&mut self, row: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{row}").unwrap();
    }

    /// The next row that is wanted.
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let row = self
                .rows
                .recv_timeout(PATIENCE)
                .expect("the client stopped answering");
            if is_wanted(&row) {
                return row;
            }
        }
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        while !thread::panicking() && self.rows.recv_timeout(PATIENCE).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
