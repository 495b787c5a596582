//! The current conversation's budget, for the top of the dashboard.

use super::{Figure, Section};
use crate::format::tokens;
use crate::resume::budget::Budget;

pub fn section(budget: anyhow::Result<Option<Budget>>) -> Section {
    let section = Section::new("Current conversation");
    let budget = match budget {
        Ok(Some(budget)) => budget,
        Ok(None) => {
            return section
                .text("The project that the dashboard was started in has no conversation yet.");
        }
        Err(error) => return section.text(format!("{error:#}")),
    };
    let size = budget
        .tokens
        .map_or("just compacted".to_owned(), |size| tokens(size as f64));
    let figures = [
        Figure::new("tokens in context", size),
        Figure::new("compacts at", tokens(budget.compacts_at as f64)),
        Figure::new(
            format!("of the budget: {}", budget.level.name()),
            format!("{}%", budget.percent),
        ),
    ];
    let cache = budget.cache().map(|left| Figure::new("prompt cache", left));
    section
        .figures(figures.into_iter().chain(cache))
        .note(budget.model)
}
