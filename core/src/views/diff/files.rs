//! The list of changed files.

use std::collections::HashSet;

use bstr::ByteSlice;
use serde::Serialize;

use crate::error::Result;
use crate::sys::git::{self, Inspector};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Changed,
    Renamed,
    Deleted,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangedFile {
    pub path: String,
    pub former_path: Option<String>,
    pub kind: Kind,
    /// The counts of lines. A binary file has none.
    pub added: Option<usize>,
    pub removed: Option<usize>,
    /// Whether some of its changes are in no commit.
    pub is_uncommitted: bool,
    pub is_untracked: bool,
}

pub fn changed(
    inspector: &Inspector,
    ends: [&str; 2],
    status: &git::Status,
) -> Result<Vec<ChangedFile>> {
    let flags = [
        "diff-tree",
        "-r",
        "-z",
        "--find-renames",
        "--raw",
        "--numstat",
        "--ignore-submodules=none",
    ];
    let listing = inspector.git().args(flags).args(ends).bytes()?;
    let uncommitted: HashSet<_> = status.uncommitted().map(|path| path.to_string_lossy()).collect();
    let untracked: HashSet<_> =
        status.untracked.iter().map(|path| path.to_string_lossy()).collect();
    let mut fields = git::fields(&listing).map(ByteSlice::to_str_lossy).peekable();
    let mut files = Vec::new();
    // Git lists every file with its status first, and then every file again with its counts.
    while let Some(header) = fields.next_if(|field| field.starts_with(':')) {
        let kind = match header.rsplit(' ').next().and_then(|status| status.chars().next()) {
            Some('A') => Kind::Added,
            Some('D') => Kind::Deleted,
            Some('R') => Kind::Renamed,
            _ => Kind::Changed,
        };
        let former_path =
            if kind == Kind::Renamed { fields.next().map(String::from) } else { None };
        let path = fields.next().unwrap_or_default();
        let (is_uncommitted, is_untracked) =
            (uncommitted.contains(&path), untracked.contains(&path));
        files.push(ChangedFile {
            path: path.into(),
            former_path,
            kind,
            added: None,
            removed: None,
            is_uncommitted,
            is_untracked,
        });
    }
    for file in &mut files {
        let line = fields.next().unwrap_or_default();
        let mut counts = line.split('\t').map(|count| count.parse().ok());
        (file.added, file.removed) = (counts.next().flatten(), counts.next().flatten());
        if file.kind == Kind::Renamed {
            fields.nth(1);
        }
    }
    Ok(files)
}
