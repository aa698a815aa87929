//! Git worktrees under `<repository>/.syntaur/worktrees/`, so that agents share no files.

mod create;
pub mod prune;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(crate) use create::prepare;

use crate::PROJECT_DIR;
use crate::error::{Error, IoContext, Result};

pub fn folder(repository: &Path) -> PathBuf {
    repository.join(PROJECT_DIR).join("worktrees")
}

/// Runs git in `dir` and returns what it printed.
fn git<S: AsRef<OsStr>>(dir: &Path, args: impl IntoIterator<Item = S>) -> Result<String> {
    let mut command = Command::new("git");
    command.arg("-C").arg(dir).args(args).stdin(Stdio::null());
    // Set inside git's own hooks, these would point it at another repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    let output = command.output().cannot("run", Path::new("git"))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::refused(
            format!("git failed in {}: {}", dir.display(), said.trim()),
            "",
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn has_branch(repository: &Path, branch: &str) -> bool {
    git(repository, ["show-ref", "--verify", "--quiet", &format!("refs/heads/{branch}")]).is_ok()
}
