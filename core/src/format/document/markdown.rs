//! The protocol's view of a markdown body: headings, sections and labelled lines. It also makes
//! people's text safe to put among them.

use std::ops::Range;

pub use super::blocks::list_items;
use super::blocks::{self, Blocks};
pub use super::spans::Line;

/// Lists the lines that can carry structure: those outside code fences and comment blocks.
pub fn structural_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    blocks::visible_lines(text, Blocks::of(text))
}

/// Finds where `line` opens a code block or a comment that goes on past it, in a list item too.
fn opening_in(line: &str) -> Option<usize> {
    let is_marker = |letter: char| letter.is_ascii_digit() || " \t>-+*.)".contains(letter);
    let rest = line.trim_start_matches(is_marker);
    let opens =
        blocks::fence_of(rest).is_some() || rest.starts_with("<!--") && !rest.contains("-->");
    opens.then_some(line.len() - rest.len())
}

/// Returns the level and title of a `#` heading.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let marked = line.trim_start_matches(' ');
    let title = marked.trim_start_matches('#');
    let level = marked.len() - title.len();
    let is_heading = line.len() - marked.len() < 4
        && (1..=6).contains(&level)
        && (title.is_empty() || title.starts_with(char::is_whitespace));
    is_heading.then(|| (level, title.trim()))
}

#[derive(Clone, Debug)]
pub struct Section<'a> {
    pub title: &'a str,
    /// The start of the heading's line.
    pub start: usize,
    /// The bytes from the line after the heading to the next heading of the same or a higher level.
    pub content: Range<usize>,
}

/// Lists each heading with its level, whether it is marked with `#` or underlined.
pub fn headings(text: &str) -> Vec<(usize, Section<'_>)> {
    let mut found: Vec<(usize, Section)> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut lines = structural_lines(text).peekable();
    let mut follows_gap = true;
    while let Some(line) = lines.next() {
        let marked = heading(line.text).map(|(level, title)| (level, title, line.end));
        let head = marked.or_else(|| {
            // An underlined heading takes up the next line too.
            let next = lines.peek().filter(|next| follows_gap && next.start == line.end)?;
            let level = underline(next.text).filter(|_| may_be_title(&line))?;
            Some((level, line.text.trim(), lines.next()?.end))
        });
        follows_gap = line.text.trim().is_empty();
        let Some((level, title, end)) = head else { continue };
        while let Some(index) = open.pop_if(|index| found[*index].0 >= level) {
            found[index].1.content.end = line.start;
        }
        open.push(found.len());
        found.push((level, Section { title, start: line.start, content: end..text.len() }));
    }
    found
}

/// Returns the level that a line of `=` or `-` gives to the line above it.
fn underline(line: &str) -> Option<usize> {
    let line = line.trim();
    let is_all = |mark| line.len() > 2 && line.bytes().all(|byte| byte == mark);
    [b'=', b'-'].into_iter().position(is_all).map(|index| index + 1)
}

fn may_be_title(line: &Line) -> bool {
    line.indent() < 4 && line.text.trim_start().starts_with(char::is_alphabetic)
}

/// Lists the sections that open with a heading of exactly `level`.
pub fn sections(text: &str, level: usize) -> Vec<Section<'_>> {
    let all = headings(text).into_iter();
    all.filter_map(|(found, section)| (found == level).then_some(section)).collect()
}

/// Returns a title without its letter case and punctuation.
pub fn letters_of(title: &str) -> String {
    let title = title.to_lowercase().replace('&', "and");
    title.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// Finds the first section of `level` with this title, whatever its letter case and punctuation.
pub fn section<'a>(text: &'a str, level: usize, title: &str) -> Option<Section<'a>> {
    let wanted = letters_of(title);
    sections(text, level).into_iter().find(|section| letters_of(section.title) == wanted)
}

/// Returns what a section says, without the template's comments.
pub fn section_text(text: &str, level: usize, title: &str) -> String {
    section(text, level, title)
        .map(|found| without_comments(&text[found.content]))
        .unwrap_or_default()
}

/// Returns the value on a line of the form `**Label:** value`.
pub fn labelled<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let rest = line.trim_start().strip_prefix("**")?;
    let (name, rest) = rest.split_at_checked(label.len())?;
    let value = rest.strip_prefix(":**").or_else(|| rest.strip_prefix("**:"))?;
    name.eq_ignore_ascii_case(label).then(|| value.trim())
}

pub fn without_comments(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("<!--")
        && let Some((_, after)) = after.split_once("-->")
    {
        kept.push_str(before);
        rest = after;
    }
    (kept + rest).trim().replace("\r\n", "\n")
}

/// Returns what a file says, without its comments, its blank lines and the headings that have
/// nothing under them.
pub fn substance(text: &str) -> String {
    let text = without_comments(text);
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    let mut kept = Vec::new();
    while let Some(line) = lines.next() {
        match heading(line) {
            Some(_) if lines.peek().is_none_or(|next| heading(next).is_some()) => {}
            Some((_, title)) => kept.push(format!("{title}:")),
            None => kept.push(line.to_owned()),
        }
    }
    kept.join("\n")
}

/// Puts `text` on one line, with a space for each break.
pub fn flattened(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_control() || letter == '\u{2028}');
    words.map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Makes `text` fit for a heading or a list item: one line that opens no comment.
pub fn one_line(text: &str) -> String {
    flattened(text).replace("<!--", "&lt;!--")
}

/// Escapes `text` for a table cell or a link's label.
pub fn cell(text: &str) -> String {
    let mut out = String::new();
    for letter in flattened(text).chars() {
        if matches!(letter, '\\' | '|' | '<' | '[' | ']') {
            out.push('\\');
        }
        out.push(letter);
    }
    out
}

/// Escapes a file name for use in a link's target.
pub fn link_target(name: &str) -> String {
    let mut out = String::new();
    for letter in name.chars() {
        if letter.is_ascii() && !letter.is_ascii_alphanumeric() && !"-_.".contains(letter) {
            out.push_str(&format!("%{:02X}", u32::from(letter)));
        } else {
            out.push(letter);
        }
    }
    out
}

/// Makes `text` fit for the inside of a section. Lines that would read as the protocol's own
/// structure are escaped, so a note cannot end its section or pass for another entry.
pub fn prose(text: &str) -> String {
    const LABELS: [&str; 9] =
        ["A", "Asked", "Status", "Date", "From", "To", "Context", "Decision", "Consequences"];
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    let mut out = String::new();
    let mut copied = 0;
    for line in structural_lines(&text) {
        let content = line.text.trim();
        let is_structure = heading(line.text).is_some()
            || blocks::is_conflict_marker(line.text)
            || underline(content).is_some()
            || LABELS.iter().any(|label| labelled(content, label).is_some());
        let indent = line.text.len() - line.text.trim_start().len();
        if let Some(column) = is_structure.then_some(indent).or_else(|| opening_in(line.text)) {
            let at = line.start + column;
            out.push_str(&text[copied..at]);
            out.push('\\');
            copied = at;
        }
    }
    out + &text[copied..]
}

/// Writes `**Label:** text`. Text that opens with a code block starts on its own line, where the
/// block is still recognised.
pub fn label(name: &str, text: &str) -> String {
    let text = prose(text);
    let opens_block = text.lines().next().and_then(opening_in).is_some();
    format!("**{name}:**{}{text}", if opens_block { '\n' } else { ' ' })
}

/// Puts one line of `text` between backticks, more of them than any run in it has.
pub fn code_span(text: &str) -> String {
    let text = flattened(text);
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) =
        ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Undoes [`code_span`].
pub fn from_code_span(span: &str) -> &str {
    span.trim_matches('`').trim()
}
