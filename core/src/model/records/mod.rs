//! What people and agents write about their work, so that nobody edits YAML or counters by hand.

pub mod comments;
pub mod criteria;
pub mod logs;
pub mod plan;
pub mod progress;
pub mod questions;
pub mod signatures;

use std::ops::Range;

pub use self::signatures::SYNTAUR;
use crate::error::{Advice, Error, Result};
use crate::format::document::{Document, markdown};

/// Finds the content of a `##` section of assignment.md. One that is missing is added before the
/// links.
fn ensure_section(document: &mut Document, title: &str) -> Result<Range<usize>> {
    fn find<'a>(document: &'a Document, title: &str) -> Option<markdown::Section<'a>> {
        markdown::section(document.body(), 2, title)
    }
    if find(document, title).is_none() {
        match find(document, "Links").map(|links| links.start) {
            Some(at) => document.splice_body(at..at, &format!("## {title}\n\n"))?,
            None => append(document, 0..document.body().len(), "", &format!("## {title}"))?,
        }
    }
    let missing = || Error::malformed(document.path(), 1, format!("cannot add `## {title}`"));
    find(document, title).map(|section| section.content).ok_or_else(missing)
}

/// Adds a block at the end of a part of the body, or in place of a `marker` line that ends it.
fn append(document: &mut Document, part: Range<usize>, marker: &str, block: &str) -> Result<()> {
    let body = document.body();
    let filled = body[..part.end].trim_end();
    let last_line = filled.rfind('\n').map_or(0, |at| at + 1);
    if !marker.is_empty() && filled[last_line..].trim().eq_ignore_ascii_case(marker) {
        return document.splice_body(last_line..filled.len(), block);
    }
    let line_end = body[filled.len()..].find(['\r', '\n']).map(|at| filled.len() + at);
    let (at, ending) = line_end.map_or((body.len(), "\n"), |at| (at, ""));
    document.splice_body(at..at, &format!("\n\n{block}{ending}"))
}

pub(crate) fn required<'a>(text: &'a str, what: &str) -> Result<&'a str> {
    if text.trim().is_empty() {
        return Err(Error::invalid(
            format!("the {what} is empty"),
            Advice::terminal("give it as an argument, or on standard input"),
        ));
    }
    Ok(text)
}

pub fn set_objective(document: &mut Document, text: &str) -> Result<()> {
    let text = markdown::prose(required(text, "objective")?);
    let section = ensure_section(document, "Objective")?;
    let gap = if section.end == document.body().len() { "" } else { "\n" };
    document.splice_body(section, &format!("\n{text}\n{gap}"))
}
