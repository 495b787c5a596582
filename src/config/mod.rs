//! What the user has switched on and off: the environment, then `config.toml`, then defaults.

mod file;
mod rules;

pub use file::{path, set};
pub use rules::RuleFiles;

pub use crate::state::variable;
use crate::state::{Project, Stored};

/// A part of tare with a switch of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Part {
    /// Shortening Bash output
    Compress,
    /// Shortening the output of failing commands too
    Failures,
    /// Naming files and notes on each prompt
    Autocontext,
    /// Notes on large reads and repeated failures
    Read,
    /// The resume packet
    Resume,
    /// Trimming the tools, skills and agents that every request carries
    Startup,
}

impl Part {
    pub const ALL: [Self; 6] = [
        Self::Compress,
        Self::Failures,
        Self::Autocontext,
        Self::Read,
        Self::Resume,
        Self::Startup,
    ];

    /// Its key in `config.toml`, and its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compress => "compress",
            Self::Failures => "failures",
            Self::Autocontext => "autocontext",
            Self::Read => "read",
            Self::Resume => "resume",
            Self::Startup => "startup",
        }
    }

    /// The environment variable that switches it.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Compress => "TARE_COMPRESS",
            Self::Failures => "TARE_FAILURES",
            Self::Autocontext => "TARE_AUTOCONTEXT",
            Self::Read => "TARE_READ",
            Self::Resume => "TARE_RESUME",
            Self::Startup => "TARE_STARTUP",
        }
    }
}

/// How much tare may trim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Keeps all content that the agent asked for
    #[default]
    Safe,
    /// Also trims content that the agent asked for
    Lean,
}

impl Profile {
    fn parse(word: &str) -> Option<Self> {
        match word.trim().to_ascii_lowercase().as_str() {
            "safe" => Some(Self::Safe),
            "lean" => Some(Self::Lean),
            _ => None,
        }
    }
}

/// The variable that switches everything.
pub const MASTER_VARIABLE: &str = "TARE";

/// The variable that `tare install --with instant-compact` sets.
pub const INSTANT_COMPACT_VARIABLE: &str = "TARE_INSTANT_COMPACT";

/// The settings in force for one project.
#[derive(Clone, Debug)]
pub struct Config {
    enabled: bool,
    parts: [bool; Part::ALL.len()],
    pub profile: Profile,
    /// Commands whose output is never shortened, each as the words it starts with.
    pub never_shorten: Vec<String>,
    /// A line of output that holds one of these is never dropped.
    pub never_drop: Vec<String>,
    /// Tools, skills and agents that `startup` leaves as they are.
    pub always_list: Vec<String>,
    /// Whether tare answers a compaction with the record. It needs `resume` too.
    pub instant_compact: bool,
    /// The resume packet's budget in tokens.
    pub resume_budget: usize,
    /// The user's rules for shortening output, read when they are first needed.
    pub rules: RuleFiles,
    /// What could not be understood. Each is ignored, and the rest applies.
    pub problems: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            enabled: true,
            parts: [true; Part::ALL.len()],
            profile: Profile::Safe,
            never_shorten: Vec::new(),
            never_drop: Vec::new(),
            always_list: Vec::new(),
            instant_compact: false,
            resume_budget: 4_000,
            rules: RuleFiles::default(),
            problems: Vec::new(),
        }
    }
}

impl Config {
    /// The settings for `project`.
    pub fn load(project: &Project) -> Self {
        let mut config = Self::default();
        file::apply(&mut config, project);
        config.rules = Stored::Rules
            .path()
            .map(RuleFiles::in_folder)
            .unwrap_or_default();
        config.enabled = switch(MASTER_VARIABLE).unwrap_or(config.enabled);
        config.instant_compact = switch(INSTANT_COMPACT_VARIABLE).unwrap_or(config.instant_compact);
        for part in Part::ALL {
            if let Some(on) = switch(part.variable()) {
                config.parts[part as usize] = on;
            }
        }
        if let Some(word) = variable("TARE_PROFILE") {
            match Profile::parse(&word) {
                Some(profile) => config.profile = profile,
                None => config
                    .problems
                    .push(format!("TARE_PROFILE is {word:?}; use safe or lean")),
            }
        }
        config
    }

    /// These settings with tare as a whole on.
    pub(crate) fn enabled(self) -> Self {
        Self {
            enabled: true,
            ..self
        }
    }

    /// Whether tare as a whole is on.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// Whether `part` acts. Failing commands are shortened only while other commands are.
    pub fn is_on(&self, part: Part) -> bool {
        self.enabled
            && self.parts[part as usize]
            && (part != Part::Failures || self.is_on(Part::Compress))
    }
}

/// What an environment variable says as a switch, if it is set.
pub fn switch(name: &str) -> Option<bool> {
    variable(name).map(|value| !means_off(&value))
}

/// Whether a switch's value means off.
pub(crate) fn means_off(value: &str) -> bool {
    ["0", "false", "off", "no"]
        .iter()
        .any(|word| value.trim().eq_ignore_ascii_case(word))
}
