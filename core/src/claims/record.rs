//! The claim record and each session's index of its claims.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::assignment::Assignment;
use crate::error::{Error, Optional, Result};
use crate::files::{self, Batch, Lock, Patience};
use crate::layout::AssignmentDir;
use crate::names;
use crate::sessions::table::{Agent, Registration};
use crate::sessions::{Liveness, Session};
use crate::state::{FORMAT_VERSION, State};
use crate::status::Status;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub version: u32,
    #[serde(flatten)]
    pub assignment: AssignmentDir,
    pub title: String,
    pub workspace: PathBuf,
    pub branch: Option<String>,
    pub agent: String,
    /// The holder; `None` while it is reserved for the next session in the workspace.
    pub session_id: Option<String>,
    pub grabbed_at: Timestamp,
    /// Sessions that held it before, oldest first.
    #[serde(default)]
    pub earlier_sessions: Vec<String>,
    /// Resolved paths that the user added to the boundary with `syntaur allow`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed: Vec<PathBuf>,
}

/// What an assignment's status makes of a claim on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Working,
    /// It binds its holder alone.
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

    /// A reservation counts as live.
    pub fn liveness(&self, state: &State) -> Liveness {
        let of_session = |id: &String| state.session(id).liveness(self.grabbed_at);
        self.session_id.as_ref().map_or(Liveness::Live, of_session)
    }

    /// Whether an agent is at work on it now, or is about to be.
    pub fn is_active(&self, state: &State) -> bool {
        self.standing() == Standing::Working && self.liveness(state) != Liveness::Ended
    }

    /// The holder, for a message.
    pub fn holder(&self) -> String {
        match &self.session_id {
            Some(id) => format!("{} (session {id})", self.agent),
            None => format!("{} (reserved for the next session)", self.agent),
        }
    }

    /// Every session that has held it, oldest first.
    pub fn sessions(&self) -> impl Iterator<Item = &String> {
        self.earlier_sessions.iter().chain(&self.session_id)
    }

    /// What `earlier_sessions` becomes when the claim passes to `next`.
    pub(super) fn history_for(&self, next: Option<&str>) -> Vec<String> {
        self.sessions().filter(|id| Some(id.as_str()) != next).cloned().collect()
    }

    pub(super) fn registration<'a>(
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

    /// The index goes first: an entry with no record behind it is harmless, the reverse is not.
    pub(super) fn stage(&self, state: &State, batch: &mut Batch) -> Result<()> {
        let key = key(&self.assignment);
        if let Some(id) = &self.session_id {
            let index = state.session(id).index();
            state.ensure(&index)?;
            batch.generated(&index.join(&key), "")?;
        }
        batch.json(&state.claim_path(&key), self)
    }
}

/// The name of an assignment's record. The hash tells apart missions, and folders of missions.
pub(super) fn key(assignment: &AssignmentDir) -> String {
    let slug = &assignment.slug[..assignment.slug.floor_char_boundary(60)];
    format!("{slug}-{}.json", names::fingerprint(assignment.path().as_os_str().as_encoded_bytes()))
}

fn read(path: &std::path::Path) -> Result<Option<Claim>> {
    match files::read_json::<Claim>(path).optional()? {
        Some(claim) if claim.version > FORMAT_VERSION => Err(Error::refused(
            format!("{} was written by a later release of Syntaur", path.display()),
            "upgrade this one, then run `syntaur setup`",
        )),
        Some(claim) if !claim.workspace.is_absolute() || !claim.assignment.path().is_absolute() => {
            Err(Error::malformed(path, 1, "a claim's paths must be absolute"))
        }
        claim => Ok(claim),
    }
}

impl State {
    pub(crate) fn claim_path(&self, key: &str) -> PathBuf {
        self.path("claims").join(key)
    }

    pub(super) fn ended_claim_path(&self, key: &str) -> PathBuf {
        self.path("ended-claims").join(key)
    }

    pub(crate) fn lock_claims(&self, patience: Patience) -> Result<Lock> {
        let dir = self.path("claims");
        self.ensure(&dir)?;
        Lock::acquire(&dir, patience)
    }

    pub fn claim(&self, assignment: &AssignmentDir) -> Result<Option<Claim>> {
        read(&self.claim_path(&key(assignment)))
    }

    /// The last claim on the assignment that was ended or released.
    pub fn ended_claim(&self, assignment: &AssignmentDir) -> Option<Claim> {
        read(&self.ended_claim_path(&key(assignment))).ok().flatten()
    }

    /// The claim, or else the last one, under a name from a session's index.
    pub(super) fn latest_claim(&self, key: &str) -> Option<Claim> {
        let paths = [self.claim_path(key), self.ended_claim_path(key)];
        paths.iter().find_map(|path| read(path).ok().flatten())
    }

    /// Every record, and an error for each that cannot be read.
    pub fn read_claims(&self) -> Vec<Result<Claim>> {
        match files::names_in(&self.path("claims")) {
            Ok(keys) => {
                keys.iter().filter_map(|key| read(&self.claim_path(key)).transpose()).collect()
            }
            Err(error) => vec![Err(error)],
        }
    }

    /// Every readable record, oldest first.
    pub fn claims(&self) -> Vec<Claim> {
        let mut claims: Vec<Claim> = self.read_claims().into_iter().flatten().collect();
        claims.sort_by_key(|claim| claim.grabbed_at);
        claims
    }
}

impl Session {
    pub(super) fn index(&self) -> PathBuf {
        self.dir.join("claims")
    }

    /// The claims that it took and did not give up. Some may have been taken from it since.
    pub(crate) fn claimed_keys(&self) -> Vec<String> {
        files::names_in(&self.index()).unwrap_or_default()
    }

    /// The claims that it holds, with how each stands; lapsed ones are left out.
    pub fn claims(&self) -> Vec<(Claim, Standing)> {
        let keys = self.claimed_keys().into_iter();
        keys.filter_map(|key| read(&self.state.claim_path(&key)).ok().flatten())
            .filter(|claim| claim.is_held_by(Some(self.id())))
            .map(|claim| (claim.standing(), claim))
            .filter_map(|(standing, claim)| {
                (standing != Standing::Lapsed).then_some((claim, standing))
            })
            .collect()
    }
}
