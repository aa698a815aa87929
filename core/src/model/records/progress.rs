//! `## Progress` in assignment.md: dated notes, newest first.

use serde::Serialize;

use crate::error::Result;
use crate::format::document::{Document, markdown};
use crate::model::records::{append, ensure_section, required};
use crate::sys::time;

const SECTION: &str = "Progress";

#[derive(Debug, Serialize)]
pub struct Note {
    pub at: String,
    pub text: String,
}

pub fn list(body: &str) -> Vec<Note> {
    let content = markdown::section(body, 2, SECTION).map_or("", |section| &body[section.content]);
    let note = |entry: markdown::Section| Note {
        at: entry.title.to_owned(),
        text: content[entry.content].trim().replace("\r\n", "\n"),
    };
    markdown::sections(content, 3).into_iter().map(note).collect()
}

pub fn add(document: &mut Document, text: &str) -> Result<()> {
    let entry = format!("### {}\n{}", time::now(), markdown::prose(required(text, "note")?));
    put(document, &entry, |_| true)
}

/// Puts a note that was written earlier in its place among the others.
pub(crate) fn insert(document: &mut Document, at: &str, text: &str) -> Result<()> {
    put(document, &format!("### {at}\n{text}"), |other| time::parse(other) <= time::parse(at))
}

/// Puts an entry above the first note whose time `is_older`.
fn put(document: &mut Document, entry: &str, is_older: impl Fn(&str) -> bool) -> Result<()> {
    let section = ensure_section(document, SECTION)?;
    let notes = markdown::sections(&document.body()[section.clone()], 3);
    match notes.iter().find(|note| is_older(note.title)).map(|note| section.start + note.start) {
        Some(at) => document.splice_body(at..at, &format!("{entry}\n\n")),
        None => append(document, section, "No progress yet.", entry),
    }
}

/// Opens the note under Progress that gives the reason.
pub const SENT_BACK: &str = "Sent back from review.";
