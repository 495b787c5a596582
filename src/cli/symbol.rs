//! `tare symbol`.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::print;
use crate::config;
use crate::retrieve::{Declarations, Excerpt, Reader};

/// Print one declaration of a file, with its documentation and line numbers
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tare symbol src/shop.py total
  tare symbol src/cart.rs Cart.add")]
pub struct Args {
    file: PathBuf,
    /// A name, or Type.method. All of its overloads are shown
    name: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let reader = Reader::current()?;
    let excerpt = reader.excerpt(&args.file, |path, source| {
        Declarations::of(path, source)?.named(&args.name)
    })?;
    serve(&reader, &excerpt, args.json)
}

/// Prints an excerpt, and books it if the agent is the one who asked.
pub(super) fn serve(reader: &Reader, excerpt: &Excerpt, json: bool) -> Result<()> {
    let text = match json {
        true => serde_json::to_string_pretty(excerpt)?,
        false => excerpt.to_string(),
    };
    print::text(&text)?;
    if config::variable("CLAUDECODE").is_some() {
        reader.book(excerpt, &text);
    }
    Ok(())
}

pub(super) fn show(answer: &(impl Display + Serialize), json: bool) -> Result<()> {
    match json {
        true => print::json(answer),
        false => print::text(&answer.to_string()),
    }
}
