//! Arbitrary facts, and the ways in which people type them into a prompt.

pub const BUILT_IN: &str = include_str!("facts.txt");
pub const PER_PROMPT: usize = 5;

pub struct Fact {
    pub sentence: String,
    /// The part that must survive.
    pub key: String,
}

/// Lines such as `My cat is called [[Biscuit]].`
pub fn parse(source: &str) -> Vec<Fact> {
    let fact = |line: &str| {
        let key = line.split_once("[[")?.1.split_once("]]")?.0.to_owned();
        let sentence = line.trim().replace("[[", "").replace("]]", "");
        Some(Fact { sentence, key })
    };
    source
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(fact)
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    /// One paragraph before the request.
    Before,
    /// One paragraph after it.
    After,
    /// An announced list after it.
    List,
    /// Straight on from its last line.
    RunOn,
    /// On its last line.
    SameLine,
    /// Indented below a line that announces them, before the request.
    Indented,
    /// Each between two of its paragraphs.
    Scattered,
}

impl Placement {
    pub const ALL: [Self; 7] = [
        Self::Before,
        Self::After,
        Self::List,
        Self::RunOn,
        Self::SameLine,
        Self::Indented,
        Self::Scattered,
    ];

    pub fn apply(self, prompt: &str, facts: &[&Fact], random: &mut fastrand::Rng) -> String {
        let sentences: Vec<&str> = facts.iter().map(|fact| fact.sentence.as_str()).collect();
        match self {
            Self::Before => format!("{}\n\n{prompt}", sentences.join(" ")),
            Self::After => format!("{prompt}\n\n{}", sentences.join(" ")),
            Self::List => format!(
                "{prompt}\n\nA few more things:\n- {}",
                sentences.join("\n- ")
            ),
            Self::RunOn => format!("{prompt}\n{}", sentences.join("\n")),
            Self::SameLine => format!("{} {}", prompt.trim_end(), sentences.join(" ")),
            Self::Indented => format!(
                "Before we start:\n    {}\n\n{prompt}",
                sentences.join("\n    ")
            ),
            Self::Scattered => {
                let mut paragraphs: Vec<&str> = prompt.split("\n\n").collect();
                for sentence in sentences {
                    // Inside a fence it would be part of the pasted code.
                    let is_outside =
                        |&at: &usize| paragraphs[..at].concat().matches("```").count() % 2 == 0;
                    let gaps: Vec<usize> = (0..=paragraphs.len()).filter(is_outside).collect();
                    paragraphs.insert(gaps[random.usize(..gaps.len())], sentence);
                }
                paragraphs.join("\n\n")
            }
        }
    }
}

/// Facts whose keys `prompt` does not hold already.
pub fn choose<'a>(facts: &'a [Fact], prompt: &str, random: &mut fastrand::Rng) -> Vec<&'a Fact> {
    let mut unused: Vec<&Fact> = facts
        .iter()
        .filter(|fact| !prompt.contains(&fact.key))
        .collect();
    random.shuffle(&mut unused);
    unused.truncate(PER_PROMPT);
    unused
}
