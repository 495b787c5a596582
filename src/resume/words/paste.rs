//! Telling the prose of a prompt from the logs, code and documents pasted into it.

/// The client wraps an approved plan in these.
pub(super) const PLAN_START: &str = "Implement the following plan:";
const PLAN_END: &str = "If you need specific details from before exiting plan mode";
const PLAN_TRAILER: &str = "If this plan can be broken down";

/// A line that is this long and stops in mid-sentence was wrapped by an editor.
const WRAPPED_BYTES: usize = 60;

/// How lines of terminals, diffs, tables, quotations and programs start.
#[rustfmt::skip]
const PASTED_STARTS: &[&str] = &[
    "$ ", "% ", "❯", "➜", ">", "|", "@@", "---", "===", "diff --git", "//", "/*", "*/", "#!",
    "#[", "#include", "#define", "{", "}", "</", "<?", "<!", "✓", "✔", "✗", "✘", "✕", "×", "⎿", "⏺",
    "●", "❌", "✅", "⚠", "E  ", "File \"", "Traceback (", "Caused by:", "npm ERR", "npm WARN",
    "npm error", "npm warn", "thread '", "panic:", "fatal:", "error[",
    "hint:", "help:", "remote:", "exit status", "goroutine ", "ok  ",
    "ok\t", "test result:", "Compiling ", "Uncaught ", "Exception in ",
];
#[rustfmt::skip]
const LEVELS: [&str; 13] = [
    "ERROR", "ERR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "CRITICAL", "FAIL",
    "FAILED", "PASS", "PASSED",
];
#[rustfmt::skip]
const KEYWORDS: [&str; 20] = [
    "def", "class", "fn", "func", "function", "pub", "let", "const", "var", "import", "from",
    "export", "return", "raise", "assert", "if", "for", "while", "at", "package",
];
/// What a line that ends in a colon calls the text of someone else that follows it.
#[rustfmt::skip]
const INTRODUCTIONS: [&str; 26] = [
    "log", "logs", "output", "error", "errors", "trace", "traceback", "stacktrace", "feedback",
    "comment", "comments", "says", "said", "wrote", "prints", "printed", "shows", "email", "message",
    "paste", "pasted", "pasting", "snippet", "excerpt", "stderr", "stdout",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::resume) enum Author {
    User,
    /// The agent, in a plan that the user approved.
    Plan,
    /// Whoever wrote a message or log that the user introduced as such.
    Other,
    /// It starts as a program's output might, but it is made of words and stands alone.
    Unsure,
}

pub(super) struct Paragraph {
    pub author: Author,
    /// Wrapped lines are joined, and white space is single.
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Line<'a> {
    Blank,
    Pasted,
    /// A shell's prompt. What follows it up to the next blank line is its output.
    Command,
    /// Words with one sign of a paste, which the lines around them confirm or not.
    Marked(&'a str, Author),
    Indented(&'a str, Author),
    Prose(&'a str, Author),
}

/// The paragraphs of `prompt` that are prose.
pub(super) fn prose(prompt: &str) -> Vec<Paragraph> {
    let mut lines = classified(prompt);
    (lines.split_mut(|line| *line == Line::Blank)).for_each(settle);
    let blocks: Vec<_> = (lines.split(|line| *line == Line::Blank))
        .filter(|block| !block.is_empty())
        .collect();
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    let mut is_introduced = false;
    for (index, block) in blocks.iter().enumerate() {
        let is_pasted = |line: &Line| matches!(line, Line::Pasted | Line::Command);
        // Between two pasted lines, even a plain sentence is part of the paste.
        let paste = block
            .iter()
            .position(is_pasted)
            .zip(block.iter().rposition(is_pasted));
        let (mut is_output, mut is_new) = (block.contains(&Line::Command), true);
        let mut is_quoted = std::mem::take(&mut is_introduced);
        for (at, line) in block.iter().enumerate() {
            let Line::Prose(text, mut author) = *line else {
                (is_introduced, is_quoted) = (false, false);
                continue;
            };
            match paste {
                Some((first, last)) if first < at && at < last => continue,
                Some((_, last)) if at > last => {
                    // People type straight on below a paste, but only at the prompt's end.
                    is_output &= index + 1 < blocks.len();
                    is_quoted |= is_output || !is_typed_below(text);
                }
                _ => {}
            }
            if is_quoted && author != Author::Plan {
                author = Author::Other;
            }
            if std::mem::take(&mut is_new) || paragraphs.last().is_none_or(|p| p.author != author) {
                let lines = Vec::new();
                paragraphs.push(Paragraph { author, lines });
            }
            if let Some(paragraph) = paragraphs.last_mut() {
                paragraph.push(text);
            }
            is_introduced = introduces(text);
            is_quoted |= is_introduced;
        }
    }
    paragraphs
}

/// A paste is a run of like lines, so one sign in a block of prose proves little.
fn settle(block: &mut [Line]) {
    let count = |is: fn(&Line) -> bool| block.iter().filter(|line| is(line)).count();
    let marked = count(|line| matches!(line, Line::Marked(..)));
    let is_paste = count(|line| matches!(line, Line::Pasted | Line::Command)) > 0
        || (marked > 1 && marked * 2 >= block.len());
    for line in block {
        *line = match *line {
            Line::Marked(..) | Line::Indented(..) if is_paste => Line::Pasted,
            Line::Marked(text, Author::User) => Line::Prose(text, Author::Unsure),
            Line::Marked(text, author) | Line::Indented(text, author) => Line::Prose(text, author),
            settled => settled,
        };
    }
}

impl Paragraph {
    fn push(&mut self, line: &str) {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let item = ["- [ ] ", "- ", "* ", "• "]
            .iter()
            .find_map(|mark| line.strip_prefix(mark));
        match self.lines.last_mut() {
            Some(last)
                if item.is_none()
                    && !is_numbered(&line)
                    && last.len() >= WRAPPED_BYTES
                    && !last.ends_with(['.', '!', '?', ':']) =>
            {
                last.push(' ');
                last.push_str(&line);
            }
            _ => self.lines.push(item.unwrap_or(&line).to_owned()),
        }
    }
}

fn classified(prompt: &str) -> Vec<Line<'_>> {
    let raw: Vec<&str> = prompt.lines().collect();
    let mut lines = Vec::with_capacity(raw.len());
    let (mut at, mut author) = (0, Author::User);
    // Closers known to be missing, so that many openers cost one search.
    let mut missing: Vec<String> = Vec::new();
    while let Some(&whole) = raw.get(at) {
        at += 1;
        let mut line = whole;
        if let Some((before, closer)) = opens_block(line)
            && missing.len() < 8
            && !missing.contains(&closer)
        {
            match raw[at..].iter().position(|line| line.contains(&closer)) {
                Some(length) => {
                    lines.extend([classify(before, author), Line::Pasted, Line::Blank]);
                    at += length + 1;
                    let after = raw[at - 1].rsplit(&closer).next().unwrap_or_default();
                    line = after.trim_start_matches(['`', '~']).trim_start();
                }
                None => missing.push(closer),
            }
        }
        if let Some((before, _)) = line.split_once(PLAN_START) {
            lines.extend([classify(before, author), Line::Blank]);
            author = Author::Plan;
        } else if line.starts_with(PLAN_END) || line.starts_with(PLAN_TRAILER) {
            author = Author::User;
            let after = line.split_once(".jsonl").map_or("", |(_, after)| after);
            lines.extend([Line::Blank, classify(after.trim_start(), author)]);
        } else {
            lines.push(classify(line, author));
        }
    }
    // What is typed at the very end of a paste shares its last line.
    let last = prompt.trim_end().lines().next_back().unwrap_or_default();
    if lines.iter().rfind(|line| **line != Line::Blank) == Some(&Line::Pasted)
        && let Some(end) = super::sentences::end(last).filter(|_| !last.starts_with('>'))
        && let Line::Prose(rest, _) = classify(last[end..].trim_start(), author)
    {
        lines.extend([Line::Blank, Line::Prose(rest, Author::Other)]);
    }
    lines
}

/// For a line that opens a fence or an element: the text before it, and what closes it.
fn opens_block(line: &str) -> Option<(&str, String)> {
    for fence in ["````", "```", "~~~", "\"\"\""] {
        if let Some((before, after)) = line.split_once(fence) {
            return (!after.contains(fence)).then(|| (before, fence.to_owned()));
        }
    }
    let name = line
        .trim_start()
        .strip_prefix('<')?
        .split(['>', ' '])
        .next()?;
    let is_own = [
        "rule",
        "fact",
        "instruction",
        "constraint",
        "context",
        "task",
        "important",
    ];
    let closer = format!("</{name}>");
    (!is_own.iter().any(|own| name.starts_with(own)) && !line.contains(&closer))
        .then_some(("", closer))
}

fn classify(line: &str, author: Author) -> Line<'_> {
    // People paste JSON straight after their own words.
    let json = line
        .find(" {\"")
        .filter(|&at| line.len() - at > 60 && !line.contains('`'));
    let own = json.map(|at| &line[..at]).filter(|own| own.ends_with(':'));
    let text = own.unwrap_or(line).trim();
    let is_item = text.starts_with(['-', '*', '•']) || is_numbered(text);
    let is_indented = (line.starts_with("    ") || line.starts_with('\t')) && !is_item;
    let is_heading = text.starts_with('#') && text.trim_start_matches('#').starts_with(' ');
    if text.is_empty() || text.bytes().all(|byte| byte == b'-') {
        Line::Blank
    } else if ["$ ", "% ", "❯", "➜"]
        .iter()
        .any(|mark| text.starts_with(mark))
    {
        Line::Command
    } else if is_heading && text.split(' ').count() <= 5 {
        // It names the section below it, and is no sentence.
        Line::Blank
    } else if is_heading || is_log(text) || is_code(text) {
        Line::Pasted
    } else if is_marked(text) {
        Line::Marked(text, author)
    } else if is_indented {
        Line::Indented(text, author)
    } else {
        Line::Prose(text, author)
    }
}

fn is_numbered(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (1..=2).contains(&(text.len() - rest.len()))
        && (rest.starts_with(". ") || rest.starts_with(") "))
}

fn is_stamp(word: &&str) -> bool {
    word.matches(':').count() >= 2 && digits(word) >= 6
}

fn is_level(word: &str) -> bool {
    LEVELS.contains(&word.trim_matches(|c: char| !c.is_alphanumeric()))
}

/// Whether a line has a form that people do not type.
fn is_log(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().take(4).collect();
    let first = words[0];
    let is_place =
        first.ends_with(':') && first.contains('.') && first[..first.len() - 1].contains(':');
    let is_drawing = text.starts_with(|c| ('\u{2500}'..='\u{259f}').contains(&c) || c == '\x1b');
    let has_level = |word: &&str| {
        is_level(word) && (word.starts_with('[') || digits(first) > 0 || first.starts_with('['))
    };
    let is_dated = words.iter().take(3).any(is_stamp)
        && words.iter().take(3).map(|word| digits(word)).sum::<usize>() > 6
        && words.iter().take(2).any(|word| digits(word) > 0);
    PASTED_STARTS.iter().any(|start| text.starts_with(start))
        || (text.starts_with('+') && !text[1..].starts_with(|c: char| c.is_ascii_digit()))
        || is_place
        || is_drawing
        || is_dated
        || words.iter().any(has_level)
        || text.contains(" level=")
        || (words.len() == 1 && first.contains('/') && !first.contains("://"))
        || (first.contains(':')
            && digits(first) > 1
            && matches!(words.get(1), Some(&("warning" | "error"))))
        || has_columns(text)
}

/// Whether a line starts as a program's message does.
pub(super) fn is_message(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    is_level(first)
        || first.strip_suffix(':').is_some_and(|name| {
            ["Error", "Exception", "error", "Warning", "warning"]
                .iter()
                .any(|end| name.ends_with(end))
        })
}

/// Whether a line starts as both programs and people start theirs.
fn is_marked(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_tag = first.starts_with('[') && !first.contains(char::is_uppercase) && first.len() > 4;
    let is_setting = words.next() == Some("=") && text.contains(['"', '\'']);
    is_tag || is_setting || is_stamp(&first) || is_message(text)
}

/// Programs line up their output with runs of spaces, and people do not.
fn has_columns(text: &str) -> bool {
    let gaps = text.split("  ").filter(|cell| !cell.is_empty());
    let cells = gaps
        .filter(|cell| !cell.ends_with(['.', '!', '?', ':']))
        .count();
    text.contains('\t') && cells > 0 && !is_numbered(text) && text.matches('\t').count() > 1
        || cells > 2
        || (cells == 2 && text.contains("   "))
}

fn is_code(text: &str) -> bool {
    // What is in backticks is code that a sentence mentions.
    let outside: String = text.split('`').step_by(2).collect();
    let count = |marks: &[u8]| outside.bytes().filter(|byte| marks.contains(byte)).count();
    let words: Vec<&str> = outside.split_whitespace().collect();
    let is_plain = |word: &&&str| {
        let word = word.trim_matches(|c: char| "\"'“”()*,.:;!?".contains(c));
        word.chars()
            .all(|c| c.is_alphanumeric() || !c.is_ascii() || "'-".contains(c))
    };
    let plain = words.iter().filter(is_plain).count();
    let is_wordy = plain >= 5 && plain * 10 >= words.len() * 7;
    let has_call = outside
        .as_bytes()
        .windows(2)
        .any(|two| two[0].is_ascii_alphabetic() && two[1] == b'(');
    let first = words.first().copied().unwrap_or_default();
    let has_syntax = has_call || count(b"={}[") > 0;
    let is_import = matches!(first, "import" | "package") && words.len() == 2
        || (first == "from" && words.get(2) == Some(&"import"));
    let is_assignment = words
        .get(1)
        .is_some_and(|sign| matches!(*sign, "=" | ":=" | "+="))
        && (has_call || count(b"[{;") > 0)
        && !is_wordy;
    text.ends_with('{')
        || is_import
        || is_assignment
        || (first.starts_with('"') && first.ends_with("\":"))
        || (first.starts_with('<') && text.ends_with('>') && !is_wordy)
        || (text.ends_with(';') && (has_syntax || (KEYWORDS.contains(&first) && words.len() <= 3)))
        || (KEYWORDS.contains(&first) && has_syntax && !is_wordy)
        || (!is_wordy && has_syntax && count(b"(){}[];=<>|&") * 8 > outside.len())
        || (has_call && outside.contains("(\"") && first.contains('('))
}

fn digits(word: &str) -> usize {
    word.bytes().filter(u8::is_ascii_digit).count()
}

fn introduces(line: &str) -> bool {
    let Some(line) = line.strip_suffix(':') else {
        return false;
    };
    let last = line
        .rsplit(['.', '?', '!'])
        .next()
        .unwrap_or(line)
        .to_lowercase();
    let mut words = last.split(|c: char| !c.is_alphabetic());
    let is_about_own = [
        "my feedback",
        "my comment",
        "rule",
        "remember",
        "fact",
        "should",
        "must",
    ];
    words.any(|word| INTRODUCTIONS.contains(&word))
        && !is_about_own.iter().any(|own| last.contains(own))
}

/// Whether a line right below a paste reads as a sentence, and not as more output.
fn is_typed_below(line: &str) -> bool {
    let speaks = [
        "i", "i'm", "my", "me", "we", "our", "you", "please", "this", "it", "fix", "btw",
    ];
    let mut words = line.split([' ', ',', '.']);
    line.ends_with('?')
        || (line.starts_with(char::is_uppercase) && line.ends_with(['.', '!', ':']))
        || words.any(|word| speaks.iter().any(|own| own.eq_ignore_ascii_case(word)))
}
