//! What `git status` says of a checkout.

use std::path::PathBuf;

use bstr::ByteSlice;

use super::changes::{Change, ON_DISK, is_regular};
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
    /// Those of them whose conflicts are not marked as resolved.
    pub conflicted: Vec<PathBuf>,
    pub untracked: Vec<PathBuf>,
    /// These are listed only on request. The name of a folder ends in `/`.
    pub ignored: Vec<PathBuf>,
    /// The regular files that the index has otherwise than HEAD.
    pub staged: Vec<Change>,
    /// The regular files that the disk has otherwise than the index.
    pub edited: Vec<Change>,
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
        let mut entries = fields(&listing);
        while let Some(entry) = entries.next() {
            let after = |words: usize| entry.splitn_str(words + 1, " ").last().unwrap_or_default();
            let path = |words| after(words).to_path_lossy().into_owned();
            let unless =
                |none: &str| Some(after(2).to_str_lossy().into_owned()).filter(|it| it != none);
            match entry[0] {
                b'1' => status.add_tracked(entry, path(8), None),
                b'2' => status.add_tracked(entry, path(9), entries.next()),
                b'u' => status.add_tracked(entry, path(10), None),
                b'?' => status.untracked.push(path(1)),
                b'!' => status.ignored.push(path(1)),
                _ if entry.starts_with(b"# branch.oid ") => status.head = unless("(initial)"),
                _ if entry.starts_with(b"# branch.head ") => status.branch = unless("(detached)"),
                _ => {}
            }
        }
        Ok(status)
    }

    /// `sides` has a letter for the index and one for the disk, which is a dot if nothing changed.
    fn add_tracked(&mut self, entry: &[u8], path: PathBuf, former_path: Option<&[u8]>) {
        let change = |blobs: [&str; 2]| Change {
            commit: String::new(),
            path: path.clone(),
            former_path: former_path.map(|name| name.to_path_lossy().into_owned()),
            blobs: blobs.map(str::to_owned).into(),
        };
        match entry.to_str_lossy().split(' ').collect::<Vec<_>>()[..] {
            ["u", _, _, _, _, _, disk_mode, _, ours, ..] => {
                self.conflicted.push(path.clone());
                self.edited.extend(is_regular(disk_mode).then(|| change([ours, ON_DISK])));
            }
            [_, sides, _, _, index_mode, disk_mode, in_head, in_index, ..] => {
                if !sides.starts_with('.') && is_regular(index_mode) {
                    self.staged.push(change([in_head, in_index]));
                }
                if !sides.ends_with('.') && is_regular(disk_mode) {
                    self.edited.push(change([in_index, ON_DISK]));
                }
            }
            _ => {}
        }
        self.changed.push(path);
    }

    pub fn uncommitted(&self) -> impl Iterator<Item = &PathBuf> {
        self.changed.iter().chain(&self.untracked)
    }
}
