//! The moves to offer for an assignment, before anyone tries one.

use crate::config::Config;
use crate::lifecycle::Verb;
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
    let offer = |verb: Verb| {
        let to = match verb.target(config, status)? {
            Status::InProgress if verb == Verb::Unblock && is_waiting => Status::Pending,
            to => to,
        };
        Some(Move { verb, must_wait: is_waiting && to == Status::InProgress, to })
    };
    Verb::ALL.into_iter().filter_map(offer).collect()
}
