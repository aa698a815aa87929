//! Snapshots of a workspace: commits under `refs/syntaur/MISSION/SLUG/`, which are on no branch.

mod restoring;
mod retention;
mod series;
pub mod undo;
pub mod watching;

use std::collections::BTreeMap;
use std::fs;

pub(crate) use self::restoring::Restoring;
pub use self::series::{Mark, Series, Snapshot};
use crate::error::{Error, Result};
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::status::Status;
use crate::ops::authority;
use crate::ops::worktrees::prune::{PRUNING, Worktree};
use crate::ops::worktrees::record::WorktreeRecord;
use crate::store::claims::Claim;
use crate::store::{AssignmentFile, Store, recorded_path, repositories};
use crate::sys::git::{self, Git, Repository};

/// Notes how a workspace stands as a claim on it begins.
pub(crate) fn at_grab(store: &Store, claim: &Claim) {
    let Some(checkout) = repositories::checkout_at(store, &claim.workspace) else { return };
    let taken =
        Series::open(store, &claim.assignment, &checkout).and_then(|mut it| it.take_at_start());
    warn_unless_sandboxed(store, taken);
}

/// Keeps what is handed in, and remembers it as reviewed once the work leaves review.
pub(crate) fn at_move(store: &Store, dir: &AssignmentDir, from: &Status, to: &Status) {
    let is_handed_in = *to == Status::Review || *to == Status::Completed && *from != Status::Review;
    let is_returned =
        matches!(from, Status::Review | Status::Completed) && *to == Status::InProgress;
    let work = AssignmentFile::read(dir).ok().filter(|_| is_handed_in || is_returned);
    let Some(checkout) = work.and_then(|it| repositories::checkout_of(store, &it.before)) else {
        return;
    };
    let note = || {
        let mut series = Series::open(store, dir, &checkout)?;
        let now = series.take(if is_handed_in { "hand-in" } else { "send-back" })?.commit;
        if is_handed_in {
            return series.set_marks(&[(Mark::HandedIn, Some(&now))]);
        }
        let seen = series.mark(Mark::HandedIn).map_or(now, str::to_owned);
        series.set_marks(&[(Mark::Reviewed, Some(&seen)), (Mark::HandedIn, None)])
    };
    warn_unless_sandboxed(store, note());
}

/// A sandbox may keep a command out of the git folder. The hook then takes the snapshot after it.
fn warn_unless_sandboxed(store: &Store, outcome: Result<()>) {
    if let Some(error) = outcome.err().filter(|error| error.forbidden_path().is_none()) {
        store.warn(Error::refused(format!("no snapshot was taken: {error}"), ""));
    }
}

/// Moves the snapshots, and the worktree's record, to the assignment's new name.
pub(crate) fn follow_rename(store: &Store, old: &AssignmentDir, new: &AssignmentDir) -> Result<()> {
    let work = Assignment::read(new)?;
    if let Some(checkout) = repositories::checkout_of(store, &work)
        && let Some(record) = WorktreeRecord::of(&checkout).filter(|it| it.assignment == *old)
    {
        WorktreeRecord { assignment: new.clone(), ..record }.save(&checkout)?;
    }
    let Some(repository) = repositories::open_for(&store.env, &work) else { return Ok(()) };
    let (from, to) = (series::prefix(old), series::prefix(new));
    let moves =
        format!("--format=update {to}%(refname:lstrip=-1) %(objectname)%0adelete %(refname)");
    change_refs(&repository, &[from], &moves.replace(&to, &to.replace('%', "%%")))
}

pub(crate) fn remove_all(repository: &Repository, work: &AssignmentDir) -> Result<()> {
    change_refs(repository, &[series::prefix(work)], "--format=delete %(refname)")
}

/// Removes the snapshots of finished work that has no worktree of its own to be pruned with.
pub fn remove_unneeded<'a>(store: &Store, all: impl Iterator<Item = &'a Assignment>) -> Result<()> {
    authority::require(store, &[PRUNING])?;
    let mut by_repository = BTreeMap::new();
    for work in
        all.filter(|work| work.status.is_finished() && Worktree::of(&store.env, work).is_none())
    {
        // The snapshots of a worktree that was deleted by hand may be all that is left of it.
        let folder = recorded_path(&store.env, work.workspace.worktree_path.as_deref());
        if let Some(repository) =
            folder.filter(|it| it.is_dir()).and(repositories::open_for(&store.env, work))
        {
            let entry =
                by_repository.entry(repository.root.clone()).or_insert((repository, Vec::new()));
            entry.1.push(series::prefix(&work.dir));
        }
    }
    for (repository, prefixes) in by_repository.values() {
        for some in prefixes.chunks(500) {
            store.or_warn(change_refs(repository, some, "--format=delete %(refname)"));
        }
    }
    Ok(())
}

/// Has git word an order for each ref below the `prefixes`, and carries them out as one change.
fn change_refs(repository: &Repository, prefixes: &[String], format: &str) -> Result<()> {
    let git = || Git::asking(&repository.root).args(["-c", "core.hooksPath=/dev/null"]);
    let orders = git().args(["for-each-ref", format]).args(prefixes).bytes()?;
    if orders.is_empty() {
        return Ok(());
    }
    let entries = prefixes.iter().flat_map(|it| fs::read_dir(repository.common_dir.join(it)));
    let paths = entries.flatten().flatten().map(|entry| entry.path());
    git::remove_unattended_locks(paths.filter(|it| it.extension() == Some("lock".as_ref())))?;
    git().args(["update-ref", "--stdin"]).input(orders).run()
}
