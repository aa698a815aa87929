//! Which repository a piece of work belongs to. It is recorded as a path or as a URL.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use crate::error::{Advice, Error};
use crate::format::names::shell_path;
use crate::model::assignment::Assignment;
use crate::model::layout::repository_of_worktree;
use crate::model::mission::Mission;
use crate::store::{PathBuf, Store, recorded_path};
use crate::sys::env::Env;
use crate::sys::git::{Checkout, Repository};
use crate::sys::paths::{self, ResolvedPath};

/// Says what the folder is, if it cannot be a workspace.
pub(crate) fn forbidden(store: &Store, dir: &Path) -> Option<&'static str> {
    let env = &store.env;
    if dir.parent().is_none() {
        Some("the root of the file system")
    } else if dir == paths::resolve(&env.home) {
        Some("the home directory")
    } else if paths::resolve(&env.home).starts_with(dir) {
        Some("above the home directory")
    } else if dir.starts_with(paths::resolve(store.root())) || dir.starts_with(&store.missions_dir)
    {
        Some("part of Syntaur's store")
    } else {
        dir.to_str().is_none().then_some("not named in UTF-8")
    }
}

pub(crate) fn repository_of(dir: &Path) -> PathBuf {
    Checkout::containing(dir).map_or_else(|| dir.to_owned(), |git| git.repository().to_owned())
}

/// A URL is compared by the repository's name alone, so that forks and mirrors match.
pub fn is_same(env: &Env, recorded: &str, dir: &Path) -> bool {
    if let Some(path) = recorded_path(env, Some(recorded)) {
        return repository_of(&path) == repository_of(dir);
    }
    let remotes = Checkout::containing(dir).map(|git| git.remote_urls()).unwrap_or_default();
    remotes.is_empty()
        || remotes.iter().any(|remote| name(remote).eq_ignore_ascii_case(name(recorded)))
}

/// Finds a place that the mission has on record for a repository, where there is none any more.
pub fn former_place(env: &Env, mission: &Mission) -> Option<ResolvedPath> {
    of_each(mission).find_map(|(_, name)| recorded_path(env, name).filter(|path| !path.is_dir()))
}

/// Says how to follow a repository or a worktree that is no longer at `place`.
pub fn if_moved_from(place: &Path) -> String {
    format!("if it was moved, run `syntaur relocate {}` in its new place", shell_path(place))
}

pub(crate) fn gone_from(place: &Path) -> Error {
    let problem = format!("{} no longer exists", place.display());
    Error::refused(problem, Advice::terminal(if_moved_from(place)))
}

/// Gives the last part of the path or the URL, by which people know the project.
pub fn name(recorded: &str) -> &str {
    let bare = recorded.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    bare.rsplit(['/', ':']).next().unwrap_or(bare)
}

/// Finds the checkout around `dir`. A home that is kept in git is not the project of every folder in it.
pub fn checkout_around(store: &Store, dir: &Path) -> Option<Checkout> {
    Checkout::containing(dir).filter(|git| forbidden(store, &git.top).is_none())
}

/// Names the repository that the current directory is in.
pub fn current(store: &Store) -> Option<String> {
    let checkout = checkout_around(store, &store.env.cwd)?;
    paths::resolve(checkout.repository()).to_str().map(str::to_owned)
}

/// Gives each assignment with its repository. Work that names none is taken to be in its mission's.
pub fn of_each(mission: &Mission) -> impl Iterator<Item = (&Assignment, Option<&str>)> {
    let shared = mission.repository();
    mission
        .assignments
        .iter()
        .map(move |work| (work, work.workspace.repository.as_deref().or(shared)))
}

/// Tells the work of one repository from the rest, asking the disk once about each.
pub struct Here<'a> {
    env: &'a Env,
    top: PathBuf,
    known: RefCell<HashMap<String, bool>>,
}

impl<'a> Here<'a> {
    /// Returns `None` if `dir` is in no repository.
    pub fn around(store: &'a Store, dir: &Path) -> Option<Self> {
        Some(Self {
            env: &store.env,
            top: checkout_around(store, dir)?.top,
            known: RefCell::default(),
        })
    }

    pub fn is(&self, recorded: &str) -> bool {
        let mut known = self.known.borrow_mut();
        *known.entry(recorded.to_owned()).or_insert_with(|| is_same(self.env, recorded, &self.top))
    }
}

/// Finds the checkout that holds a workspace. A worktree that is gone or broken has none, though
/// it lies inside the main one.
pub fn checkout_at(store: &Store, workspace: &Path) -> Option<Checkout> {
    if repository_of_worktree(workspace).is_some() {
        return Checkout::at(workspace);
    }
    checkout_around(store, workspace).filter(|_| workspace.is_dir())
}

/// Finds the checkout in which the work is, or last was, being done.
pub fn checkout_of(store: &Store, work: &Assignment) -> Option<Checkout> {
    let claimed = store.state.claim(&work.dir).ok().flatten().map(|claim| claim.workspace);
    let recorded = || recorded_path(&store.env, work.workspace.worktree_path.as_deref());
    checkout_at(store, &claimed.or_else(recorded)?)
}

/// Opens the repository in which the work was done, even if its worktree is gone.
pub fn open_for(env: &Env, work: &Assignment) -> Option<Repository> {
    let folder = recorded_path(env, work.workspace.worktree_path.as_deref());
    let root = folder
        .as_deref()
        .map(|it| repository_of_worktree(it).map_or_else(|| repository_of(it), Path::to_owned));
    let named = || Repository::at(&recorded_path(env, work.workspace.repository.as_deref())?);
    root.and_then(|root| Repository::at(&root)).or_else(named)
}
