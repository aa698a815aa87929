//! What a git checkout says about itself, read from its files so that no process has to start.

use std::path::{Path, PathBuf};

use crate::{files, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    pub top: PathBuf,
    /// Its own HEAD and index: `.git`, or the folder that a `.git` file points to.
    pub git_dir: PathBuf,
    /// The objects and refs, which linked worktrees share.
    pub common_dir: PathBuf,
}

pub fn holds_git(dir: &Path) -> bool {
    dir.join(".git").symlink_metadata().is_ok()
}

impl Checkout {
    pub fn containing(dir: &Path) -> Option<Self> {
        dir.ancestors().find(|dir| holds_git(dir)).and_then(Self::at)
    }

    /// The checkout whose top level is `top`.
    pub fn at(top: &Path) -> Option<Self> {
        let pointer = |file: &Path, prefix: &str| {
            let text = files::read(file).ok()?;
            Some(paths::resolve(&file.parent()?.join(text.strip_prefix(prefix)?.trim())))
        };
        let dot_git = top.join(".git");
        let git_dir = if dot_git.is_dir() { dot_git } else { pointer(&dot_git, "gitdir:")? };
        let common_dir = pointer(&git_dir.join("commondir"), "").unwrap_or_else(|| git_dir.clone());
        Some(Self { top: top.to_owned(), git_dir, common_dir })
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// The main checkout, which names the repository for all its worktrees.
    pub fn repository(&self) -> &Path {
        match self.common_dir.parent() {
            _ if !self.is_linked_worktree() => &self.top,
            Some(main) if self.common_dir.ends_with(".git") => main,
            _ => &self.common_dir,
        }
    }

    /// `None` if HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = files::read(&self.git_dir.join("HEAD")).ok()?;
        let branch = head.trim().strip_prefix("ref: refs/heads/")?;
        // A repository that uses reftables keeps this placeholder in the file.
        (branch != ".invalid").then(|| branch.to_owned())
    }

    /// Whether the index lists `path`. An index in version 4, which shortens names, seems not to.
    pub fn tracks(&self, path: &Path) -> bool {
        let Ok(name) = path.strip_prefix(&self.top) else { return false };
        let name = name.as_os_str().as_encoded_bytes();
        // An entry's flags end with the length of its name, and a NUL follows that.
        let entry = [&name.len().to_le_bytes()[..1], name, &[0]].concat();
        let index = files::read_bytes(&self.git_dir.join("index")).unwrap_or_default();
        index.windows(entry.len()).any(|bytes| bytes == entry)
    }

    pub fn remote_urls(&self) -> Vec<String> {
        let config = files::read(&self.common_dir.join("config")).unwrap_or_default();
        let settings = config.lines().filter_map(|line| line.split_once('='));
        let urls = settings.filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
        urls.map(|(_, url)| url.trim().trim_matches('"').to_owned()).collect()
    }
}
