//! Grabbing: checking, assigning, starting and claiming an assignment in one step.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Result};
use crate::hosts::Host;
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::status::Status;
use crate::ops::authority::{Destination, Effect, Privilege};
use crate::ops::claims::admission::{admit, redeems};
use crate::ops::claims::{ending, workspace};
use crate::ops::worktrees::{self, Worktree};
use crate::ops::{authority, lifecycle, snapshots};
use crate::store::claims::{Claim, Hold, context};
use crate::store::sessions::table::{Agent, Closing, Table};
use crate::store::state::FORMAT_VERSION;
use crate::store::{AssignmentFile, Store, dependencies};
use crate::sys::files::{self, Batch};
use crate::sys::paths::ResolvedPath;
use crate::sys::platform::Process;
use crate::sys::time;

/// These programs have another process start the agent, and exit at once.
const HANDING_OVER: &str = "tmux screen zellij code cursor open xdg-open osascript setsid \
                            systemd-run gnome-terminal wezterm kitten";

#[derive(Clone, Copy, Debug, Default)]
pub struct GrabRequest<'a> {
    pub agent: Option<&'a str>,
    pub workspace: Option<&'a Path>,
    /// Whether to work in a git worktree of its own, which is made if need be.
    pub worktree: bool,
    /// Whether to start the worktree over from its parent, once its state is in a snapshot.
    pub fresh: bool,
    /// Whether to reserve the work for the next session in the workspace, even from inside a
    /// session.
    pub unbound: bool,
    /// Whether to take the work from a holder that has not ended.
    pub force: bool,
    /// The agent that the caller is about to start in the workspace, if any.
    pub command: &'a [OsString],
}

impl GrabRequest<'_> {
    pub fn effects(&self, store: &Store, dir: &AssignmentDir) -> Result<Vec<Effect>> {
        let work = Assignment::read(dir)?;
        let destination = match worktrees::recorded(store, &work).filter(|_| self.reuses_worktree())
        {
            Some(path) => Destination::Folder(path),
            None if self.worktree => {
                Destination::NewWorktree(workspace::for_worktree(store, &work, self.workspace)?)
            }
            None => Destination::Folder(workspace::choose(store, &work, self.workspace)?),
        };
        let claim = if self.unbound { Effect::Reserve } else { Effect::Claim };
        let mut effects = vec![claim(dir.clone(), destination)];
        if self.force {
            effects.extend([Effect::Force, Effect::TakeOver(dir.clone())]);
        }
        if self.fresh {
            effects.push(Effect::Undo(dir.clone()));
        }
        if !self.command.is_empty() {
            effects.push(Effect::Privileged(Privilege::RunProgram));
        }
        Ok(effects)
    }

    fn reuses_worktree(&self) -> bool {
        self.worktree && self.workspace.is_none()
    }

    pub(super) fn holder<'s>(&self, store: &'s Store) -> Option<&'s str> {
        store.actor().session_id().filter(|_| !self.unbound)
    }

    pub(super) fn name<'s>(&'s self, store: &'s Store) -> &'s str {
        self.agent.unwrap_or(&store.actor().name)
    }

    pub(super) fn is_for(&self, store: &Store, work: &Assignment) -> bool {
        work.assignee.as_deref().is_none_or(|assignee| assignee == self.name(store))
    }

    pub(super) fn require_local(&self, store: &Store, work: &Assignment) -> Result<()> {
        if self.workspace.is_some() { Ok(()) } else { workspace::require_local(store, work) }
    }

    fn program_name(&self) -> Option<&str> {
        Path::new(self.command.first()?).file_name()?.to_str()
    }

    pub fn started_host(&self) -> Option<Host> {
        Host::from_id(self.program_name()?)
    }

    /// Returns this process, if it is about to become a program whose end means that no agent is
    /// coming.
    fn launcher(&self) -> Option<Process> {
        let hands_over = HANDING_OVER.split(' ').any(|name| Some(name) == self.program_name());
        (!self.command.is_empty() && !hands_over).then(|| Process::with_pid(std::process::id()))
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
    /// The number of the snapshot with the state that a fresh start replaced.
    pub set_aside: Option<u64>,
}

pub fn grab(store: &Store, dir: &AssignmentDir, request: &GrabRequest) -> Result<Grabbed> {
    let _turn = store.lock_assignment(dir)?;
    take(store, dir, request, |_, _| Ok(()))
}

/// Returns the workspace that a [`grab`] without a new worktree would take, or its refusal. It only
/// reads.
pub fn check_grab(
    store: &Store,
    dir: &AssignmentDir,
    request: &GrabRequest,
) -> Result<ResolvedPath> {
    let work = Assignment::read(dir)?;
    admit(store, &work, &Hold::of(store, &work), request)?;
    workspace::choose(store, &work, request.workspace)
}

/// Does the grab itself. The caller has the assignment's turn. `accept` sees the assignment, and
/// can turn it down.
pub(super) fn take(
    store: &Store,
    dir: &AssignmentDir,
    request: &GrabRequest,
    mut accept: impl FnMut(&Assignment, &Hold) -> Result<()>,
) -> Result<Grabbed> {
    let mut admit = |work: &Assignment| {
        let hold = Hold::of(store, work);
        accept(work, &hold)?;
        admit(store, work, &hold, request).map(|()| hold)
    };
    let work = Assignment::read(dir)?;
    admit(&work)?;
    worktrees::settle_recorded(store, &work)?;
    if let Some(name) = request.agent {
        authority::require_honest(store, name)?;
    }
    authority::require(store, &request.effects(store, dir)?)?;
    let chosen_branch = workspace::chosen_branch(store, &work);
    let project = || workspace::for_worktree(store, &work, request.workspace);
    let prepare = || {
        worktrees::prepare(
            store,
            &work,
            chosen_branch.as_deref(),
            request.reuses_worktree(),
            project,
        )
    };
    let worktree = request.worktree.then(prepare).transpose()?;

    let is_new = worktree.as_ref().is_some_and(|made| made.is_new);
    let claim = |set_aside| {
        store.change_work(dir, || {
            let mut file = AssignmentFile::read(dir)?;
            let folder =
                record_workspace(store, &mut file, request, worktree.as_ref(), chosen_branch)?;
            files::create_dirs(store.root())?;
            let _claims = store.state.lock_claims(store.lock_wait)?;
            // While git was working, a session may have adopted the work, or its status changed.
            let hold = admit(&file.before)?;
            Ok(Grabbed { set_aside, ..commit(store, file, &hold, folder, request)? })
        })
    };
    let reused = || {
        worktrees::recorded(store, &work).filter(|_| request.workspace.is_none()).map(PathBuf::from)
    };
    let path = worktree.as_ref().map(|made| made.path.clone()).or_else(reused);
    let grabbed = path
        .map_or(Ok(None), |path| worktrees::make_ready(store, &work, &path, request.fresh))
        .and_then(claim);
    if let Some(worktree) = worktree {
        store.or_warn(if grabbed.is_ok() { worktree.keep() } else { worktree.take_back() });
    }
    let grabbed = grabbed?;
    store.or_warn(register(store, &grabbed, request));
    if !is_new {
        snapshots::at_grab(store, &grabbed.claim);
    }
    Ok(grabbed)
}

/// Chooses the folder, and notes it in the file with its repository and branches.
fn record_workspace(
    store: &Store,
    file: &mut AssignmentFile,
    request: &GrabRequest,
    worktree: Option<&Worktree>,
    chosen: Option<String>,
) -> Result<ResolvedPath> {
    let (env, work) = (&store.env, &file.before);
    let requested = worktree.map(|made| made.path.as_path()).or(request.workspace);
    let folder = workspace::choose(store, work, requested)?;
    let recorded = &work.workspace;
    let mut now = workspace::describe(env, recorded, &folder);
    if let (Some(chosen), Some(actual)) = (&chosen, &now.branch)
        && chosen != actual
    {
        let (slug, place) = (&work.dir.slug, folder.display());
        store.warn(Error::refused(
            format!("the branch of `{slug}` is {chosen}, but {place} is on {actual}"),
            Advice::terminal(
                "switch to it with git, or give it a checkout of its own with `syntaur grab --worktree`",
            ),
        ));
    }
    now.branch = chosen.or(now.branch);
    now.parent_branch = worktree.and_then(|made| made.parent_branch.clone()).or(now.parent_branch);
    file.set_workspace(&now)?;
    Ok(folder)
}

fn commit(
    store: &Store,
    mut file: AssignmentFile,
    hold: &Hold,
    folder: ResolvedPath,
    request: &GrabRequest,
) -> Result<Grabbed> {
    let (env, state) = (&store.env, &store.state);
    let work = file.before.clone();
    let replaced = hold.claim().cloned();
    let own = hold.claim().filter(|claim| claim.is_held_by(store.actor().session_id()));
    let (agent, has_default_name) = match (request.agent, own) {
        (Some(name), _) => (name, false),
        (None, Some(own)) => (own.agent.as_str(), own.has_default_name),
        (None, None) => (request.started_host().map_or(&*store.actor().name, |it| it.id()), true),
    };
    let earlier = state.last_claim(&work.dir);
    let claim = Claim {
        version: FORMAT_VERSION,
        assignment: work.dir.clone(),
        assignment_id: work.id.clone(),
        title: work.title.clone(),
        branch: workspace::describe(env, &work.workspace, &folder).branch,
        workspace: folder,
        agent: agent.to_owned(),
        session_id: request.holder(store).map(str::to_owned),
        grabbed_at: own.map_or_else(time::Timestamp::now, |claim| claim.grabbed_at),
        allowed: replaced.as_ref().map(|claim| claim.allowed.clone()).unwrap_or_default(),
        earlier_sessions: earlier
            .map(|claim| claim.history_for(request.holder(store)))
            .unwrap_or_default(),
        launched: !request.command.is_empty(),
        launcher: request.launcher(),
        has_default_name,
        restarted: false,
        provisional: false,
    };

    file.document.set_text("assignee", Some(agent))?;
    if work.status == Status::Pending {
        dependencies::require_met(&work, "grab")?;
        file.set_status(&Status::InProgress)?;
    }
    let is_redeemed = hold.claim().is_some_and(|claim| redeems(store, claim, request));
    if let Some(holder) = hold.holder().filter(|_| own.is_none() && !is_redeemed) {
        lifecycle::note(
            store,
            &mut file,
            &format!("{agent} took this over from {holder} with --force."),
        )?;
    }
    // A folder that no context has named yet has no other claims.
    let neighbours = if context::path(&claim.workspace).exists() {
        state.claims_at(&[&claim.workspace])
    } else {
        Vec::new()
    };
    let occupant = context::occupant(env, state, &claim);
    let mut batch = Batch::default();
    // The files are replaced one by one, and only the last of them makes the grab count.
    Claim { provisional: own.is_none(), ..claim.clone() }.stage(state, &mut batch)?;
    file.stage(store, &mut batch)?;
    context::stage(env, state, &claim, &mut batch)?;
    claim.stage(state, &mut batch)?;
    batch.commit()?;
    // A session that takes new work, or hands its own on, is not bound by what it had before.
    if let Some(session) = &store.actor().session {
        store.or_warn(session.forget_losses());
        if request.holder(store).is_some() {
            store.or_warn(session.stop_lingering());
            store.or_warn(session.stop_sharing());
        }
    }
    if let Some(old) = replaced.as_ref().filter(|old| old.workspace != claim.workspace) {
        store.or_warn(context::withdraw(env, state, &old.workspace, &work.dir));
    }

    let neighbours = neighbours
        .into_iter()
        .filter(|other| other.assignment != claim.assignment && other.is_active(state));
    let mut shares_with: Vec<_> = neighbours.map(|other| other.assignment).collect();
    shares_with.extend(occupant.filter(|other| !shares_with.contains(other)));
    Ok(Grabbed {
        claim,
        replaced,
        was_running: work.status != Status::Pending,
        shares_with,
        set_aside: None,
    })
}

fn register(store: &Store, grabbed: &Grabbed, request: &GrabRequest) -> Result<()> {
    let Grabbed { claim, replaced, .. } = grabbed;
    if let Some(former) = replaced.as_ref().and_then(|old| old.session_id.as_deref()) {
        ending::settle_row(store, former, Closing::Stopped)?;
    }
    let Some(session) = store.actor().session.as_ref().filter(|_| !request.unbound) else {
        return Ok(());
    };
    store.actor().record_presence(&store.env)?;
    Table::open(&store.state, store.lock_wait)?
        .register(&claim.registration(session.id(), Agent::Named(&claim.agent)))
}
