//! The events that the user can ask to hear of.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::format::document::markdown::one_line;
use crate::format::names::clip;
use crate::format::{names, secrets};
use crate::model::layout::AssignmentDir;
use crate::model::status::Status;
use crate::sys::time::{self, Timestamp};

/// The version of an event's shape, which webhooks receive.
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The host is waiting for you.
    Attention,
    Blocked,
    Failed,
    Review,
    Question,
    Budget,
    Merged,
    /// A run has used up its attempts at an assignment.
    Abandoned,
    RunFinished,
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
            Self::Review | Self::Question | Self::Merged | Self::RunFinished => Severity::Info,
            Self::Attention | Self::Blocked | Self::Budget => Severity::Warning,
            Self::Failed | Self::Abandoned => Severity::Error,
        }
    }

    /// Returns the event that tells of work entering `status`, if that is news.
    pub fn of_entering(status: &Status) -> Option<Self> {
        match status {
            Status::Blocked => Some(Self::Blocked),
            Status::Failed => Some(Self::Failed),
            Status::Review => Some(Self::Review),
            Status::Pending
            | Status::InProgress
            | Status::Completed
            | Status::Cancelled
            | Status::Custom(_) => None,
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
    /// The assignment that the event is about, as `mission/slug`.
    pub assignment: Option<String>,
    /// The project whose routes apply, besides the user's.
    pub project: Option<PathBuf>,
}

impl Event {
    pub fn new(kind: Kind, title: &str, message: &str, assignment: Option<&AssignmentDir>) -> Self {
        let fit_to_leave = |text: &str| clip(&names::visible(&secrets::redacted(text)));
        Self {
            version: VERSION,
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
