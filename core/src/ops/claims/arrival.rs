//! What a session's start and end do to claims and to its row.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Duration;

use super::succession::{self, Source};
use crate::error::Result;
use crate::hosts::Host;
use crate::model::assignment::Assignment;
use crate::model::layout::{ASSIGNMENT, AssignmentDir};
use crate::store::Store;
use crate::store::claims::{Claim, Locator, Standing, context};
use crate::store::sessions::table::{Agent, Closing, Table};
use crate::store::sessions::{Liveness, Presence, Session};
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

/// Records a session's start. `dirs` are where it started, then where it is now, and `parents` are
/// the sessions from which its host says that it may be forked.
pub fn arrive(
    locator: Locator,
    session: &Session,
    presence: &Presence,
    start: Start,
    dirs: &[&Path],
    parents: &[String],
) -> Result<Arrival> {
    let state = locator.state;
    let mut arrival = Arrival::default();
    if start == Start::Compact || !state.root().is_dir() {
        return Ok(arrival);
    }
    let mut presence = presence.clone();
    if let Some(known) = session.presence().filter(|known| !known.is_unplaced_fork) {
        presence.follows = known.follows;
    } else {
        let source = succession::source(locator, session, &presence, start, parents)?;
        presence.is_unplaced_fork = matches!(source, Source::NotYetKnown);
        match source {
            Source::Session(former) if locator.hand_on(&former, session)? => {
                presence.follows = Some(former.conversation());
            }
            Source::AnyHolderOf(claims) => arrival.undecided = claims,
            _ => {}
        }
    }
    let presence = &presence;
    // From here on it counts as live, so nobody takes what it still holds.
    session.record(presence)?;
    let lock = state.lock_claims(START_LOCK_WAIT)?;
    arrival.lost = session.forget_losses()?;
    for claim in left_by_predecessor(session, presence) {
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

/// Lists the claims that the session shares with one which is no longer at work.
pub fn left_by_predecessor(session: &Session, presence: &Presence) -> Vec<Claim> {
    let is_over = |claim: &Claim| {
        let former = claim.session_id.as_ref().and_then(|id| session.state.session(id).presence());
        former.is_some_and(|it| {
            let is_replaced = it.process.is_some()
                && it.process == presence.process
                && it.host.is_some_and(Host::runs_one_session);
            it.cleared || is_replaced || it.has_ended() == Some(true)
        })
    };
    // A session that has ended has no use for a claim, though a subagent of it may still be at work.
    let shared = if presence.ended.is_some() { Vec::new() } else { session.shared_claims() };
    shared.into_iter().filter(is_over).collect()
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
