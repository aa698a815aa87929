//! What a run tells whoever is watching it.

use std::fmt;

use serde::Serialize;
use syntaur_core::Error;
use syntaur_core::model::dependencies::DeadEnd;
use syntaur_core::store::runs::RunRecord;
use syntaur_core::store::usage::Spend;
use syntaur_core::sys::time::Timestamp;

pub trait Observer {
    fn event(&mut self, event: &Event);
    fn warning(&mut self, warning: &Error);
    /// Hears how the run stands after each change, and each second if it [`Self::shows_time`].
    fn state(&mut self, record: &RunRecord, progress: Progress);
    fn shows_time(&self) -> bool;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Progress {
    pub merged: usize,
    /// Cancelled work is not counted.
    pub total: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Event {
    Started {
        slug: String,
        /// Which attempt this is, of those that count against the run's limit.
        attempt: u32,
        /// The number of its log. These go on from run to run.
        log: u32,
        is_resumed: bool,
    },
    Completed {
        slug: String,
    },
    Merged {
        slug: String,
        commit: Option<String>,
    },
    /// The work could not be merged, and goes back to its agent.
    SentBack {
        slug: String,
        cause: String,
    },
    Retrying {
        slug: String,
        cause: String,
        in_seconds: u64,
    },
    /// The work has used up its attempts.
    Abandoned {
        slug: String,
        cause: String,
    },
    NeedsYou(Leftover),
    Paused {
        cause: String,
        until: Option<Timestamp>,
    },
    Resumed,
    /// Nothing can move until the user acts.
    Idle,
    Stopping {
        halt: Halt,
    },
    Finished(Summary),
}

/// Why a run ends while work could still move.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Halt {
    Interrupted,
    Limit {
        limit: String,
    },
    /// Something that is not the work's fault would stop every agent.
    Fault {
        cause: String,
        fix: String,
    },
}

impl fmt::Display for Halt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Interrupted => out.write_str("you stopped it"),
            Self::Limit { limit } => write!(out, "it has reached its limit of {limit}"),
            Self::Fault { cause, .. } => out.write_str(cause),
        }
    }
}

/// Work that is not merged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Leftover {
    pub slug: String,
    #[serde(flatten)]
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "reason", content = "detail", rename_all = "kebab-case")]
pub enum Reason {
    Review,
    Question,
    Blocked(String),
    Failed,
    /// It is in this state of the user's own.
    OtherState(String),
    /// Its attempts are used up, and the last failed for this cause.
    Abandoned(String),
    /// It is completed, and the queue could not take it for this cause.
    NotMerged(String),
    HeldBy(String),
    InRepository(String),
    Unreadable,
    WaitsFor(Vec<String>),
    Stranded(DeadEnd),
    /// The run ended before it came to it.
    NotReached,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub mission: String,
    pub branch: String,
    #[serde(flatten)]
    pub progress: Progress,
    pub spend: Spend,
    pub halt: Option<Halt>,
    pub left: Vec<Leftover>,
}
