//! `## Progress` in assignment.md: dated notes, newest first.

use serde::Serialize;

use super::{append, ensure_section, required};
use crate::document::{Document, markdown};
use crate::error::Result;
use crate::layout::{ASSIGNMENT, AssignmentDir};
use crate::store::Store;
use crate::time;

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
    let section = ensure_section(document, SECTION)?;
    let newest =
        markdown::sections(&document.body()[section.clone()], 3).first().map(|first| first.start);
    match newest.map(|offset| section.start + offset) {
        Some(at) => document.splice_body(at..at, &format!("{entry}\n\n")),
        None => append(document, section, "No progress yet.", &entry),
    }
}

/// A hook writes from outside the sandbox, so only to the assignment's own file, never through a link.
pub fn add_from_hook(store: &Store, dir: &AssignmentDir, text: &str) -> Result<()> {
    dir.require_own(ASSIGNMENT)?;
    store.edit_assignment(dir, |file| {
        // The wait for the lock may have been long.
        dir.require_own(ASSIGNMENT)?;
        add(&mut file.document, text)
    })
}
