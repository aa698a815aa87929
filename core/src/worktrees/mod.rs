//! Git worktrees under `<repository>/.syntaur/worktrees/`, so that agents share no files.

mod create;
pub mod merging;
pub mod prune;

use std::path::{Path, PathBuf};

pub(crate) use create::prepare;

use crate::PROJECT_DIR;
use crate::git::run as git;

pub fn folder(repository: &Path) -> PathBuf {
    repository.join(PROJECT_DIR).join("worktrees")
}

/// The full name of the local branch, or of a remote one that is named as in `origin/main`.
fn branch_ref(repository: &Path, name: &str) -> Option<String> {
    let refs = ["heads", "remotes"].map(|kind| format!("refs/{kind}/{name}"));
    refs.into_iter().find(|full| git(repository, ["show-ref", "--verify", "--quiet", full]).is_ok())
}

/// The full name of the remote branch called `name`, if just one remote has one.
fn on_one_remote(repository: &Path, name: &str) -> Option<String> {
    let query = ["for-each-ref", "--format=%(refname)", &format!("refs/remotes/*/{name}")];
    let found = git(repository, query).ok()?;
    (found.lines().count() == 1).then(|| found.trim_end().to_owned())
}
