//! Markdown files with frontmatter, which people, agents and Syntaur all edit.
//!
//! A [`Document`] is its text. Reading finds fields and sections in place, and an edit replaces
//! only the bytes concerned, so comments, unknown keys, order and line endings survive.

mod blocks;
mod edit;
mod frontmatter;
pub mod markdown;
pub mod nesting;
mod spans;
#[cfg(test)]
mod tests;
pub mod value;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use frontmatter::Frontmatter;

use crate::error::{Error, Result};
use crate::sys::files;

const MAX_FRONTMATTER_BYTES: usize = 256 << 10;

#[derive(Clone, Debug)]
pub struct Document {
    path: PathBuf,
    text: String,
    /// The lines between the two `---` fences, if there are any fences.
    front: Option<Range<usize>>,
    body: usize,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read(path)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let start = text.len() - text.trim_start_matches(files::BOM).len();
        let mut lines = spans::lines(&text, start..text.len());
        let (front, body) = match lines.find(|line| !line.text.trim().is_empty()) {
            Some(open) if open.text.trim_end() == "---" => {
                let fail = |cause| {
                    Error::malformed(path, files::line_at(text.as_bytes(), open.start), cause)
                };
                let close = lines.find(|line| line.text.starts_with("---"));
                let close = close.ok_or_else(|| fail("the frontmatter has no closing `---`"))?;
                if close.start - open.end > MAX_FRONTMATTER_BYTES {
                    return Err(fail("the frontmatter is larger than the limit of 256 KiB"));
                }
                (Some(open.end..close.start), close.end)
            }
            Some(open)
                if open.text.split_once('\r').is_some_and(|(first, _)| first.trim() == "---") =>
            {
                let cause = "its lines end in CR alone; save the file with LF or CRLF line endings";
                return Err(Error::malformed(path, 1, cause));
            }
            _ => (None, start),
        };
        drop(lines);
        Ok(Self { path: path.to_owned(), text, front, body })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn body(&self) -> &str {
        &self.text[self.body..]
    }

    /// Reads the fields. A file without frontmatter has none.
    pub fn frontmatter(&self) -> Result<Frontmatter<'_>> {
        Frontmatter::parse(self)
    }

    /// Reads the fields, and fails if the file has no frontmatter.
    pub fn required_frontmatter(&self) -> Result<Frontmatter<'_>> {
        if self.text.trim_start_matches(files::BOM).trim().is_empty() {
            return Err(self.error_at(0, "the file is empty"));
        } else if self.front.is_none() {
            return Err(self.error_at(0, "the file does not open with `---` and its frontmatter"));
        }
        self.frontmatter()
    }

    /// Says why parts of the body may be hidden or doubled, if there is a reason to think so.
    pub fn doubt(&self) -> Option<Error> {
        let (at, cause) = blocks::doubt(self.body())?;
        Some(self.error_at(self.body + at, cause))
    }

    /// Replaces a range of the body, giving `text` the file's own line endings.
    pub fn splice_body(&mut self, range: Range<usize>, text: &str) -> Result<()> {
        self.splice(self.body + range.start..self.body + range.end, text)
    }

    fn splice(&mut self, range: Range<usize>, text: &str) -> Result<()> {
        let mut edited = self.text.clone();
        let text = text.replace("\r\n", "\n").replace('\n', files::newline_of(&self.text));
        edited.replace_range(range, &text);
        *self = Self::parse(&self.path, edited)?;
        Ok(())
    }

    fn error_at(&self, offset: usize, cause: impl Into<String>) -> Error {
        Error::malformed(&self.path, files::line_at(self.text.as_bytes(), offset), cause)
    }
}
