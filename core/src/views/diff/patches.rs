//! The changes file by file, for a page that folds those which nobody wants to read.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use bstr::ByteSlice;
use rayon::prelude::*;
use serde::Serialize;

use super::{ChangedFile, Diff, Kind};
use crate::error::Result;
use crate::format::names;
use crate::sys::git;

/// A file with more changed lines, or a longer patch, is folded.
const LARGE_LINES: usize = 1_000;
const LARGE_BYTES: usize = 200 << 10;
/// Once this many lines are unfolded, the remaining files are folded.
const UNFOLDED_LINES: usize = 30_000;
/// A renamed file is two arguments, and git is given only so many.
const FILES_PER_COMMAND: usize = 100;
const GENERATED_ENDINGS: [&str; 9] = [
    ".lock",
    "-lock.json",
    "-lock.yaml",
    "npm-shrinkwrap.json",
    "go.sum",
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
];

/// Why a file's changes are not shown until they are asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fold {
    Binary,
    /// Only its name has changed.
    Renamed,
    Generated,
    Deleted,
    Large,
    /// The files before it are long enough for one page.
    Overflow,
}

#[derive(Debug, PartialEq, Eq)]
pub enum FilePatch {
    /// The hunks, without git's header.
    Shown(String),
    Folded(Fold),
}

impl Diff {
    /// Gives a name that changes whenever the commits or the files do.
    pub fn version(&self) -> Result<String> {
        let of_state = format!("{}^{{tree}}", self.state);
        let tree = self.inspector.git().args(["rev-parse", &of_state]).text()?;
        let tip = self.tip.as_deref().unwrap_or_default();
        Ok(names::fingerprint(format!("{} {tree} {tip}", self.base).as_bytes()))
    }

    /// Gives a patch for each of [`Self::files`], in the same order.
    pub fn patches(&self) -> Result<Vec<FilePatch>> {
        let generated = self.generated()?;
        let mut room = UNFOLDED_LINES;
        let fold = |file: &ChangedFile| {
            let Some((added, removed)) = file.added.zip(file.removed) else {
                return Some(Fold::Binary);
            };
            match added + removed {
                0 if file.kind == Kind::Renamed => Some(Fold::Renamed),
                _ if generated.contains(&file.path) => Some(Fold::Generated),
                _ if file.kind == Kind::Deleted => Some(Fold::Deleted),
                lines if lines > LARGE_LINES => Some(Fold::Large),
                lines if lines > room => Some(Fold::Overflow),
                lines => {
                    room -= lines;
                    None
                }
            }
        };
        let folds: Vec<_> = self.files.iter().map(fold).collect();
        let with_folds = || self.files.iter().zip(&folds);
        let shown: Vec<_> = with_folds().filter(|it| it.1.is_none()).map(|it| it.0).collect();
        let parts = shown.par_chunks(FILES_PER_COMMAND).map(|some| self.hunks(some, false));
        let mut hunks: HashMap<_, _> =
            parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let patch = |(file, fold): (&ChangedFile, &Option<Fold>)| {
            let text = hunks.remove(&file.path).unwrap_or_default();
            let fold = fold.or((text.len() > LARGE_BYTES).then_some(Fold::Large));
            fold.map_or(FilePatch::Shown(text), FilePatch::Folded)
        };
        Ok(with_folds().map(patch).collect())
    }

    /// Gives the hunks of one file, folded or not. With `is_whole`, all its other lines are there too.
    pub fn patch_of(&self, file: &ChangedFile, is_whole: bool) -> Result<String> {
        Ok(self.hunks(&[file], is_whole)?.remove(&file.path).unwrap_or_default())
    }

    /// Finds the files that `linguist-generated` marks, or whose names say that a tool writes them.
    fn generated(&self) -> Result<HashSet<String>> {
        let ask = self.inspector.git().args(["check-attr", "-z", "--stdin", "linguist-generated"]);
        let listing = ask.input_paths(self.files.iter().map(|file| &file.path)).bytes()?;
        let fields: Vec<_> =
            listing.split(|byte| *byte == 0).map(ByteSlice::to_str_lossy).collect();
        let marked = fields.as_chunks().0.iter().filter(|[path, _, value]| match &**value {
            "unspecified" => GENERATED_ENDINGS.iter().any(|ending| path.ends_with(ending)),
            value => value == "set" || value == "true",
        });
        Ok(marked.map(|[path, ..]| path.to_string()).collect())
    }

    fn hunks(&self, files: &[&ChangedFile], is_whole: bool) -> Result<HashMap<String, String>> {
        let names = files.iter().flat_map(|file| file.former_path.iter().chain([&file.path]));
        let flags = [
            if is_whole { "--unified=1000000" } else { "--unified=3" },
            "--raw",
            "-z",
            "--no-color",
            "--submodule=short",
            "--ignore-submodules=none",
        ];
        Ok(by_file(&self.patch(&flags, &names.map(PathBuf::from).collect::<Vec<_>>())?))
    }
}

/// Splits the output of `git diff --raw -z --patch`. The paths come from its first half, where they
/// are not quoted, and the second half has the patches in the same order.
fn by_file(output: &[u8]) -> HashMap<String, String> {
    let (listing, patches) = output.split_once_str(b"\0\0").unwrap_or_default();
    let (mut fields, mut paths) = (git::fields(listing), Vec::new());
    while let Some(header) = fields.next() {
        let is_rename = header.rsplit_str(" ").next().is_some_and(|it| it.starts_with(b"R"));
        paths.extend(fields.nth(is_rename.into()).map(|path| path.to_str_lossy().into_owned()));
    }
    let mut all: Vec<String> = Vec::new();
    let (mut header, mut is_in_hunks) = (&b""[..], false);
    for line in patches.lines_with_terminator() {
        if line.starts_with(b"diff --git ") {
            // A file that became a link has two patches under the same header.
            all.extend((line != header).then(String::new));
            (header, is_in_hunks) = (line, false);
        }
        is_in_hunks |= line.starts_with(b"@@ ");
        if let Some(hunks) = all.last_mut().filter(|_| is_in_hunks) {
            hunks.push_str(&line.to_str_lossy());
        }
    }
    paths.into_iter().zip(all).collect()
}
