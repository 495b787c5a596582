//! The guard: short notes on large reads and repeated failures, and in `lean` a limit on the former.
//!
//! It never refuses a Read, and whatever it holds back comes whole when asked for again. It does no
//! I/O of its own, so that replay can run it over a past conversation.

mod read;
mod repeat;

use std::collections::HashMap;

pub use read::{Advice, Lines, after_read, after_write, limit_read, stop_write};
pub use repeat::{after_command, after_edit};

use crate::state::{self, Conversation};

/// Named lists of lines, about one agent's context since its last compaction.
pub trait Memory {
    fn recall(&self, list: &str) -> String;
    fn remember(&mut self, list: &str, line: &str);
    fn forget(&mut self, list: &str);
}

impl Memory for Conversation {
    fn recall(&self, list: &str) -> String {
        Self::recall(self, list)
    }

    fn remember(&mut self, list: &str, line: &str) {
        if let Err(error) = Self::remember(self, list, [line]) {
            state::log(&format!("{error:#}"));
        }
    }

    fn forget(&mut self, list: &str) {
        Self::forget(self, list);
    }
}

/// For replay and the evals: clear it at a compaction.
impl Memory for HashMap<String, String> {
    fn recall(&self, list: &str) -> String {
        self.get(list).cloned().unwrap_or_default()
    }

    fn remember(&mut self, list: &str, line: &str) {
        self.entry(list.to_owned())
            .or_default()
            .extend([line, "\n"]);
    }

    fn forget(&mut self, list: &str) {
        self.remove(list);
    }
}

/// Adds `line` to a list unless it is there. True only if it was new and is now remembered: a
/// guard that cannot remember must not act, or it would act every time.
fn is_first_time(memory: &mut impl Memory, list: &str, line: &str) -> bool {
    let holds = |lines: String| lines.lines().any(|each| each == line);
    if holds(memory.recall(list)) {
        return false;
    }
    memory.remember(list, line);
    holds(memory.recall(list))
}
