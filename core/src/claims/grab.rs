//! Grabbing: checking, assigning, starting and claiming an assignment in one step.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::admission::{admit, redeems};
use super::{Claim, Hold, Roster, context, ending, workspace};
use crate::assignment::{Assignment, AssignmentFile};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::files::{self, Batch};
use crate::layout::AssignmentDir;
use crate::mission::Mission;
use crate::records::progress;
use crate::sessions::table::{Agent, Closing, Table};
use crate::sessions::{Caller, Session};
use crate::state::FORMAT_VERSION;
use crate::status::Status;
use crate::store::Store;
use crate::time::{self, Timestamp};
use crate::{dependencies, worktrees};

#[derive(Clone, Copy, Debug)]
pub struct GrabRequest<'a> {
    pub env: &'a Env,
    pub caller: &'a Caller,
    pub agent: Option<&'a str>,
    pub workspace: Option<&'a Path>,
    /// Work in a git worktree of its own, made if need be.
    pub worktree: bool,
    /// Reserve it for the next session in the workspace, even from inside a session.
    pub unbound: bool,
    /// Take it from a holder that has not ended.
    pub force: bool,
    /// The agent that the caller is about to start in the workspace, if any.
    pub command: &'a [OsString],
}

impl GrabRequest<'_> {
    pub(super) fn holder(&self) -> Option<&str> {
        self.caller.session_id().filter(|_| !self.unbound)
    }
}

#[derive(Debug)]
pub struct Grabbed {
    pub claim: Claim,
    /// The claim that this one replaces, which may be the same session's.
    pub replaced: Option<Claim>,
    /// Whether someone had worked on it before.
    pub was_running: bool,
    /// The other work that is going on in the same folder.
    pub shares_with: Vec<AssignmentDir>,
}

pub fn grab(store: &Store, dir: &AssignmentDir, request: &GrabRequest) -> Result<Grabbed> {
    take(store, dir, request, |_, _| Ok(()))
}

/// The workspace that a [`grab`] without a new worktree would take, or its refusal. It only reads.
pub fn check_grab(store: &Store, dir: &AssignmentDir, request: &GrabRequest) -> Result<PathBuf> {
    let work = AssignmentFile::read(dir)?.before;
    admit(store, &work, &Hold::of(store, &work), request)?;
    workspace::choose(request.env, store, &work, request.workspace)
}

/// Grabs the ready assignment of highest priority, and among those the oldest.
pub fn grab_next(store: &Store, mission: Option<&str>, request: &GrabRequest) -> Result<Grabbed> {
    let name = request.agent.unwrap_or(&request.caller.name);
    let is_for_us = |work: &Assignment| work.assignee.as_deref().is_none_or(|other| other == name);
    let missions = Mission::load_matching(store, mission)?;
    let roster = Roster::load(store);
    let ready = missions.iter().flat_map(|mission| {
        mission.assignments.iter().filter(|work| roster.is_ready(mission, work))
    });
    let (mut queue, anothers): (Vec<_>, Vec<_>) = ready.partition(|work| is_for_us(work));
    // `created` is in whole seconds, and a script creates several assignments in one.
    let born = |work: &Assignment| work.dir.path().metadata().and_then(|m| m.created()).ok();
    queue.sort_by_cached_key(|work| {
        (Reverse(work.priority), work.created.unwrap_or(Timestamp::MAX), born(work))
    });

    let request = GrabRequest { force: false, ..*request };
    let mut obstacle = None;
    for work in queue {
        let mut lost_race = false;
        let taken = take(store, &work.dir, &request, |now, hold| {
            lost_race = hold.holder().is_some() || !is_for_us(now) || now.status != work.status;
            if lost_race {
                return Err(Error::refused("", ""));
            }
            match request.workspace {
                Some(_) => Ok(()),
                None => workspace::require_local(request.env, store, now),
            }
        });
        match taken {
            Err(Error::Refused { .. }) if lost_race => {}
            Err(refusal @ Error::Refused { .. }) => obstacle = obstacle.or(Some(refusal)),
            outcome => return outcome,
        }
    }
    Err(obstacle.unwrap_or_else(|| nothing_ready(name, &anothers)))
}

fn nothing_ready(name: &str, anothers: &[&Assignment]) -> Error {
    match anothers.first() {
        None => Error::refused(
            "no assignment is ready",
            "`syntaur status` shows what is waiting, and for what",
        ),
        Some(work) => Error::refused(
            format!(
                "no assignment is ready for {name}; {} assigned to others could start",
                anothers.len()
            ),
            format!("to take one of those, name it: `syntaur grab {}`", work.dir.as_args()),
        ),
    }
}

/// `accept` sees the assignment under the lock, and can turn it down.
fn take(
    store: &Store,
    dir: &AssignmentDir,
    request: &GrabRequest,
    accept: impl FnOnce(&Assignment, &Hold) -> Result<()>,
) -> Result<Grabbed> {
    let grabbed = store.change(&dir.mission, || {
        let mut file = AssignmentFile::read(dir)?;
        let hold = Hold::of(store, &file.before);
        accept(&file.before, &hold)?;
        admit(store, &file.before, &hold, request)?;
        // Only the mission is locked while git works, so sessions elsewhere can still start.
        let folder = prepare_workspace(store, &mut file, request)?;

        files::create_dirs(store.root())?;
        let _claims = store.state.lock_claims(store.patience)?;
        // A session that started meanwhile may have adopted it.
        let hold = Hold::of(store, &file.before);
        admit(store, &file.before, &hold, request)?;
        commit(store, file, &hold, folder, request)
    })?;
    store.or_warn(register(store, &grabbed, request));
    Ok(grabbed)
}

fn prepare_workspace(
    store: &Store,
    file: &mut AssignmentFile,
    request: &GrabRequest,
) -> Result<PathBuf> {
    let (env, work) = (request.env, &file.before);
    let mut recorded = work.workspace.clone();
    let chosen = workspace::chosen_branch(env, store, work);
    let folder = if request.worktree {
        let project = || workspace::for_worktree(env, store, work, request.workspace);
        let may_reuse = request.workspace.is_none();
        let made = worktrees::prepare(env, work, chosen.as_deref(), may_reuse, project)?;
        recorded.parent_branch = made.parent_branch.or(recorded.parent_branch);
        workspace::choose(env, store, work, Some(&made.path))?
    } else {
        workspace::choose(env, store, work, request.workspace)?
    };
    let mut now = workspace::describe(env, &recorded, &folder);
    if let (Some(chosen), Some(actual)) = (&chosen, &now.branch)
        && chosen != actual
    {
        store.warn(Error::refused(
            format!("the branch of `{}` is {chosen}, but {} is on {actual}", work.dir.slug, folder.display()),
            "switch to it with git, or give it a checkout of its own with `syntaur grab --worktree`",
        ));
    }
    now.branch = chosen.or(now.branch);
    file.set_workspace(&now)?;
    Ok(folder)
}

fn commit(
    store: &Store,
    mut file: AssignmentFile,
    hold: &Hold,
    folder: PathBuf,
    request: &GrabRequest,
) -> Result<Grabbed> {
    let (env, state) = (request.env, &store.state);
    let work = file.before.clone();
    let replaced = hold.claim().cloned();
    let own = hold.claim().filter(|claim| claim.is_held_by(request.caller.session_id()));
    let agent =
        request.agent.or(own.map(|claim| claim.agent.as_str())).unwrap_or(&request.caller.name);
    let earlier = replaced.clone().or_else(|| state.ended_claim(&work.dir));
    let claim = Claim {
        version: FORMAT_VERSION,
        assignment: work.dir.clone(),
        assignment_id: work.id.clone(),
        title: work.title.clone(),
        branch: workspace::describe(env, &work.workspace, &folder).branch,
        workspace: folder,
        agent: agent.to_owned(),
        session_id: request.holder().map(str::to_owned),
        grabbed_at: own.map_or_else(time::Timestamp::now, |claim| claim.grabbed_at),
        allowed: replaced.as_ref().map(|claim| claim.allowed.clone()).unwrap_or_default(),
        earlier_sessions: earlier
            .map(|claim| claim.history_for(request.holder()))
            .unwrap_or_default(),
        launched: !request.command.is_empty(),
        restarted: false,
    };

    file.document.set_text("assignee", Some(agent))?;
    if work.status == Status::Pending {
        dependencies::require_met(store, &work, "grab")?;
        file.set_status(&Status::InProgress)?;
    }
    let is_redeemed = hold.claim().is_some_and(|claim| redeems(store, claim, request));
    if let Some(holder) = hold.holder().filter(|_| own.is_none() && !is_redeemed) {
        progress::add(
            &mut file.document,
            &format!("{agent} took this over from {holder} with --force."),
        )?;
    }
    let occupant = context::occupant(env, state, &claim);
    let mut batch = Batch::default();
    claim.stage(state, &mut batch)?;
    file.stage(&mut batch)?;
    context::stage(env, state, &claim, &mut batch)?;
    batch.commit()?;
    // A session that takes new work, or hands its own on, is not bound by what it had before.
    store.or_warn(request.caller.session.as_ref().map(Session::forget_losses).transpose());
    if let Some(old) = replaced.as_ref().filter(|old| old.workspace != claim.workspace) {
        store.or_warn(context::withdraw(env, state, &old.workspace, &work.dir));
    }

    let neighbours = state.claims().into_iter().filter(|other| {
        other.workspace == claim.workspace
            && other.assignment != claim.assignment
            && other.is_active(state)
    });
    let mut shares_with: Vec<_> = neighbours.map(|other| other.assignment).collect();
    shares_with.extend(occupant.filter(|other| !shares_with.contains(other)));
    Ok(Grabbed { claim, replaced, was_running: work.status != Status::Pending, shares_with })
}

fn register(store: &Store, grabbed: &Grabbed, request: &GrabRequest) -> Result<()> {
    let Grabbed { claim, replaced, .. } = grabbed;
    if let Some(former) = replaced.as_ref().and_then(|old| old.session_id.as_deref()) {
        ending::settle_row(store, former, Closing::Stopped)?;
    }
    let Some(session) = request.caller.session.as_ref().filter(|_| !request.unbound) else {
        return Ok(());
    };
    request.caller.record_presence(request.env)?;
    Table::open(&store.state, store.patience)?
        .register(&claim.registration(session.id(), Agent::Named(&claim.agent)))
}
