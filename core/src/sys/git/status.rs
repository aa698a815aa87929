//! What `git status` says of a checkout.

use std::path::PathBuf;

use bstr::ByteSlice;

use super::{Git, fields};
use crate::error::Result;

#[derive(Debug, Default)]
pub struct Status {
    /// This is `None` before the first commit.
    pub head: Option<String>,
    /// This is `None` if HEAD is detached.
    pub branch: Option<String>,
    /// The tracked files that differ from HEAD, on the disk or in the index.
    pub changed: Vec<PathBuf>,
    pub untracked: Vec<PathBuf>,
    /// These are listed only on request. The name of a folder ends in `/`.
    pub ignored: Vec<PathBuf>,
}

impl Status {
    /// Has `git` look at the paths in `only`, or at everything if there are none.
    pub fn read(git: Git, flags: &[&str], only: &[PathBuf]) -> Result<Self> {
        let listing = git
            .args(["--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch"])
            .args(["--no-ahead-behind", "--no-renames"])
            .args(flags)
            .about(only)
            .bytes()?;
        let mut status = Self::default();
        for entry in fields(&listing) {
            let after = |words: usize| entry.splitn_str(words + 1, " ").last().unwrap_or_default();
            let path = |words| after(words).to_path_lossy().into_owned();
            let unless =
                |none: &str| Some(after(2).to_str_lossy().into_owned()).filter(|it| it != none);
            match entry[0] {
                b'1' => status.changed.push(path(8)),
                b'u' => status.changed.push(path(10)),
                b'?' => status.untracked.push(path(1)),
                b'!' => status.ignored.push(path(1)),
                _ if entry.starts_with(b"# branch.oid ") => status.head = unless("(initial)"),
                _ if entry.starts_with(b"# branch.head ") => status.branch = unless("(detached)"),
                _ => {}
            }
        }
        Ok(status)
    }

    pub fn uncommitted(&self) -> impl Iterator<Item = &PathBuf> {
        self.changed.iter().chain(&self.untracked)
    }
}
