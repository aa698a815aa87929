//! Which claims bind a call: those that its session holds, or else the one of its directory.

use std::path::Path;

use crate::format::names::shell_path;
use crate::model::layout::AssignmentDir;
use crate::store::claims::{Claim, Standing, context};
use crate::store::sessions::Session;
use crate::store::state::StateDir;
use crate::sys::env::Env;
use crate::sys::git;
use crate::sys::paths::{ResolvedPath, Resolver};

/// One claim, as it applies to one session.
#[derive(Clone, Debug)]
pub struct Binding {
    pub workspace: ResolvedPath,
    /// The claimed assignment, or else what is wrong with the claim. In that case the workspace
    /// stays open and the store is closed.
    pub assignment: Result<AssignmentDir, String>,
    /// The claim's record. This is `None` for a context that has no record.
    pub record: Option<Claim>,
    pub standing: Standing,
    /// Whether the session itself holds the claim.
    pub is_held: bool,
    /// What to do about a fault that `release` and `grab` alone would not mend.
    remedy: Option<String>,
    /// Why the session is under this boundary without a sound claim, for it and the user to hear.
    pub caveat: Option<String>,
}

impl Binding {
    pub(super) fn damaged(folder: &ResolvedPath, why: String) -> Self {
        let workspace = folder.clone();
        Self {
            workspace,
            assignment: Err(why),
            record: None,
            standing: Standing::Working,
            is_held: false,
            remedy: None,
            caveat: None,
        }
    }

    pub(super) fn with_caveat(self, caveat: String) -> Self {
        Self { caveat: Some(caveat), ..self }
    }

    /// Makes the binding that is left to a session whose claim was taken from it.
    pub(crate) fn displaced(claim: &Claim, workspace: &ResolvedPath) -> Self {
        let (name, place) = (&claim.assignment, claim.workspace.display());
        let why = format!("{name} was taken over by {} in {place}", claim.holder());
        let remedy = "Stop work on it and tell the user. `syntaur grab --next` takes other work, \
                      and `syntaur release` lifts this boundary.";
        Self { remedy: Some(remedy.to_owned()), ..Self::damaged(workspace, why) }
    }

    /// Makes the binding of a context whose claim names another folder. Either this one is a copy,
    /// or the other was renamed.
    fn misplaced(claim: &Claim, folder: &ResolvedPath, standing: Standing) -> Self {
        let (name, place) = (&claim.assignment, claim.workspace.display());
        let (why, remedy) = if claim.workspace.exists() {
            (
                format!("its context names {name}, which is now claimed in {place}"),
                "To work here without it, run `syntaur release` in this folder.".to_owned(),
            )
        } else {
            let (args, here) = (name.as_args(), shell_path(folder));
            (
                format!("{name} was claimed in {place}, which no longer exists"),
                format!(
                    "To go on here, run `syntaur release {args} && syntaur grab {args} --workspace {here}`."
                ),
            )
        };
        Self { standing, remedy: Some(remedy), ..Self::damaged(folder, why) }
    }

    /// Says, for a denial, what is wrong with the claim and how to go on. Returns `None` if nothing
    /// is wrong.
    pub fn advice(&self) -> Option<String> {
        let workspace = self.workspace.display();
        match (&self.assignment, &self.remedy) {
            (Ok(dir), _) if self.standing == Standing::Lapsed => Some(format!(
                "This session has finished {dir}, and stays inside {workspace} until the user's \
                 next message. `syntaur grab --next` takes more work."
            )),
            (Ok(_), _) if self.workspace.exists() => None,
            (Ok(dir), _) => Some(format!(
                "The workspace of {dir}, {workspace}, no longer exists. If it was moved, run \
                 `syntaur grab {} --workspace .` in its new place.",
                dir.as_args()
            )),
            (Err(why), Some(remedy)) => Some(format!("Only {workspace} is open: {why}. {remedy}")),
            (Err(why), None) => Some(format!(
                "The claim here is damaged ({why}), so only {workspace} is open. \
                 To repair it, run `syntaur release` there, then `syntaur grab SLUG`."
            )),
        }
    }

    pub(crate) fn of_record(claim: Claim, standing: Standing, is_held: bool) -> Self {
        let assignment = existing(claim.assignment.clone(), standing);
        Self {
            workspace: claim.workspace.clone(),
            assignment,
            record: Some(claim),
            standing,
            is_held,
            remedy: None,
            caveat: None,
        }
    }

    /// Says whether another session that has not ended holds the claim. If so, this session gets
    /// only the claim's boundary.
    pub fn is_anothers(&self, state: &StateDir) -> bool {
        !self.is_held
            && self.record.as_ref().is_some_and(|claim| {
                claim.session_id.is_some()
                    && claim.liveness(state) != crate::store::sessions::Liveness::Ended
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
    pub state: &'a StateDir,
    pub resolver: &'a Resolver,
}

impl Locator<'_> {
    /// Finds the claims that bind a call. `dirs` are where the session started, then where the call
    /// runs.
    pub fn bindings(&self, session: Option<&Session>, dirs: &[&Path]) -> Vec<Binding> {
        let keys = session.map(Session::claimed_keys).unwrap_or_default();
        let held = session.map(|own| own.claims_among(&keys, self.resolver)).unwrap_or_default();
        if !held.is_empty() {
            return held
                .into_iter()
                .map(|(claim, how)| Binding::of_record(claim, how, true))
                .collect();
        }
        // A session that has held a claim may still be under its boundary.
        if let Some(session) = session
            && !keys.is_empty()
        {
            if let Some(claim) = session.lingering() {
                return vec![Binding::of_record(claim, Standing::Lapsed, true)];
            }
            let lost = session.losses();
            if !lost.is_empty() {
                return lost
                    .iter()
                    .map(|(claim, folder)| Binding::displaced(claim, folder))
                    .collect();
            }
        }
        let stranded = session.map(|own| self.strandings(own, &keys)).unwrap_or_default();
        if !stranded.is_empty() {
            return stranded;
        }
        let binds = |binding: &Binding| binding.standing != Standing::InReview || binding.is_held;
        let session_id = session.map(Session::id);
        self.search_path(dirs)
            .find_map(|folder| self.in_folder(&folder, session_id).filter(binds))
            .into_iter()
            .collect()
    }

    /// Lists each of `dirs` and the folders above it, up to the first that holds `.git`.
    pub fn search_path<'d>(&'d self, dirs: &'d [&Path]) -> impl Iterator<Item = ResolvedPath> + 'd {
        let distinct = dirs.iter().enumerate().filter(|(index, dir)| !dirs[..*index].contains(dir));
        distinct.flat_map(|(_, dir)| {
            std::iter::successors(Some(self.resolver.resolve(dir)), |folder| {
                folder.and_above().nth(1).filter(|_| !git::holds_git(folder))
            })
        })
    }

    /// Finds the claim that the folder's context names, unless it has lapsed.
    pub fn in_folder(&self, folder: &ResolvedPath, session_id: Option<&str>) -> Option<Binding> {
        let mirror = match context::read(self.env, self.resolver, folder) {
            Ok(mirror) => mirror?,
            Err(error) => return Some(Binding::damaged(folder, error.to_string())),
        };
        let standing = Some(Standing::of(&mirror.assignment)).filter(|s| *s != Standing::Lapsed)?;
        Some(match self.state.claim(&mirror.assignment).ok().flatten() {
            Some(claim) if claim.workspace == *folder => {
                let is_held = claim.is_held_by(session_id);
                Binding::of_record(claim, standing, is_held)
            }
            Some(claim) => Binding::misplaced(&claim, folder, standing),
            None => Binding {
                workspace: if standing == Standing::Gone {
                    folder.clone()
                } else {
                    mirror.workspace
                },
                assignment: existing(mirror.assignment, standing),
                record: None,
                standing,
                is_held: session_id.is_some() && mirror.session_id.as_deref() == session_id,
                remedy: None,
                caveat: None,
            },
        })
    }
}
