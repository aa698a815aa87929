//! Choosing the folder that a claim opens for writing.

use std::path::{Path, PathBuf};

use crate::assignment::{Assignment, Workspace};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::git::Checkout;
use crate::names::shell_path;
use crate::paths;
use crate::store::Store;

/// `requested`, else the recorded worktree, else the git top level, else the current directory.
pub(super) fn choose(
    env: &Env,
    store: &Store,
    assignment: &Assignment,
    requested: Option<&Path>,
) -> Result<PathBuf> {
    let hint = "choose a project's folder with --workspace DIR";
    let dir = match (requested, recorded_path(env, assignment.workspace.worktree_path.as_deref())) {
        (Some(dir), _) => paths::resolve(&env.absolute(dir)),
        (None, Some(recorded)) if recorded.is_dir() => recorded,
        (None, Some(recorded)) => {
            let (slug, path) = (&assignment.dir.slug, recorded.display());
            let message = format!("the worktree recorded for `{slug}`, {path}, does not exist");
            return Err(Error::refused(
                message,
                format!("{hint}, or make it again with --worktree"),
            ));
        }
        (None, None) => here(env, store, assignment)?,
    };
    let fault = forbidden(env, store, &dir).or((!dir.is_dir()).then_some("not a folder"));
    match fault {
        Some(fault) => Err(Error::refused(
            format!("{} cannot be a workspace: it is {fault}", dir.display()),
            hint,
        )),
        None => Ok(dir),
    }
}

/// The project that the current directory is in, unless the assignment belongs to another.
pub(super) fn here(env: &Env, store: &Store, assignment: &Assignment) -> Result<PathBuf> {
    // A home that is kept in git is not the project of every folder in it.
    let top =
        Checkout::containing(&env.cwd).filter(|git| forbidden(env, store, &git.top).is_none());
    let dir = top.map_or_else(|| env.cwd.clone(), |checkout| checkout.top);
    match &assignment.workspace.repository {
        Some(recorded) if !is_same_repository(env, recorded, &dir) => Err(Error::refused(
            format!("`{}` belongs to {recorded}, not to {}", assignment.dir.slug, dir.display()),
            format!("grab it from there, or move it here with --workspace {}", shell_path(&dir)),
        )),
        _ => Ok(dir),
    }
}

fn forbidden(env: &Env, store: &Store, dir: &Path) -> Option<&'static str> {
    if dir.parent().is_none() {
        Some("the root of the file system")
    } else if dir == paths::resolve(&env.home) {
        Some("the home directory")
    } else if dir.starts_with(paths::resolve(store.root())) || dir.starts_with(&store.missions_dir)
    {
        Some("part of Syntaur's store")
    } else {
        dir.to_str().is_none().then_some("not named in UTF-8")
    }
}

/// A recorded value, if it is a path and not a URL.
pub(crate) fn recorded_path(env: &Env, recorded: Option<&str>) -> Option<PathBuf> {
    let path = paths::expand_home(Path::new(recorded?), &env.home);
    path.is_absolute().then(|| paths::resolve(&path))
}

fn repository_of(dir: &Path) -> PathBuf {
    Checkout::containing(dir).map_or_else(|| dir.to_owned(), |git| git.repository().to_owned())
}

/// A URL is compared by the repository's name alone, so that forks and mirrors match.
fn is_same_repository(env: &Env, recorded: &str, dir: &Path) -> bool {
    if let Some(path) = recorded_path(env, Some(recorded)) {
        return repository_of(&path) == repository_of(dir);
    }
    let name = |url: &str| {
        let url = url.trim_end_matches('/').trim_end_matches(".git");
        url.rsplit(['/', ':']).next().unwrap_or(url).to_lowercase()
    };
    let remotes = Checkout::containing(dir).map(|git| git.remote_urls()).unwrap_or_default();
    remotes.is_empty() || remotes.iter().any(|remote| name(remote) == name(recorded))
}

/// What assignment.md records once the work is in `dir`.
pub(super) fn describe(env: &Env, recorded: &Workspace, dir: &Path) -> Workspace {
    let text = |path: &Path| Some(path.to_string_lossy().into_owned());
    let is_same =
        recorded.repository.as_ref().is_none_or(|known| is_same_repository(env, known, dir));
    let kept = if is_same { recorded.clone() } else { Workspace::default() };
    Workspace {
        repository: kept.repository.or_else(|| text(&repository_of(dir))),
        worktree_path: text(dir),
        branch: Checkout::containing(dir).and_then(|git| git.branch()).or(kept.branch),
        parent_branch: kept.parent_branch,
    }
}
