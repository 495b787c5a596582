//! Which words are common, which belong to programming, and which to neither.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Words that say nothing about a subject. Sorted.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "about", "above", "across", "actually", "add", "after", "again", "all", "also", "always", "and",
    "another", "any", "anything", "are", "aren", "around", "back", "because", "been", "before",
    "being", "between", "both", "but", "can", "cant", "change", "check", "code", "come", "could",
    "did", "didnt", "does", "doesnt", "doing", "don", "done", "dont", "each", "either", "even",
    "every", "everything", "file", "files", "first", "fix", "for", "from", "get", "going", "gone",
    "got", "guess", "had", "has", "have", "help", "her", "here", "him", "his", "how", "instead",
    "into", "isnt", "its", "ive", "just", "keep", "know", "let", "lets", "like", "look", "make",
    "many", "may", "maybe", "might", "more", "most", "much", "must", "need", "needs", "never",
    "new", "not", "nothing", "now", "off", "once", "one", "only", "other", "otherwise", "our",
    "out", "over", "own", "please", "rather", "really", "same", "say", "see", "she", "should",
    "show", "some", "something", "still", "such", "sure", "tell", "than", "thanks", "that", "thats",
    "the", "their", "them", "then", "there", "theres", "these", "they", "thing", "things", "think",
    "this", "those", "though", "through", "too", "try", "under", "until", "upon", "use", "used",
    "uses", "using", "very", "want", "was", "way", "well", "were", "what", "whats", "when", "where",
    "whether", "which", "while", "who", "why", "will", "with", "within", "without", "wont", "work",
    "would", "yes", "yet", "you", "your",
];

/// Words that agree, greet or prod, and ask for nothing new.
const ASSENT: &str = "ahead all alright and continue cool correct do done exactly fine go going good \
    great hello hey hi it keep lets lgtm looks next nice no nope now ok okay on perfect please \
    proceed right sounds sure thank thanks that then this y yea yeah yep yes you yup carry again";

/// Verbs that start a request for work.
const COMMANDS: &str = "add adjust analyse analyze apply audit build bump change check clean commit \
    compare configure continue convert create debug delete deploy describe design document draft \
    drop edit explain explore extend extract figure find finish fix generate give handle implement \
    improve inspect install investigate list look make merge migrate modify move open optimise \
    optimize plan port print pull push put read rebase refactor remove rename replace reply rerun \
    resolve restore revert review rewrite run search set show simplify speed split start summarise \
    summarize support take tell test think track try undo update upgrade verify wire work write";

const TIMES: &str = "monday tuesday wednesday thursday friday saturday sunday january february march \
    april june july august september october november december noon midnight tomorrow weekend";

/// What programmers say every day.
const TECHNICAL: &str = "abstraction accept access action active actual affect agent algorithm \
    alias allow already alternative api app append approach architecture arg argument array assert \
    assume async attribute auth automatic automatically available avoid backend backward bad base \
    bash batch behavior behaviour benchmark better big binary block body bool boolean bottom branch \
    break broken browser buffer bug bundle button byte cache call callback caller capture case cause \
    chain char character checkout checkpoint child chunk ci class cleanup clear cli click client \
    clone close codebase column command comment common compatibility compatible compile compiler \
    complete complex component compute concurrent condition config configuration conflict connection \
    consider consistent console constant contain content context copy core correctly count cover \
    coverage crash css current currently custom data database db decide default define definition \
    depend dependency detail detect dev diff different dir direct directly directory disable disk \
    display doc docker documentation download duplicate dynamic early easy edge element else emit \
    empty enable encode end endpoint ensure entire entry enum env environment error event example \
    exception exec execute exist exit expect explicit export expose external fail failure fallback \
    false fast feature fetch field filter final flag flaky flow folder follow force format frontend \
    full function gap git github global guard handler happen hash head header helper hidden history \
    hook html http id idea identical ignore image implementation import include incorrect index info \
    init initial inline input inside instance integration interface internal invalid issue item \
    iterate javascript job json key large last later latest layer layout leak leave length level \
    library limit line link lint linter load local lock log logic long lookup loop main manual map \
    mark markdown match mean memory menu message metadata method middleware migration minimal miss \
    mock mode model module multiple name nest network nil node normal null object old operation \
    option optional order original output override overwrite package page parallel param parameter \
    parent parse parser part pass patch path pattern payload per performance phase pipeline place \
    plugin point pointer possible post pr prefix preserve prevent previous probably problem process \
    produce production prompt proper properly property protocol provide python query question queue \
    race range raw real reason receive record reduce ref reference regex regression relate release \
    remain remote render repo report repository request require reset response rest result retry \
    return reuse root route row runtime rust safe save scan scenario schema scope screen script \
    section seem select send sense separate server service session setting setup share shell short \
    side signature simple since single site size skip slow small solution sort source spec specific \
    sql stack stage stale standard state static status step stop storage store strategy stream \
    string struct structure style suffix suggest suite summary switch symbol sync syntax system tab \
    table tag target task temp template temporary text thread throw time timeout timestamp title \
    todo token tool top trace transcript tree trigger true turn type typescript ui unchanged \
    understand unit unused upstream url usage user util valid validate validation value variable \
    version via view wait warn warning whole workflow worktree wrap wrapper wrong yaml zero";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Common,
    Technical,
    Time,
    Unusual,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: Kind,
    is_assent: bool,
    is_command: bool,
}

static WORDS: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
    let mut words: FxHashMap<&str, Entry> = FxHashMap::default();
    let lists = [
        (ASSENT, Kind::Common),
        (COMMANDS, Kind::Technical),
        (TECHNICAL, Kind::Technical),
        (TIMES, Kind::Time),
    ];
    for (index, (list, kind)) in lists.into_iter().enumerate() {
        for word in list.split(' ') {
            let entry = words.entry(word).or_insert(Entry {
                kind,
                is_assent: index == 0,
                is_command: false,
            });
            entry.is_command |= index == 1;
        }
    }
    for word in COMMON {
        let plain = Entry {
            kind: Kind::Common,
            is_assent: false,
            is_command: false,
        };
        words.entry(word).or_insert(plain).kind = Kind::Common;
    }
    words
});

/// Whether a word in lower case says nothing about a subject. This builds no table.
pub(in crate::resume) fn is_common(word: &str) -> bool {
    COMMON.binary_search(&word).is_ok()
}

pub(super) fn is_assent(word: &str) -> bool {
    // A lone letter or digit picks one of the agent's options.
    word.len() == 1 || WORDS.get(word).is_some_and(|entry| entry.is_assent)
}

pub(super) fn is_command(word: &str) -> bool {
    WORDS.get(word).is_some_and(|entry| entry.is_command)
}

/// The kind of a word in lower case, and the word without a regular ending.
pub(super) fn look_up(word: &str) -> (Kind, &str) {
    if word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return (Kind::Common, word);
    }
    let stems = ["", "s", "es", "d", "ed", "ing", "ly"]
        .iter()
        .filter_map(|end| word.strip_suffix(end));
    for stem in stems {
        let undoubled = stem
            .get(..stem.len().saturating_sub(1))
            .filter(|_| stem.len() < word.len());
        let known = (WORDS.get_key_value(stem))
            .or_else(|| {
                let with_e = word.ends_with("ing").then(|| [stem, "e"].concat())?;
                WORDS.get_key_value(with_e.as_str())
            })
            .or_else(|| {
                WORDS
                    .get_key_value(undoubled.filter(|start| start.ends_with(&stem[start.len()..]))?)
            });
        if let Some((stem, entry)) = known {
            return (entry.kind, stem);
        }
    }
    (Kind::Unusual, word.strip_suffix('s').unwrap_or(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_known_with_their_endings() {
        assert!(COMMON.is_sorted());
        assert_eq!(look_up("parsing"), (Kind::Technical, "parse"));
        assert_eq!(look_up("skipped"), (Kind::Technical, "skip"));
        assert_eq!(look_up("herons"), (Kind::Unusual, "heron"));
        assert_eq!(look_up("because").0, Kind::Common);
    }
}
