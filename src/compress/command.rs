//! What a command says about its output: whether to leave it alone, and what was asked for.

use super::shell::{self, Simple};
use crate::config::{self, Config, Part};
use crate::host::output;

/// Words that stand before the program that really runs.
const WRAPPERS: [&str; 19] = [
    "!", "{", "command", "do", "elif", "else", "env", "exec", "export", "if", "nice", "nohup",
    "sudo", "then", "time", "timeout", "until", "while", "xargs",
];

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

/// A command line, read once.
pub struct Command<'a> {
    line: &'a str,
    simples: Vec<Simple>,
}

impl<'a> Command<'a> {
    pub fn parse(line: &'a str) -> Self {
        let simples = shell::split(line);
        Self { line, simples }
    }

    /// Whether no profile may touch the output.
    pub fn is_exempt(&self, config: &Config) -> bool {
        names_original(self.line)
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

    /// Whether some of the output is a file other than a log. Nothing marks where that file starts
    /// and ends, so the whole output counts as one.
    pub fn prints_file(&self) -> bool {
        (self.simples.split_inclusive(|simple| !simple.is_piped))
            .filter(|pipeline| pipeline.last().is_some_and(|last| last.writes.is_none()))
            .any(|pipeline| {
                printed_files(&pipeline[0]).any(|file| !is_log_name(file) && !self.writes(file))
            })
    }

    /// Whether the command itself sends some program's output to `file`.
    fn writes(&self, file: &str) -> bool {
        (self.simples.iter()).any(|simple| {
            simple.writes.as_deref() == Some(file)
                && !matches!(
                    program_words(simple).first(),
                    Some(&("cat" | "echo" | "printf"))
                )
        })
    }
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

/// The words from the program on, with the program's folder dropped.
fn program_words(simple: &Simple) -> Vec<&str> {
    let is_preamble = |word: &&str| {
        WRAPPERS.contains(word)
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let words = simple.words.iter().map(String::as_str);
    let mut words: Vec<&str> = words.skip_while(is_preamble).collect();
    if let Some(program) = words.first_mut() {
        *program = program.rsplit('/').next().unwrap_or(program);
    }
    words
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

fn is_log_name(file: &str) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file);
    let name = name.trim_end_matches(".gz");
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    file.starts_with("/var/log/")
        || [".log", ".output", "nohup.out"]
            .iter()
            .any(|end| name.ends_with(end))
}
