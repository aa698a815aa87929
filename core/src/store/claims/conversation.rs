//! A conversation goes on under new session ids, through clears and forks. Its sessions share the
//! boundary of a claim that one of them holds, since each of them knows the work.

use crate::error::Result;
use crate::store::claims::record::read;
use crate::store::claims::{Claim, Standing};
use crate::store::sessions::Session;
use crate::sys::files;

impl Session {
    /// Gives the id of the session with which this one's conversation began.
    pub(crate) fn conversation(&self) -> String {
        self.presence().and_then(|known| known.follows).unwrap_or_else(|| self.id().to_owned())
    }

    /// Says whether `id` names this session, or another of its conversation.
    pub(super) fn is_kin_to(&self, id: &str) -> bool {
        id == self.id() || self.state.session(id).conversation() == self.conversation()
    }

    pub(super) fn shares(&self, claim: &Claim) -> bool {
        claim.session_id.as_deref().is_some_and(|id| id != self.id() && self.is_kin_to(id))
    }

    /// Reads the claim under a key of the index, if it stands and the conversation holds it.
    pub(super) fn claim_of_conversation(&self, key: &str) -> Option<Claim> {
        let claim = read(&self.state.claim_path(key)).ok()??;
        let is_ours = self.is_kin_to(claim.session_id.as_deref()?);
        (is_ours && claim.standing() != Standing::Lapsed).then_some(claim)
    }

    /// Lists the claims in the index that another session of the conversation holds.
    pub(crate) fn shared_claims(&self) -> Vec<Claim> {
        self.claimed_keys().iter().filter_map(|key| self.shared_claim(key)).collect()
    }

    pub(super) fn shared_claim(&self, key: &str) -> Option<Claim> {
        self.claim_of_conversation(key).filter(|claim| !claim.is_held_by(Some(self.id())))
    }

    pub(crate) fn stop_sharing(&self) -> Result<()> {
        let mut shared =
            self.claimed_keys().into_iter().filter(|key| self.shared_claim(key).is_some());
        shared.try_for_each(|key| files::remove(&self.index().join(key)))
    }
}
