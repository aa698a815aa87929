//! Events that the user has asked to hear of, and the queue that they wait in.
//!
//! A sandboxed CLI has no network, so whoever sees an event only queues it. The queue holds facts
//! alone: where they go is decided from hooks.yaml when they are delivered.

mod backoff;
mod outbox;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::backoff::{Backoff, RETRIED_FOR};
pub use self::outbox::{DELIVER, INSTALL_RECORD, Outbox, Queued, Retry};
use crate::document::markdown::one_line;
use crate::layout::AssignmentDir;
use crate::sessions::journal::clip;
use crate::state::FORMAT_VERSION;
use crate::store::Store;
use crate::time::{self, Timestamp};
use crate::{names, secrets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The host is waiting for you.
    Attention,
    Blocked,
    Failed,
    Review,
    Question,
    Budget,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Kind {
    pub fn severity(self) -> Severity {
        match self {
            Self::Review | Self::Question => Severity::Info,
            Self::Attention | Self::Blocked | Self::Budget => Severity::Warning,
            Self::Failed => Severity::Error,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub version: u32,
    pub event: Kind,
    pub severity: Severity,
    pub at: Timestamp,
    pub title: String,
    pub message: String,
    /// `mission/slug`.
    pub assignment: Option<String>,
    /// The project whose routes apply, besides the user's.
    pub project: Option<PathBuf>,
}

impl Event {
    pub fn new(kind: Kind, title: &str, message: &str, assignment: Option<&AssignmentDir>) -> Self {
        let fit_to_leave = |text: &str| clip(&names::visible(&secrets::redacted(text)));
        Self {
            version: FORMAT_VERSION,
            event: kind,
            severity: kind.severity(),
            at: time::now(),
            title: fit_to_leave(&one_line(title)),
            message: fit_to_leave(message.trim()),
            assignment: assignment.map(ToString::to_string),
            project: None,
        }
    }
}

/// The name of the variable that follows a `$`, and the text after it.
pub fn variable_at(text: &str) -> (&str, &str) {
    let braced = text.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    braced.unwrap_or_else(|| {
        text.split_at(
            text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
                .unwrap_or(text.len()),
        )
    })
}

/// For a change that has been made, which no failure here may undo.
pub fn announce(store: &Store, dir: &AssignmentDir, kind: Kind, message: &str) {
    let what = match kind {
        Kind::Blocked => "is blocked",
        Kind::Failed => "has failed",
        Kind::Review => "is ready for review",
        _ => "has a question",
    };
    let event = Event::new(kind, &format!("{dir} {what}"), message, Some(dir));
    let policy = crate::checks::policy_of(store, dir);
    let outbox = Outbox::new(&store.state);
    // Inside a host, the hook that follows this command starts the delivery, outside the sandbox.
    if store.or_warn(outbox.add(&policy, event)) == Some(true) && !store.env.is_inside_host() {
        store.or_warn(outbox.start_delivery(&store.env));
    }
}
