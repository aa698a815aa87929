//! Who may grab what, and the command that helps where they may not.

use super::{Claim, GrabRequest, Hold, Locator, RESERVATION};
use crate::assignment::Assignment;
use crate::dependencies;
use crate::error::{Error, Result};
use crate::git::Checkout;
use crate::mission::MissionHead;
use crate::names::{shell_path, shell_word};
use crate::paths::Resolver;
use crate::status::Status;
use crate::store::Store;

pub(super) fn admit(
    store: &Store,
    work: &Assignment,
    hold: &Hold,
    request: &GrabRequest,
) -> Result<()> {
    if hold.claim().is_some_and(|claim| claim.is_held_by(request.caller.session_id())) {
        return Ok(());
    }
    let (slug, args) = (&work.dir.slug, work.dir.as_args());
    let refuse = |why: String, hint: String| {
        Err(Error::refused(format!("cannot grab `{slug}`: {why}"), hint))
    };
    let way_back = match work.status {
        Status::Pending | Status::InProgress => None,
        Status::Blocked => Some(format!("unblock {args}")),
        Status::Review => Some(format!("start {args}")),
        Status::Completed | Status::Failed => Some(format!("reopen {args}")),
        Status::Custom(_) => Some(format!("start {args} --force")),
    };
    if let Some(command) = way_back {
        return refuse(
            format!("its status is {}", work.status),
            format!("first run `syntaur {command}`"),
        );
    }
    if MissionHead::read_or_warn(store, &work.dir.mission).is_archived() {
        let mission = shell_word(&work.dir.mission.slug);
        return refuse(
            "its mission is archived".into(),
            format!("first run `syntaur unarchive {mission}`"),
        );
    }
    let is_redeemed = hold.claim().is_some_and(|claim| redeems(store, claim, request));
    if let Some(holder) = hold.holder().filter(|_| !request.force && !is_redeemed) {
        let again = forced(work, request);
        let hint = if hold.claim().is_some_and(|claim| claim.session_id.is_none()) {
            format!(
                "start an agent in that folder and it gets the work; or take it back with `{again}`"
            )
        } else {
            format!(
                "take other work with `syntaur grab --next`; if that agent is gone, `{again}` takes over"
            )
        };
        return refuse(format!("it is held by {holder}"), hint);
    }
    // 0.1.0 let work start early, and such work must not be stranded.
    if work.status == Status::InProgress && request.force {
        return Ok(());
    }
    dependencies::require_met(store, work, "grab")
}

/// Whether the request carries a reservation a step further: into a worktree, to an agent that it
/// starts, or to a session in its workspace. No step can be taken twice, so of simultaneous grabs
/// still only one wins.
pub(super) fn redeems(store: &Store, claim: &Claim, request: &GrabRequest) -> bool {
    if claim.session_id.is_some() {
        return false;
    }
    let env = request.env;
    let locator = Locator { env, state: &store.state, resolver: &Resolver::default() };
    let is_here = locator.search_path(&[&env.cwd]).any(|folder| folder == claim.workspace);
    let is_shared = || !Checkout::at(&claim.workspace).is_some_and(|git| git.is_linked_worktree());
    if request.holder().is_some() {
        let is_meant = env.var(RESERVATION) == Some(&claim.assignment.to_string());
        is_here && (is_meant || !claim.launched)
    } else if request.command.is_empty() {
        !claim.launched && is_here && request.worktree && is_shared()
    } else {
        !claim.launched && (is_here || request.workspace.is_none())
    }
}

/// The same grab, with `--force`.
fn forced(work: &Assignment, request: &GrabRequest) -> String {
    let mut words = vec![format!("syntaur grab {} --force", work.dir.as_args())];
    words.extend(request.agent.map(|name| format!("--agent={}", shell_word(name))));
    words.extend(request.workspace.map(|dir| format!("--workspace={}", shell_path(dir))));
    for (is_set, flag) in [
        (request.worktree, "--worktree"),
        (request.unbound, "--unbound"),
        (!request.command.is_empty(), "--"),
    ] {
        words.extend(is_set.then(|| flag.to_owned()));
    }
    words.extend(request.command.iter().map(|word| shell_path(word.as_ref())));
    words.join(" ")
}
