//! The commentary that Maven and Gradle wrap around compilers and tests.

use crate::compress::page::{Cut, Edits, Line, Role};
use crate::compress::reducers::Context;
use crate::compress::scan;

use rustc_hash::FxHashSet;

const MAVEN_STEPS: [&str; 18] = [
    "Downloading from ",
    "Downloaded from ",
    "Scanning for projects",
    "--- ",
    "-----",
    "skip non existing",
    "Changes detected",
    "Copying ",
    "Using '",
    "Using auto detected",
    "T E S T S",
    "Results:",
    "Finished at: ",
    "Nothing to compile",
    "Recompiling the module",
    "from pom.xml",
    "Compiling ",
    "Running ",
];

const ADVICE: [&str; 17] = [
    "Please refer to dump files",
    "-> [Help ",
    "[Help ",
    "To see the full stack trace",
    "Re-run Maven using",
    "For more information about the errors",
    "To honour the JVM settings",
    "Daemon will be stopped",
    "Starting a Gradle Daemon",
    "* Try:",
    "> Run with --",
    "> Get more help at",
    "You can use '--warning-mode all'",
    "For more on this, please refer",
    "Consider enabling configuration cache",
    "[Incubating] Problems report",
    "* What went wrong:",
];

const WELCOME: [&str; 3] = ["Here are the highlights", "- ", "For more details see"];

pub fn reduce(lines: &[Line], _: &Context, edits: &mut Edits) {
    let has = |starts: &[&str]| {
        lines
            .iter()
            .any(|line| scan::starts_with_any(line.text(), starts))
    };
    if has(&[
        "[INFO] BUILD ",
        "[INFO] Scanning for projects",
        "[ERROR] Failed to execute goal",
    ]) {
        maven(lines, edits);
    } else if has(&["> Task :", "BUILD SUCCESSFUL in ", "BUILD FAILED in "]) {
        gradle(lines, edits);
    }
}

fn maven(lines: &[Line], edits: &mut Edits) {
    let mut said = FxHashSet::default();
    let has_total = lines.iter().any(|line| line.body().ends_with("Results:"));
    let mut is_repeat = false;
    for (at, line) in lines.iter().enumerate() {
        let level = ["[INFO]", "[WARNING]", "[ERROR]"]
            .into_iter()
            .find(|it| line.text().starts_with(it));
        let rest = line
            .body()
            .get(level.map_or(0, str::len)..)
            .unwrap_or_default();
        let message = rest.trim_start();
        // The closing message gives each compiler error again, with its details.
        if rest.starts_with("  ") && is_repeat {
            edits.drop(at, Cut::Repeats);
            continue;
        }
        let Some(level) = level else { continue };
        let is_place = scan::split_place(message).is_some();
        is_repeat = is_place && !said.insert(message);
        let is_class_total = message.starts_with("Tests run: ") && message.contains("Time elapsed");
        if level == "[INFO]" && is_class_total && has_total {
            edits.drop(at, Cut::Passing);
        } else if message.is_empty()
            || level == "[INFO]"
                && scan::starts_with_any(message, &MAVEN_STEPS)
                && has_later(lines, at)
        {
            edits.drop(at, Cut::Progress);
        } else if scan::starts_with_any(message, &ADVICE) {
            edits.drop(at, Cut::Advice);
        } else if is_repeat || level == "[WARNING]" && !is_place && !said.insert(message) {
            edits.drop(at, Cut::Repeats);
        } else if scan::starts_with_any(message, &["Tests run: ", "BUILD "]) {
            edits.replace(at, message, Cut::Layout);
            edits.mark(at, Role::Total);
        } else if matches!(message, "Failures:" | "Errors:") {
            edits.mark(at, Role::Heading);
        }
    }
}

/// The last step of a build that was cut short is where it stopped.
fn has_later(lines: &[Line], at: usize) -> bool {
    at + 1 < lines.len()
}

fn gradle(lines: &[Line], edits: &mut Edits) {
    let mut is_welcome = false;
    for (at, line) in lines.iter().enumerate() {
        let body = line.body();
        is_welcome = body.starts_with("Welcome to Gradle")
            || is_welcome && (body.is_empty() || scan::starts_with_any(body, &WELCOME));
        if is_welcome || scan::starts_with_any(body, &ADVICE) {
            edits.drop(at, Cut::Advice);
        } else if body.starts_with("> Task :") && !body.ends_with(" FAILED") && has_later(lines, at)
        {
            edits.drop(at, Cut::Progress);
        } else if body.starts_with("BUILD ") {
            edits.mark(at, Role::Total);
        }
    }
}
