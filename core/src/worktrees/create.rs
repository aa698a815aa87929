//! Making the branch and the worktree for `grab --worktree`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{branch_ref, folder, git, on_one_remote};
use crate::assignment::Assignment;
use crate::claims::{context, recorded_path};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::files::{Lock, Patience};
use crate::git::Checkout;
use crate::names::shell_path;

pub(crate) struct Worktree {
    pub path: PathBuf,
    /// Known only if the branch is new.
    pub parent_branch: Option<String>,
}

/// Finds or makes the assignment's worktree. `project` is asked for only if one has to be made.
pub(crate) fn prepare(
    env: &Env,
    work: &Assignment,
    branch: Option<&str>,
    may_reuse: bool,
    project: impl FnOnce() -> Result<PathBuf>,
) -> Result<Worktree> {
    let recorded = recorded_path(env, work.workspace.worktree_path.as_deref());
    let is_worktree = |path: &Path| Checkout::at(path).is_some_and(|git| git.is_linked_worktree());
    if let Some(path) = recorded.filter(|path| may_reuse && is_worktree(path)) {
        return Ok(Worktree { path, parent_branch: None });
    }
    let project = project()?;
    let checkout = Checkout::containing(&project).ok_or_else(|| {
        let message = format!("{} is not in a git repository", project.display());
        Error::refused(message, "run this inside one, or leave out --worktree")
    })?;
    require_writable(&checkout, work)?;
    // Missions share repositories, and git cannot add two worktrees at once.
    let _repository = Lock::acquire(&checkout.common_dir, Patience::Unlimited)?;
    if git(&checkout.top, ["rev-parse", "--verify", "--quiet", "HEAD"]).is_err() {
        let message = format!("{} has no commit to branch from", checkout.top.display());
        return Err(Error::refused(
            message,
            "make a first commit, and check that git is installed",
        ));
    }

    let branch = branch.map_or_else(|| format!("syntaur/{}", work.dir), str::to_owned);
    if git(&checkout.top, ["check-ref-format", "--branch", &branch]).is_err() {
        let hint = format!("change it with `syntaur edit {} --branch NAME`", work.dir.as_args());
        return Err(Error::refused(format!("`{branch}` is not a valid name for a branch"), hint));
    }
    let names = [work.dir.slug.clone(), format!("{}--{}", work.dir.mission.slug, work.dir.slug)];
    let [short, long] = names.map(|name| folder(checkout.repository()).join(name));
    // A grab that was interrupted may have got as far as this.
    let is_ours =
        |path: &Path| Checkout::at(path).and_then(|git| git.branch()).as_ref() == Some(&branch);
    let path = if !short.exists() || is_ours(&short) { short } else { long };
    let parent_branch = if is_ours(&path) { None } else { add(&checkout, work, &path, &branch)? };
    Ok(Worktree { path, parent_branch })
}

/// Returns the branch that a new branch was started from.
fn add(
    checkout: &Checkout,
    work: &Assignment,
    path: &Path,
    branch: &str,
) -> Result<Option<String>> {
    let top = &checkout.top;
    context::prepare_project_dir(checkout.repository())?;
    if !path.exists() {
        // Git remembers a worktree that was deleted by hand; usually there is none to forget.
        let _ = git(top, [OsStr::new("worktree"), "remove".as_ref(), path.as_ref()]);
    }
    let add = |args: &[&OsStr]| {
        let words = ["worktree", "add", "--quiet"].map(OsStr::new);
        git(top, words.iter().chain(args))
    };
    // Git itself follows the one remote branch of that name.
    if branch_ref(top, branch).is_some() || on_one_remote(top, branch).is_some() {
        return add(&[path.as_ref(), branch.as_ref()]).map(|_| None);
    }
    let parent = work.workspace.parent_branch.clone();
    // Given a name that only a remote has, git would make that branch in place of ours.
    let remote = parent
        .as_ref()
        .filter(|name| branch_ref(top, name).is_none())
        .and_then(|name| on_one_remote(top, name));
    let from = remote.as_deref().or(parent.as_deref()).unwrap_or("HEAD");
    let new = ["--no-track", "-b", branch, "--"].map(OsStr::new);
    add(&[&new[..], &[path.as_ref(), from.as_ref()]].concat())?;
    Ok(parent.or_else(|| checkout.branch()))
}

/// Sandboxes differ in how they refuse, so the only sure test is to try.
fn require_writable(checkout: &Checkout, work: &Assignment) -> Result<()> {
    if tempfile::tempfile_in(&checkout.common_dir).is_ok() {
        return Ok(());
    }
    Err(Error::refused(
        format!(
            "cannot make a worktree: {} is read-only here, as in a sandbox",
            checkout.common_dir.display()
        ),
        format!(
            "nothing was changed. Run this in your own terminal, then start the agent in the folder \
             that it prints:\n  cd {} && syntaur grab {} --worktree",
            shell_path(&checkout.top),
            work.dir.as_args()
        ),
    ))
}
