//! The protocol's view of a markdown body: headings, sections and labelled lines. And the other
//! direction: making people's text safe to put among them.

use std::ops::Range;

use super::spans;
pub use super::spans::Line;

/// The lines that can carry structure: those outside code fences and comment blocks.
pub fn structural_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut lines = spans::lines(text, 0..text.len());
    // A block that is never closed would hide the rest of the file, so it counts as plain text.
    let mut tracking = true;
    std::iter::from_fn(move || {
        loop {
            let line = lines.next()?;
            let Some(block) = Block::opened_by(line.text).filter(|_| tracking) else {
                return Some(line);
            };
            let mut ahead = lines.clone();
            if ahead.any(|later| block.is_closed_by(later.text)) {
                lines = ahead;
            } else {
                tracking = false;
                return Some(line);
            }
        }
    })
}

enum Block<'a> {
    Fence(&'a str),
    Comment,
}

impl<'a> Block<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        match line.chars().next()? {
            mark @ ('`' | '~') => {
                let info = line.trim_start_matches(mark);
                let fence = &line[..line.len() - info.len()];
                (fence.len() >= 3 && !info.contains('`')).then_some(Self::Fence(fence))
            }
            '<' => (line.starts_with("<!--") && !line.contains("-->")).then_some(Self::Comment),
            _ => None,
        }
    }

    fn is_closed_by(&self, line: &str) -> bool {
        match self {
            Self::Comment => line.contains("-->"),
            Self::Fence(fence) => {
                let line = line.trim();
                line.starts_with(fence) && line.bytes().all(|byte| byte == fence.as_bytes()[0])
            }
        }
    }
}

/// The level and title of a `#` heading.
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
    /// From the line after the heading to the next heading of the same or a higher level.
    pub content: Range<usize>,
}

/// Each heading with its level, whether it is marked with `#` or underlined.
pub fn headings(text: &str) -> Vec<(usize, Section<'_>)> {
    let mut found: Vec<(usize, Section)> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut lines = structural_lines(text).peekable();
    let mut follows_gap = true;
    while let Some(line) = lines.next() {
        let marked = heading(line.text).map(|(level, title)| (level, title, line.end));
        let head = marked.or_else(|| {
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

/// The level that a line of `=` or `-` gives to the line above it.
fn underline(line: &str) -> Option<usize> {
    let line = line.trim();
    let is_all = |mark| line.len() > 2 && line.bytes().all(|byte| byte == mark);
    [b'=', b'-'].into_iter().position(is_all).map(|index| index + 1)
}

fn may_be_title(line: &Line) -> bool {
    line.indent() < 4 && line.text.trim_start().starts_with(char::is_alphabetic)
}

/// The sections that open with a heading of exactly `level`.
pub fn sections(text: &str, level: usize) -> Vec<Section<'_>> {
    let all = headings(text).into_iter();
    all.filter_map(|(found, section)| (found == level).then_some(section)).collect()
}

/// A title without its letter case and punctuation.
pub fn letters_of(title: &str) -> String {
    let title = title.to_lowercase().replace('&', "and");
    title.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The first section of `level` with this title, whatever its letter case and punctuation.
pub fn section<'a>(text: &'a str, level: usize, title: &str) -> Option<Section<'a>> {
    let wanted = letters_of(title);
    sections(text, level).into_iter().find(|section| letters_of(section.title) == wanted)
}

/// What a section says, without the template's comments.
pub fn section_text(text: &str, level: usize, title: &str) -> String {
    section(text, level, title)
        .map(|found| without_comments(&text[found.content]))
        .unwrap_or_default()
}

/// The value on a line of the form `**Label:** value`.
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

/// What a file says, without its comments, its blank lines and the headings that have nothing under them.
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

/// `text` with a space for each break.
pub fn flattened(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_control() || letter == '\u{2028}');
    words.map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// `text` for a heading or a list item: one line, that opens no comment.
pub fn one_line(text: &str) -> String {
    flattened(text).replace("<!--", "&lt;!--")
}

/// `text` for a table cell or a link's label.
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

/// A file name as part of a link's target.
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

/// `text` for the inside of a section: lines that would read as the protocol's own structure are
/// escaped, so a note cannot end its section or pass for another entry.
pub fn prose(text: &str) -> String {
    const LABELS: [&str; 9] =
        ["A", "Asked", "Status", "Date", "From", "To", "Context", "Decision", "Consequences"];
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    let mut out = String::new();
    let mut copied = 0;
    for line in structural_lines(&text) {
        let content = line.text.trim();
        if heading(line.text).is_some()
            || Block::opened_by(content).is_some()
            || underline(content).is_some()
            || LABELS.iter().any(|label| labelled(content, label).is_some())
        {
            let at = line.start + line.text.len() - line.text.trim_start().len();
            out.push_str(&text[copied..at]);
            out.push('\\');
            copied = at;
        }
    }
    out + &text[copied..]
}

/// `**Label:** text`. Text that opens with a code block starts on its own line, where the block
/// is still recognised.
pub fn label(name: &str, text: &str) -> String {
    let text = prose(text);
    let opens_block = text.lines().next().and_then(Block::opened_by).is_some();
    format!("**{name}:**{}{text}", if opens_block { '\n' } else { ' ' })
}
