//! The compaction point: how large a context may grow before this client compacts it.
//!
//! The rules are those of client 2.1.358 with no remote feature flags, measured against a scripted
//! model.

use serde::Serialize;
use serde_json::Value;

use super::settings::Settings;
use crate::config;

/// The two sizes that a model's context comes in.
pub const SMALL: u64 = 200_000;
pub const LARGE: u64 = 1_000_000;
/// The least window that the client accepts.
pub const MIN_WINDOW: u64 = 100_000;
/// The window of a large model that has none configured.
const DEFAULT_WINDOW: u64 = 400_000;
/// What the client keeps free for the summary, and then as a margin.
const SUMMARY_ROOM: u64 = 20_000;
const MARGIN: u64 = 13_000;

pub const WINDOW_SETTING: &str = "autoCompactWindow";
pub const WINDOW_VARIABLE: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
pub const PERCENT_VARIABLE: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
pub const ENABLED_SETTING: &str = "autoCompactEnabled";
pub const DISABLING_VARIABLES: [&str; 2] = ["DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"];
pub const SMALL_ONLY_VARIABLE: &str = "CLAUDE_CODE_DISABLE_1M_CONTEXT";
/// After a model's name, this asks for its large context. Transcripts leave it out.
pub const LARGE_SUFFIX: &str = "[1m]";

/// What the user has set that moves the point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Knobs {
    pub window: Option<u64>,
    pub percent: Option<f64>,
    pub disabled: bool,
    pub small_only: bool,
    /// The configured model's name ends in [`LARGE_SUFFIX`].
    pub asks_for_large: bool,
}

impl Knobs {
    pub fn of(settings: &Settings) -> Self {
        Self::read(|name| settings.variable(name), |key| settings.get(key))
    }

    fn read<'a>(
        variable: impl Fn(&str) -> Option<String>,
        setting: impl Fn(&str) -> Option<&'a Value>,
    ) -> Self {
        let is_set = |name: &str| variable(name).is_some_and(|value| !config::means_off(&value));
        let key = |name: &str| setting(&format!("/{name}"));
        // The client raises a variable that is too low, but ignores a setting that is.
        let window = (variable(WINDOW_VARIABLE).and_then(|value| parse_tokens(&value)))
            .map(|window| window.max(MIN_WINDOW))
            .or_else(|| (key(WINDOW_SETTING)?.as_u64()).filter(|&window| window >= MIN_WINDOW));
        let model = variable("ANTHROPIC_MODEL")
            .or_else(|| key("model").and_then(Value::as_str).map(String::from));
        Self {
            window,
            percent: (variable(PERCENT_VARIABLE).and_then(|value| value.trim().parse().ok()))
                .filter(|&percent| percent > 0.0 && percent <= 100.0),
            disabled: DISABLING_VARIABLES.into_iter().any(is_set)
                || key(ENABLED_SETTING) == Some(&Value::Bool(false)),
            small_only: is_set(SMALL_ONLY_VARIABLE),
            asks_for_large: model.is_some_and(|model| has_large_suffix(&model)),
        }
    }
}

/// A count such as `200000`, `200k` or `1M`.
pub fn parse_tokens(word: &str) -> Option<u64> {
    let word = word.trim().to_ascii_lowercase().replace([',', '_'], "");
    let (number, scale) = match word.as_bytes().last()? {
        b'k' => (&word[..word.len() - 1], 1e3),
        b'm' => (&word[..word.len() - 1], 1e6),
        _ => (&word[..], 1.0),
    };
    let tokens = number.parse::<f64>().ok()? * scale;
    (1.0..1e12).contains(&tokens).then_some(tokens as u64)
}

/// What happens when a context reaches the point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// The client compacts before its next request.
    Automatic,
    /// The API refuses the request, and only then does the client compact.
    WhenFull,
    /// Automatic compaction is off, so the conversation stops there.
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Point {
    pub tokens: u64,
    pub trigger: Trigger,
    /// The size of the model's whole context.
    pub context_size: u64,
}

/// The size of `model`'s context. A context that has held `seen` tokens is at least that large.
pub fn context_size(model: &str, seen: u64, knobs: &Knobs) -> u64 {
    let offered = is_large_by_default(model) || has_large_suffix(model) || knobs.asks_for_large;
    if seen > SMALL || (offered && !knobs.small_only) {
        LARGE
    } else {
        SMALL
    }
}

/// Where a conversation with `model`, whose context holds `context_size` tokens, is compacted.
pub fn point(model: &str, context_size: u64, knobs: &Knobs) -> Point {
    let at = |tokens, trigger| Point {
        tokens,
        trigger,
        context_size,
    };
    if knobs.disabled {
        return at(context_size, Trigger::Off);
    }
    let compacts_unasked = is_large_by_default(model)
        || (context_size <= SMALL && version(model).is_some_and(|version| version >= (4, 6)));
    let window = match (knobs.window, knobs.percent) {
        (Some(window), _) => window,
        (None, _) if !compacts_unasked => return at(context_size, Trigger::WhenFull),
        // A percentage drops the default window, and so can make compaction come later.
        (None, Some(_)) => context_size,
        (None, None) => DEFAULT_WINDOW,
    };
    let usable = window.min(context_size).saturating_sub(SUMMARY_ROOM);
    let share = (knobs.percent).map_or(usable, |percent| (usable as f64 * percent / 100.0) as u64);
    at(
        share.min(usable.saturating_sub(MARGIN)).max(1),
        Trigger::Automatic,
    )
}

/// Whether `model` has the large context without [`LARGE_SUFFIX`]. A name with no version is an
/// alias for a new model.
pub fn is_large_by_default(model: &str) -> bool {
    version(model).is_none_or(|version| version >= (4, 7))
}

fn has_large_suffix(model: &str) -> bool {
    model.to_ascii_lowercase().ends_with(LARGE_SUFFIX)
}

/// `(4, 5)` for `claude-sonnet-4-5-20250929`, and `(3, 5)` for `claude-3-5-haiku`.
fn version(model: &str) -> Option<(u8, u8)> {
    let mut numbers = (model.split(['-', '.', '@', '[', ':']))
        .map(|part| part.parse::<u8>().ok())
        .skip_while(Option::is_none);
    Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn at(model: &str, settings: Value) -> (u64, Trigger) {
        let variable = |name: &str| settings["env"][name].as_str().map(String::from);
        let knobs = Knobs::read(variable, |key| settings.pointer(key));
        let point = point(model, context_size(model, 0, &knobs), &knobs);
        (point.tokens, point.trigger)
    }

    #[test]
    fn the_point_is_where_the_real_client_compacts() {
        use Trigger::{Automatic, Off, WhenFull};
        let (opus, old) = ("claude-opus-5-6", "claude-sonnet-4-5-20250929");
        #[rustfmt::skip]
        let cases = [
            (opus, json!({}), (367_000, Automatic)),
            ("haiku", json!({}), (367_000, Automatic)),
            ("claude-sonnet-5", json!({}), (367_000, Automatic)),
            ("us.anthropic.claude-opus-4-7-v1:0", json!({}), (367_000, Automatic)),
            ("claude-opus-4-6", json!({}), (167_000, Automatic)),
            ("claude-opus-4-6[1m]", json!({}), (LARGE, WhenFull)),
            ("claude-opus-4-6", json!({"model": "opus[1m]"}), (LARGE, WhenFull)),
            ("claude-opus-4-20250514", json!({}), (SMALL, WhenFull)),
            (old, json!({}), (SMALL, WhenFull)),
            (opus, json!({WINDOW_SETTING: 300_000}), (267_000, Automatic)),
            (opus, json!({WINDOW_SETTING: 50_000}), (367_000, Automatic)),
            (opus, json!({"env": {WINDOW_VARIABLE: "50000"}}), (67_000, Automatic)),
            (opus, json!({WINDOW_SETTING: 300_000, "env": {WINDOW_VARIABLE: "200k"}}), (167_000, Automatic)),
            (old, json!({"env": {WINDOW_VARIABLE: "1000000"}}), (167_000, Automatic)),
            (opus, json!({"env": {PERCENT_VARIABLE: "50"}}), (490_000, Automatic)),
            (opus, json!({"env": {PERCENT_VARIABLE: "99"}}), (967_000, Automatic)),
            (old, json!({"env": {PERCENT_VARIABLE: "50"}}), (SMALL, WhenFull)),
            (old, json!({WINDOW_SETTING: 200_000, "env": {PERCENT_VARIABLE: "50"}}), (90_000, Automatic)),
            (opus, json!({"env": {SMALL_ONLY_VARIABLE: "1"}}), (167_000, Automatic)),
            (opus, json!({ENABLED_SETTING: false}), (LARGE, Off)),
            (opus, json!({"env": {"DISABLE_AUTO_COMPACT": "1"}}), (LARGE, Off)),
            (opus, json!({"env": {"DISABLE_COMPACT": "0", PERCENT_VARIABLE: "NaN"}}), (367_000, Automatic)),
        ];
        for (model, settings, expected) in cases {
            assert_eq!(at(model, settings.clone()), expected, "{model} {settings}");
        }
    }

    #[test]
    fn a_context_is_at_least_as_large_as_what_it_held() {
        let knobs = Knobs::default();
        assert_eq!(context_size("claude-opus-4-6", 150_000, &knobs), SMALL);
        assert_eq!(context_size("claude-opus-4-6", 250_000, &knobs), LARGE);
    }
}
