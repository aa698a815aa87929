//! What a grab does in a worktree before an agent gets it.

use std::path::Path;

use super::furnishing;
use super::merging::Parent;
use super::record::WorktreeRecord;
use crate::error::{Error, Result};
use crate::model::assignment::Assignment;
use crate::ops::overlap;
use crate::ops::snapshots::Restoring;
use crate::store::{Store, repositories};
use crate::sys::git::Checkout;

/// Furnishes the worktree if that is still to do. With `fresh` it first starts over, and the result
/// is the number of the snapshot that has the old state.
pub(crate) fn make_ready(
    store: &Store,
    work: &Assignment,
    path: &Path,
    fresh: bool,
) -> Result<Option<u64>> {
    let Some(checkout) = Checkout::at(path) else { return Ok(None) };
    if WorktreeRecord::of(&checkout).is_none() {
        // In a sandbox this fails, and the worktree then does without a port.
        let _ = WorktreeRecord::create(store, &checkout, &work.dir, true);
    }
    let set_aside = if fresh && work.workspace.branch.is_some() {
        start_over(store, work, &checkout)?
    } else {
        None
    };
    let here = repositories::checkout_around(store, &store.env.cwd);
    let here = here.filter(|it| it.common_dir == checkout.common_dir && it.top != checkout.top);
    let sources: Vec<_> = Checkout::at(checkout.repository()).into_iter().chain(here).collect();
    furnishing::complete(store, &checkout, &sources).map(|()| set_aside)
}

fn start_over(store: &Store, work: &Assignment, checkout: &Checkout) -> Result<Option<u64>> {
    let refusal = |cause: String| {
        Error::refused(
            format!("cannot start `{}` afresh: {cause}", work.dir.slug),
            "nothing was changed",
        )
    };
    if let Some(other) = overlap::rivals(store, &work.dir, checkout)
        .iter()
        .find(|it| it.checkout.top == checkout.top)
    {
        return Err(refusal(format!("{} shares its worktree", other.work.dir)));
    }
    let branch = work.workspace.branch.as_deref().unwrap_or_default();
    let parent = Parent::find(checkout, branch, work.workspace.parent_branch.as_deref())?;
    let parent =
        parent.ok_or_else(|| refusal("it has no parent branch to start from".to_owned()))?;
    let before =
        Restoring::afresh(&work.dir, checkout, &parent.commit, branch).run(store, checkout)?;
    furnishing::set_ready(checkout, false).map(|()| Some(before.number))
}
