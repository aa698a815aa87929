//! Choosing the folder that a claim opens for writing.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{Advice, Error, Result};
use crate::format::names::{shell_path, shell_word};
use crate::model::assignment::{Assignment, Workspace};
use crate::model::layout::{AssignmentDir, worktrees_folder};
use crate::ops::runs::MissionBranch;
use crate::store::repositories::{forbidden, repository_of};
use crate::store::{Store, recorded_path, repositories};
use crate::sys::env::Env;
use crate::sys::git::{self, Checkout};
use crate::sys::paths;
use crate::sys::paths::ResolvedPath;

/// Chooses the workspace. It is the first that applies of `requested`, the recorded worktree, the
/// git top level and the current directory.
pub(super) fn choose(
    store: &Store,
    assignment: &Assignment,
    requested: Option<&Path>,
) -> Result<ResolvedPath> {
    let env = &store.env;
    let hint = "choose a project's folder with --workspace DIR";
    let dir = match (requested, recorded_path(env, assignment.workspace.worktree_path.as_deref())) {
        (Some(dir), _) => paths::resolve(&env.absolute(dir)),
        (None, Some(recorded)) if recorded.is_dir() => recorded,
        (None, Some(recorded)) => {
            let (slug, path) = (&assignment.dir.slug, recorded.display());
            let message = format!("the worktree recorded for `{slug}`, {path}, does not exist");
            let command = Resumption::of(env, assignment).command(&assignment.dir);
            return Err(Error::refused(
                message,
                Advice::terminal(format!("run `{command}`, or {hint}")),
            ));
        }
        (None, None) => here(store, assignment)?,
    };
    let fault = forbidden(store, &dir).or((!dir.is_dir()).then_some("not a folder"));
    match fault {
        Some(fault) => Err(Error::refused(
            format!("{} cannot be a workspace: it is {fault}", dir.display()),
            Advice::terminal(hint),
        )),
        None => Ok(dir),
    }
}

/// Where a grab has to take work in order to go on with it, from whatever folder it is run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Resumption {
    AsRecorded,
    /// Its worktree is gone, and can be made again.
    InNewWorktree,
    In(PathBuf),
    /// The work is a run's, which a grab would only keep from it.
    ByRun,
}

impl Resumption {
    pub fn of(env: &Env, work: &Assignment) -> Self {
        let [worktree, repository] = [&work.workspace.worktree_path, &work.workspace.repository]
            .map(|path| recorded_path(env, path.as_deref()));
        match (worktree, repository.filter(|dir| dir.is_dir())) {
            (Some(worktree), _) if worktree.is_dir() => Self::AsRecorded,
            (Some(_), Some(repository)) if git::holds_git(&repository) => Self::InNewWorktree,
            (_, Some(repository)) => Self::In(repository.into()),
            (Some(_), None) => Self::In(".".into()),
            (None, None) => Self::AsRecorded,
        }
    }

    /// Works like [`Self::of`], for someone who has not chosen to grab the work.
    pub fn advised(env: &Env, work: &Assignment) -> Self {
        let is_of_a_run =
            work.workspace.parent_branch == Some(MissionBranch::name_for(&work.dir.mission));
        if is_of_a_run { Self::ByRun } else { Self::of(env, work) }
    }

    pub fn command(&self, dir: &AssignmentDir) -> String {
        let flags = match self {
            Self::AsRecorded => String::new(),
            Self::InNewWorktree => " --worktree".to_owned(),
            Self::In(folder) => format!(" --workspace {}", shell_path(folder)),
            Self::ByRun => {
                return format!("syntaur run --mission {} -- AGENT", shell_word(&dir.mission.slug));
            }
        };
        format!("syntaur grab {}{flags}", dir.as_args())
    }
}

/// Finds the folder whose repository gets a new worktree.
pub(super) fn for_worktree(
    store: &Store,
    work: &Assignment,
    requested: Option<&Path>,
) -> Result<ResolvedPath> {
    let env = &store.env;
    let recorded = |path: &Option<String>| recorded_path(env, path.as_deref());
    let was_removed = recorded(&work.workspace.worktree_path).is_some_and(|path| !path.exists());
    let former = recorded(&work.workspace.repository).filter(|dir| was_removed && dir.is_dir());
    let project = match requested.or(former.as_deref()) {
        Some(dir) => choose(store, work, Some(dir))?,
        None => here(store, work)?,
    };
    let Some(git) = Checkout::containing(&project) else { return Ok(project) };
    let folder = worktrees_folder(git.repository());
    match [git.repository(), &git.top, &folder].iter().find_map(|dir| forbidden(store, dir)) {
        Some(fault) => Err(Error::refused(
            format!("cannot make a worktree of {}: it is {fault}", git.repository().display()),
            Advice::terminal(
                "run this in a project that has a repository of its own, or leave out --worktree",
            ),
        )),
        None => Ok(project),
    }
}

/// Returns the recorded branch, unless that only says where a shared checkout happened to be.
pub(super) fn chosen_branch(store: &Store, work: &Assignment) -> Option<String> {
    let env = &store.env;
    let Workspace { repository, worktree_path, branch, .. } = &work.workspace;
    let folder = recorded_path(env, worktree_path.as_deref());
    let Some(folder) = folder.filter(|dir| dir.exists() || worktree_path == repository) else {
        return branch.clone();
    };
    let state = &store.state;
    let last = state.last_claim(&work.dir);
    let seen = [
        last.and_then(|last| last.branch),
        Checkout::containing(&folder).and_then(|git| git.branch()),
    ];
    branch.clone().filter(|_| !seen.contains(branch))
}

/// Finds the project that the current directory is in.
fn project(store: &Store) -> ResolvedPath {
    let top = repositories::checkout_around(store, &store.env.cwd).map(|git| git.top);
    paths::resolve(top.as_ref().unwrap_or(&store.env.cwd))
}

/// Returns the current project, and fails if the assignment belongs to another. From outside any
/// repository, it returns the assignment's own.
fn here(store: &Store, work: &Assignment) -> Result<ResolvedPath> {
    let (env, recorded) = (&store.env, work.workspace.repository.as_deref());
    let own = recorded_path(env, recorded).filter(|path| git::holds_git(path));
    if let Some(own) = own.filter(|_| repositories::checkout_around(store, &env.cwd).is_none()) {
        return Ok(own);
    }
    let dir = project(store);
    require_same(env, work, recorded, &dir).map(|()| dir)
}

/// Refuses work that is recorded in another project than the current one, if there is one.
pub(super) fn require_local(store: &Store, work: &Assignment) -> Result<()> {
    let env = &store.env;
    let dir = project(store);
    let Workspace { repository, worktree_path, .. } = &work.workspace;
    // A folder that exists says more than the repository, which may be only a URL.
    let folder = recorded_path(env, worktree_path.as_deref()).filter(|folder| folder.is_dir());
    let is_anywhere = forbidden(store, &dir).is_some() || folder.is_none() && !git::holds_git(&dir);
    if is_anywhere || folder.as_ref().is_some_and(|own| dir.starts_with(own)) {
        return Ok(());
    }
    let recorded = folder.and(worktree_path.as_deref()).or(repository.as_deref());
    require_same(env, work, recorded, &dir)
}

fn require_same(env: &Env, work: &Assignment, recorded: Option<&str>, dir: &Path) -> Result<()> {
    match recorded {
        Some(recorded) if !repositories::is_same(env, recorded, dir) => Err(Error::refused(
            format!("`{}` belongs to {recorded}, not to {}", work.dir.slug, dir.display()),
            Advice::terminal(format!(
                "grab it from there, or move it here with `syntaur grab {} --workspace {}`",
                work.dir.as_args(),
                shell_path(dir)
            )),
        )),
        _ => Ok(()),
    }
}

/// Works out what assignment.md records once the work is in `dir`.
pub(super) fn describe(env: &Env, recorded: &Workspace, dir: &Path) -> Workspace {
    let text = |path: &Path| Some(path.to_string_lossy().into_owned());
    let is_same =
        recorded.repository.as_ref().is_none_or(|known| repositories::is_same(env, known, dir));
    let kept = if is_same { recorded.clone() } else { Workspace::default() };
    Workspace {
        repository: kept.repository.or_else(|| text(&repository_of(dir))),
        worktree_path: text(dir),
        branch: Checkout::containing(dir).and_then(|git| git.branch()).or(kept.branch),
        parent_branch: kept.parent_branch,
    }
}

/// Gives the folder in `workspace` that corresponds to the current directory, if there is one.
pub fn starting_folder(env: &Env, workspace: &Path) -> PathBuf {
    let cwd = paths::resolve(&env.cwd);
    let twin = Checkout::containing(&cwd).zip(Checkout::containing(workspace)).and_then(
        |(here, there)| {
            let inside = cwd
                .strip_prefix(&here.top)
                .ok()
                .filter(|it| !it.starts_with(crate::PROJECT_DIR))?;
            (here.common_dir == there.common_dir).then(|| paths::resolve(&there.top.join(inside)))
        },
    );
    let folder = twin.unwrap_or(cwd);
    if folder.is_dir() && folder.starts_with(workspace) {
        folder.into()
    } else {
        workspace.to_owned()
    }
}
