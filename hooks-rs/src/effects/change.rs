//! What a write does to a file's text.

use std::borrow::Cow;
use std::path::PathBuf;
use std::rc::Rc;

use syntaur_core::sys::files;

use super::{Effect, Extent, Operation, holes, patch, sed};

/// The limit on the number of edits times the size of their file. Past it, the edits are judged as
/// fragments.
const MAX_EDITED_BYTES: usize = 64 << 20;

/// Text that a shell command writes may have [`holes`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The file's whole new text, which is shared because it can be large.
    Whole(Rc<String>),
    Append(Rc<String>),
    Replace(Vec<Replacement>),
    /// The hunks of a patch, applied to this file or to the one that is moved here.
    Hunks {
        hunks: String,
        moved_from: Option<PathBuf>,
    },
    /// The file gets what the resolved path `from` holds now.
    Copy {
        from: PathBuf,
        is_move: bool,
    },
    Sed {
        script: String,
        is_extended: bool,
    },
    /// The new source of one cell of a notebook.
    Cell {
        source: String,
        /// Whether it becomes a code cell. With `None`, the cell keeps its type.
        is_code: Option<bool>,
        /// The id of the cell, unless it is a new one.
        replaces: Option<String>,
    },
    /// Only the file's mode or times change, or it comes to exist.
    Metadata,
    /// Whatever git does to a repository.
    Git,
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
pub struct Texts<'a> {
    pub before: String,
    pub after: Cow<'a, str>,
}

fn current_text(path: &std::path::Path) -> String {
    unix(files::read(path).unwrap_or_default()).into_owned()
}

/// Converts CRLF line endings to LF.
pub fn unix<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let text = text.into();
    let has_returns = text.contains('\r');
    if has_returns { text.replace("\r\n", "\n").into() } else { text }
}

impl Change {
    /// Gives the text that the change takes out and puts in, for when the whole file cannot be
    /// worked out.
    pub fn fragments(&self) -> Texts<'_> {
        let marked = |hunks: &str, mark| {
            hunks
                .lines()
                .filter_map(|line| line.strip_prefix(mark))
                .flat_map(|line| [line, "\n"])
                .collect()
        };
        let (before, after): (String, String) = match self {
            Self::Replace(edits) => {
                edits.iter().map(|edit| (unix(&edit.old) + "\n", unix(&edit.new) + "\n")).unzip()
            }
            Self::Hunks { hunks, .. } => (marked(hunks, '-'), marked(hunks, '+')),
            Self::Cell { source, .. } => (String::new(), unix(source).into_owned()),
            Self::Sed { script, is_extended } => {
                (String::new(), sed::replacements(script, *is_extended))
            }
            _ => Default::default(),
        };
        Texts { before, after: after.into() }
    }
}

impl Effect {
    /// Works out the file's text before and after the effect. Returns `None` if the new text is not
    /// known, or the edit does not fit the file.
    pub fn texts(&self) -> Option<Texts<'_>> {
        match &self.operation {
            Operation::Write(Change::Whole(text)) if text.contains(holes::WIDE) => None,
            _ => self.partial_texts(),
        }
    }

    /// Works like [`Self::texts`], but accepts a new text with holes of any size.
    pub fn partial_texts(&self) -> Option<Texts<'_>> {
        let change = match &self.operation {
            _ if self.extent != Extent::Entry => return None,
            Operation::Remove => {
                return Some(Texts { before: current_text(&self.path), after: "".into() });
            }
            Operation::Write(
                Change::Cell { .. } | Change::Metadata | Change::Git | Change::Unknown,
            ) => return None,
            Operation::Write(change) => change,
        };
        let before = current_text(&self.path);
        let after = match change {
            Change::Whole(text) => return Some(Texts { before, after: unix(&**text) }),
            Change::Append(text) => before.clone() + &unix(&**text),
            Change::Replace(edits)
                if edits.len().saturating_mul(before.len()) > MAX_EDITED_BYTES =>
            {
                return None;
            }
            Change::Replace(edits) => edits.iter().try_fold(before.clone(), replace)?,
            Change::Hunks { hunks, moved_from } => {
                let source = moved_from.as_deref().map(current_text);
                patch::apply(source.as_ref().unwrap_or(&before), hunks)?
            }
            Change::Copy { from, .. } => unix(files::read(from).ok()?).into_owned(),
            Change::Sed { script, is_extended } => sed::apply(script, *is_extended, &before)?,
            _ => return None,
        };
        Some(Texts { before, after: after.into() })
    }
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to `try_fold`")]
fn replace(text: String, edit: &Replacement) -> Option<String> {
    let (old, new) = (unix(&edit.old), unix(&edit.new));
    if old.is_empty() {
        // This is how Edit creates a file.
        return text.trim().is_empty().then(|| new.into_owned());
    }
    let count =
        if edit.all { text.matches(&*old).count() } else { usize::from(text.contains(&*old)) };
    let fits = count > 0 && count.saturating_mul(new.len()) <= files::MAX_TEXT_BYTES;
    fits.then(|| text.replacen(&*old, &new, count))
}
