//! The changes that a run makes, besides those that the user could make by hand.

mod branch;
mod follow_up;
mod giving_up;

use std::path::Path;

pub use self::branch::MissionBranch;
pub use self::follow_up::{request_changes, request_mending};
pub use self::giving_up::{give_up, why_given_up};
use crate::error::{Error, Result};
use crate::model::assignment::{Assignment, Workspace};
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::ops::authority::{self, Effect, Privilege};
use crate::ops::checks;
use crate::ops::claims::{self, GrabRequest};
use crate::ops::worktrees::furnishing;
use crate::policy::Policy;
use crate::store::Store;
use crate::store::claims::Claim;
use crate::store::runs::{Order, RunFolder};
use crate::store::sessions::{Actor, Presence, Session};
use crate::sys::git::{self, Checkout};
use crate::sys::paths;
use crate::sys::platform::Process;

pub const STARTING: Effect = Effect::Privileged(Privilege::StartRun);
/// The ids of the sessions that a run makes up, for programs that have none, start with this.
const SESSION_PREFIX: &str = "run-";

/// Opens the store as a run has it, in the checkout `top`.
pub fn open_store(store: &Store, top: &Path) -> Result<Store> {
    let env = store.env.in_dir(top.to_owned());
    let mut own = Store::open(&env, Some(&store.missions_dir))?.acting_as(Actor::user(&env));
    own.is_unattended = true;
    Ok(own)
}

/// Refuses settings under which no work could be set up or pass its checks.
pub fn require_usable_settings(store: &Store) -> Result<()> {
    let policy = Policy::at(&store.env, &paths::resolve(&store.env.cwd));
    checks::fault_in(&policy).map_or(Ok(()), Err)?;
    furnishing::require_possible(&policy)
}

/// Pauses, resumes or stops the mission's run.
pub fn give_order(store: &Store, mission: &MissionDir, order: Order) -> Result<()> {
    authority::require(store, &[Effect::Administer("pauses or stops a run")])?;
    let folder = RunFolder::of(&store.state, mission);
    if !folder.record().is_some_and(|it| it.is_live()) {
        return Err(Error::refused(format!("no run of `{}` is under way", mission.slug), ""));
    }
    folder.give(order)
}

/// Makes `branch` the one that the work starts from and is merged into.
pub fn direct_to(store: &Store, dir: &AssignmentDir, branch: &str) -> Result<()> {
    if Assignment::read(dir)?.workspace.parent_branch.as_deref() == Some(branch) {
        return Ok(());
    }
    store.edit_assignment(dir, |file| {
        let workspace = file.before.workspace.clone();
        file.set_workspace(&Workspace { parent_branch: Some(branch.to_owned()), ..workspace })
    })
}

/// Claims the work in a worktree for a program that is no host. Its session lasts as long as this
/// process at most, and has the same id in each attempt.
pub fn claim_for_program(store: &Store, dir: &AssignmentDir) -> Result<Claim> {
    let earlier = store.state.last_claim(dir).and_then(|claim| claim.session_id);
    let id = earlier.filter(|id| id.starts_with(SESSION_PREFIX));
    let session = store
        .state
        .session(&id.unwrap_or_else(|| format!("{SESSION_PREFIX}{}", uuid::Uuid::new_v4())));
    let process = Some(Process::with_pid(std::process::id()));
    session.record(&Presence::new(session.id(), None, &store.env.cwd, process))?;
    let as_its_agent =
        store.as_the_user()?.acting_as(Actor::agent(Some(session.clone()), None).with_consent());
    let grabbed =
        claims::grab(&as_its_agent, dir, &GrabRequest { worktree: true, ..GrabRequest::default() });
    grabbed.map(|it| it.claim).inspect_err(|_| end_session(store, &session))
}

/// Records the end of a session whose program has exited, unless its host has done so.
pub fn end_session(store: &Store, session: &Session) {
    if let Some(presence) = session.presence().filter(|it| it.ended.is_none()) {
        store.or_warn(claims::depart(session, presence, false));
    }
}

/// Removes the locks that a killed agent's git left in its worktree. All its processes have ended.
pub fn clear_locks(workspace: &Path) -> Result<()> {
    let Some(checkout) = Checkout::at(workspace).filter(Checkout::is_linked_worktree) else {
        return Ok(());
    };
    let own = ["index", "HEAD", "ORIG_HEAD", "AUTO_MERGE"].map(|name| checkout.git_dir.join(name));
    let branch = checkout.branch().map(|name| checkout.common_dir.join("refs/heads").join(name));
    let locks = own.into_iter().chain(branch).map(|path| path.with_added_extension("lock"));
    git::remove_unattended_locks(locks)
}
