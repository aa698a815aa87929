//! Who holds an assignment, and whether it is ready to be grabbed.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::mission::Mission;
use crate::model::status::Status;
use crate::store::Store;
use crate::store::claims::Claim;
use crate::store::sessions::Liveness;
use crate::store::state::StateDir;
use crate::sys::files::Batch;

#[derive(Clone, Debug)]
pub enum Hold {
    Free,
    Claimed(Box<Claim>, Liveness),
    /// The work is running with an assignee and no record, as 0.1.0 and `syntaur start` leave it.
    Assigned(String),
}

impl Hold {
    pub fn of(store: &Store, assignment: &Assignment) -> Self {
        let record = store.or_warn(store.state.claim(&assignment.dir)).flatten();
        Self::with_record(&store.state, assignment, record)
    }

    fn with_record(state: &StateDir, assignment: &Assignment, record: Option<Claim>) -> Self {
        // Work whose claim has ended is known to have no holder, whoever it names now,
        // until someone starts it again.
        let was_started = || state.ended_claim(&assignment.dir).is_none_or(|last| last.restarted);
        match (record, &assignment.assignee) {
            _ if assignment.status.is_finished() => Self::Free,
            (Some(claim), _) => {
                let liveness = claim.liveness(state);
                Self::Claimed(Box::new(claim), liveness)
            }
            (None, Some(name)) if assignment.status == Status::InProgress && was_started() => {
                Self::Assigned(name.clone())
            }
            (None, _) => Self::Free,
        }
    }

    pub fn claim(&self) -> Option<&Claim> {
        if let Self::Claimed(claim, _) = self { Some(claim) } else { None }
    }

    /// Names the holder, for a message. Returns `None` if the work can be taken without `--force`.
    pub fn holder(&self) -> Option<String> {
        match self {
            Self::Free | Self::Claimed(_, Liveness::Ended) => None,
            Self::Claimed(claim, liveness) => Some(format!(
                "{} in {}{}",
                claim.holder(),
                claim.workspace.display(),
                if *liveness == Liveness::Quiet { ", who has gone quiet" } else { "" }
            )),
            Self::Assigned(name) => Some(name.clone()),
        }
    }

    /// Refuses `action` on work that someone holds.
    pub fn require_free(&self, action: &'static str, dir: &AssignmentDir) -> Result<()> {
        let Some(holder) = self.holder() else { return Ok(()) };
        let is_reservation = self.claim().is_some_and(|claim| claim.session_id.is_none());
        Err(Error::Held { action, work: dir.name(), holder, is_reservation })
    }
}

/// Notes that the assignee has started the work without a claim, after an earlier one ended.
pub(crate) fn stage_restart(
    state: &StateDir,
    dir: &AssignmentDir,
    batch: &mut Batch,
) -> Result<()> {
    let Some(last) = state.ended_claim(dir) else { return Ok(()) };
    batch.json(&state.ended_claim_path(&dir.record_name()), &Claim { restarted: true, ..last })
}

/// All the claims, read once, for questions about many assignments.
pub struct Roster<'a> {
    state: &'a StateDir,
    claims: HashMap<AssignmentDir, Claim>,
}

impl<'a> Roster<'a> {
    pub fn load(store: &'a Store) -> Self {
        let readable =
            store.state.read_claims().into_iter().filter_map(|claim| store.or_warn(claim));
        let claims = readable.map(|claim| (claim.assignment.clone(), claim)).collect();
        Self { state: &store.state, claims }
    }

    pub fn hold(&self, assignment: &Assignment) -> Hold {
        Hold::with_record(self.state, assignment, self.claims.get(&assignment.dir).cloned())
    }

    pub fn is_ready(&self, mission: &Mission, assignment: &Assignment) -> bool {
        assignment.status.can_be_grabbed()
            && !mission.head.is_archived()
            && mission.waiting_on(assignment).is_empty()
            && self.hold(assignment).holder().is_none()
    }
}
