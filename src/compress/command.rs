//! What a command says about its output: whether to leave it alone, and what was asked for.

use super::scan;
use crate::config::{self, Config, Part, Profile};
use crate::host::output;
use crate::shell::{self, Simple, program_words, verb};

/// Programs that print a file, each with the number of operands that come before the files.
const PRINTERS: [(&str, usize); 12] = [
    ("awk", 1),
    ("bat", 0),
    ("cat", 0),
    ("cut", 0),
    ("head", 0),
    ("less", 0),
    ("more", 0),
    ("nl", 0),
    ("sed", 1),
    ("tac", 0),
    ("tail", 0),
    ("zcat", 0),
];

const SEARCHERS: [&str; 6] = ["ack", "ag", "egrep", "fgrep", "grep", "rg"];

/// Programs that pass on some of their input, in some order.
const FILTERS: [&str; 11] = [
    "column", "fold", "jq", "paste", "rev", "sort", "tee", "tr", "uniq", "wc", "yq",
];

/// Programs that print nothing, or only what the command itself spells out.
const QUIET: [&str; 27] = [
    ".", "source", "unset", "wait", ":", "[", "[[", "}", "cd", "chmod", "cp", "done", "echo",
    "exit", "false", "fi", "for", "mkdir", "mv", "printf", "pwd", "rm", "set", "sleep", "test",
    "touch", "true",
];

/// Programs whose output is an answer to a question, and never a report on their own work.
const QUERIES: [&str; 32] = [
    "aws",
    "az",
    "clickhouse-client",
    "dig",
    "gcloud",
    "mariadb",
    "mongosh",
    "redis-cli",
    "sqlcmd",
    "wget",
    "comm",
    "df",
    "diff",
    "du",
    "duckdb",
    "fd",
    "find",
    "hexdump",
    "ls",
    "lsof",
    "man",
    "mysql",
    "od",
    "printenv",
    "ps",
    "psql",
    "seq",
    "sqlite3",
    "stat",
    "strings",
    "tree",
    "xxd",
];

const GIT_QUERIES: [&str; 16] = [
    "for-each-ref",
    "range-diff",
    "reflog",
    "rev-list",
    "shortlog",
    "stash",
    "blame",
    "branch",
    "config",
    "diff",
    "log",
    "ls-files",
    "ls-tree",
    "show",
    "status",
    "tag",
];

/// Programs that print a line or two about the machine, and their like among git's commands.
const ASIDES: [&str; 8] = [
    "date", "hostname", "id", "kill", "type", "uname", "which", "whoami",
];
const GIT_ASIDES: [&str; 8] = [
    "add",
    "checkout",
    "fetch",
    "pull",
    "remote",
    "restore",
    "rev-parse",
    "switch",
];

const SHELLS: [&str; 5] = ["bash", "dash", "ksh", "sh", "zsh"];

/// Programs that run the rest of their words as a command, elsewhere or as someone else.
const REMOTES: [&str; 9] = [
    "docker",
    "docker-compose",
    "eval",
    "kubectl",
    "podman",
    "ssh",
    "su",
    "vagrant",
    "watch",
];

/// How many scripts within scripts are opened.
const MAX_DEPTH: usize = 3;

/// What the agent asked a command for. Several may hold for a chain of commands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Asked {
    /// Some program reports on its own work, as a build, a test run or a log does.
    pub has_report: bool,
    /// Some lines are the matches of a search.
    pub has_matches: bool,
    /// Some lines are the answer to a question, and nothing marks which.
    pub has_answer: bool,
    /// All lines are a log, by the command's own word.
    pub only_logs: bool,
    /// No program was asked for colours or would add them, so an escape code is part of the content.
    pub is_verbatim: bool,
    /// The command runs tests, a build or a linter, by its own word.
    pub runs_check: bool,
    /// There is no command to go by.
    pub is_unknown: bool,
    /// Some text comes from a code host, where prose is wrapped in markup.
    pub has_hosted_text: bool,
    /// Every call of an API writes, so that its answer is an echo and was not asked for.
    pub only_writes: bool,
}

/// What one pipeline prints.
#[derive(Clone, Copy, PartialEq)]
enum Prints {
    Nothing,
    File,
    /// A file that `lean` may lay out more tightly.
    JsonFile,
    Matches,
    /// The matches of a search in a report.
    Picked,
    Answer,
    /// A few lines, which make no report of an answer beside them.
    Aside,
    Log,
    Report,
}

/// A command line, read once.
pub struct Command<'a> {
    line: &'a str,
    /// Those of the scripts that it runs come first.
    simples: Vec<Simple>,
    pipelines: Vec<Prints>,
}

impl<'a> Command<'a> {
    pub fn parse(line: &'a str) -> Self {
        let mut simples = Vec::new();
        let pipelines = read(line, 0, &mut simples);
        Self {
            line,
            simples,
            pipelines,
        }
    }

    /// Whether the output must be left alone. Nothing marks where a printed file starts and ends,
    /// so one such file exempts the whole output.
    pub fn is_exempt(&self, config: &Config) -> bool {
        self.pipelines.contains(&Prints::File)
            || (self.pipelines.contains(&Prints::JsonFile) && config.profile == Profile::Safe)
            || names_original(self.line)
            || scan::contains_any(self.line, &["--color-words", "--word-diff", "print(open("])
            || self.simples.iter().any(|simple| {
                let words = program_words(simple);
                opts_out(simple)
                    || matches!(words.first(), Some(&("tare" | "tare-hook")))
                    || (config.never_shorten.iter()).any(|entry| is_listed(entry, simple, &words))
            })
    }

    /// Whether the client takes `exit_code` from this command for a failure.
    pub fn is_failure(&self, exit_code: i32) -> bool {
        let last = self.simples.last().map(program_words).unwrap_or_default();
        output::is_failure(exit_code, &last)
    }

    pub fn asks_for_colours(&self) -> bool {
        scan::contains_any(
            self.line,
            &["--color", "color.", "COLOR=", "jq -C", "rg -p", "--pretty"],
        )
    }

    /// The words of each simple command, from its program on.
    pub fn programs(&self) -> Vec<Vec<String>> {
        let words = |simple| {
            program_words(simple)
                .into_iter()
                .map(String::from)
                .collect()
        };
        self.simples.iter().map(words).collect()
    }

    /// With `is_lean`, what a search picked from a report still counts as that report.
    pub fn asked(&self, is_lean: bool) -> Asked {
        let has = |prints| self.pipelines.contains(&prints);
        let only = |kinds: &[Prints]| {
            (self.pipelines.iter())
                .all(|it| kinds.contains(it) || matches!(it, Prints::Nothing | Prints::Aside))
        };
        // What `echo "$(...)"` prints is whatever it ran.
        let is_echo = only(&[])
            && self.line.contains("$(")
            && self.simples.iter().all(|it| it.writes.is_none());
        let is_picked = has(Prints::Picked) && !is_lean;
        let runs_other = |program: &str| {
            self.simples
                .iter()
                .any(|it| program_words(it).first() == Some(&program))
        };
        let calls = self.simples.iter().map(program_words);
        let calls: Vec<_> = calls.filter(|words| words.first() == Some(&"gh")).collect();
        let writes = |words: &Vec<&str>| {
            let is_sent = |word: &&str| matches!(*word, "-f" | "-F" | "POST" | "PATCH" | "PUT");
            words.iter().any(is_sent) && !words.contains(&"GET") && !words.contains(&"graphql")
        };
        let has_report =
            has(Prints::Report) || has(Prints::Log) || has(Prints::Picked) || only(&[]) && !is_echo;
        Asked {
            has_report: has_report && !is_picked,
            has_matches: has(Prints::Matches) || is_picked,
            has_answer: has(Prints::Answer) || is_echo,
            only_logs: has(Prints::Log) && only(&[Prints::Log]),
            is_verbatim: !has_report
                && calls.is_empty()
                && !self.asks_for_colours()
                && !scan::contains_any(self.line, &[".log", ".output"]),
            runs_check: !shell::checks(self.line).is_empty(),
            is_unknown: self.simples.is_empty(),
            has_hosted_text: !calls.is_empty() && !runs_other("curl") && !has(Prints::Matches),
            only_writes: !calls.is_empty() && calls.iter().all(writes),
        }
    }
}

/// What each pipeline of `line` prints. Its simple commands are added to `all`.
fn read(line: &str, depth: usize, all: &mut Vec<Simple>) -> Vec<Prints> {
    let simples = shell::split(line);
    let mut pipelines = Vec::new();
    for pipeline in simples.split_inclusive(|simple| !simple.is_piped) {
        let mut inputs = vec![Prints::Nothing];
        for simple in pipeline {
            match script(simple).filter(|_| depth < MAX_DEPTH && simple.writes.is_none()) {
                Some(script) => inputs = read(&script, depth + 1, all),
                None => inputs
                    .iter_mut()
                    .for_each(|input| *input = prints(simple, *input, &simples)),
            }
        }
        pipelines.extend(inputs);
    }
    all.extend(simples);
    pipelines
}

/// The command line that `simple` has a shell, a container or another machine run.
fn script(simple: &Simple) -> Option<String> {
    let words = program_words(simple);
    let (program, arguments) = words.split_first()?;
    if SHELLS.contains(program) {
        let is_flag =
            |word: &&str| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
        return Some((*arguments.get(arguments.iter().position(is_flag)? + 1)?).to_owned());
    }
    let is_container = program.starts_with("docker") || ["kubectl", "podman"].contains(program);
    // In `sudo -u postgres psql`, the user's name is taken for the program.
    let is_remote = REMOTES.contains(program)
        || simple.words.iter().any(|word| word == "-u") && simple.words[0] == "sudo";
    if !is_remote || is_container && !arguments.iter().any(|word| ["exec", "run"].contains(word)) {
        return None;
    }
    let is_known = |word: &&str| {
        PRINTERS.iter().any(|(name, _)| name == word)
            || [&SEARCHERS[..], &QUERIES, &SHELLS, &["git", "curl"]]
                .iter()
                .any(|names| names.contains(word))
    };
    match arguments.iter().position(is_known) {
        Some(start) => shlex::try_join(arguments[start..].iter().copied()).ok(),
        None => arguments
            .last()
            .filter(|last| !is_container && last.contains(' '))
            .map(|&it| it.into()),
    }
}

/// What `simple` prints when `input` is piped into it. `all` is the whole command line.
fn prints(simple: &Simple, input: Prints, all: &[Simple]) -> Prints {
    let words = program_words(simple);
    let (Some(&program), None) = (words.first(), &simple.writes) else {
        return Prints::Nothing;
    };
    let has = |word| words.contains(&word);
    let is_printer = |word: &str| PRINTERS.iter().any(|(name, _)| *name == word);
    if is_printer(program) {
        let kind = |file| match file {
            _ if is_log_name(file) => Prints::Log,
            _ if is_json_name(file) => Prints::JsonFile,
            _ if output::names_task_output(file) => Prints::Report,
            _ if all.iter().any(|writer| reports_to(writer, file)) => Prints::Report,
            _ => Prints::File,
        };
        let files: Vec<Prints> = printed_files(simple).map(kind).collect();
        let picks = program == "awk" || program == "sed" && has("-n");
        let is_fed_names = simple.words.iter().any(|word| word == "xargs");
        return match files.first() {
            _ if program == "sed" && words.iter().any(|w| w.starts_with("-i")) => Prints::Nothing,
            _ if is_fed_names || files.contains(&Prints::File) => Prints::File,
            _ if files.contains(&Prints::JsonFile) => Prints::JsonFile,
            // A range or a column of a log was picked, as the lines of a search are.
            Some(Prints::Log) if picks => Prints::Answer,
            Some(&kind) => kind,
            None if picks && matches!(input, Prints::Report | Prints::Log) => Prints::Answer,
            None => input,
        };
    }
    let verb = verb(&words);
    let is_file = matches!(input, Prints::File | Prints::JsonFile);
    match program {
        _ if SEARCHERS.contains(&program) && has("-v") && input != Prints::Nothing => input,
        _ if SEARCHERS.contains(&program) && is_file => input,
        _ if SEARCHERS.contains(&program) && matches!(input, Prints::Report | Prints::Log) => {
            Prints::Picked
        }
        _ if SEARCHERS.contains(&program) || (program, verb) == ("git", "grep") => Prints::Matches,
        "tee" => input,
        "sort" | "uniq" if input == Prints::Matches => input,
        _ if FILTERS.contains(&program) && is_file => input,
        _ if FILTERS.contains(&program) => Prints::Answer,
        _ if QUIET.contains(&program) => Prints::Nothing,
        "base64" => Prints::File,
        "git" if verb == "cat-file" => Prints::File,
        "git" if verb == "show" && words.iter().any(|word| is_blob_name(word)) => {
            match words.last() {
                Some(name) if is_json_name(name) => Prints::JsonFile,
                _ => Prints::File,
            }
        }
        "git" if GIT_QUERIES.contains(&verb) => Prints::Answer,
        "git" if GIT_ASIDES.contains(&verb) => Prints::Aside,
        _ if ASIDES.contains(&program) => Prints::Aside,
        "find" if words.iter().any(|w| is_printer(w)) => Prints::File,
        "gh" if verb == "gist"
            || words
                .iter()
                .any(|word| word.ends_with(".raw") || word.ends_with(".raw+json")) =>
        {
            Prints::File
        }
        "journalctl" | "dmesg" => Prints::Log,
        "docker" | "kubectl" | "podman" if has("logs") => Prints::Log,
        "docker" | "kubectl" | "podman"
            if ["ps", "get", "images", "inspect", "describe", "top"].contains(&verb) =>
        {
            Prints::Answer
        }
        "gh" if has("--log") || has("--log-failed") => Prints::Log,
        "gh" | "curl" => Prints::Answer,
        _ if QUERIES.contains(&program) => Prints::Answer,
        // A script that is fed an answer, such as a one-liner that picks from JSON, gives one.
        _ if input == Prints::Answer && (has("-c") || has("-e")) => Prints::Answer,
        _ => Prints::Report,
    }
}

/// Whether `word` is git's `revision:path`.
fn is_blob_name(word: &str) -> bool {
    word.contains(':') && !word.starts_with('-')
}

/// Whether `writer` sends a program's report to `file`.
fn reports_to(writer: &Simple, file: &str) -> bool {
    let words = program_words(writer);
    let is_written = writer.writes.as_deref() == Some(file) && writer.has_errors_too;
    is_written || (words.first() == Some(&"tee") && words.contains(&file))
}

/// Whether `command` names an original that tare or the client saved.
pub fn names_original(command: &str) -> bool {
    let is_saved_name = |stem: &str| {
        let name = stem.rsplit(['/', ' ', '\'', '"']).next().unwrap_or(stem);
        (name.len() == 10 && name.bytes().all(|b| b.is_ascii_hexdigit()))
            || stem.ends_with("/tare/*")
    };
    (command.match_indices(".log")).any(|(at, _)| is_saved_name(&command[..at]))
        || output::names_persisted_output(command)
}

fn opts_out(simple: &Simple) -> bool {
    let preamble = simple.words.len() - program_words(simple).len();
    (simple.words[..preamble].iter())
        .filter_map(|word| word.split_once('='))
        .any(|(name, value)| {
            [config::MASTER_VARIABLE, Part::Compress.variable()].contains(&name)
                && config::means_off(value)
        })
}

/// Whether a command starts with the words of `entry`, as typed or from its program on.
fn is_listed(entry: &str, simple: &Simple, words: &[&str]) -> bool {
    let entry: Vec<&str> = entry.split_whitespace().collect();
    let typed: Vec<&str> = simple.words.iter().map(String::as_str).collect();
    !entry.is_empty()
        && (words.starts_with(&entry)
            || (0..=typed.len() - words.len()).any(|start| typed[start..].starts_with(&entry)))
}

fn printed_files(simple: &Simple) -> impl Iterator<Item = &str> {
    let words = program_words(simple);
    let printer = (PRINTERS.iter()).find(|(name, _)| words.first() == Some(name));
    let skipped = printer.map_or(usize::MAX, |(_, operands)| operands + 1);
    let is_count = |word: &str| word.bytes().all(|b| b.is_ascii_digit() || b == b'+');
    (words.into_iter())
        .filter(move |word| !word.starts_with('-') && !is_count(word))
        .skip(skipped)
        .chain(printer.and(simple.reads.as_deref()))
}

fn is_json_name(file: &str) -> bool {
    file.ends_with(".json") || file.ends_with(".jsonl")
}

fn is_log_name(file: &str) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file);
    let name = name.trim_end_matches(".gz");
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    file.starts_with("/var/log/") || [".log", "nohup.out"].iter().any(|end| name.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_exempt(line: &str) -> bool {
        let mut config = Config::default();
        config.never_shorten = vec!["terraform plan".into(), "./deploy.sh".into()];
        Command::parse(line).is_exempt(&config)
    }

    #[test]
    fn printed_files_and_opt_outs_are_exempt() {
        for line in [
            "cat src/a.rs",
            "cd x && sed -n '1,80p' a.py | nl",
            "cargo test; head -n 20 Cargo.toml",
            "for f in *.md; do cat $f; done",
            "find . -name '*.go' | xargs cat",
            "git -C x show HEAD~1:src/a.rs",
            "bash -c 'cat a.txt'",
            "./gen > out.c; cat out.c",
            "grep FAIL /tmp/claude-0/-proj/tare/0123456789.log",
            "grep x ~/.claude/projects/p/s/tool-results/b1.txt",
            "TARE=0 pytest",
            "cd x && env TARE=Off pytest | tail",
            "~/bin/tare map",
            "AWS_PROFILE=x terraform plan -out p",
            "make && ./deploy.sh prod",
        ] {
            assert!(is_exempt(line), "{line}");
        }
    }

    #[test]
    fn logs_and_filters_are_not() {
        for line in [
            "tail -n 200 logs/app.log.1",
            "pytest | head -n 50",
            "make >out.txt 2>&1; tail -50 out.txt",
            "cat > t.py <<'E'\ncat x\nE\npytest t.py",
            "sed -i s/a/b/ a.rs && cargo test",
            "cat input.txt | ./run",
            "echo TARE=0 && terraform apply",
            "TARE=1 cargo test -p tare",
        ] {
            assert!(!is_exempt(line), "{line}");
        }
    }

    #[test]
    fn what_a_search_picked_is_no_report() {
        let has_report = |line| Command::parse(line).asked(false).has_report;
        assert!(!has_report("go test -v ./... | grep PASS | head"));
        assert!(!has_report("sqlite3 app.db 'select * from events'"));
        assert!(has_report("go test -v ./... | grep -v RUN | tail"));
    }

    #[test]
    fn an_answer_is_one_in_any_company() {
        for line in [
            "date; psql -c 'select 1'",
            "bash -lc 'psql -c \"select 1\"' | head -n 500",
            "git fetch -q && git log --format=%s",
            "docker compose exec -T db psql -U app -c 'select 1'",
            "kubectl exec db-0 -- sh -c 'mysql -e x'",
            "ssh db 'sudo -u postgres psql -l'",
            "echo \"$(sqlite3 a.db .dump)\"",
            "sed -n 10,300p app.log",
        ] {
            let asked = Command::parse(line).asked(false);
            assert!(asked.has_answer && !asked.has_report, "{line}");
        }
    }
}
