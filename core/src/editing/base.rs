//! Whether a text was made from a file as it is now.

use std::collections::HashSet;

use super::Revision;
use crate::document::Document;

/// What is known of the file that a text was made from.
#[derive(Clone, Copy, Debug)]
pub enum Base<'a> {
    Version(&'a str),
    /// Scripts written for 0.1.0 name no version. This is the text that was last handed out.
    Unnamed(Option<&'a str>),
}

impl Base<'_> {
    pub(super) fn is_stale(self, current: &Revision, new: &Document) -> bool {
        match self {
            Self::Version(version) => version != current.version,
            Self::Unnamed(handed_out) => {
                let updated =
                    |file: &Document| file.frontmatter().ok()?.timestamp("updated").ok()?;
                let old = Document::parse(new.path(), current.text.clone()).ok();
                let times = updated(new).zip(old.as_ref().and_then(updated));
                times.is_some_and(|(new, old)| new < old)
                    || handed_out.is_some_and(|read| undoes(read, &current.text, new.text()))
            }
        }
    }
}

/// Whether `new` lacks a line that the file gained after it was read, or has one that it lost.
fn undoes(read: &str, current: &str, new: &str) -> bool {
    let [read, current, new]: [HashSet<_>; 3] = [read, current, new]
        .map(|text| text.lines().filter(|line| !line.starts_with("updated:")).collect());
    read.symmetric_difference(&current).any(|line| new.contains(line) != current.contains(line))
}
