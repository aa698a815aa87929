//! The state machine: each command, the states that allow it, and where it leads.

use crate::format::names::same_word;
use crate::model::status::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Start,
    Block,
    Unblock,
    Review,
    Complete,
    Fail,
    Cancel,
    Reopen,
}

/// A way out of a custom state, from config.md.
#[derive(Debug)]
pub struct CustomTransition {
    pub from: Status,
    pub command: String,
    pub to: Status,
}

/// One command, as it applies to one assignment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub verb: Verb,
    pub to: Status,
    /// Whether the command would be refused until the dependencies are completed.
    pub must_wait: bool,
}

impl Verb {
    pub const ALL: [Self; 8] = [
        Self::Start,
        Self::Unblock,
        Self::Review,
        Self::Complete,
        Self::Block,
        Self::Fail,
        Self::Cancel,
        Self::Reopen,
    ];

    pub fn name(self) -> &'static str {
        let (name, ..) = self.rule();
        name
    }

    /// Returns the command's name, the states that allow it, and the state that it leads to.
    fn rule(self) -> (&'static str, &'static [Status], Status) {
        use Status::{Blocked, Cancelled, Completed, Failed, InProgress, Pending, Review};
        match self {
            Self::Start => ("start", &[Pending, Review], InProgress),
            Self::Block => ("block", &[Pending, InProgress], Blocked),
            Self::Unblock => ("unblock", &[Blocked], InProgress),
            Self::Review => ("review", &[InProgress], Review),
            Self::Complete => ("complete", &[InProgress, Review], Completed),
            Self::Fail => ("fail", &[InProgress, Review], Failed),
            Self::Cancel => ("cancel", &[Pending, InProgress, Blocked, Review, Failed], Cancelled),
            Self::Reopen => ("reopen", &[Completed, Failed, Cancelled], InProgress),
        }
    }

    /// Gives the move, if `status` allows it. `is_waiting` says that a dependency is not completed.
    pub fn applied_to(
        self,
        status: &Status,
        custom: &[CustomTransition],
        is_waiting: bool,
    ) -> Option<Move> {
        let (name, sources, usual_target) = self.rule();
        let leads_out = |rule: &&CustomTransition| {
            status.has_custom_ways_out()
                && rule.command == name
                && same_word(status.id(), rule.from.id())
        };
        let is_source = sources.contains(status) || self == Self::Cancel && !status.is_finished();
        let to = match custom.iter().find(leads_out) {
            Some(rule) => rule.to.clone(),
            None => is_source.then_some(usual_target)?,
        };
        Some(self.leading_to(to, is_waiting))
    }

    /// Gives the move that undoes a cancellation of work which had the status `before`.
    pub fn uncancelling(before: Status, is_waiting: bool) -> Move {
        let to = if is_waiting && before == Status::InProgress { Status::Pending } else { before };
        Move { verb: Self::Reopen, to, must_wait: false }
    }

    /// Gives the move that `--force` makes out of a custom state.
    pub fn forced(self, is_waiting: bool) -> Move {
        let (.., usual_target) = self.rule();
        self.leading_to(usual_target, is_waiting)
    }

    fn leading_to(self, to: Status, is_waiting: bool) -> Move {
        let has_to_wait = is_waiting && to == Status::InProgress;
        if has_to_wait && self == Self::Unblock {
            return Move { verb: self, to: Status::Pending, must_wait: false };
        }
        Move { verb: self, to, must_wait: has_to_wait }
    }
}

/// Lists the moves that `status` allows.
pub fn moves_from(status: &Status, custom: &[CustomTransition], is_waiting: bool) -> Vec<Move> {
    Verb::ALL.into_iter().filter_map(|verb| verb.applied_to(status, custom, is_waiting)).collect()
}
