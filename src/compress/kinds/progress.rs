//! What installers and build tools say while they work. What they installed stays, with its version.

use crate::compress::page::{Cut, Edits, Line, Role, body_at};
use crate::compress::reducers::Context;
use crate::compress::scan;

use rustc_hash::FxHashMap;

/// Starts of lines that only say that work goes on.
const STEPS: &[&str] = &[
    // pip and uv
    "Collecting ",
    "Using cached ",
    "Obtaining dependency information",
    "Installing collected packages: ",
    "Installing build dependencies",
    "Getting requirements to build",
    "Preparing metadata (",
    "Preparing editable metadata (",
    "Checking if build backend supports ",
    "Building editable for ",
    "Building wheel for ",
    "Building wheels for ",
    "Created wheel for ",
    "Stored in directory: ",
    "Attempting uninstall: ",
    "Found existing installation: ",
    "Uninstalling ",
    "Looking in indexes: ",
    "Looking in links: ",
    "[notice] A new release",
    "[notice] To update",
    "INFO: pip is looking",
    // npm and pnpm
    "npm http fetch GET 200 ",
    "npm http cache ",
    "npm timing ",
    "npm notice New ",
    "npm notice Changelog: ",
    "npm notice To update run",
    "Progress: resolved ",
    "Packages are hard linked",
    "Content-addressable store is at",
    "Virtual store is at",
    "run `npm fund`",
    "++++++++",
    "↓↓↓↓",
    // apt
    "Reading package lists",
    "Building dependency tree",
    "Reading state information",
    "Get:",
    "Hit:",
    "Selecting previously unselected",
    "(Reading database",
    "Preparing to unpack ",
    "Processing triggers for ",
    "debconf: delaying",
    // git
    "Enumerating objects: ",
    "Counting objects: ",
    "Compressing objects: ",
    "Writing objects: ",
    "Receiving objects: ",
    "Resolving deltas: ",
    "Delta compression using",
    "Updating files: ",
    // cargo, Maven and CMake
    "Blocking waiting for file lock",
    "Progress (",
    "-- Detecting ",
    "-- Check for working ",
    "Consolidate compiler generated",
];

const COMPILERS: [&str; 8] = [
    "cc ",
    "gcc ",
    "g++ ",
    "c++ ",
    "clang ",
    "clang++ ",
    "libtool: compile: ",
    "/usr/bin/c",
];

/// Fewer lines than this that look like steps may be something else.
const MIN_STEPS: usize = 3;

pub fn reduce(lines: &[Line], _: &Context, edits: &mut Edits) {
    let has = |start: &str| lines.iter().any(|line| line.text().starts_with(start));
    let mut steps = Vec::new();
    let mut is_sure = false;
    let mut compiles = 0;
    let mut lists: FxHashMap<&str, Vec<(usize, String)>> = FxHashMap::default();
    let mut is_set_up = None;
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, it)| it.role == Role::Unknown)
    {
        let body = line.body();
        let step = body.strip_prefix("remote: ").unwrap_or(body);
        if let Some((title, item)) = installed(body) {
            lists.entry(title).or_default().push((at, item));
        } else if is_cargo_step(line) || is_npm_banner(lines, at) {
            is_sure = true;
            steps.push(at);
        } else if scan::starts_with_any(body, &COMPILERS) && body.contains(" -c ") {
            compiles += 1;
            steps.extend((compiles > 1).then_some(at));
        } else if (body.starts_with("Unpacking ")
            && *is_set_up.get_or_insert_with(|| has("Setting up ")))
            || ((scan::starts_with_any(step, STEPS) || is_download(step)) && !has_failed(step))
            || is_build_step(body)
            || matches!(
                body,
                "npm error" | "npm ERR!" | "npm warn" | "npm notice" | "remote:"
            )
        {
            steps.push(at);
        }
    }
    if is_sure || steps.len() >= MIN_STEPS {
        edits.drop_all(
            steps.into_iter().filter(|&at| !is_outcome(lines, at)),
            Cut::Progress,
        );
    }
    let mut lists: Vec<_> = lists
        .into_iter()
        .filter(|(_, items)| items.len() >= MIN_STEPS)
        .collect();
    lists.sort();
    for (title, items) in lists {
        let names: Vec<&str> = items.iter().map(|(_, item)| item.as_str()).collect();
        edits.insert(
            items[0].0,
            format!("{title}{}", names.join(", ")),
            Role::Unknown,
        );
        edits.drop_all(items.iter().map(|(at, _)| *at), Cut::Layout);
    }
}

/// A package on its way. What a script says of the files that it downloads may be its result.
fn is_download(step: &str) -> bool {
    match step.split_once(' ') {
        Some(("Downloading" | "Downloaded", what)) => {
            what.starts_with("from ")
                || what.ends_with("B)")
                || scan::contains_any(what, &[".whl", ".tar.gz"])
                || !what.contains([' ', '.', '/'])
        }
        Some((bar, rest)) => bar.starts_with('━') && rest.contains('/') && rest.contains('B'),
        None => false,
    }
}

/// Whether a step is the news: the last thing said, what an error is about, or what was built.
fn is_outcome(lines: &[Line], at: usize) -> bool {
    let (step, next) = (lines[at].body(), body_at(lines, at + 1));
    let is_afterword = scan::starts_with_any(step, &["[", "npm ", "run ", "make", "Processing "]);
    (at + 1 == lines.len() && !is_afterword)
        || (step.starts_with("Collecting ") && next.starts_with("error"))
        || (step.ends_with(')') && next.starts_with("Finished ") && at + 2 == lines.len())
}

/// A package's name may sound alarming, so only a step's last words count.
fn has_failed(step: &str) -> bool {
    let words = step
        .split(' ')
        .skip(1)
        .map(|word| word.trim_matches(['\'', ':', '.', '(', ')']));
    words
        .filter(|word| word.bytes().all(|b| b.is_ascii_alphabetic()))
        .any(|word| !scan::is_calm(word))
}

/// The verb and the package of a line that says which version is now there.
fn installed(body: &str) -> Option<(&'static str, String)> {
    const SATISFIED: &str = "Requirement already satisfied: ";
    if let Some(rest) = body.strip_prefix(SATISFIED) {
        let (name, version) = (
            rest.split([' ', '<', '>', '=', '!', '~']).next()?,
            rest.rsplit(' ').next()?,
        );
        return Some((SATISFIED, format!("{name} {version}")));
    }
    if let Some(module) = body.strip_prefix("go: downloading ") {
        return Some(("go: downloading ", module.to_owned()));
    }
    let package = body.strip_prefix("Setting up ")?.strip_suffix(" ...")?;
    Some(("Setting up ", package.to_owned()))
}

/// Cargo's right-aligned `   Compiling name v1.2.3`.
fn is_cargo_step(line: &Line) -> bool {
    let Some((verb, rest)) = line
        .body()
        .split_once(' ')
        .filter(|it| line.indent() + it.0.len() == 12)
    else {
        return false;
    };
    match verb {
        "Compiling" | "Checking" | "Fresh" | "Downloaded" | "Downloading" | "Documenting" => true,
        "Updating" => rest.ends_with(" index"),
        _ => false,
    }
}

/// The `> name@1.0.0 script` that npm prints before a script's command.
fn is_npm_banner(lines: &[Line], at: usize) -> bool {
    let name = lines[at]
        .text()
        .strip_prefix("> ")
        .and_then(|it| it.split(' ').next());
    name.is_some_and(|name| name.contains('@')) && body_at(lines, at + 1).starts_with("> ")
}

/// Steps of make, CMake, Ninja, Docker and task runners.
fn is_build_step(body: &str) -> bool {
    let layers = [
        ": Pulling fs layer",
        ": Waiting",
        ": Verifying Checksum",
        ": Download complete",
        ": Pull complete",
    ];
    match body.as_bytes().first() {
        Some(b'[') => body.split_once("] ").is_some_and(|(count, step)| {
            (count.ends_with('%') || count.contains('/')) && step.starts_with("Building ")
                || step.starts_with("Finished in ")
                || step
                    .strip_prefix("$ ")
                    .is_some_and(|task| task.contains("/mise-tasks/"))
        }),
        Some(b'm') => body.starts_with("make") && body.contains(": Leaving directory "),
        _ => body.get(12..).is_some_and(|rest| layers.contains(&rest)),
    }
}
