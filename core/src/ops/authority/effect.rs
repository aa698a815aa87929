//! What a command would do, in the terms that decide who may do it.

use crate::model::layout::{AssignmentDir, MissionDir};
use crate::model::status::Status;
use crate::sys::paths::ResolvedPath;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Renews what follows from other files, such as an index or a list of sessions.
    Upkeep,
    /// Adds a mission or an assignment.
    Create,
    /// Changes the assignment's records, or a field that the lifecycle does not own.
    Record(AssignmentDir),
    /// Adds a memory or a resource to the mission.
    SharedNote(MissionDir),
    /// Changes the assignment's objective or its name, or removes a criterion.
    Redefine(AssignmentDir),
    /// Speaks for the user, with an answer or a review's comment.
    Answer(AssignmentDir),
    /// Puts the workspace back to an earlier state.
    Undo(AssignmentDir),
    /// Takes the assignment's branch into its parent, or publishes it for that.
    Merge(AssignmentDir),
    /// Gives the assignment this status.
    Move(AssignmentDir, Status),
    /// Claims the assignment for the actor's own session.
    Claim(AssignmentDir, Destination),
    /// Claims the assignment for a session that is yet to start.
    Reserve(AssignmentDir, Destination),
    /// Takes the assignment from whoever holds it.
    TakeOver(AssignmentDir),
    /// Ends the claim on the assignment, or with `None` lifts a boundary that has outlived its
    /// claim.
    Release(Option<AssignmentDir>),
    /// Adds these paths to the boundary of the claim.
    Widen(AssignmentDir, Vec<ResolvedPath>),
    /// Writes at this path, or has a later session do so.
    Reach(ResolvedPath),
    /// Changes something in this folder of missions, which the command named.
    UseMissions(ResolvedPath),
    /// Overrides a rule of the protocol.
    Force,
    /// Changes what all agents share. The text says what, as the rest of "this ...".
    Administer(&'static str),
    /// Does what is the user's to decide even where no boundary applies.
    Privileged(Privilege),
}

/// Where a claim puts its boundary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Folder(ResolvedPath),
    /// A worktree that is yet to be made, of the repository around this folder.
    NewWorktree(ResolvedPath),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privilege {
    RunProgram,
    StartRun,
    /// The dashboard's address signs its bearer in as the user.
    Dashboard,
    WidenHost,
    RemoveHook,
    Trust,
}

impl Privilege {
    /// Gives the id of its rule, and the reason for which it is the user's.
    pub(super) fn rule(self) -> (&'static str, &'static str) {
        match self {
            Self::RunProgram => ("run-program", "this starts another program"),
            Self::StartRun => ("run", "this starts agents that work, and spend, unattended"),
            Self::Dashboard => {
                ("dashboard", "whoever has the dashboard's address can act as the user")
            }
            Self::WidenHost => ("host-permissions", "this widens the host's permissions"),
            Self::RemoveHook => ("uninstall", "this removes Syntaur's hooks"),
            Self::Trust => {
                ("trust", "trusting a project lets its commands run outside the sandbox")
            }
        }
    }
}
