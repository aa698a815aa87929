//! Where each field and list item of a frontmatter lies.
//!
//! 0.1.0 matched frontmatter line by line and wrote some that is not YAML. So the layout is found
//! here, by indentation, and only single values go to the YAML parser.

use std::ops::Range;

use crate::format::names::same_word;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// The line's text, without its ending.
    pub text: &'a str,
    pub start: usize,
    /// The offset just past the line's ending.
    pub end: usize,
}

impl Line<'_> {
    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start_matches([' ', '\t']).len()
    }

    /// Says whether the line is more than a blank line or a YAML comment.
    pub fn has_content(&self) -> bool {
        !matches!(self.text.trim_start().bytes().next(), None | Some(b'#'))
    }

    pub fn is_item(&self) -> bool {
        let text = self.text.trim();
        text == "-" || text.starts_with("- ")
    }

    fn closes_flow(&self) -> bool {
        self.text.trim_start().starts_with([']', '}'])
    }

    fn text_end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> + Clone {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let rest = text.get(start..range.end).filter(|rest| !rest.is_empty())?;
        let length = rest.find('\n').map_or(rest.len(), |at| at + 1);
        let content = rest[..length].trim_end_matches(['\n', '\r']);
        let line = Line { text: content, start, end: start + length };
        start = line.end;
        Some(line)
    })
}

/// A `key: value` or a `- value`, with the lines that continue it.
#[derive(Clone, Debug)]
pub struct Span<'a> {
    /// The key, which is empty for a list item.
    pub key: &'a str,
    /// The start of its first line.
    pub start: usize,
    /// The bytes from just after the colon or dash to the end of its last line, without the line
    /// ending.
    pub value: Range<usize>,
}

/// What is wrong, and at which byte.
#[derive(Debug)]
pub struct Fault(pub usize, pub String);

/// Says whether `key` holds a reason. 0.1.0 wrote those as typed, line breaks and all.
pub fn is_reason(key: &str) -> bool {
    key == "blockedReason" || key == "archivedReason"
}

/// Returns the key that opens `line`, and the offset just past its colon.
pub fn key_of(line: &str) -> Option<(&str, usize)> {
    let text = line.trim_start();
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''));
    let key_end = match quote {
        Some(quote) => text[1..].find(quote)? + 2,
        None if text.starts_with(['[', '{', '-', '#']) => return None,
        None => text.find(':')?,
    };
    let after = text[key_end..].trim_start().strip_prefix(':')?;
    let key = text[..key_end].trim_end().trim_matches(['"', '\'']);
    (after.is_empty() || after.starts_with([' ', '\t'])).then_some((key, line.len() - after.len()))
}

/// Finds the fields of the mapping in `range`. Its first line may begin after a list item's dash.
pub fn fields(text: &str, range: Range<usize>) -> Result<Vec<Span<'_>>, Fault> {
    let mut spans: Vec<Span> = Vec::with_capacity(16);
    let mut column = 0;
    let mut lines = lines(text, range);
    while let Some(line) = lines.next() {
        let open = spans.last_mut();
        if !line.has_content() {
            continue_block_scalar(text, open, &line, column);
            continue;
        }
        let key = key_of(line.text);
        match (open, key) {
            (Some(open), _) if line.start < open.value.end => {}
            (Some(open), _) if line.indent() > column || line.is_item() || line.closes_flow() => {
                open.value.end = line.text_end();
            }
            (open, Some((key, colon))) => {
                if open.is_none() {
                    let line_start = text[..line.start].rfind('\n').map_or(0, |at| at + 1);
                    column = line.start - line_start + line.indent();
                }
                let end = is_reason(key).then(|| quoted_tail_end(lines.clone())).flatten();
                let value = line.start + colon..end.unwrap_or(line.text_end());
                spans.push(Span { key, start: line.start, value });
            }
            (Some(open), None) if is_reason(open.key) => open.value.end = line.text_end(),
            (_, None) if super::blocks::is_conflict_marker(line.text) => {
                return Err(Fault(line.start, super::blocks::CONFLICT.to_owned()));
            }
            (_, None) => {
                let shown: String = line.text.trim().chars().take(40).collect();
                return Err(Fault(line.start, format!("expected `key: value`, found `{shown}`")));
            }
        }
    }
    Ok(spans)
}

/// Under `key: |`, an indented line that starts with `#` is text and no comment.
fn continue_block_scalar(text: &str, open: Option<&mut Span>, line: &Line, column: usize) {
    if let Some(open) = open
        && line.indent() > column
        && !line.text.trim().is_empty()
        && text[open.value.clone()].trim_start().starts_with(['|', '>'])
    {
        open.value.end = line.text_end();
    }
}

/// Finds where a quoted reason of several lines ends. Its lines may look like keys, and `unblock`
/// in 0.1.0 replaced only the first of them.
fn quoted_tail_end<'a>(following: impl Iterator<Item = Line<'a>>) -> Option<usize> {
    let closes_a_quote = |line: &Line| {
        let bare = line.text.replace("\\\\", "").replace("\\\"", "");
        bare.ends_with('"') && bare.matches('"').count() % 2 == 1
    };
    following
        .take_while(|line| line.text != "workspace:" && !line.text.starts_with("created: \""))
        .take(1000)
        .find(closes_a_quote)
        .map(|line| line.text_end())
}

/// Finds the items of the block list in `range`.
pub fn items(text: &str, range: Range<usize>) -> Vec<Span<'_>> {
    let mut spans: Vec<Span> = Vec::new();
    let mut column = 0;
    for line in lines(text, range).filter(Line::has_content) {
        match spans.last_mut() {
            Some(open)
                if !line.is_item() || (line.indent() > column && opens_a_block(text, open)) =>
            {
                open.value.end = line.text_end();
            }
            _ => {
                column = line.indent();
                let value = line.start + column + 1..line.text_end();
                spans.push(Span { key: "", start: line.start, value });
            }
        }
    }
    spans
}

/// A deeper dash under a plain item is a slip of the space bar, not a nested list.
fn opens_a_block(text: &str, item: &Span) -> bool {
    let first = text[item.value.clone()].lines().next().unwrap_or_default();
    first.trim().is_empty() || key_of(first).is_some()
}

/// Finds the lines under a key that has nothing but a comment on its own line, and the first of
/// them.
pub fn block_under<'a>(text: &'a str, value: &Range<usize>) -> Option<(Range<usize>, Line<'a>)> {
    let mut lines = lines(text, value.clone());
    let head = lines.next().filter(|head| !head.has_content())?;
    Some((head.end..value.end, lines.find(Line::has_content)?))
}

/// Says whether the key holds a sentence, in which `#12` is a word and no comment.
pub fn is_sentence(key: &str) -> bool {
    is_reason(key)
        || ["title", "name", "description", "whenToUse"].iter().any(|k| same_word(key, k))
}

/// Says whether a value is text with no quotes around it.
pub fn is_bare(value: &str) -> bool {
    let value = value.trim();
    !value.starts_with(['"', '\'', '[', '{', '|', '>']) && !matches!(value, "null" | "~")
}

/// Splits a value's first line from its trailing comment, which keeps the space before it.
pub fn split_comment<'a>(key: &str, line: &'a str) -> (&'a str, &'a str) {
    let is_word = |at: usize| {
        is_sentence(key)
            && line[at + 1..].starts_with(|next: char| !next.is_whitespace())
            && is_bare(&line[..at])
    };
    let mut quote = None;
    let mut escaped = false;
    let mut previous = b' ';
    let mut may_open = true;
    for (at, byte) in line.bytes().enumerate() {
        match (quote, byte) {
            _ if escaped => escaped = false,
            (Some(b'"'), b'\\') => escaped = true,
            (Some(open), _) if byte == open => quote = None,
            (None, b'"' | b'\'') if may_open || previous == byte => quote = Some(byte),
            (None, b'#') if previous.is_ascii_whitespace() && !is_word(at) => {
                return line.split_at(line[..at].trim_end().len());
            }
            _ => {}
        }
        may_open = matches!(byte, b'[' | b'{' | b',') || (may_open && byte.is_ascii_whitespace());
        previous = byte;
    }
    (line, "")
}
