//! Telling the user of a change, along the routes in hooks.yaml.

use crate::hosts::is_agents_shell;
use crate::model::event::{Event, Kind};
use crate::model::layout::AssignmentDir;
use crate::policy::Policy;
use crate::store::Store;
use crate::store::outbox::Outbox;

/// Queues an event about a change that has been made. A failure here only warns, since it must not
/// undo the change.
pub fn announce(store: &Store, dir: &AssignmentDir, kind: Kind, message: &str) {
    let what = match kind {
        Kind::Blocked => "is blocked",
        Kind::Failed => "has failed",
        Kind::Review => "is ready for review",
        Kind::Merged => "is merged",
        Kind::Abandoned => "is left for you",
        Kind::Question | Kind::Attention | Kind::Budget | Kind::RunFinished => "has a question",
    };
    let event = Event::new(kind, &format!("{dir} {what}"), message, Some(dir));
    send(store, &crate::ops::checks::policy_of(store, dir), event);
}

pub fn send(store: &Store, policy: &Policy, event: Event) {
    let outbox = Outbox::new(&store.state);
    // Inside a host, the hook that follows this command starts the delivery, outside the sandbox.
    if store.or_warn(outbox.add(policy, event)) == Some(true) && !is_agents_shell(&store.env) {
        store.or_warn(outbox.start_delivery(&store.env));
    }
}
