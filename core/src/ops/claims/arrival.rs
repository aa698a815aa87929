//! What a session's start and end do to claims and to its row.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Duration;

use super::succession;
use crate::error::Result;
use crate::hosts::Host;
use crate::model::assignment::Assignment;
use crate::model::layout::{ASSIGNMENT, AssignmentDir};
use crate::store::Store;
use crate::store::claims::{Claim, Locator, Standing, context};
use crate::store::sessions::table::{Agent, Closing, Table};
use crate::store::sessions::{Liveness, Presence, Session};
use crate::store::state::StateDir;
use crate::sys::files::{Batch, LockWait};
use crate::sys::time::Timestamp;

/// The variable that `grab -- COMMAND` sets, so that of several reservations the agent gets its
/// own.
pub const RESERVATION: &str = "SYNTAUR_RESERVATION";

/// Codex gives SessionEnd a second by default, and Claude Code one and a half.
const END_LOCK_WAIT: LockWait = LockWait::UpTo(Duration::from_millis(400));
const START_LOCK_WAIT: LockWait = LockWait::UpTo(Duration::from_secs(1));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Fresh,
    Resume,
    /// The same host process goes on under a new id.
    Clear,
    /// A copy of another session starts, in that one's process or in a new one.
    Fork,
    /// The session goes on, after its context was summarised.
    Compact,
}

#[derive(Debug, Default)]
pub struct Arrival {
    /// The claim that the session was given because it started in that claim's folder.
    pub adopted: Option<Claim>,
    /// The claims that the session once held, as they are now that someone else took them.
    pub lost: Vec<Claim>,
    /// After a `/clear`, the claims of sessions of which any may be the one that was cleared.
    pub undecided: Vec<Claim>,
    /// Bookkeeping that failed. The claims above stand regardless.
    pub failures: Vec<crate::Error>,
}

/// Records a session's start. `dirs` are where it started, then where it is now.
pub fn arrive(
    locator: Locator,
    session: &Session,
    presence: &Presence,
    start: Start,
    dirs: &[&Path],
) -> Result<Arrival> {
    let state = locator.state;
    let mut arrival = Arrival::default();
    if start == Start::Compact || !state.root().is_dir() {
        return Ok(arrival);
    }
    let known = session.presence();
    let presence = &match (start, known) {
        (_, Some(known)) if !known.is_unplaced_fork => {
            let follows = locator.heir(session).map(|it| it.id().to_owned()).or(known.follows);
            Presence { follows, ..presence.clone() }
        }
        (Start::Clear | Start::Fork, _) => {
            succession::place(locator, session, presence, start == Start::Fork)
        }
        _ => presence.clone(),
    };
    // From here on it counts as live, so nobody takes what it still holds.
    session.record(presence)?;
    let lock = state.lock_claims(START_LOCK_WAIT)?;
    arrival.lost = session.forget_losses()?;
    if start == Start::Clear {
        arrival.undecided = mark_unannounced_clearing(state, presence)?;
        for claim in left_by_clear(locator, presence) {
            // In Codex, only this tells which session the new one goes on from.
            if presence.follows.is_none() {
                session
                    .record(&Presence { follows: claim.session_id.clone(), ..presence.clone() })?;
            }
            pass_to(locator, claim, session, presence)?;
        }
    }
    for claim in left_by_predecessor(locator, session, presence) {
        arrival.lost.retain(|lost| lost.assignment != claim.assignment);
        pass_to(locator, claim, session, presence)?;
    }
    if let Some(claim) = adoptable(locator, session, start, dirs, &arrival.lost) {
        arrival.adopted = Some(pass_to(locator, claim, session, presence)?);
    }
    drop(lock);

    let rows = open_row(session, presence, arrival.lost.is_empty());
    arrival.failures.extend(rows.err());
    arrival.failures.extend(state.sweep_sessions().err());
    Ok(arrival)
}

/// Records a session's end. Its claims stay, for whoever comes next.
pub fn depart(session: &Session, presence: Presence, cleared: bool) -> Result<()> {
    if !session.state.root().is_dir() {
        return Ok(());
    }
    let recorded = session.record(&Presence { ended: Some(Timestamp::now()), cleared, ..presence });
    if let Some(table) = Table::open_existing(&session.state, END_LOCK_WAIT)? {
        table.close(session.id(), Closing::Stopped)?;
    }
    recorded
}

/// Marks the session that a `/clear` replaced. Codex ends the old session only later, and its
/// terminals share one process. So the old session is known only if no other is open in that
/// folder; otherwise their claims are returned.
fn mark_unannounced_clearing(state: &StateDir, new: &Presence) -> Result<Vec<Claim>> {
    if new.host.is_none_or(|host| host.profile().announces_clearing) || new.process.is_none() {
        return Ok(Vec::new());
    }
    let mut open = state.presences()?;
    open.retain(|old| {
        (old.host, &old.process, &old.start_dir) == (new.host, &new.process, &new.start_dir)
            && old.id != new.id
            && old.ended.is_none()
            && !old.cleared
    });
    if let [only] = &open[..] {
        state.session(&only.id).record(&Presence { cleared: true, ..only.clone() })?;
        return Ok(Vec::new());
    }
    Ok(open
        .iter()
        .flat_map(|old| state.session(&old.id).claims())
        .map(|(claim, _)| claim)
        .collect())
}

fn left_by_clear(locator: Locator, presence: &Presence) -> Vec<Claim> {
    let was_ours = |claim: &Claim| {
        let former = claim.session_id.as_ref().and_then(|id| locator.state.session(id).presence());
        former.is_some_and(|former| {
            former.cleared && former.process.is_some() && former.process == presence.process
        })
    };
    locator.state.claims().into_iter().filter(was_ours).collect()
}

/// Lists the claims that the session has inherited from one which is no longer at work.
pub fn left_by_predecessor(locator: Locator, session: &Session, presence: &Presence) -> Vec<Claim> {
    let is_over = |claim: &Claim| {
        let former = claim.session_id.as_ref().and_then(|id| locator.state.session(id).presence());
        former.is_some_and(|it| {
            let is_replaced = it.process.is_some()
                && it.process == presence.process
                && it.host.is_some_and(Host::runs_one_session);
            it.has_ended() == Some(true) || is_replaced
        })
    };
    let inherited =
        presence.follows.as_ref().map(|_| locator.inherited(session)).unwrap_or_default();
    inherited.into_iter().filter_map(|binding| binding.record).filter(is_over).collect()
}

/// Finds a claim that the session may take on. A reservation comes before work whose holder has
/// ended, and the context's claim before others.
fn adoptable(
    locator: Locator,
    session: &Session,
    start: Start,
    dirs: &[&Path],
    lost: &[Claim],
) -> Option<Claim> {
    let is_idle = session.claims().is_empty();
    let folders: Vec<_> = locator.search_path(dirs).collect();
    let mut claims = locator.state.claims_at(&folders);
    claims.retain(|claim| match claim.session_id {
        None => is_idle || start != Start::Clear,
        Some(_) => is_idle && !lost.contains(claim),
    });
    folders.into_iter().find_map(|folder| {
        let is_open = |claim: &&Claim| {
            claim.workspace == folder
                && !claim.provisional
                && claim.standing() == Standing::Working
                && (claim.session_id.is_none() || claim.liveness(locator.state) == Liveness::Ended)
        };
        claims.iter().filter(is_open).cloned().min_by_key(|claim| {
            let is_mirrored = context::names(locator.env, &folder, &claim.assignment);
            let is_meant = locator.env.var(RESERVATION) == Some(&claim.assignment.to_string());
            (claim.session_id.is_some(), Reverse(is_meant), Reverse(is_mirrored))
        })
    })
}

fn pass_to(locator: Locator, old: Claim, session: &Session, presence: &Presence) -> Result<Claim> {
    let earlier_sessions = old.history_for(Some(session.id()));
    let session_id = Some(session.id().to_owned());
    let host = presence.host.filter(|_| old.has_default_name);
    let agent = host.map_or(old.agent.clone(), |host| host.id().to_owned());
    let claim =
        Claim { agent, session_id, earlier_sessions, launched: false, launcher: None, ..old };
    let mut batch = Batch::default();
    claim.stage(locator.state, &mut batch)?;
    // A record in the store must not lead the hook to write anywhere new.
    if context::names(locator.env, &claim.workspace, &claim.assignment) {
        context::stage(locator.env, locator.state, &claim, &mut batch)?;
    }
    batch.commit()?;
    Ok(claim)
}

/// Makes the assignee agree with the claim, whose name may have changed when it was adopted.
pub fn name_assignee(store: &Store, dir: &AssignmentDir) -> Result<()> {
    dir.require_own(ASSIGNMENT)?;
    let holder = || Ok::<_, crate::Error>(store.state.claim(dir)?.map(|claim| claim.agent));
    if Assignment::read(dir)?.assignee == holder()? {
        return Ok(());
    }
    store.edit_assignment(dir, |file| {
        // The wait for the lock may have been long.
        dir.require_own(ASSIGNMENT)?;
        holder()?.map_or(Ok(()), |name| file.document.set_text("assignee", Some(&name)))
    })
}

fn open_row(session: &Session, presence: &Presence, may_revive: bool) -> Result<()> {
    let state = &session.state;
    let latest = session.claims().into_iter().max_by_key(|(claim, _)| claim.grabbed_at);
    let table = match latest {
        Some(_) => Some(Table::open(state, START_LOCK_WAIT)?),
        None => Table::open_existing(state, START_LOCK_WAIT)?,
    };
    let Some(table) = table else { return Ok(()) };
    match latest {
        Some((claim, _)) => {
            let host = presence.host.map_or(claim.agent.as_str(), |host| host.id());
            table.register(&claim.registration(session.id(), Agent::IfNew(host)))?;
        }
        None if may_revive => table.revive(session.id())?,
        None => {}
    }
    table.stop_some_abandoned()
}
