//! The files of a checkout as a tree, made with an index of its own.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Git, Inspector, Status};
use crate::error::{IoContext, Optional, Result};

/// How much that is uncommitted a capture takes in. The smallest files go first.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub file_bytes: u64,
    pub total_bytes: u64,
    pub files: usize,
}

impl Bounds {
    pub const USUAL: Self = Self { file_bytes: 10 << 20, total_bytes: 100 << 20, files: 20_000 };
}

#[derive(Debug)]
pub struct Capture {
    pub status: Status,
    /// The tree, or a name for that of HEAD if nothing is uncommitted.
    pub tree: String,
    /// The size of the uncommitted files that it holds.
    pub bytes: u64,
    /// The uncommitted files that are past the bounds, and the repositories inside this one.
    pub left_out: Vec<PathBuf>,
}

impl Capture {
    /// Gives a commit that has this tree, and HEAD in its history.
    pub fn as_commit(&self, inspector: &Inspector) -> Result<String> {
        match &self.status.head {
            Some(head) if self.status.uncommitted().next().is_none() => Ok(head.clone()),
            head => inspector.commit(&self.tree, head.as_deref().as_slice(), "Uncommitted work"),
        }
    }
}

/// A copy of a checkout's index. It knows which files are unchanged, so git reads only the others.
pub struct SpareIndex<'a> {
    inspector: &'a Inspector,
    folder: TempDir,
}

impl SpareIndex<'_> {
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub fn git(&self) -> Git {
        self.inspector.git().env("GIT_INDEX_FILE", self.path())
    }
}

impl Inspector {
    pub fn spare_index(&self) -> Result<SpareIndex<'_>> {
        let own = self.checkout.git_dir.join("index");
        let spare =
            SpareIndex { inspector: self, folder: tempfile::tempdir().cannot("copy", &own)? };
        let copy = || {
            // Git trusts an entry only if it is older than the index, so the time has to stay.
            let written = own.metadata()?.modified()?;
            fs::copy(&own, spare.path())?;
            File::options().write(true).open(spare.path())?.set_modified(written)
        };
        copy().cannot("copy", &own).optional().map(|_| spare)
    }

    /// Captures what git would track at the paths in `only`, or everywhere if there are none.
    pub fn capture(&self, only: &[PathBuf]) -> Result<Capture> {
        self.capture_with(self.status(only)?, &[])
    }

    pub fn status(&self, only: &[PathBuf]) -> Result<Status> {
        Status::read(self.git(), &["--untracked-files=all", "--ignore-submodules=dirty"], only)
    }

    /// Captures what `status` lists, and the files in `required` however large or ignored they are.
    pub fn capture_with(&self, status: Status, required: &[PathBuf]) -> Result<Capture> {
        let top = &self.checkout.top;
        let size = |path: &PathBuf| top.join(path).symlink_metadata().map_or(0, |it| it.len());
        let mut sized: Vec<_> = status.uncommitted().map(|path| (size(path), path)).collect();
        sized.sort();
        let (mut taken, mut left_out, mut bytes) = (Vec::new(), Vec::new(), 0);
        let (bounds, is_required) = (Bounds::USUAL, required.iter().collect::<HashSet<_>>());
        for (size, path) in sized.into_iter().filter(|(_, path)| !is_required.contains(path)) {
            let is_repository = path.as_os_str().as_encoded_bytes().ends_with(b"/");
            let fits = size <= bounds.file_bytes && bytes + size <= bounds.total_bytes;
            if fits && taken.len() < bounds.files && !is_repository {
                bytes += size;
                taken.push(path);
            } else {
                left_out.push(path.clone());
            }
        }
        taken.extend(required);
        bytes += required.iter().map(size).sum::<u64>();
        let tree = match &status.head {
            Some(head) if taken.is_empty() => format!("{head}^{{tree}}"),
            _ => self.tree_with(&taken)?,
        };
        Ok(Capture { status, tree, bytes, left_out })
    }

    /// Writes the tree of the index, with `paths` as they are on the disk.
    fn tree_with(&self, paths: &[&PathBuf]) -> Result<String> {
        let index = self.spare_index()?;
        let update = |flags: &[&str], paths: &[&PathBuf]| {
            if paths.is_empty() {
                return Ok(());
            }
            index
                .git()
                .arg("update-index")
                .args(flags)
                .args(["-z", "--stdin"])
                .input_paths(paths)
                .run()
        };
        // A file may have made way for a folder, and git refuses to look behind a link.
        let (present, gone): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| self.checkout.has_entry(path));
        // What is staged has been through the filters, and has to be read again without them.
        update(&["--force-remove"], if self.skips_filters() { paths } else { &gone })?;
        update(&["--add", "--remove", "--replace"], &present)?;
        index.git().arg("write-tree").text()
    }
}
