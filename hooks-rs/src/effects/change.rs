//! What a write does to a file's text.

use std::path::PathBuf;

use syntaur_core::files;

use super::{Effect, Operation, patch};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Whole(String),
    Replace(Vec<Replacement>),
    /// The hunks of a patch, applied to this file or to the one that is moved here.
    Hunks {
        hunks: String,
        moved_from: Option<PathBuf>,
    },
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

/// A file's text on either side of an effect, with LF line endings. A missing file is empty.
#[derive(Debug)]
pub struct Texts {
    pub before: String,
    pub after: String,
}

fn current_text(path: &std::path::Path) -> String {
    unix(&files::read(path).unwrap_or_default())
}

fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

impl Effect {
    /// `None` if the new text is not known, or the edit does not fit the file.
    pub fn texts(&self) -> Option<Texts> {
        let before = current_text(&self.path);
        let after = match &self.operation {
            Operation::Remove => String::new(),
            Operation::Write(Change::Unknown) => return None,
            Operation::Write(Change::Whole(text)) => unix(text),
            Operation::Write(Change::Replace(edits)) => {
                edits.iter().try_fold(before.clone(), replace)?
            }
            Operation::Write(Change::Hunks { hunks, moved_from }) => {
                let source = moved_from.as_deref().map(current_text);
                patch::apply(source.as_ref().unwrap_or(&before), hunks)?
            }
        };
        Some(Texts { before, after })
    }
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to `try_fold`")]
fn replace(text: String, edit: &Replacement) -> Option<String> {
    let (old, new) = (unix(&edit.old), unix(&edit.new));
    if old.is_empty() {
        // This is how Edit creates a file.
        return text.trim().is_empty().then_some(new);
    }
    let count =
        if edit.all { text.matches(&old).count() } else { usize::from(text.contains(&old)) };
    let fits = count > 0 && count.saturating_mul(new.len()) <= files::MAX_TEXT_BYTES;
    fits.then(|| text.replacen(&old, &new, count))
}
