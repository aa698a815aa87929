//! Whether an assignment is free to be grabbed.

use crate::error::{Advice, Error, Result};
use crate::format::names::shell_word;
use crate::model::assignment::Assignment;
use crate::model::mission::MissionHead;
use crate::model::status::Status;
use crate::ops::claims::{GrabRequest, RESERVATION};
use crate::ops::lifecycle;
use crate::store::claims::{Claim, Hold, Locator};
use crate::store::{Store, dependencies};
use crate::sys::git::Checkout;
use crate::sys::paths::Resolver;

pub(super) fn admit(
    store: &Store,
    work: &Assignment,
    hold: &Hold,
    request: &GrabRequest,
) -> Result<()> {
    if hold.claim().is_some_and(|claim| claim.is_held_by(store.actor().session_id())) {
        return Ok(());
    }
    if !work.status.can_be_grabbed() {
        return Err(lifecycle::wrong_state(store, work, "grab"));
    }
    if MissionHead::read_or_warn(store, &work.dir.mission).is_archived() {
        let mission = shell_word(&work.dir.mission.slug);
        return Err(Error::refused(
            format!("cannot grab `{}`: its mission is archived", work.dir.slug),
            Advice::terminal(format!("first run `syntaur unarchive {mission}`")),
        ));
    }
    if !request.force && !hold.claim().is_some_and(|claim| redeems(store, claim, request)) {
        hold.require_free("grab", &work.dir)?;
    }
    // 0.1.0 let work start early, and such work must not be stranded.
    if work.status == Status::InProgress && request.force {
        return Ok(());
    }
    dependencies::require_met(work, "grab")
}

/// Says whether the request carries a reservation a step further: into a worktree, to an agent that
/// it starts, or to a session in its workspace. No step can be taken twice, so of simultaneous
/// grabs still only one wins.
pub(super) fn redeems(store: &Store, claim: &Claim, request: &GrabRequest) -> bool {
    if claim.session_id.is_some() {
        return false;
    }
    let env = &store.env;
    let locator = Locator { env, state: &store.state, resolver: &Resolver::default() };
    let is_here = locator.search_path(&[&env.cwd]).any(|folder| folder == claim.workspace);
    let is_shared = || !Checkout::at(&claim.workspace).is_some_and(|git| git.is_linked_worktree());
    if request.holder(store).is_some() {
        let is_meant = env.var(RESERVATION) == Some(&claim.assignment.to_string());
        is_here && (is_meant || !claim.launched)
    } else if request.command.is_empty() {
        !claim.launched && is_here && request.worktree && is_shared()
    } else {
        !claim.launched && (is_here || request.workspace.is_none())
    }
}
