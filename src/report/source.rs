//! The lines that every report on transcripts shares: what was read, and at what prices.

use super::format::counted;
use crate::insight::history::Source;

pub(super) fn subtitle(source: &Source) -> String {
    let filters = if source.filters.is_empty() {
        String::new()
    } else {
        format!(", {}", source.filters)
    };
    format!("{}{filters}", counted(source.files, "transcript"))
}

/// For a report with no request to show.
pub(super) fn nothing(source: &Source) -> String {
    let hint = if source.filters.is_empty() {
        ""
    } else {
        " `--since all` reads every day."
    };
    format!(
        "No requests were found in {}.{hint}",
        source.paths.join(" or ")
    )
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
