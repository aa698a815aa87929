//! What becomes of claims when their workspace is moved.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::store::Store;
use crate::store::claims::{Claim, context, record};
use crate::sys::files::{self, Batch};
use crate::sys::paths::ResolvedPath;

/// Rewrites each claim, live or ended, whose workspace `moved` gives a new place for.
pub(crate) fn follow_move(store: &Store, moved: &dyn Fn(&Path) -> Option<PathBuf>) -> Result<()> {
    let (env, state) = (&store.env, &store.state);
    let moved = |path: &Path| moved(path).map(ResolvedPath::vouched);
    let follow = |claim: Claim| {
        let workspace = moved(&claim.workspace)?;
        let allowed =
            claim.allowed.iter().map(|path| moved(path).unwrap_or(path.clone())).collect();
        Some(Claim { workspace, allowed, ..claim })
    };
    let _claims = state.lock_claims(store.lock_wait)?;
    for claim in state.claims().into_iter().filter_map(follow) {
        let mut batch = Batch::default();
        if context::names(env, &claim.workspace, &claim.assignment) {
            context::stage(env, state, &claim, &mut batch)?;
        }
        claim.stage(state, &mut batch)?;
        batch.commit()?;
    }
    for name in files::names_in(&state.path("ended-claims"))? {
        let path = state.ended_claim_path(&name);
        if let Some(claim) = record::read(&path).ok().flatten().and_then(follow) {
            let mut batch = Batch::default();
            batch.json(&path, &claim)?;
            batch.commit()?;
        }
    }
    Ok(())
}
