//! Which claims bind a call: those that its session holds, or else the one of its directory.

use std::path::{Path, PathBuf};

use super::{Claim, Standing, context};
use crate::env::Env;
use crate::git;
use crate::layout::AssignmentDir;
use crate::paths::Resolver;
use crate::sessions::Session;
use crate::state::State;

/// One claim, as it applies to one session.
#[derive(Clone, Debug)]
pub struct Binding {
    pub workspace: PathBuf,
    /// Or what is wrong with the claim. Then the workspace stays open and the store is closed.
    pub assignment: Result<AssignmentDir, String>,
    /// `None` for a context that has no record.
    pub record: Option<Claim>,
    pub standing: Standing,
    /// Whether the session itself holds the claim.
    pub is_held: bool,
}

impl Binding {
    fn damaged(folder: &Path, why: String) -> Self {
        let workspace = folder.to_owned();
        Self {
            workspace,
            assignment: Err(why),
            record: None,
            standing: Standing::Working,
            is_held: false,
        }
    }

    pub(super) fn of_record(claim: Claim, standing: Standing, is_held: bool) -> Self {
        let assignment = existing(claim.assignment.clone(), standing);
        Self {
            workspace: claim.workspace.clone(),
            assignment,
            record: Some(claim),
            standing,
            is_held,
        }
    }

    /// Whether another session that has not ended holds it. Then this one gets the boundary alone.
    pub fn is_anothers(&self, state: &State) -> bool {
        !self.is_held
            && self.record.as_ref().is_some_and(|claim| {
                claim.session_id.is_some()
                    && claim.liveness(state) != crate::sessions::Liveness::Ended
            })
    }
}

fn existing(assignment: AssignmentDir, standing: Standing) -> Result<AssignmentDir, String> {
    if standing == Standing::Gone {
        return Err(format!("the assignment folder {} is gone", assignment.path().display()));
    }
    Ok(assignment)
}

/// Finds claims. It only reads.
#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub env: &'a Env,
    pub state: &'a State,
    pub resolver: &'a Resolver,
}

impl Locator<'_> {
    /// `dirs` are where the session started, then where the call runs.
    pub fn bindings(&self, session: Option<&Session>, dirs: &[&Path]) -> Vec<Binding> {
        let held = session.map(Session::claims).unwrap_or_default();
        if !held.is_empty() {
            return held
                .into_iter()
                .map(|(claim, how)| Binding::of_record(claim, how, true))
                .collect();
        }
        let binds = |binding: &Binding| binding.standing != Standing::InReview || binding.is_held;
        let session_id = session.map(Session::id);
        self.search_path(dirs)
            .find_map(|folder| self.in_folder(&folder, session_id).filter(binds))
            .into_iter()
            .collect()
    }

    /// Each of `dirs` and the folders above it, up to the first that holds `.git`.
    pub fn search_path<'d>(&'d self, dirs: &'d [&Path]) -> impl Iterator<Item = PathBuf> + 'd {
        let distinct = dirs.iter().enumerate().filter(|(index, dir)| !dirs[..*index].contains(dir));
        distinct.flat_map(|(_, dir)| {
            std::iter::successors(Some(self.resolver.resolve(dir)), |folder| {
                folder.parent().filter(|_| !git::holds_git(folder)).map(Path::to_owned)
            })
        })
    }

    /// The claim that the folder's context names, unless it has lapsed.
    pub fn in_folder(&self, folder: &Path, session_id: Option<&str>) -> Option<Binding> {
        let mirror = match context::read(self.env, self.resolver, folder) {
            Ok(mirror) => mirror?,
            Err(error) => return Some(Binding::damaged(folder, error.to_string())),
        };
        let standing = Some(Standing::of(&mirror.assignment)).filter(|s| *s != Standing::Lapsed)?;
        Some(match self.state.claim(&mirror.assignment).ok().flatten() {
            Some(claim) if self.resolver.resolve(&claim.workspace) == folder => {
                let is_held = claim.is_held_by(session_id);
                Binding::of_record(claim, standing, is_held)
            }
            // The folder was moved or copied, or the work was grabbed again somewhere else.
            Some(claim) => {
                let (name, place) = (&claim.assignment, claim.workspace.display());
                let why = format!("its context names {name}, which is now claimed in {place}");
                Binding { standing, ..Binding::damaged(folder, why) }
            }
            None => Binding {
                workspace: if standing == Standing::Gone {
                    folder.to_owned()
                } else {
                    mirror.workspace
                },
                assignment: existing(mirror.assignment, standing),
                record: None,
                standing,
                is_held: session_id.is_some() && mirror.session_id.as_deref() == session_id,
            },
        })
    }
}
