//! `## Review Comments` in assignment.md or mission.md: what the user says of one file or line,
//! oldest first.

use std::fmt;

use serde::Serialize;

use crate::error::Result;
use crate::format::document::markdown;
use crate::model::records::{Document, append, ensure_section, required};
use crate::sys::time;

pub const SECTION: &str = "Review Comments";
const BY: &str = "By";
const ADDRESSED: &str = "Addressed";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Comment {
    pub path: String,
    pub line: Option<usize>,
    /// What that line said when the comment was made. The line may have moved since.
    pub quote: Option<String>,
    pub text: String,
    pub by: Option<String>,
    /// Whether the work has been handed in again since.
    pub addressed: bool,
}

impl Comment {
    pub fn place(&self) -> String {
        self.line.map_or(self.path.clone(), |line| format!("{}:{line}", self.path))
    }

    fn parse(title: &str, written: &str) -> Self {
        let (path, line) = split_place(markdown::from_code_span(title));
        let mut comment = Self { path: path.to_owned(), line, ..Self::default() };
        let mut lines: Vec<_> = written.trim().lines().collect();
        if line.is_some() && lines.first().is_some_and(|first| first.starts_with('>')) {
            comment.quote = Some(markdown::from_code_span(lines.remove(0)[1..].trim()).to_owned());
        }
        comment.addressed =
            lines.pop_if(|last| markdown::labelled(last, ADDRESSED).is_some()).is_some();
        let signature = lines.pop_if(|last| markdown::labelled(last, BY).is_some());
        comment.by = signature.and_then(|line| markdown::labelled(line, BY)).map(str::to_owned);
        Self { text: lines.join("\n").trim().to_owned(), ..comment }
    }

    /// Gives the entry as the file has it.
    pub(crate) fn written(&self) -> String {
        let quote = self.quote.as_ref().map(|line| format!("> {}\n\n", markdown::code_span(line)));
        let by = self.by.as_ref().map(|name| format!("\n\n**{BY}:** {}", markdown::one_line(name)));
        let (quote, by) = (quote.unwrap_or_default(), by.unwrap_or_default());
        format!("### {}\n{quote}{}{by}", markdown::code_span(&self.place()), self.text)
    }
}

/// Words the comment for an agent.
impl fmt::Display for Comment {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let quote = self.quote.as_ref().filter(|line| !line.is_empty());
        let quote = quote.map(|line| format!(" ({})", markdown::code_span(line)));
        write!(out, "{}{}: {}", self.place(), quote.unwrap_or_default(), self.text)
    }
}

/// Reads `PATH` or `PATH:LINE`.
pub fn split_place(place: &str) -> (&str, Option<usize>) {
    let with_line =
        place.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
    with_line.map_or((place, None), |(path, line)| (path, Some(line)))
}

/// Gives each comment with the offset at which its text ends.
fn entries(body: &str) -> Vec<(Comment, usize)> {
    let Some(section) = markdown::section(body, 2, SECTION) else { return Vec::new() };
    let content = &body[section.content.clone()];
    let entry = |entry: markdown::Section| {
        let end = section.content.start + content[..entry.content.end].trim_end().len();
        (Comment::parse(entry.title, &content[entry.content]), end)
    };
    markdown::sections(content, 3).into_iter().map(entry).collect()
}

pub fn list(body: &str) -> Vec<Comment> {
    entries(body).into_iter().map(|(comment, _)| comment).collect()
}

pub fn open(body: &str) -> Vec<Comment> {
    list(body).into_iter().filter(|comment| !comment.addressed).collect()
}

pub fn add(document: &mut Document, comment: &Comment) -> Result<()> {
    let text = markdown::prose(required(&comment.text, "comment")?);
    append_written(document, &Comment { text, ..comment.clone() }.written())
}

/// Takes out the first open comment that has this place and text. Returns whether there was one.
pub fn remove(document: &mut Document, place: &str, text: &str) -> Result<bool> {
    let body = document.body();
    let Some(section) = markdown::section(body, 2, SECTION) else { return Ok(false) };
    let (offset, content) = (section.content.start, &body[section.content]);
    let found = markdown::sections(content, 3).into_iter().find(|entry| {
        let comment = Comment::parse(entry.title, &content[entry.content.clone()]);
        !comment.addressed && comment.place() == place && comment.text == text
    });
    let range = found.map(|entry| offset + entry.start..offset + entry.content.end);
    range.map_or(Ok(false), |range| document.splice_body(range, "").map(|()| true))
}

pub(crate) fn append_written(document: &mut Document, entry: &str) -> Result<()> {
    let section = ensure_section(document, SECTION)?;
    append(document, section, "", entry)
}

pub fn mark_addressed(document: &mut Document) -> Result<()> {
    let mark = format!("\n**{ADDRESSED}:** {}", time::now());
    let mut open = entries(document.body()).into_iter().filter(|(comment, _)| !comment.addressed);
    // Going backwards keeps the offsets of the others true.
    open.by_ref().rev().try_for_each(|(_, end)| document.splice_body(end..end, &mark))
}
