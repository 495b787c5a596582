//! Which lines of Python carry on an earlier one, found without the grammar.

/// What a line starts inside of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inside {
    Nothing,
    Brackets,
    String,
}

/// One entry for each line. A short string that is left open ends with its line.
pub(super) fn insides(source: &str) -> Vec<Inside> {
    let (mut quote, mut depth): (&[u8], usize) = (b"", 0);
    let inside = |line: &str| {
        let start = match (quote, depth) {
            ([_, ..], _) => Inside::String,
            (_, 1..) => Inside::Brackets,
            _ => Inside::Nothing,
        };
        let mut rest = line.as_bytes();
        while let [first, after @ ..] = rest {
            let opened = [&b"\"\"\""[..], b"'''", b"\"", b"'"]
                .into_iter()
                .find(|it| quote.is_empty() && rest.starts_with(it));
            rest = match (first, opened) {
                (_, Some(opened)) => {
                    quote = opened;
                    &rest[quote.len()..]
                }
                (b'\\', _) => after.get(1..).unwrap_or_default(),
                (b'#', _) if quote.is_empty() => break,
                _ if quote.is_empty() => {
                    depth += usize::from(b"([{".contains(first));
                    depth = depth.saturating_sub(usize::from(b")]}".contains(first)));
                    after
                }
                _ if rest.starts_with(quote) => &rest[std::mem::take(&mut quote).len()..],
                _ => after,
            };
        }
        if quote.len() == 1 && !line.ends_with('\\') {
            quote = b"";
        }
        start
    };
    source.lines().map(inside).collect()
}

/// `source` with the same lines, if that needs a change for the grammar to read it: Python lets a
/// line inside brackets be less indented than its statement, and the grammar ends the block there.
pub(super) fn reindented(source: &str) -> Option<String> {
    let (mut mended, mut statement, mut is_changed) = (String::new(), "", false);
    for (line, inside) in source.lines().zip(insides(source)) {
        let indent = &line[..line.len() - line.trim_start().len()];
        if inside == Inside::Nothing {
            statement = indent;
        } else if inside == Inside::Brackets && indent.len() < statement.len() {
            mended.push_str(crate::text::head(statement, 200));
            is_changed = true;
        }
        mended.extend([line, "\n"]);
    }
    is_changed.then_some(mended)
}
