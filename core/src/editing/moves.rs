//! The moves to offer for an assignment, before anyone tries one.

use crate::config::Config;
use crate::lifecycle::Verb;
use crate::names::same_word;
use crate::status::Status;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub verb: Verb,
    pub to: Status,
    /// It would be refused until the dependencies are completed.
    pub must_wait: bool,
}

/// The commands that `status` allows. `is_waiting` says that a dependency is not completed.
pub fn from(config: &Config, status: &Status, is_waiting: bool) -> Vec<Move> {
    let offer = |verb| {
        let to = match target(config, verb, status)? {
            Status::InProgress if verb == Verb::Unblock && is_waiting => Status::Pending,
            to => to,
        };
        Some(Move { verb, must_wait: is_waiting && to == Status::InProgress, to })
    };
    Verb::ALL.into_iter().filter_map(offer).collect()
}

fn target(config: &Config, verb: Verb, from: &Status) -> Option<Status> {
    use Status::{Blocked, Completed, Custom, Failed, InProgress, Pending, Review};
    match (verb, from) {
        (_, Custom(id)) => {
            let mut rules = config.custom_transitions.iter();
            let rule =
                rules.find(|rule| rule.command == verb.name() && same_word(id, rule.from.id()));
            rule.map(|rule| rule.to.clone())
        }
        (Verb::Start, Pending | Review)
        | (Verb::Unblock, Blocked)
        | (Verb::Reopen, Completed | Failed) => Some(InProgress),
        (Verb::Block, Pending | InProgress) => Some(Blocked),
        (Verb::Review, InProgress) => Some(Review),
        (Verb::Complete, InProgress | Review) => Some(Completed),
        (Verb::Fail, InProgress | Review) => Some(Failed),
        _ => None,
    }
}
