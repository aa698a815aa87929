//! One state of a file, beside the state that it replaces.

use std::io::Read;
use std::path::PathBuf;

use bstr::ByteVec;

use crate::error::{IoContext, Result};
use crate::sys::files::{self, MAX_TEXT_BYTES};
use crate::sys::platform;

/// Git looks this far for the NUL that makes a file binary.
const SNIFFED_BYTES: usize = 8000;

pub struct FileVersion {
    /// The file's absolute path, with its links resolved.
    pub path: PathBuf,
    /// The text that this version replaces. Without one, the whole file counts as new.
    pub before: Option<String>,
    /// Where `before` was, if the file has been renamed.
    pub former_path: Option<PathBuf>,
    /// The content as git has it, if the file on disk is not what is meant.
    pub stored: Option<Vec<u8>>,
}

impl FileVersion {
    pub fn whole(path: PathBuf) -> Self {
        Self { path, before: None, former_path: None, stored: None }
    }

    /// Returns the text, or `None` if the file is binary. Of text that is not UTF-8, the ASCII
    /// parts survive; UTF-16 is an error.
    pub fn text(&self) -> Result<Option<String>> {
        let read = || {
            let mut file = platform::open_without_blocking(&self.path)?;
            let mut bytes = Vec::with_capacity(
                usize::try_from(file.metadata()?.len()).unwrap_or(0).min(MAX_TEXT_BYTES) + 1,
            );
            (&mut file).take(SNIFFED_BYTES as u64).read_to_end(&mut bytes)?;
            if bytes.len() == SNIFFED_BYTES && !bytes.contains(&0) {
                file.take(MAX_TEXT_BYTES as u64).read_to_end(&mut bytes)?;
            }
            files::within_limit(bytes.len()).map(|()| bytes)
        };
        let bytes = match &self.stored {
            Some(stored) => stored.clone(),
            None => read().cannot("read", &self.path)?,
        };
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(std::io::Error::other("it is in UTF-16")).cannot("read", &self.path);
        }
        let is_binary = bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0);
        Ok((!is_binary).then(|| bytes.into_string_lossy()))
    }
}
