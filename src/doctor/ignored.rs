//! What the user set up that does nothing, or works against tare.

use super::evidence::Recent;
use super::{Exam, modified};
use crate::host::registration;
use crate::host::window::{self, Knobs, PERCENT_VARIABLE, WINDOW_SETTING, WINDOW_VARIABLE};

const CHECK: &str = "compaction";
const FIX: &str = "run `tare tune --apply`, or `tare install --with early-compact`";
/// One turn's results can carry the context this far past the point before the client looks.
const OVERSHOOT_TOKENS: u64 = 60_000;

pub fn compaction(exam: &mut Exam, recent: &Recent) {
    let settings = exam.settings;
    let knobs = Knobs::of(settings);
    let setting = settings.get(&format!("/{WINDOW_SETTING}"));
    let is_heeded = |tokens: u64| (window::MIN_WINDOW..=window::LARGE).contains(&tokens);
    match setting {
        Some(value) if !value.as_u64().is_some_and(is_heeded) => {
            let range = format!("{} to {}", window::MIN_WINDOW, window::LARGE);
            exam.warn(CHECK, format!("the client ignores {WINDOW_SETTING} = {value}: it must be a number from {range}"), FIX);
        }
        Some(_) if knobs.disabled => exam.warn(
            CHECK,
            format!("the client ignores {WINDOW_SETTING}, since automatic compaction is off"),
            "turn auto-compact on in /config",
        ),
        Some(value) if knobs.window != value.as_u64() => exam.warn(
            CHECK,
            format!("the client ignores {WINDOW_SETTING}, since {WINDOW_VARIABLE} overrides it"),
            format!("unset {WINDOW_VARIABLE}"),
        ),
        _ => {}
    }
    if settings.variable(PERCENT_VARIABLE).is_some() && knobs.window.is_none() {
        let message = format!(
            "{PERCENT_VARIABLE} without {WINDOW_SETTING} is ignored on 200K models, and can make compaction later on 1M ones"
        );
        exam.warn(CHECK, message, format!("unset it, and {FIX}"));
    }
    let changed = settings
        .layers
        .iter()
        .filter_map(|layer| modified(&layer.path))
        .max();
    let since = recent
        .peaks
        .iter()
        .filter(|peak| Some(peak.started) >= changed);
    if let (Some(limit), Some(peak)) = (knobs.window, since.max_by_key(|peak| peak.tokens))
        && peak.tokens > limit + OVERSHOOT_TOKENS
    {
        let message = format!(
            "the window is {limit} tokens, yet a recent conversation on {} reached {}",
            peak.model, peak.tokens
        );
        exam.warn(
            CHECK,
            message,
            "run `claude update`; this client ignores the setting",
        );
    }
}

pub fn ignore_file(exam: &mut Exam) {
    if exam.project.root.join(".claudeignore").exists() {
        let fix = "use Read(...) rules under permissions.deny; `tare install --with deny-noise` adds common ones";
        exam.warn(
            "ignored",
            ".claudeignore does nothing: the client never reads it",
            fix,
        );
    }
}

pub fn rivals(exam: &mut Exam, recent: &Recent) {
    let mut rivals = registration::likely_compressors(exam.settings);
    rivals.extend(recent.rewriters.iter().cloned());
    for rival in rivals {
        exam.warn(
            "rivals",
            format!("another output compressor seems to be installed: {rival}"),
            "keep one, since the last reply wins and tare's savings would be overstated; `tare off compress` steps aside",
        );
    }
}
