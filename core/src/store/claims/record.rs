//! The claim record.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Advice, Error, IoContext, Optional, Result};
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::status::Status;
use crate::store::sessions::Liveness;
use crate::store::sessions::table::{Agent, Registration};
use crate::store::state::{FORMAT_VERSION, StateDir};
use crate::sys::files::{self, Batch, Lock, LockWait};
use crate::sys::paths::{ResolvedPath, Resolver};
use crate::sys::platform::Process;
use crate::sys::time::{self, SignedDuration, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub version: u32,
    #[serde(flatten)]
    pub assignment: AssignmentDir,
    /// The `id` in assignment.md, by which a renamed folder is found again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignment_id: Option<String>,
    pub title: String,
    pub workspace: ResolvedPath,
    pub branch: Option<String>,
    pub agent: String,
    /// The session that holds the claim. This is `None` while the work is reserved for the next
    /// session in the workspace.
    pub session_id: Option<String>,
    pub grabbed_at: Timestamp,
    /// The sessions that held the claim before, oldest first.
    #[serde(default)]
    pub earlier_sessions: Vec<String>,
    /// The paths that the user added to the boundary with `syntaur allow`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed: Vec<ResolvedPath>,
    /// Whether this is a reservation for an agent that `grab` itself started.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub launched: bool,
    /// The process that `grab` started. If it ends with no session, the reservation is abandoned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launcher: Option<Process>,
    /// Nobody chose `agent`, so a session that adopts the claim gives it its host's name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_default_name: bool,
    /// The grab has not written all its files yet. One that was killed stays so, and holds nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
    /// Whether the work was started again, without a new claim, after this one ended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub restarted: bool,
}

/// What an assignment's status makes of a claim on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Working,
    /// The work is in review, and the claim binds only its holder.
    InReview,
    Lapsed,
    /// The assignment's folder no longer exists.
    Gone,
}

impl Standing {
    pub fn of(assignment: &AssignmentDir) -> Self {
        match Assignment::read_status(assignment) {
            Ok(Status::Review) => Self::InReview,
            Ok(status) if status.is_finished() => Self::Lapsed,
            Err(error) if error.is_not_found() && !assignment.path().is_dir() => Self::Gone,
            // An unreadable status leaves the claim standing.
            _ => Self::Working,
        }
    }
}

impl Claim {
    pub fn standing(&self) -> Standing {
        Standing::of(&self.assignment)
    }

    pub fn is_held_by(&self, session_id: Option<&str>) -> bool {
        session_id.is_some() && self.session_id.as_deref() == session_id
    }

    /// A reservation counts as live, unless the program that was started for it has exited.
    pub fn liveness(&self, state: &StateDir) -> Liveness {
        let launcher_runs = || self.launcher.as_ref().and_then(Process::is_running);
        match &self.session_id {
            _ if self.provisional => Liveness::Ended,
            Some(id) => state.session(id).liveness(self.grabbed_at),
            None if launcher_runs() == Some(false) => Liveness::Ended,
            None => Liveness::Live,
        }
    }

    pub(crate) fn was_just_launched(&self) -> bool {
        self.launched && time::since(self.grabbed_at) < SignedDuration::from_mins(1)
    }

    /// Says whether an agent is at work on it now, or is about to be.
    pub fn is_active(&self, state: &StateDir) -> bool {
        self.standing() == Standing::Working && self.liveness(state) != Liveness::Ended
    }

    /// Names the holder, for a message.
    pub fn holder(&self) -> String {
        match &self.session_id {
            Some(id) => format!("{} (session {id})", self.agent),
            None => format!("{} (reserved for the next session)", self.agent),
        }
    }

    /// Lists every session that has held the claim, oldest first.
    pub fn sessions(&self) -> impl Iterator<Item = &String> {
        self.earlier_sessions.iter().chain(&self.session_id)
    }

    /// Returns what `earlier_sessions` becomes when the claim passes to `next`.
    pub(crate) fn history_for(&self, next: Option<&str>) -> Vec<String> {
        self.sessions().filter(|id| Some(id.as_str()) != next).cloned().collect()
    }

    pub(crate) fn registration<'a>(
        &'a self,
        session_id: &'a str,
        agent: Agent<'a>,
    ) -> Registration<'a> {
        Registration {
            session_id,
            agent,
            mission: Some(&self.assignment.mission.slug),
            assignment: Some(&self.assignment.slug),
            path: &self.workspace,
            description: None,
        }
    }

    /// Adds the record and the holder's index entry to `batch`. The index goes first: an entry with
    /// no record behind it is harmless, the reverse is not.
    pub(crate) fn stage(&self, state: &StateDir, batch: &mut Batch) -> Result<()> {
        let key = state.key_of(&self.assignment);
        if let Some(id) = &self.session_id {
            state.session(id).stage_entry(&key, &self.workspace.to_string_lossy(), batch)?;
        }
        batch.lasting_json(&state.claim_path(&key), self)
    }
}

pub(crate) fn read(path: &Path) -> Result<Option<Claim>> {
    read_with(path, &Resolver::default())
}

pub(crate) fn read_with(path: &Path, resolver: &Resolver) -> Result<Option<Claim>> {
    match files::read_json::<Claim>(path).optional()? {
        Some(claim) if claim.version > FORMAT_VERSION => Err(Error::refused(
            format!("{} was written by a later release of Syntaur", path.display()),
            Advice::terminal("upgrade this one, then run `syntaur setup`"),
        )),
        Some(claim) if !claim.workspace.is_absolute() || !claim.assignment.path().is_absolute() => {
            Err(Error::malformed(path, 1, "a claim's paths must be absolute"))
        }
        // Either folder may since have been moved, with a link left in its place.
        claim => Ok(claim.map(|mut claim| {
            claim.assignment.mission.parent =
                resolver.resolve(&claim.assignment.mission.parent).into();
            Claim { workspace: resolver.resolve(&claim.workspace), ..claim }
        })),
    }
}

impl StateDir {
    pub(crate) fn claim_path(&self, key: &str) -> PathBuf {
        self.path("claims").join(key)
    }

    pub(crate) fn ended_claim_path(&self, key: &str) -> PathBuf {
        self.path("ended-claims").join(key)
    }

    pub(crate) fn lock_claims(&self, lock_wait: LockWait) -> Result<Lock> {
        let dir = self.path("claims");
        self.ensure(&dir)?;
        Lock::acquire(&dir, lock_wait)
    }

    pub fn claim(&self, assignment: &AssignmentDir) -> Result<Option<Claim>> {
        match read(&self.claim_path(&assignment.record_name()))? {
            None => Ok(self.under_former_key(assignment).map(|(_, claim)| claim)),
            found => Ok(found),
        }
    }

    /// Returns the name that the assignment's record has, or would get.
    pub(crate) fn key_of(&self, assignment: &AssignmentDir) -> String {
        self.under_former_key(assignment).map_or_else(|| assignment.record_name(), |(key, _)| key)
    }

    /// Finds the assignment's record by its content. A record keeps its name when the store moves,
    /// since sessions' indexes refer to it.
    fn under_former_key(&self, assignment: &AssignmentDir) -> Option<(String, Claim)> {
        let stem = |key: &str| key.rsplit_once('-').map(|(stem, _)| stem.to_owned());
        let wanted = stem(&assignment.record_name());
        let keys = files::names_in(&self.path("claims")).ok()?.into_iter();
        keys.filter(|key| stem(key) == wanted).find_map(|key| {
            let claim = read(&self.claim_path(&key)).ok()??;
            (claim.assignment == *assignment).then_some((key, claim))
        })
    }

    /// Finds the last claim on the assignment that was ended or released.
    pub(crate) fn ended_claim(&self, assignment: &AssignmentDir) -> Option<Claim> {
        read(&self.ended_claim_path(&assignment.record_name())).ok().flatten()
    }

    /// Finds the live claim, or else the ended one, under a key from a session's index.
    pub(crate) fn latest_claim(&self, key: &str) -> Option<Claim> {
        let paths = [self.claim_path(key), self.ended_claim_path(key)];
        paths.iter().find_map(|path| read(path).ok().flatten())
    }

    /// Reads every record, and gives an error for each that cannot be read.
    pub fn read_claims(&self) -> Vec<Result<Claim>> {
        match files::names_in(&self.path("claims")) {
            Ok(keys) => {
                keys.iter().filter_map(|key| read(&self.claim_path(key)).transpose()).collect()
            }
            Err(error) => vec![Err(error)],
        }
    }

    /// Lists every readable record, oldest first.
    pub fn claims(&self) -> Vec<Claim> {
        let mut claims: Vec<Claim> = self.read_claims().into_iter().flatten().collect();
        claims.sort_by_key(|claim| claim.grabbed_at);
        claims
    }

    /// Gives the claim on the assignment, or else the last one that it had.
    pub fn last_claim(&self, assignment: &AssignmentDir) -> Option<Claim> {
        self.claim(assignment).ok().flatten().or_else(|| self.ended_claim(assignment))
    }

    /// Moves what is kept about an assignment to its new name.
    pub(crate) fn follow_rename(&self, old: &AssignmentDir, new: &AssignmentDir) -> Result<()> {
        for folder in ["changes", "reviewed"].map(|name| self.path(name)) {
            let from = folder.join(old.record_name());
            std::fs::rename(&from, folder.join(new.record_name()))
                .cannot("rename", &from)
                .optional()?;
        }
        let Some(last) = self.ended_claim(old) else { return Ok(()) };
        let mut batch = Batch::default();
        batch.json(
            &self.ended_claim_path(&new.record_name()),
            &Claim { assignment: new.clone(), ..last },
        )?;
        batch.commit()?;
        files::remove(&self.ended_claim_path(&old.record_name()))
    }
}
