//! What the ranking is compared with: matching file names, plain BM25, and an agent that greps.

use std::collections::BTreeSet;

/// An application's files: each one's path and text.
pub type Files = [(String, String)];

/// Lower-case words, with identifiers split at underscores and capitals.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (previous, c) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        spaced.extend((previous.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    let all = spaced.split(|c: char| !c.is_alphanumeric());
    all.filter(|word| word.len() > 2)
        .map(String::from)
        .collect()
}

fn by_score(files: &Files, score: impl Fn(usize) -> f64) -> Vec<String> {
    let mut scored: Vec<_> = (0..files.len()).map(|at| (score(at), at)).collect();
    scored.retain(|(score, _)| *score > 0.0);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.iter().map(|&(_, at)| files[at].0.clone()).collect()
}

pub fn file_names(files: &Files, prompt: &str) -> Vec<String> {
    let asked = words(prompt);
    by_score(files, |at| {
        let is_asked = |word: &&String| {
            (asked.iter()).any(|it| it.trim_end_matches('s') == word.trim_end_matches('s'))
        };
        words(&files[at].0).iter().filter(is_asked).count() as f64
    })
}

pub fn bm25(files: &Files, prompt: &str) -> Vec<String> {
    let texts: Vec<_> = (files.iter())
        .map(|(path, text)| words(&format!("{path} {text}")))
        .collect();
    let all = files.len() as f64;
    let usual = texts.iter().map(Vec::len).sum::<usize>() as f64 / all;
    let asked: BTreeSet<String> = words(prompt).into_iter().collect();
    by_score(files, |at| {
        let score = |word: &String| {
            let holders = texts.iter().filter(|text| text.contains(word)).count() as f64;
            let count = texts[at].iter().filter(|it| *it == word).count() as f64;
            let rarity = ((all - holders + 0.5) / (holders + 0.5)).ln_1p();
            rarity * count / (count + 1.2 * (0.25 + 0.75 * texts[at].len() as f64 / usual))
        };
        asked.iter().map(score).sum()
    })
}

/// What a simulated agent is shown until it has read a gold file. It reads the `named` files first.
/// Then it greps for the prompt's words, longest first, and reads each search's two files with the
/// most hits. At last it lists all files and reads them in order.
pub fn shown_to_agent(files: &Files, prompt: &str, named: &[String], gold: &[String]) -> String {
    let (mut shown, mut read) = (String::new(), BTreeSet::new());
    let mut finds = |shown: &mut String, path: &String| {
        if read.insert(path.clone()) {
            shown.extend(
                files
                    .iter()
                    .find(|file| file.0 == *path)
                    .map(|file| file.1.as_str()),
            );
        }
        gold.contains(path)
    };
    if named.iter().any(|path| finds(&mut shown, path)) {
        return shown;
    }
    let mut asked = words(prompt);
    asked.sort_by_key(|word| std::cmp::Reverse(word.len()));
    for word in &asked {
        let word = word.trim_end_matches('s');
        let hits = |at: usize| {
            files[at]
                .1
                .lines()
                .filter(|it| it.to_lowercase().contains(word))
        };
        shown += &format!("grep -ri {word} .\n");
        for (at, (path, _)) in files.iter().enumerate() {
            shown.extend(hits(at).map(|line| format!("{path}:{line}\n")));
        }
        let most = by_score(files, |at| hits(at).count() as f64);
        if most.iter().take(2).any(|path| finds(&mut shown, path)) {
            return shown;
        }
    }
    shown.extend(files.iter().map(|(path, _)| format!("{path}\n")));
    assert!(files.iter().any(|(path, _)| finds(&mut shown, path)));
    shown
}
