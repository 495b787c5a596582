//! What a shell command does, as far as its words show: which files it writes, and whether it is
//! a test or a build.

use std::path::{Component, Path, PathBuf};

/// Programs that are a test, a build or a check whatever follows them.
#[rustfmt::skip]
const CHECKERS: [&str; 26] = [
    "pytest", "tox", "nox", "mypy", "pyright", "ruff", "jest", "vitest", "mocha", "tsc", "eslint",
    "playwright", "rspec", "phpunit", "make", "ninja", "ctest", "mvn", "gradle", "gradlew",
    "golangci-lint", "gotestsum", "gcc", "g++", "clang", "xcodebuild",
];
/// Programs that are one when a word after them says so.
#[rustfmt::skip]
const RUNNERS: [&str; 27] = [
    "cargo", "go", "npm", "npx", "pnpm", "yarn", "bun", "bunx", "deno", "node", "python", "python3",
    "uv", "poetry", "mise", "just", "task", "mix", "dotnet", "swift", "bazel", "cmake", "bundle",
    "rake", "zig", "sh", "bash",
];
#[rustfmt::skip]
const JOBS: [&str; 14] = [
    "test", "tests", "unittest", "nextest", "build", "check", "clippy", "lint", "vet", "typecheck",
    "compile", "validate", "verify", "ci",
];

/// Each simple command as its words, from the program on. Here-documents are left out.
fn simple_commands(command: &str) -> Vec<Vec<String>> {
    let (mut script, mut end_mark) = (String::new(), None);
    for line in command.lines() {
        if let Some(mark) = end_mark {
            end_mark = (line.trim() != mark).then_some(mark);
            continue;
        }
        let opened = line
            .split_once("<<")
            .and_then(|(_, rest)| rest.split_whitespace().next());
        end_mark = (opened.map(|mark| mark.trim_matches(['-', '\'', '"', ')'])))
            .filter(|mark| mark.starts_with(char::is_alphabetic));
        script += &line.trim_end_matches('\\').replace(';', " ; ");
        script += if line.ends_with('\\') { " " } else { "\n; " };
    }
    let words: Vec<String> = shlex::Shlex::new(&script).collect();
    let is_preamble = |word: &&String| {
        word.contains('=')
            || word.starts_with(|c: char| c.is_ascii_digit())
            || ["env", "time", "timeout", "nice", "sudo", "then", "do"].contains(&word.as_str())
    };
    (words.split(|word| ["&&", "||", ";", "|", "&"].contains(&word.as_str())))
        .map(|words| {
            words
                .iter()
                .skip_while(is_preamble)
                .cloned()
                .collect::<Vec<_>>()
        })
        .filter(|words| !words.is_empty())
        .collect()
}

fn program(word: &str) -> &str {
    word.rsplit(['/', '(']).next().unwrap_or(word)
}

fn is_check(words: &[String]) -> bool {
    let names_job = |word: &String| {
        CHECKERS.contains(&word.as_str())
            || (program(word).split([':', '-', '_', '.'])).any(|part| JOBS.contains(&part))
    };
    let name = program(&words[0]);
    let mut arguments = (words[1..].iter().take(3))
        .take_while(|word| !["-c", "-e", "install", "add"].contains(&word.as_str()));
    CHECKERS.contains(&name)
        || (RUNNERS.contains(&name) && arguments.any(names_job))
        || (words[0].contains('/') && names_job(&words[0]))
}

/// The tests and builds that `command` runs.
pub(super) fn checks(command: &str) -> Vec<String> {
    let commands = simple_commands(command).into_iter();
    (commands
        .filter(|words| is_check(words))
        .map(|words| words.join(" ")))
    .collect()
}

/// Whether the exit code of `command` is not that of the test or build in it.
pub(super) fn hides_exit_code(command: &str) -> bool {
    let ends_in_check = (simple_commands(command).last()).is_some_and(|last| is_check(last));
    command.contains(['|', ';', '\n']) && !ends_in_check && !command.contains("pipefail")
}

/// The files that `command`, run in `cwd`, plainly writes. One named by a variable or a pattern,
/// or written by a script, cannot be known.
pub(super) fn written_files(command: &str, cwd: &Path) -> Vec<PathBuf> {
    let marks = [
        "sed ", "perl ", "tee ", "mv ", "cat >", "cat <", "echo ", "printf ",
    ];
    if !marks.iter().any(|mark| command.contains(mark)) {
        return Vec::new();
    }
    let (mut cwd, mut files) = (cwd.to_owned(), Vec::new());
    for words in simple_commands(command) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let end = words
            .iter()
            .position(|word| word.trim_start_matches('2').starts_with(['>', '<']));
        let (own, redirections) = words.split_at(end.unwrap_or(words.len()).max(1));
        let operands = || {
            own[1..]
                .iter()
                .copied()
                .filter(|word| !word.starts_with('-') && !word.is_empty())
        };
        let is_in_place = own.iter().any(|word| {
            word.starts_with("--in-place")
                || (word.starts_with('-') && !word.starts_with("--") && word.contains('i'))
        });
        let named: Vec<&str> = match (program(own[0]), own.get(1)) {
            ("cd", folder) => {
                // A folder that cannot be known makes every later path fall outside the project.
                cwd = folder
                    .filter(|folder| is_literal(folder))
                    .map_or_else(PathBuf::new, |folder| cwd.join(folder));
                continue;
            }
            ("sed" | "perl", _) if is_in_place => operands()
                .skip(own.iter().filter(|word| **word == "-e").count().max(1))
                .collect(),
            ("tee", _) => operands().filter(|file| !file.ends_with(".log")).collect(),
            ("mv", _) | ("git", Some(&"mv")) => operands()
                .next_back()
                .filter(|file| Path::new(file).extension().is_some())
                .into_iter()
                .collect(),
            ("cat" | "echo" | "printf", _) => redirected(redirections).into_iter().collect(),
            _ => continue,
        };
        files.extend(
            named
                .into_iter()
                .filter(|file| is_literal(file))
                .map(|file| normal(&cwd.join(file))),
        );
    }
    files
}

fn redirected<'a>(words: &[&'a str]) -> Option<&'a str> {
    let at = words.iter().position(|word| word.starts_with('>'))?;
    let attached = Some(words[at].trim_start_matches('>')).filter(|file| !file.is_empty());
    attached.or_else(|| words.get(at + 1).copied())
}

fn is_literal(word: &str) -> bool {
    !word.contains(['$', '*', '?', '{', '`', '~', '&', '\\'])
}

fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_a_command_plainly_writes_are_found() {
        let cases: [(&str, &[&str]); 7] = [
            (
                "cd sub && sed -i '' 's/a;b/c/' x.go ../y.go 2>&1",
                &["/p/sub/x.go", "/p/y.go"],
            ),
            (
                "cat >> a.py <<'E'\necho it's > no.py\nE\necho 1 >b.txt",
                &["/p/a.py", "/p/b.txt"],
            ),
            (
                "perl -pi -e 's/a/b/' 'c d.pl'; git mv old.rs new.rs",
                &["/p/c d.pl", "/p/new.rs"],
            ),
            ("printf x | tee -a notes.md", &["/p/notes.md"]),
            ("sed -n 1,5p a.go; echo no >&2; sed -i s/a/b/ $f *.go", &[]),
            ("cd $dir; echo x > a", &["a"]),
            ("git commit -m \"$(cat <<'E'\nmv a.rs b.rs\nE\n)\"", &[]),
        ];
        for (command, files) in cases {
            let expected: Vec<PathBuf> = files.iter().map(PathBuf::from).collect();
            assert_eq!(
                written_files(command, Path::new("/p")),
                expected,
                "{command}"
            );
        }
    }

    #[test]
    fn tests_and_builds_are_told_from_commands_that_only_mention_them() {
        for command in [
            "cd a && CI=1 npm run test:unit | tail",
            "python -m pytest -q",
            "./run_tests.sh",
        ] {
            assert!(!checks(command).is_empty(), "{command}");
        }
        for command in [
            "git commit -m 'make test'",
            "cat tests/a.py",
            "npm install jest",
            "test -f a",
        ] {
            assert!(checks(command).is_empty(), "{command}");
        }
    }
}
