//! What a page showed of an assignment when the user acted on it. An op checks this again under its
//! lock, so that the action hits only what the user saw.

use crate::error::{Error, Result};
use crate::model::assignment::Assignment;
use crate::ops::worktrees::merging::Branch;
use crate::store::claims::Hold;
use crate::store::sessions::Liveness;
use crate::store::{Store, repositories};
use crate::sys::git::Git;
use crate::sys::time::Timestamp;

#[derive(Clone, Copy, Debug, Default)]
pub struct Shown<'a> {
    /// The session that was at work on it. `None` says that none was.
    pub session: Option<&'a str>,
    /// When assignment.md had last changed. An approval gives this, since the work may have been
    /// sent back and handed in again meanwhile.
    pub updated: Option<Timestamp>,
    /// The last commit of the work, if its changes were shown.
    pub commit: Option<&'a str>,
}

impl Shown<'_> {
    pub fn require_current(&self, store: &Store, work: &Assignment) -> Result<()> {
        let stale = |what: &str| Err(Error::Stale { what: what.to_owned() });
        // An agent that has left meanwhile loses nothing, so only a newcomer is a reason to stop.
        if Hold::of(store, work).working_session().is_some_and(|id| Some(id) != self.session) {
            return stale("the agent on it");
        }
        if self.updated.is_some_and(|shown| work.updated != Some(shown)) {
            return stale("the assignment");
        }
        match self.commit {
            Some(shown) if last_commit(store, work)?.as_deref() != Some(shown) => {
                stale("the branch")
            }
            _ => Ok(()),
        }
    }
}

impl Hold {
    /// Returns the session that holds the work, unless it has ended.
    pub fn working_session(&self) -> Option<&str> {
        match self {
            Self::Claimed(claim, Liveness::Live | Liveness::Quiet) => claim.session_id.as_deref(),
            Self::Free | Self::Assigned(_) | Self::Claimed(_, Liveness::Ended) => None,
        }
    }
}

fn last_commit(store: &Store, work: &Assignment) -> Result<Option<String>> {
    match repositories::checkout_of(store, work) {
        Some(checkout) => {
            Git::asking(&checkout.top).args(["rev-parse", "--verify", "--quiet", "HEAD"]).answer()
        }
        None => Branch::of(&store.env, work).map_or(Ok(None), |branch| branch.tip()),
    }
}
