//! The files that a checkout has on the disk, whatever its index says.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Checkout, Git};
use crate::error::Result;
use crate::sys::files;

impl Checkout {
    /// Says whether the disk has something at `path` that git could track, with no link above it.
    pub fn has_entry(&self, path: &Path) -> bool {
        let place = self.top.join(path);
        let is_behind_link = || path.ancestors().skip(1).any(|dir| self.top.join(dir).is_symlink());
        let is_trackable =
            |found: fs::Metadata| found.is_file() || found.is_symlink() || super::holds_git(&place);
        place.symlink_metadata().is_ok_and(is_trackable) && !is_behind_link()
    }

    /// Removes the file at `path`, and the folders that this leaves empty.
    pub fn remove_file(&self, path: &Path) -> Result<()> {
        if !self.has_entry(path)
            || super::holds_git(&self.top.join(path)) && !self.top.join(path).is_symlink()
        {
            return Ok(());
        }
        files::remove(&self.top.join(path))?;
        let mut above = path.ancestors().skip(1).filter(|dir| !dir.as_os_str().is_empty());
        let _ = above.try_for_each(|dir| fs::remove_dir(self.top.join(dir)));
        Ok(())
    }

    /// Lists what is on the disk where a file at `path` would go: a file there or above, or all in a
    /// folder there.
    pub fn files_in_the_way_of(&self, path: &Path) -> Vec<PathBuf> {
        let is_file =
            |dir: &&Path| self.top.join(dir).symlink_metadata().is_ok_and(|it| !it.is_dir());
        if let Some(file) =
            path.ancestors().filter(|it| !it.as_os_str().is_empty()).filter(is_file).last()
        {
            return vec![file.to_owned()];
        }
        let below = WalkDir::new(self.top.join(path)).into_iter().flatten();
        let below = below.filter(|entry| !entry.file_type().is_dir());
        below
            .filter_map(|entry| Some(entry.path().strip_prefix(&self.top).ok()?.to_owned()))
            .collect()
    }
}

/// Says whether the file at `path` below `top` is that of `commit`, whole or cut short. If so, it
/// holds nothing that `git` could not write again.
pub fn is_start_of(git: Git, commit: &str, top: &Path, path: &Path) -> bool {
    let file = top.join(path);
    let link = file.read_link().map(|target| target.into_os_string().into_encoded_bytes());
    let Ok(written) = link.or_else(|_| fs::read(&file)) else { return false };
    let mut object = OsString::from(format!("{commit}:"));
    object.push(path);
    git.args(["cat-file", "--filters"])
        .arg(object)
        .bytes()
        .is_ok_and(|whole| whole.starts_with(&written))
}
