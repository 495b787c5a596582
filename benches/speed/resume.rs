//! The packet and the record against a bare JSON scan of a 200 MB transcript, and the status line against `cat`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::json;

use crate::measure::{cat, compare, peak_mb, process, time};
use crate::support::transcript::Transcript;
use crate::support::{SESSION, Sandbox, TARE, TARE_HOOK, logs};

const BYTES: usize = 200 << 20;
const PROMPTS: [&str; 4] = [
    "can you look at why the importer drops the last row? it only happens with large files",
    "Never change the public API of the loader. Our release is on Thursday.",
    "yes, go ahead",
    "That still fails on CI. I think the cache is shared between the two jobs, so check that first.",
];
const REPLY: &str = "The loader reads the header twice, so the offset is one row too far. I decided \
    to keep the reader and fix the offset, since other callers depend on it.\n\nNext step: run the tests.";

/// A prompt for every `calls` rounds of reading, editing and testing.
fn conversation(sandbox: &Sandbox, calls: usize, code: &str) -> String {
    let mut transcript = Transcript::new(SESSION);
    transcript.cwd = sandbox.project.display().to_string();
    let log = logs::failing(10);
    for round in 0.. {
        if transcript.text.len() >= BYTES {
            break;
        }
        if round % calls == 0 {
            let prompt = PROMPTS[round / calls % PROMPTS.len()];
            transcript.prompt(&format!("{prompt} See job {round}."));
        }
        let file = format!("{}/src/part_{}.go", transcript.cwd, round % 150);
        transcript
            .request(900)
            .read(&file, Some(round % 400 + 1), code);
        transcript.request(900).say(REPLY).edit(&file);
        transcript
            .request(900)
            .bash("go test ./... 2>&1 | tail -40", &log);
        if round % 60 == 59 {
            transcript.compact(20_000);
        }
    }
    transcript.work(1, 900);
    transcript.text
}

/// Nothing but prompts and replies.
fn talk() -> String {
    let mut transcript = Transcript::new(SESSION);
    for (round, prompt) in PROMPTS.iter().cycle().enumerate() {
        if transcript.text.len() >= BYTES {
            break;
        }
        transcript.prompt(&format!("{prompt} See job {round}."));
        transcript.request(1).say(REPLY);
    }
    transcript.text
}

/// Checks that each line is JSON, and keeps nothing.
fn scan(path: &Path) {
    let mut reader = BufReader::with_capacity(128 << 10, File::open(path).unwrap());
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line).unwrap() > 0 {
        serde_json::from_slice::<IgnoredAny>(&line).unwrap();
        line.clear();
    }
}

pub fn run() {
    let sandbox = Sandbox::new();
    let path = sandbox.transcript();
    let line = "\tif err := load(ctx, \"item\"); err != nil {\n";
    // Real transcripts have a prompt for every 140 kB, and the second one for every 7.
    let kinds: [(&str, &dyn Fn() -> String); 3] = [
        ("usual work", &|| {
            conversation(&sandbox, 5, &line.repeat(150))
        }),
        ("many prompts", &|| {
            conversation(&sandbox, 1, &line.repeat(5))
        }),
        ("talk alone", &talk),
    ];
    for (kind, transcript) in kinds {
        sandbox.write(&path, transcript());
        for (name, flags) in [("packet", &[][..]), ("record", &["--record"])] {
            let mut resume = sandbox.command(TARE);
            resume
                .args(["resume", "--transcript"])
                .arg(&path)
                .args(flags);
            let pair = compare(5, || process(&mut resume, None), || time(|| scan(&path)));
            let name = format!("{name}, 200 MB of {kind} / JSON scan");
            pair.print(&name, "2", peak_mb(&resume, None));
        }
    }

    let payload = sandbox.payload("Status", json!({"model": {"id": "claude-opus-5-6"}}));
    let input = sandbox.root.join("payload.json");
    fs::write(&input, payload.to_string()).unwrap();
    let (mut status, mut cat) = (sandbox.command(TARE_HOOK), cat(&sandbox));
    status.arg("statusline");
    let pair = compare(
        201,
        || process(&mut status, Some(&input)),
        || process(&mut cat, Some(&input)),
    );
    let name = "status line, 200 MB / cat of its payload";
    pair.print(name, "3", peak_mb(&status, Some(&input)));
}
