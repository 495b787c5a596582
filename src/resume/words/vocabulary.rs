//! Which words are too common to match a note by.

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

/// Whether a word in lower case says nothing about a subject.
pub(in crate::resume) fn is_common(word: &str) -> bool {
    COMMON.binary_search(&word).is_ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_list_is_sorted() {
        assert!(super::COMMON.is_sorted());
    }
}
