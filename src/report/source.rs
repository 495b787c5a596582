//! The lines that every report on transcripts shares: what was read, and at what prices.

use crate::format::counted;
use crate::insight::history::Source;

pub(super) fn subtitle(source: &Source) -> String {
    let filters = if source.filters.is_empty() {
        String::new()
    } else {
        format!(", {}", source.filters)
    };
    format!("{}{filters}", counted(source.files, "transcript"))
}

/// The end of a sentence that says where a report looked in vain, and how to look further.
pub(super) fn searched(source: &Source) -> String {
    let paths = source.paths.join(" or ");
    match source.filters.as_str() {
        "" => format!("in {paths}."),
        filters if filters.starts_with("since") => {
            format!("in {paths} ({filters}). `--since all` reads every day.")
        }
        filters => format!("in {paths} ({filters})."),
    }
}

/// For a report with no request to show.
pub(super) fn nothing(source: &Source) -> String {
    format!("No requests were found {}", searched(source))
}

pub(super) fn prices(source: &Source) -> String {
    let whose = if source.prices_overridden {
        "your prices.toml over the list prices"
    } else {
        "the list prices"
    };
    let mut note = format!(
        "Dollars use {whose} of {}. On a subscription they are the API-equivalent value, not a bill.",
        source.prices_date
    );
    if !source.estimated_models.is_empty() {
        note += &format!(
            " Estimated (~), for want of a price: {}.",
            source.estimated_models.join(", ")
        );
    }
    note
}

pub(super) fn problems(source: &Source) -> Option<String> {
    let damaged = (source.damaged_lines > 0).then(|| counted(source.damaged_lines, "damaged line"));
    let unreadable = (source.unreadable.first()).map(|first| {
        format!(
            "{} ({first})",
            counted(source.unreadable.len() as u64, "file")
        )
    });
    let skipped: Vec<String> = damaged.into_iter().chain(unreadable).collect();
    (!skipped.is_empty()).then(|| format!("Skipped {}.", skipped.join(" and ")))
}
