//! The last test or build, and commands that failed and were not put right.
//!
//! A result is given as the exit code and the tool's own lines. A pipe hides a failure behind exit
//! code 0, so no verdict is drawn from either.

use std::collections::VecDeque;

use crate::host::transcript::ToolResult;
use crate::output::{reports_failure, terminal};
use crate::resume::words::quote;
use crate::shell;

const MAX_FAILED: usize = 3;
/// A failure this many calls ago has been dealt with or given up.
const FAILURE_LIFE: u64 = 40;
const MAX_COMMAND_BYTES: usize = 100;
const MAX_LINE_BYTES: usize = 140;
const MAX_TROUBLE_LINES: usize = 3;

pub(in crate::resume) struct Run {
    command: String,
    /// `None` where the client said only that it failed.
    exit_code: Option<i32>,
    output: String,
    pub clock: u64,
}

#[derive(Default)]
pub(in crate::resume) struct Commands {
    pub last_check: Option<Run>,
    /// The newest last.
    pub failed: VecDeque<Run>,
}

impl Commands {
    pub fn ran(&mut self, command: String, result: &ToolResult, clock: u64) {
        // Another go at the same thing replaces a failure, whatever comes of it.
        let is_retried = |run: &Run| opening(&run.command).eq(opening(&command));
        (self.failed).retain(|run| !is_retried(run) && run.clock + FAILURE_LIFE > clock);
        let is_check = !shell::checks(&command).is_empty();
        if !is_check && !result.is_error {
            return;
        }
        let run = Run {
            command,
            exit_code: if result.is_error {
                result.exit_code()
            } else {
                Some(0)
            },
            output: result.output().into_owned(),
            clock,
        };
        if is_check {
            self.last_check = Some(run);
        } else {
            if self.failed.len() == MAX_FAILED {
                self.failed.pop_front();
            }
            self.failed.push_back(run);
        }
    }
}

impl Run {
    /// The command, its exit code, and up to `trouble` lines that name a failure beside the totals.
    fn describe(&self, trouble: usize) -> String {
        let is_own = |line: &&str| {
            line.contains(char::is_alphanumeric)
                && !line.starts_with("[tare")
                && !line.starts_with("$ ")
                && !line.ends_with("with no output)")
                && !line.ends_with("persisted-output>")
        };
        let output = terminal::strip_escapes(&self.output);
        let lines: Vec<&str> = output.lines().map(str::trim).filter(is_own).collect();
        let mut troubled: Vec<usize> = (0..lines.len())
            .filter(|&at| reports_failure(lines[at]))
            .collect();
        // A bare "FAIL" adds nothing to a line that says what failed.
        let says_what = |at: &usize| lines[*at].contains(char::is_whitespace);
        if troubled.iter().any(says_what) {
            troubled.retain(says_what);
        }
        let mut chosen: Vec<usize> = troubled.iter().copied().take(trouble).collect();
        let left_out = troubled.len() - chosen.len();
        let totals = lines.iter().rposition(|line| is_totals(line));
        chosen.extend(totals.or(lines.len().checked_sub(1).filter(|_| chosen.is_empty())));
        chosen.sort_unstable();
        chosen.dedup();
        let mut text = format!("`{}` ", quote(&self.shown(), MAX_COMMAND_BYTES));
        text += &match self.exit_code {
            Some(0) if shell::hides_exit_code(&self.command) => "(exit code hidden) printed".into(),
            Some(code) => format!("exited {code}"),
            None => "failed".into(),
        };
        for (index, at) in chosen.into_iter().enumerate() {
            text += if index == 0 { ": " } else { " | " };
            text += &quote(lines[at].trim_matches(['=', '-', ' ']), MAX_LINE_BYTES);
        }
        if left_out > 1 {
            text += " | …";
        }
        text
    }

    /// Of a long script, the tests and builds say most.
    fn shown(&self) -> String {
        let (whole, checks) = (without_cd(&self.command), shell::checks(&self.command));
        if whole.len() <= MAX_COMMAND_BYTES || checks.is_empty() {
            return whole.to_owned();
        }
        format!("… {} …", checks.join(" … "))
    }

    pub fn in_full(&self) -> String {
        self.describe(MAX_TROUBLE_LINES)
    }

    pub fn in_brief(&self) -> String {
        self.describe(1)
    }
}

/// `command` less a first `cd` to an absolute path, which is long and says little.
fn without_cd(command: &str) -> &str {
    let rest = command
        .strip_prefix("cd /")
        .and_then(|rest| rest.split_once([' ', '\n', ';']));
    rest.map_or(command, |(_, rest)| rest.trim_start_matches(['&', ' ']))
}

/// The program and its first argument.
fn opening(command: &str) -> impl Iterator<Item = &str> {
    without_cd(command).split_whitespace().take(2)
}

fn is_totals(line: &str) -> bool {
    let marks = [
        " passed",
        " failed",
        " passing",
        " failing",
        " errors",
        " issues",
        " tests",
        " failures",
    ];
    marks.iter().any(|mark| {
        line.match_indices(mark)
            .any(|(at, _)| line[..at].ends_with(|c: char| c.is_ascii_digit()))
    })
}
