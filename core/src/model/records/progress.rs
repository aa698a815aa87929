//! `## Progress` in assignment.md: dated notes, newest first.

use serde::Serialize;

use crate::error::Result;
use crate::format::document::{Document, markdown};
use crate::model::records::{append, ensure_section, required};
use crate::sys::time;

const SECTION: &str = "Progress";

/// The words that open the note in which the user says why the work was sent back.
pub const SENT_BACK: &str = "Sent back from review.";
/// The same for work that was completed, and so may never have been in review.
pub const REOPENED: &str = "Sent back after completion.";
const BY: &str = "By";

pub fn requested_changes(text: &str) -> Option<&str> {
    [SENT_BACK, REOPENED].into_iter().find_map(|opening| text.strip_prefix(opening)).map(str::trim)
}

#[derive(Debug, Serialize)]
pub struct Note {
    pub at: String,
    pub text: String,
    /// Notes that were typed into the file are not signed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

impl Note {
    fn parse(at: &str, written: &str) -> Self {
        let last_line = written.rsplit_once('\n');
        let signed = last_line.and_then(|(text, last)| Some((text, markdown::labelled(last, BY)?)));
        let (text, by) =
            signed.map_or((written, None), |(text, by)| (text, Some(by.trim().into())));
        Self { at: at.to_owned(), text: text.trim_end().to_owned(), by }
    }

    pub fn is_sent_back(&self) -> bool {
        self.text.starts_with(SENT_BACK)
    }

    /// Gives the reason, which may be empty, if this is a request for changes.
    pub fn requested_changes(&self) -> Option<&str> {
        requested_changes(&self.text)
    }

    /// Gives the text together with its signature, as the file has it.
    pub(crate) fn signed_text(&self) -> String {
        let signature = self.by.as_ref().map(|by| format!("\n\n**{BY}:** {by}"));
        format!("{}{}", self.text, signature.unwrap_or_default())
    }
}

pub fn list(body: &str) -> Vec<Note> {
    let content = markdown::section(body, 2, SECTION).map_or("", |section| &body[section.content]);
    let note = |entry: markdown::Section| {
        Note::parse(entry.title, &content[entry.content].trim().replace("\r\n", "\n"))
    };
    markdown::sections(content, 3).into_iter().map(note).collect()
}

pub fn add(document: &mut Document, by: &str, text: &str) -> Result<()> {
    let text = markdown::prose(required(text, "note")?);
    let note = Note { at: time::now().to_string(), text, by: Some(markdown::one_line(by)) };
    put(document, &format!("### {}\n{}", note.at, note.signed_text()), |_| true)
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
