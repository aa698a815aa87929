//! Git worktrees under `<repository>/.syntaur/worktrees/`, so that agents share no files.

mod create;
pub mod prune;

use std::path::{Path, PathBuf};

pub(crate) use create::prepare;

use crate::PROJECT_DIR;
use crate::git::run as git;

pub fn folder(repository: &Path) -> PathBuf {
    repository.join(PROJECT_DIR).join("worktrees")
}

fn has_branch(repository: &Path, branch: &str) -> bool {
    git(repository, ["show-ref", "--verify", "--quiet", &format!("refs/heads/{branch}")]).is_ok()
}
