//! The list of edited files, which only the client's limit on length can shorten.

use std::collections::BTreeMap;

use super::sheet::{Item, Section, Sheet, chars};

/// Where the list cannot be whole anyway, the user's words get this much of the room.
const WORDS_RESERVE: usize = 2_500;

/// Adds `files`, which are ordered latest first. `wanted` is the room that the user's words need.
pub(super) fn add(sheet: &mut Sheet, files: &[String], wanted: usize) {
    if files.is_empty() {
        return;
    }
    let heading = format!("Edited files ({}): ", files.len());
    let room = sheet.chars_left().saturating_sub(heading.len() + 1);
    let shared = room - wanted.min(WORDS_RESERVE).min(room / 2);
    let mut sorted: Vec<&str> = files.iter().map(String::as_str).collect();
    sorted.sort_unstable();
    let mut list = sorted.join(", ");
    if chars(&list) > shared {
        list = by_folder(files);
    }
    if chars(&list) > room {
        let counts: Vec<usize> = (1..=files.len().min(room)).collect();
        let kept = counts.partition_point(|&count| chars(&by_folder(&files[..count])) <= shared);
        list = by_folder(&files[..kept]);
        sheet.omit(Section::Edited, "edited files", files.len() - kept);
    }
    sheet.insist([Item::new(Section::Edited, 0, "file lists", heading + &list)]);
}

/// `src/{a.rs,b.rs}, README.md`
fn by_folder(files: &[String]) -> String {
    let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in files {
        let (folder, name) = file.split_at(file.rfind('/').map_or(0, |at| at + 1));
        folders.entry(folder).or_default().push(name);
    }
    let group = |(folder, mut names): (&str, Vec<&str>)| {
        names.sort_unstable();
        if folder.is_empty() || names.len() == 1 {
            format!("{folder}{}", names.join(", "))
        } else {
            format!("{folder}{{{}}}", names.join(","))
        }
    };
    folders
        .into_iter()
        .map(group)
        .collect::<Vec<_>>()
        .join(", ")
}
