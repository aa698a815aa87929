//! Opening a file that cannot be read as it is, so that it can be mended.

use super::{Target, rules};
use crate::error::{Error, Optional};
use crate::format::document::Document;
use crate::store::Store;

impl Target {
    /// Says what is wrong with the file as it is on disk, if anything is.
    pub fn fault(&self, store: &Store) -> Option<Error> {
        let examine = || {
            let Some(document) = Document::read(&self.path()).optional()? else { return Ok(()) };
            rules::check(store, self, Some(&document), &document)?;
            document.doubt().map_or(Ok(()), Err)
        };
        examine().err()
    }
}

/// Reads UTF-8, or UTF-16 with its mark. Any other byte becomes `�`, for the user to put right.
pub(super) fn decoded(bytes: &[u8]) -> String {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match bytes {
        [0xff, 0xfe, rest @ ..] => (u16::from_le_bytes, rest),
        [0xfe, 0xff, rest @ ..] => (u16::from_be_bytes, rest),
        _ => return String::from_utf8_lossy(bytes).into_owned(),
    };
    let units: Vec<_> = rest.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units)
}
