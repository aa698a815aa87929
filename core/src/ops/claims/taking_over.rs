//! Reserving work that was left off for whichever agent the user starts next.

use std::path::Path;

use super::grab::{self, GrabRequest, Grabbed};
use super::workspace::Resumption;
use crate::error::Result;
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::ops::shown::Shown;
use crate::store::{Store, recorded_path};

/// Reserves the work in `folder`. If that is its own worktree and has been pruned, it is made again.
pub fn take_over(
    store: &Store,
    dir: &AssignmentDir,
    folder: &Path,
    force: bool,
    shown: Option<Shown>,
) -> Result<Grabbed> {
    let _turn = store.lock_assignment(dir)?;
    let (env, work) = (&store.env, Assignment::read(dir)?);
    let own = recorded_path(env, work.workspace.worktree_path.as_deref());
    let is_pruned = own == recorded_path(env, folder.to_str())
        && Resumption::of(env, &work) == Resumption::InNewWorktree;
    let request = GrabRequest {
        workspace: (!is_pruned).then_some(folder),
        worktree: is_pruned,
        unbound: true,
        force,
        ..GrabRequest::default()
    };
    grab::take(store, dir, &request, |work, _| {
        shown.map_or(Ok(()), |shown| shown.require_current(store, work))
    })
}
