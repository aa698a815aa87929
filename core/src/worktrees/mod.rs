//! Git worktrees under `<repository>/.syntaur/worktrees/`, so that agents share no files.

mod create;
mod inspection;
pub mod merging;
mod pending;
pub mod prune;
mod repository;

use std::path::{Path, PathBuf};

pub(crate) use create::{Worktree, prepare};
pub(crate) use pending::settle_recorded;
pub use repository::Repository;

use crate::PROJECT_DIR;

pub fn folder(repository: &Path) -> PathBuf {
    repository.join(PROJECT_DIR).join("worktrees")
}

/// The repository in whose folder of worktrees `path` lies, if it does.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().nth(3).filter(|repository| path.parent() == Some(&folder(repository)))
}
