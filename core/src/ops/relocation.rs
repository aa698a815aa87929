//! Following a repository that was moved, with its worktrees, its claims and its trust.
//!
//! Every step can be repeated, and the assignments change last, so running it again finishes a run
//! that was interrupted.

use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Result};
use crate::model::assignment::{Assignment, Workspace};
use crate::model::layout::{AssignmentDir, repository_of_worktree, worktrees_folder};
use crate::model::mission::Mission;
use crate::ops;
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::policy::trust;
use crate::store::claims::context;
use crate::store::{Store, recorded_path};
use crate::sys::files;
use crate::sys::git::{self, Checkout, Git, Repository};
use crate::sys::paths::Resolver;

pub const RELOCATING: Effect = Effect::Administer("moves the claims and the trust of a repository");

/// Moves every record of a folder in `from` to the same folder in `to`. Returns the work that
/// changed.
pub fn relocate(store: &Store, from: &Path, to: &Path) -> Result<Vec<AssignmentDir>> {
    authority::require(store, &[RELOCATING])?;
    if from.exists() {
        let hint = "to move only one assignment, use `syntaur grab SLUG --workspace DIR`";
        return Err(Error::refused(
            format!("{} is still there", from.display()),
            Advice::terminal(hint),
        ));
    }
    let moved = |path: &Path| Some(to.join(path.strip_prefix(from).ok()?).components().collect());
    let moved_text = |text: &Option<String>| {
        let path: Option<PathBuf> = moved(&recorded_path(&store.env, text.as_deref())?);
        Some(path?.to_string_lossy().into_owned())
    };
    let missions = Mission::load_matching(store, None)?;
    let all = missions.iter().flat_map(|mission| &mission.assignments);
    let is_affected = |work: &&Assignment| {
        moved_text(&work.workspace.repository)
            .or(moved_text(&work.workspace.worktree_path))
            .is_some()
    };
    let affected: Vec<_> = all.filter(is_affected).collect();
    if affected.is_empty() {
        let hint = "`syntaur show SLUG` gives the folder that an assignment has on record";
        return Err(Error::refused(
            format!("no work is recorded in {}", from.display()),
            Advice::terminal(hint),
        ));
    }

    repair_worktrees(to)?;
    trust::follow_move(&store.env, moved)?;
    ops::claims::follow_move(store, &moved)?;
    for work in &affected {
        store.edit_assignment(&work.dir, |file| {
            let old = file.before.workspace.clone();
            file.set_workspace(&Workspace {
                repository: moved_text(&old.repository).or(old.repository.clone()),
                worktree_path: moved_text(&old.worktree_path).or(old.worktree_path.clone()),
                ..old
            })
        })?;
    }
    Ok(affected.iter().map(|work| work.dir.clone()).collect())
}

/// Git's links between a repository and its worktrees are absolute paths, in both directions.
fn repair_worktrees(root: &Path) -> Result<()> {
    if Repository::at(root).is_none() {
        return Ok(());
    }
    let repair = Git::acting(root).args(["worktree", "repair"]);
    repair.args(worktrees_in(root).iter().filter(|path| git::holds_git(path))).bytes().map(drop)
}

fn worktrees_in(root: &Path) -> Vec<PathBuf> {
    let folder = worktrees_folder(root);
    files::names_in(&folder).unwrap_or_default().iter().map(|name| folder.join(name)).collect()
}

/// Gives the new place of `from` for a user in `cwd`. That is the repository `root`, unless only
/// a worktree has moved.
pub fn new_place(from: &Path, root: &Path, cwd: &Path) -> Result<PathBuf> {
    if !repository_of_worktree(from).is_some_and(Path::exists) {
        return Ok(root.to_owned());
    }
    let worktree = Checkout::containing(cwd).filter(Checkout::is_linked_worktree);
    worktree.map(|it| it.top).ok_or_else(|| {
        Error::refused(format!("{} was a worktree", from.display()), "run this where that is now")
    })
}

/// Works out where `root` used to be, from the claims and the worktrees that came along with it.
pub fn former_place(store: &Store, root: &Path) -> Option<PathBuf> {
    let of_context = |folder: &PathBuf| {
        let mirror = context::read(&store.env, &Resolver::default(), folder).ok()??;
        Some(repository_of_worktree(&mirror.workspace).unwrap_or(&mirror.workspace).to_owned())
    };
    let of_link = |folder: &PathBuf| {
        let link = files::read(&folder.join(".git")).ok()?;
        Some(PathBuf::from(link.strip_prefix("gitdir: ")?.split_once("/.git/worktrees/")?.0))
    };
    let folders: Vec<_> = [root.to_owned()].into_iter().chain(worktrees_in(root)).collect();
    let mut places =
        folders.iter().flat_map(|folder| [of_context(folder), of_link(folder)]).flatten();
    places.find(|place| !place.exists())
}
