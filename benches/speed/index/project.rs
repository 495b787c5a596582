//! The projects that the index is timed on.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use crate::support::{Sandbox, pipe, stdout};

/// Django's number of files, and as many commits as the index takes.
const FILES: usize = 6_700;
const COMMITS: usize = 3_000;
const VOCABULARY: usize = 30_000;

fn real() -> Option<PathBuf> {
    env::var_os("TARE_BENCH_PROJECT").map(|path| fs::canonicalize(path).unwrap())
}

/// A repository of Django's size, in which the words of `prompt` are common.
pub fn usual(prompt: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    if let Some(real) = real() {
        sandbox.git(&["clone", "-q", "--shared", real.to_str().unwrap(), "."]);
        return sandbox;
    }
    let mut writer = Writer::new(prompt);
    let paths = writer.fill(&sandbox, FILES, 16);
    let mut history = String::new();
    for commit in 0..COMMITS {
        let subject = writer.words(7, " ");
        let header = "commit refs/heads/main\ncommitter A <a@example.test>";
        writeln!(history, "{header} {commit} +0000\ndata <<.\n{subject}\n.").unwrap();
        for _ in 0..3 {
            let path = &paths[writer.skewed(paths.len())];
            writeln!(history, "M 644 inline {path}\ndata <<.\n{commit}\n.").unwrap();
        }
    }
    sandbox.git(&["init", "-q", "-b", "main"]);
    let mut import = sandbox.command("git");
    stdout(pipe(import.arg("fast-import"), history.as_bytes()));
    sandbox.commit("Write the rest");
    sandbox
}

/// A folder of at least `files` text files. Generated ones are small, so that it is soon built.
pub fn large(prompt: &str, files: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    if real().is_none() {
        Writer::new(prompt).fill(&sandbox, files, 3);
        return sandbox;
    }
    let source = usual(prompt);
    let indexed = source.tare_json(&["index", "--json"])["files"].as_u64();
    let listed = source.git(&["ls-files", "-z"]);
    for copy in 0..files.div_ceil(indexed.unwrap() as usize) {
        for path in listed.split_terminator('\0') {
            let to = sandbox.project.join(format!("copy{copy}/{path}"));
            fs::create_dir_all(to.parent().unwrap()).unwrap();
            fs::hard_link(source.project.join(path), to).unwrap();
        }
    }
    sandbox
}

/// The file that the prompts are about.
const TARGET: (&str, &str) = (
    "site/django/db/models/query.py",
    "class QuerySet:\n    def bulk_create(self, objects):\n        database = router.db_for_write()\n",
);

/// Writes Python and prose whose words, like the sizes of real files, follow a power law.
struct Writer {
    random: fastrand::Rng,
    vocabulary: Vec<String>,
}

impl Writer {
    fn new(prompt: &str) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |_| (0..random.u8(3..9)).map(|_| random.lowercase()).collect();
        let mut vocabulary: Vec<String> = (0..VOCABULARY).map(&mut word).collect();
        let asked = prompt.split(|c: char| !c.is_alphabetic());
        for (at, word) in asked.filter(|word| word.len() > 4).enumerate() {
            vocabulary[5 + at * 7] = word.to_lowercase();
        }
        vocabulary.retain(|word| {
            !["class", "return", "def", "for", "del", "and", "not", "try"].contains(&word.as_str())
        });
        Self { random, vocabulary }
    }

    /// A number below `end`, with a chance of about one over itself.
    fn skewed(&mut self, end: usize) -> usize {
        (end as f64).powf(self.random.f64()) as usize - 1
    }

    fn words(&mut self, count: usize, gap: &str) -> String {
        let picks: Vec<usize> = (0..count)
            .map(|_| self.skewed(self.vocabulary.len()))
            .collect();
        let words: Vec<&str> = picks.iter().map(|&at| &*self.vocabulary[at]).collect();
        words.join(gap)
    }

    fn method(&mut self) -> String {
        let [name, a, b, call] = [2, 1, 1, 2].map(|count| self.words(count, "_"));
        let [remark, message] = [8, 4].map(|count| self.words(count, " "));
        format!(
            "    def {name}(self, {a}, {b}=None):\n        \"\"\"{remark}.\"\"\"\n        \
             if {b} is None or not self.{call}({a}):\n            \
             raise ValueError(\"{message}\" % {a})\n        \
             return [it.{b} for it in self.{call}({a}, 1) if it]\n\n"
        )
    }

    /// Writes files of about `units` methods or paragraphs each, and gives their paths.
    fn fill(&mut self, sandbox: &Sandbox, files: usize, units: usize) -> Vec<String> {
        let (mut paths, mut modules) = (Vec::new(), vec!["os".to_owned()]);
        let mut folder = String::new();
        for file in 0..files {
            if file % 5 == 0 {
                let top = ["src", "tests", "docs", "locale"][file / 5 % 4];
                folder = format!("{top}/{}", self.words(2, "/"));
            }
            let (name, size) = (self.words(1, ""), 1 + self.skewed(units * 5));
            let mut text = String::new();
            let path = if folder.starts_with("src") || folder.starts_with("tests") {
                for _ in 0..3 {
                    writeln!(text, "import {}", modules[self.skewed(modules.len() + 1)]).unwrap();
                }
                writeln!(text, "class {}:", self.words(2, "X")).unwrap();
                text.extend((0..size).map(|_| self.method()));
                modules.push(format!("{}.{name}{file}", folder.replace('/', ".")));
                format!("{folder}/{name}{file}.py")
            } else {
                text.extend((0..size).map(|_| self.words(12, " ") + ".\n"));
                format!("{folder}/{name}{file}.txt")
            };
            sandbox.write(&path, text);
            paths.push(path);
        }
        sandbox.write(TARGET.0, TARGET.1);
        paths
    }
}
