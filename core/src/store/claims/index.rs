//! Each session's index of its claims, so that the hook finds them without a search.

use std::path::PathBuf;

use crate::error::Result;
use crate::store::claims::record::{read, read_with};
use crate::store::claims::{Claim, Standing};
use crate::store::sessions::Session;
use crate::sys::files;
use crate::sys::files::Batch;
use crate::sys::paths::{ResolvedPath, Resolver};

/// The entry that holds the last claim which the session itself ended.
const LINGERING: &str = "lingering";

impl Session {
    pub(crate) fn index(&self) -> PathBuf {
        self.dir.join("claims")
    }

    /// Lists the keys of the claims that the session took or inherited, and did not give up. Some may
    /// have been taken from it since.
    pub(crate) fn claimed_keys(&self) -> Vec<String> {
        files::names_in(&self.index()).unwrap_or_default()
    }

    /// An entry holds the claim's workspace, which still binds the session if the claim is taken
    /// from it.
    pub(crate) fn stage_entry(&self, key: &str, workspace: &str, batch: &mut Batch) -> Result<()> {
        self.state.ensure(&self.index())?;
        batch.generated(&self.index().join(key), workspace)
    }

    pub(super) fn workspace_in_entry(&self, key: &str) -> Option<ResolvedPath> {
        let workspace = ResolvedPath::vouched(files::read(&self.index().join(key)).ok()?);
        workspace.is_absolute().then_some(workspace)
    }

    /// Lists the claims that were taken from the session's conversation and still stand, each with
    /// the workspace that it had.
    pub(crate) fn losses(&self) -> Vec<(Claim, ResolvedPath)> {
        let loss = |key: String| {
            let claim = read(&self.state.claim_path(&key)).ok()??;
            let workspace = self.workspace_in_entry(&key)?;
            let was_taken =
                !self.shares(&claim) && claim.earlier_sessions.iter().any(|id| self.is_kin_to(id));
            (was_taken && claim.standing() != Standing::Lapsed).then_some((claim, workspace))
        };
        self.claimed_keys().into_iter().filter_map(loss).collect()
    }

    /// Gives the claim whose boundary the session is still under, though it has finished the work.
    pub fn lingering(&self) -> Option<Claim> {
        read(&self.index().join(LINGERING)).ok().flatten()
    }

    pub(crate) fn stage_lingering(&self, claim: &Claim, batch: &mut Batch) -> Result<()> {
        self.state.ensure(&self.index())?;
        batch.json(&self.index().join(LINGERING), claim)
    }

    pub fn stop_lingering(&self) -> Result<()> {
        files::remove(&self.index().join(LINGERING))
    }

    /// Clears the index of claims that its conversation no longer holds, and returns them.
    pub fn forget_losses(&self) -> Result<Vec<Claim>> {
        let mut lost = Vec::new();
        for key in self.claimed_keys().into_iter().filter(|key| self.shared_claim(key).is_none()) {
            let claim = self.state.latest_claim(&key);
            if let Some(claim) = claim.filter(|claim| !claim.is_held_by(Some(self.id()))) {
                files::remove(&self.index().join(&key))?;
                lost.push(claim);
            }
        }
        Ok(lost)
    }

    /// Lists the claims that the session holds, with how each stands; lapsed ones are left out.
    pub fn claims(&self) -> Vec<(Claim, Standing)> {
        self.claims_among(&self.claimed_keys(), &Resolver::default())
    }

    pub(crate) fn claims_among(
        &self,
        keys: &[String],
        resolver: &Resolver,
    ) -> Vec<(Claim, Standing)> {
        keys.iter()
            .filter_map(|key| read_with(&self.state.claim_path(key), resolver).ok().flatten())
            .filter(|claim| claim.is_held_by(Some(self.id())))
            .filter_map(|claim| {
                let standing = claim.standing();
                (standing != Standing::Lapsed).then_some((claim, standing))
            })
            .collect()
    }
}
