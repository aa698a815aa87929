//! Which folders an agent can take on without its boundary growing into anyone else's files.

use std::path::Path;

use super::Destination;
use crate::PROJECT_DIR;
use crate::model::layout::{AssignmentDir, repository_of_worktree};
use crate::store::claims::Binding;
use crate::store::state::StateDir;
use crate::sys::git::Checkout;

/// Says whether the resolved `path` is in one of the workspaces, and not in a checkout nested
/// there.
pub(super) fn is_inside(bindings: &[Binding], path: &Path) -> bool {
    let checkout_of = |path: &Path| Checkout::containing(path).map(|git| git.top);
    bindings.iter().any(|own| {
        path.strip_prefix(&own.workspace).is_ok_and(|rest| {
            let names_project_dir = rest.iter().any(|name| name.eq_ignore_ascii_case(PROJECT_DIR));
            !names_project_dir && checkout_of(path) == checkout_of(&own.workspace)
        })
    })
}

/// Says whether `work` would be done in one of the workspaces, or in a worktree of their repository
/// that is made for it alone.
pub(super) fn is_within_reach(
    state: &StateDir,
    bindings: &[Binding],
    work: &AssignmentDir,
    destination: &Destination,
) -> bool {
    let is_in_own_repository = |path: &Path| {
        let repository = repository_of(path);
        repository.is_some()
            && bindings.iter().any(|own| repository_of(&own.workspace) == repository)
    };
    // The claim records are asked, since an agent can edit what assignment.md says.
    let is_its_own_worktree = |path: &Path| {
        let last = state.last_claim(work);
        let mut others = state.claims().into_iter().filter(|claim| claim.assignment != *work);
        repository_of_worktree(path).is_some()
            && last.is_some_and(|claim| claim.workspace == path)
            && others.all(|claim| claim.workspace != path)
    };
    match destination {
        Destination::NewWorktree(project) => is_in_own_repository(project),
        Destination::Folder(path) => {
            is_inside(bindings, path) || is_in_own_repository(path) && is_its_own_worktree(path)
        }
    }
}

/// A worktree's place tells its repository even after the worktree was removed.
fn repository_of(path: &Path) -> Option<std::path::PathBuf> {
    let around = Checkout::containing(repository_of_worktree(path).unwrap_or(path))?;
    Some(around.repository().to_owned())
}
