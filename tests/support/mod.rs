//! A scratch home and project, so that no test sees or touches the real ones.
#![allow(dead_code, reason = "each test binary uses its own part of this")]

pub mod logs;
pub mod transcript;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The programs under test: those just built, unless `dist/check` names those of a package.
pub const TARE: &str = match option_env!("TARE_TEST_TARE") {
    Some(path) => path,
    None => env!("CARGO_BIN_EXE_tare"),
};
pub const TARE_HOOK: &str = match option_env!("TARE_TEST_TARE_HOOK") {
    Some(path) => path,
    None => env!("CARGO_BIN_EXE_tare-hook"),
};
pub const SESSION: &str = "11111111-2222-3333-4444-555555555555";

pub struct Sandbox {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub tmp: PathBuf,
    pub project: PathBuf,
    /// Variables that every command gets, on top of the scratch folders.
    pub env: Vec<(String, String)>,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("t").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let [home, tmp, project] = ["home", "tmp", "proj"].map(|name| root.join(name));
        for path in [&home, &tmp, &project] {
            fs::create_dir(path).unwrap();
        }
        Self {
            _folder: folder,
            root,
            home,
            tmp,
            project,
            env: Vec::new(),
        }
    }

    /// One of tare's folders, whose place follows the platform's custom.
    fn folder(&self, on_linux: &str, on_a_mac: &str) -> PathBuf {
        let base = if cfg!(target_os = "macos") {
            on_a_mac
        } else {
            on_linux
        };
        self.home.join(base).join("tare")
    }

    pub fn config(&self) -> PathBuf {
        self.folder(".config", "Library/Preferences")
    }

    pub fn data(&self) -> PathBuf {
        self.folder(".local/share", "Library/Application Support")
    }

    pub fn cache(&self) -> PathBuf {
        self.folder(".cache", "Library/Caches")
    }

    pub fn state(&self) -> PathBuf {
        self.folder(".local/state", "Library/Application Support")
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Writes a file of the project, or any absolute path.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// `program` in the project, with a cleared environment.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("LANG", "C.UTF-8")
            .env("HOME", &self.home)
            .env("TMPDIR", &self.tmp)
            .env("CLAUDE_CODE_TMPDIR", &self.tmp)
            .envs(self.env.iter().cloned())
            .stdin(Stdio::null());
        command
    }

    /// What `tare` prints; it must succeed.
    pub fn tare(&self, args: &[&str]) -> String {
        stdout(self.command(TARE).args(args).output().unwrap())
    }

    pub fn tare_json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.tare(args)).unwrap()
    }

    /// What `tare` says on stderr; it must fail.
    pub fn tare_error(&self, args: &[&str]) -> String {
        let output = self.command(TARE).args(args).output().unwrap();
        assert!(!output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"];
        stdout(
            self.command("git")
                .args(identity)
                .args(args)
                .output()
                .unwrap(),
        )
    }

    /// Commits all files, making the project a repository first if it is none.
    pub fn commit(&self, subject: &str) {
        if !self.project.join(".git").exists() {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", subject]);
    }

    /// Where the client would keep [`SESSION`]'s transcript.
    pub fn transcript(&self) -> PathBuf {
        self.home
            .join(format!(".claude/projects/-proj/{SESSION}.jsonl"))
    }

    /// A hook's payload: the fields that every event has, and `fields`.
    pub fn payload(&self, event: &str, fields: Value) -> Value {
        let mut payload = json!({
            "session_id": SESSION,
            "transcript_path": self.transcript(),
            "cwd": self.project,
            "hook_event_name": event,
        });
        payload
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        payload
    }

    /// What `tare-hook` prints for an event.
    pub fn hook_text(&self, event: &str, fields: Value) -> String {
        let payload = self.payload(event, fields).to_string();
        stdout(pipe(&mut self.command(TARE_HOOK), payload.as_bytes()))
    }

    /// The reply to an event, or null for silence.
    pub fn hook(&self, event: &str, fields: Value) -> Value {
        match self.hook_text(event, fields).as_str() {
            "" => Value::Null,
            reply => serde_json::from_str(reply).unwrap(),
        }
    }

    /// What PostToolUse puts in place of a command's output, if anything.
    pub fn shortened(&self, command: &str, stdout: &str) -> Option<String> {
        let reply = self.hook("PostToolUse", bash_result(command, stdout));
        reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
            .as_str()
            .map(String::from)
    }

    /// The ledger's entries, as stored.
    pub fn ledger(&self) -> Vec<Value> {
        let files = tree(&self.data().join("ledger"));
        let text: Vec<String> = files
            .iter()
            .filter(|path| path.extension().is_some_and(|end| end == "jsonl"))
            .filter_map(|path| fs::read_to_string(path).ok())
            .collect();
        let rows = text.iter().flat_map(|text| text.lines().skip(1));
        rows.map(|row| serde_json::from_str(row).unwrap()).collect()
    }

    /// The text that the reply to an event adds to the model's context.
    pub fn context(&self, event: &str, fields: Value) -> Option<String> {
        let reply = self.hook(event, fields);
        reply["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .map(String::from)
    }
}

/// The fields of a hook about a Bash call.
pub fn bash_call(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_1"})
}

/// The same, after the command has succeeded.
pub fn bash_result(command: &str, stdout: &str) -> Value {
    let mut fields = bash_call(command);
    fields["tool_response"] = json!({"stdout": stdout, "stderr": "", "interrupted": false});
    fields
}

/// Every file and folder under `folder`, sorted.
pub fn tree(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name();
    entries
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .collect()
}

/// Runs `command` on `input`.
pub fn pipe(command: &mut Command, input: &[u8]) -> Output {
    let command = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A program may refuse its input without reading all of it.
        scope.spawn(move || stdin.write_all(input).is_ok());
        child.wait_with_output().unwrap()
    })
}

/// The output of a command that must have succeeded.
pub fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
