//! Our marked part of a user's text file. Taking it out gives back the bytes that were there.

use std::ops::Range;
use std::path::Path;

use syntaur_core::hosts::adapter_files::{BLOCK_BEGIN, BLOCK_END, marker_lines};
use syntaur_core::sys::files;
use syntaur_core::{Error, Result};

#[derive(Clone, Copy)]
pub struct Markers {
    begin: &'static str,
    end: &'static str,
}

pub const MARKDOWN: Markers = Markers { begin: BLOCK_BEGIN, end: BLOCK_END };
pub const GITIGNORE: Markers = Markers { begin: "# syntaur:begin", end: "# syntaur:end" };

impl Markers {
    /// Finds our block. Markers that are not one pair are an error, since they leave it unclear
    /// which text is the user's.
    fn find(self, file: &Path, text: &str) -> Result<Option<Range<usize>>> {
        let [begins, ends] =
            [self.begin, self.end].map(|mark| marker_lines(text, mark).collect::<Vec<_>>());
        match (&begins[..], &ends[..]) {
            ([], []) => Ok(None),
            ([begin], [end]) if begin.start < end.start => Ok(Some(begin.start..end.end)),
            _ => {
                let last = begins.iter().chain(&ends).map(|mark| mark.start).max().unwrap_or(0);
                let cause =
                    format!("expected one `{}`, and one `{}` after it", self.begin, self.end);
                Err(Error::malformed(file, files::line_at(text.as_bytes(), last), cause))
            }
        }
    }

    /// Returns the text with `body` as our block, in its old place or else at the end.
    pub fn put(self, file: &Path, text: Option<&str>, body: &str) -> Result<String> {
        let newline = files::newline_of(text.unwrap_or_default());
        let block = format!("{}\n{body}{}", self.begin, self.end).replace('\n', newline);
        let Some(text) = text else { return Ok(block + newline) };
        Ok(match self.find(file, text)? {
            Some(old) => [&text[..old.start], &block, &text[old.end..]].concat(),
            None if text.is_empty() || text.ends_with('\n') => {
                [text, newline, &block, newline].concat()
            }
            None => [text, newline, newline, &block].concat(),
        })
    }

    /// Returns the text without our block, or `None` if the file was made for the block alone.
    pub fn take_out(self, file: &Path, text: &str) -> Result<Option<String>> {
        let Some(block) = self.find(file, text)? else { return Ok(Some(text.to_owned())) };
        let newline = files::newline_of(text);
        let (before, after) = (&text[..block.start], &text[block.end..]);
        let gap = newline.repeat(2);
        let kept = match after.strip_prefix(newline) {
            Some(after) if before == newline || before.ends_with(&gap) => {
                [&before[..before.len() - newline.len()], after]
            }
            Some(after) => [before, after],
            None => [before.strip_suffix(&gap).unwrap_or(before), after],
        };
        let rest = kept.concat();
        let was_only_block = rest.is_empty() && before.is_empty();
        Ok(if was_only_block { None } else { Some(rest) })
    }
}
