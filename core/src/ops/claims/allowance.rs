//! Paths that the user adds to a claim's boundary.

use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Result};
use crate::model::layout::AssignmentDir;
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::store::Store;
use crate::store::claims::Claim;
use crate::sys::files::Batch;
use crate::sys::paths;
use crate::sys::paths::ResolvedPath;

pub fn allowed(store: &Store, dir: &AssignmentDir) -> Result<Vec<ResolvedPath>> {
    Ok(recorded(store, dir)?.allowed)
}

pub fn effect_of_allowing(dir: &AssignmentDir, paths: &[PathBuf]) -> Effect {
    Effect::Widen(dir.clone(), paths.iter().map(|path| paths::resolve(path)).collect())
}

/// Adds the absolute `paths` to the claim's boundary. Returns all that the claim now allows.
pub fn allow(store: &Store, dir: &AssignmentDir, paths: &[PathBuf]) -> Result<Vec<ResolvedPath>> {
    authority::require(store, &[effect_of_allowing(dir, paths)])?;
    change(store, dir, |allowed| {
        for path in paths.iter().map(|path| paths::resolve(path)) {
            let opens = |place: &Path| paths::resolve(place).starts_with(&path);
            if opens(&store.env.home)
                || path == paths::resolve(store.root())
                || path == store.missions_dir
                || path.starts_with(paths::resolve(&store.state.path("")))
            {
                let message = format!("allowing {} would leave no boundary", path.display());
                return Err(Error::invalid(
                    message,
                    "name the file or the folder that the task needs",
                ));
            }
            if !allowed.contains(&path) {
                allowed.push(path);
            }
        }
        Ok(())
    })
}

pub fn disallow(
    store: &Store,
    dir: &AssignmentDir,
    paths: &[PathBuf],
) -> Result<Vec<ResolvedPath>> {
    authority::require(store, &[Effect::Record(dir.clone())])?;
    change(store, dir, |allowed| {
        for path in paths {
            let readings = [ResolvedPath::vouched(path_clean::clean(path)), paths::resolve(path)];
            let at =
                allowed.iter().position(|known| readings.contains(known)).ok_or_else(|| {
                    let message =
                        format!("{} is not among the paths allowed for {dir}", path.display());
                    Error::refused(message, Advice::terminal("`syntaur allow --list` shows them"))
                })?;
            allowed.remove(at);
        }
        Ok(())
    })
}

fn recorded(store: &Store, dir: &AssignmentDir) -> Result<Claim> {
    store.state.claim(dir)?.ok_or_else(|| {
        Error::refused(
            format!("{dir} has no claim on record"),
            Advice::terminal(format!("claim it with `syntaur grab {}`", dir.as_args())),
        )
    })
}

fn change(
    store: &Store,
    dir: &AssignmentDir,
    edit: impl FnOnce(&mut Vec<ResolvedPath>) -> Result<()>,
) -> Result<Vec<ResolvedPath>> {
    let _claims = store.state.lock_claims(store.lock_wait)?;
    let mut claim = recorded(store, dir)?;
    edit(&mut claim.allowed)?;
    let mut batch = Batch::default();
    claim.stage(&store.state, &mut batch)?;
    batch.commit()?;
    Ok(claim.allowed)
}
