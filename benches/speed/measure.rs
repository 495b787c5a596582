//! Timing two things in turn, so that both meet the same machine.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Sandbox;

/// The median times of a subject and of its baseline.
pub struct Pair {
    pub subject: Duration,
    pub baseline: Duration,
}

impl Pair {
    pub fn ratio(&self) -> f64 {
        self.subject.as_secs_f64() / self.baseline.as_secs_f64()
    }

    /// One row: both times, their ratio, the target, and the subject's peak memory if measured.
    pub fn print(&self, name: &str, target: &str, peak_mb: Option<f64>) {
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        let memory = peak_mb.map_or(String::new(), |mb| format!("  peak {mb:.1} MB"));
        println!(
            "  {name:<46} {:>9.2} ms / {:>9.2} ms = {:>6.2}x  target {target:<8}{memory}",
            ms(self.subject),
            ms(self.baseline),
            self.ratio()
        );
    }
}

/// Runs each side `rounds` times, taking turns to go first. Each side times itself, so that it
/// can prepare outside the clock.
pub fn compare(
    rounds: usize,
    mut subject: impl FnMut() -> Duration,
    mut baseline: impl FnMut() -> Duration,
) -> Pair {
    let (mut subjects, mut baselines) = (Vec::new(), Vec::new());
    for round in 0..rounds {
        if round % 2 == 0 {
            subjects.push(subject());
            baselines.push(baseline());
        } else {
            baselines.push(baseline());
            subjects.push(subject());
        }
    }
    Pair {
        subject: median(subjects),
        baseline: median(baselines),
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

/// A whole process, from spawn to exit, with `input` as its stdin and its stdout drained.
pub fn process(command: &mut Command, input: Option<&Path>) -> Duration {
    command.stdin(stdin(input)).stdout(Stdio::piped());
    time(|| {
        let mut child = command.spawn().unwrap();
        io::copy(&mut child.stdout.take().unwrap(), &mut io::sink()).unwrap();
        assert!(child.wait().unwrap().success(), "{command:?} failed");
    })
}

/// The peak resident memory of one more run, in MB, or `None` without GNU time. A child spawned
/// from here would start with this process's own peak, so `time` spawns it.
pub fn peak_mb(command: &Command, input: Option<&Path>) -> Option<f64> {
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut timed = Command::new("/usr/bin/time");
    timed.args(["-f", "%M", "-o"]).arg(report.path());
    timed
        .arg(command.get_program())
        .args(command.get_args())
        .env_clear();
    timed.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    timed.current_dir(command.get_current_dir()?);
    timed
        .stdin(stdin(input))
        .stdout(Stdio::null())
        .status()
        .ok()?;
    let kilobytes: f64 = fs::read_to_string(report.path())
        .ok()?
        .trim()
        .parse()
        .ok()?;
    Some(kilobytes / 1024.0)
}

fn stdin(input: Option<&Path>) -> Stdio {
    input.map_or_else(Stdio::null, |path| File::open(path).unwrap().into())
}

/// With no locale to load, which is `cat` at its fastest.
pub fn cat(sandbox: &Sandbox) -> Command {
    let mut cat = sandbox.command("/bin/cat");
    cat.env_remove("LANG");
    cat
}
