//! The HTML that bots wrap around their comments on a code host. Every word of prose stays.

use crate::compress::page::{Cut, Edits, Line};
use crate::compress::reducers::Context;

use std::borrow::Cow;

/// Tags that only arrange text, or show an image.
const TAGS: [&str; 12] = [
    "details",
    "summary",
    "blockquote",
    "sub",
    "sup",
    "picture",
    "source",
    "img",
    "br",
    "p",
    "div",
    "a",
];

/// An unbroken run of this many encoded characters is state for a machine.
const BLOB_BYTES: usize = 160;

pub fn reduce(lines: &[Line], context: &Context, edits: &mut Edits) {
    if !context.asked.has_hosted_text {
        return;
    }
    let mut is_code = false;
    let mut is_after_blank = false;
    for (at, line) in lines.iter().enumerate() {
        is_code ^= line.body().starts_with("```");
        let text = if is_code {
            line.text().into()
        } else {
            strip(line.text())
        };
        let text = text.trim_end();
        if text.is_empty() && (is_after_blank || !line.body().is_empty()) && !is_code {
            edits.drop(at, Cut::Layout);
            continue;
        }
        if text.len() < line.text().len() && !is_code {
            edits.replace(at, text, Cut::Layout);
        }
        is_after_blank = text.is_empty();
    }
}

/// A line of Markdown without the tags that start it, and without encoded blobs.
pub fn strip(line: &str) -> Cow<'_, str> {
    let line = without_blobs(line);
    if line.trim_start_matches(['>', ' ']).starts_with('<') && !line.starts_with("    ") {
        return without_tags(&line).into();
    }
    line
}

fn without_tags(line: &str) -> String {
    let mut plain = String::new();
    for piece in line.split_inclusive('>') {
        let tag = piece.rsplit_once('<').filter(|_| piece.ends_with('>'));
        let is_idle = |tag: &str| {
            let name = tag.trim_start_matches('/').split([' ', '>', '/']).next();
            let is_link = tag.starts_with("a href") && !tag.contains("[…]");
            let is_marker = tag.starts_with("!--") && tag.len() < 100 && !tag.contains(['/', '.']);
            is_marker || (name.is_some_and(|name| TAGS.contains(&name)) && !is_link)
        };
        plain.push_str(
            tag.filter(|(_, tag)| is_idle(tag))
                .map_or(piece, |(text, _)| text),
        );
    }
    plain
}

fn without_blobs(text: &str) -> Cow<'_, str> {
    let is_encoded = |c: char| c.is_ascii_alphanumeric() || "+/=_-%.".contains(c);
    let is_blob =
        |word: &&str| word.len() >= BLOB_BYTES && word.matches('/').count() * 20 < word.len();
    let mut shortened = Cow::Borrowed(text);
    for blob in text.split(|c| !is_encoded(c)).filter(is_blob).take(32) {
        shortened = shortened
            .replacen(blob, &format!("{}[…]", &blob[..16]), 1)
            .into();
    }
    shortened
}
