//! Noticing that a file was saved between our reading and our replacing it.
//!
//! An editor does not take the mission's lock, and a change can last seconds, as when git makes a
//! worktree. Reads are noted per thread, so that no caller can forget to ask for the check.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::stamp;
use crate::error::{Error, Result};

/// How each file looked when it was first read.
type Stamps = BTreeMap<PathBuf, Option<String>>;

thread_local! {
    static STAMPS: RefCell<Option<Stamps>> = const { RefCell::new(None) };
}

/// A guard that notes the files which this thread reads, for as long as it lives.
pub(crate) struct ReadTracker {
    outer: Option<Stamps>,
}

impl ReadTracker {
    pub(crate) fn begin() -> Self {
        Self { outer: STAMPS.replace(Some(Stamps::new())) }
    }
}

impl Drop for ReadTracker {
    fn drop(&mut self) {
        STAMPS.set(self.outer.take());
    }
}

pub(super) fn note(path: &Path) {
    STAMPS.with_borrow_mut(|stamps| {
        if let Some(stamps) = stamps {
            stamps.entry(path.to_owned()).or_insert_with(|| stamp(path));
        }
    });
}

/// Forgets a file that is about to be replaced, and returns how it looked.
pub(super) fn take(path: &Path) -> Option<Seen> {
    let (path, stamp) = STAMPS.with_borrow_mut(|stamps| stamps.as_mut()?.remove_entry(path))?;
    Some(Seen { path, stamp })
}

pub(super) struct Seen {
    path: PathBuf,
    stamp: Option<String>,
}

impl Seen {
    pub(super) fn require_unchanged(&self) -> Result<()> {
        if stamp(&self.path) == self.stamp {
            return Ok(());
        }
        Err(Error::Stale { what: self.path.display().to_string() })
    }
}
