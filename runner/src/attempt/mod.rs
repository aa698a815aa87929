//! One agent's attempt at one assignment, from the claim to the end of its last process.

mod output;
mod prompt;

use std::process::ExitStatus;
use std::sync::mpsc::Sender;
use std::time::Duration;

use syntaur_core::format::names;
use syntaur_core::hosts::{self, SESSION_VARIABLE};
use syntaur_core::model::layout::{AssignmentDir, MissionDir};
use syntaur_core::ops::claims::{self, GrabRequest, RESERVATION};
use syntaur_core::ops::review::Conversation;
use syntaur_core::ops::runs;
use syntaur_core::ops::snapshots::watching;
use syntaur_core::ops::worktrees::record;
use syntaur_core::policy::Policy;
use syntaur_core::store::claims::Claim;
use syntaur_core::store::fence::{Fence, Purpose};
use syntaur_core::store::runs::logs::Log;
use syntaur_core::store::sessions::Session;
use syntaur_core::store::usage::{self, Usage};
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::platform::{self, Handle, OWNER_VARIABLE};
use syntaur_core::sys::process::Program;
use syntaur_core::sys::time::Timestamp;
use syntaur_core::{Error, Result};

pub use self::output::Observed;
use crate::Run;
use crate::agents::Briefing;
use crate::mailbox::{Bell, Message};

const ASSIGNMENT_VARIABLE: &str = "SYNTAUR_ASSIGNMENT";
/// A process that has got away with the agent's output open is not waited for any longer.
const TIME_FOR_LAST_WORDS: Duration = Duration::from_millis(300);

pub struct Attempt {
    pub work: AssignmentDir,
    pub log: Log,
    pub observed: Observed,
    /// How the attempt before this one failed, if it did.
    pub earlier_failure: Option<String>,
    pub may_resume: bool,
}

pub struct Launched {
    pub handle: Handle,
    /// The session, unless the host is yet to name a new one.
    pub session: Option<Session>,
    /// When the hook last saw that session before this attempt, and what it had used by then.
    pub earlier_call: Option<Timestamp>,
    pub earlier_usage: Usage,
}

pub enum Ending {
    /// The work could not be claimed, or its worktree not be made.
    NotClaimed(Error),
    NotStarted(Error),
    Exited(ExitStatus),
}

/// Gives the text with which the mark on every process of the mission's attempts starts.
pub fn owner_prefix(mission: &MissionDir) -> String {
    format!("{}/", names::fingerprint(mission.path().as_os_str().as_encoded_bytes()))
}

impl Attempt {
    pub fn carry_out(self, run: &Run, sender: &Sender<Message>, bell: Bell) {
        let slug = self.work.slug.clone();
        let ending = match self.claim(run) {
            Ok((claim, resume)) => self.supervise(run, &claim, resume.as_deref(), sender, bell),
            Err(error) => Ending::NotClaimed(error),
        };
        let _ = sender.send(Message::Ended(slug, ending));
    }

    /// Returns the claim, and the conversation to go on with.
    fn claim(&self, run: &Run) -> Result<(Claim, Option<String>)> {
        let (store, work) = (&run.store, &self.work);
        runs::direct_to(store, work, run.branch())?;
        let Some(host) = run.agent.host() else {
            return Ok((runs::claim_for_program(store, work)?, None));
        };
        let is_in_worktree = |it: &Conversation| {
            it.start_dir == it.workspace
                && Checkout::at(&it.workspace).is_some_and(|git| git.is_linked_worktree())
        };
        let earlier = Conversation::last_on(store, work).ok();
        let id = earlier
            .filter(|it| self.may_resume && it.host == host && !it.is_open && is_in_worktree(it))
            .map(|it| it.session_id);
        let kept = store.state.claim(work)?.filter(|claim| claim.is_held_by(id.as_deref()));
        let request = GrabRequest {
            worktree: true,
            command: &run.options.command[..1],
            ..GrabRequest::default()
        };
        let claim =
            kept.map_or_else(|| claims::grab(store, work, &request).map(|it| it.claim), Ok)?;
        Ok((claim, id))
    }

    fn supervise(
        self,
        run: &Run,
        claim: &Claim,
        resume: Option<&str>,
        sender: &Sender<Message>,
        bell: Bell,
    ) -> Ending {
        let (store, work) = (&run.store, self.work.clone());
        let owner = format!("{}{}/", owner_prefix(&work.mission), work.slug);
        store.or_warn(runs::clear_locks(&claim.workspace));
        let session = resume.or(claim.session_id.as_deref()).map(|id| store.state.session(id));
        let earlier_call = session.as_ref().and_then(Session::last_call);
        let earlier_usage = session.as_ref().map(usage::of_session).unwrap_or_default();
        let started = self
            .program(run, claim, resume)
            .and_then(|it| it.env(OWNER_VARIABLE, &owner).supervise());
        let ending = started.map_or_else(Ending::NotStarted, |(process, pipe)| {
            let launched =
                Launched { handle: process.handle(), session, earlier_call, earlier_usage };
            let _ = sender.send(Message::Launched(work.slug.clone(), launched));
            let reader = run.agent.host.as_ref().map(|(_, it)| it.clone());
            let finished = self.observed.follow(pipe, self.log, reader, bell);
            let status = process.wait().unwrap_or_default();
            platform::end_all_owned_by(&owner);
            let _ = finished.recv_timeout(TIME_FOR_LAST_WORDS);
            Ending::Exited(status)
        });
        tidy_up(run, claim);
        ending
    }

    fn program(&self, run: &Run, claim: &Claim, resume: Option<&str>) -> Result<Program> {
        let (env, workspace, name) = (&run.store.env, &claim.workspace, self.work.to_string());
        let mut program =
            Program::new(&run.agent.path).dir(workspace).env("PATH", search_path(run));
        // The run may itself have been started from an agent's shell, with the user's consent.
        for (variable, _) in hosts::session_variables() {
            program = program.without_env(variable);
        }
        for (variable, value) in record::variables(workspace) {
            program = program.env(variable, value);
        }
        program = program.env(ASSIGNMENT_VARIABLE, &name);
        let policy = Policy::at(env, workspace);
        let prompt = prompt::of(&self.work, resume.is_some(), self.earlier_failure.as_deref());
        let Some((_, headless)) = &run.agent.host else {
            let writable =
                Fence::for_commands(env, &policy, workspace, Some(&self.work), &claim.allowed);
            if writable.is_empty() {
                return Err(Error::refused(
                    "hooks.yaml now turns the fence off, so nothing would confine it",
                    "",
                ));
            }
            let session = claim.session_id.as_deref().unwrap_or_default();
            let input = prompt::with_brief(&run.store, &self.work, &prompt)?;
            return Ok(program
                .args(&run.agent.arguments)
                .env(SESSION_VARIABLE, session)
                .writing_only_in(&writable)
                .input(input));
        };
        let mut fence = Fence::regardless(env, &policy);
        fence.open_work(workspace, Some(&self.work), &claim.allowed);
        fence
            .places
            .retain(|it| matches!(it.purpose, Purpose::Store | Purpose::Allowed | Purpose::Cache));
        let mut writable = fence.ready_paths();
        writable.retain(|path| path.exists());
        let (users_arguments, confinement) = (&run.agent.arguments[..], run.agent.confinement);
        let briefing = Briefing {
            env,
            workspace,
            writable: &writable,
            prompt: &prompt,
            resume,
            users_arguments,
            confinement,
        };
        Ok(headless.command(program.env(RESERVATION, name), &briefing))
    }
}

/// Agents hand in with `syntaur`, so this one's folder comes last on their `PATH`.
fn search_path(run: &Run) -> std::ffi::OsString {
    let env = &run.store.env;
    let given = env.var_os("PATH").unwrap_or_default();
    let own = hosts::installed_cli(env).parent().map(ToOwned::to_owned);
    std::env::join_paths(std::env::split_paths(given).chain(own))
        .unwrap_or_else(|_| given.to_owned())
}

/// Leaves the work free for the next attempt, with what is in its worktree kept.
fn tidy_up(run: &Run, started_with: &Claim) {
    let (store, work) = (&run.store, &started_with.assignment);
    let live = store.state.claim(work).ok().flatten();
    let is_ours = |claim: &Claim| claim.grabbed_at == started_with.grabbed_at;
    match store.state.last_claim(work).filter(is_ours).map(|claim| claim.session_id) {
        Some(Some(id)) => runs::end_session(store, &store.state.session(&id)),
        Some(None) if live.is_some() => drop(store.or_warn(claims::release(store, work))),
        _ => {}
    }
    if live.is_some() {
        store.or_warn(watching::look(store, work, &started_with.workspace, "end of attempt"));
    }
}
