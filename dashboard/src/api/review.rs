//! What a reviewer does: commenting on lines, and merging.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;
use syntaur_core::Error;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::records::comments::{self, Comment};
use syntaur_core::ops::merge::{self, Leftover, MergeRequest, Setback};
use syntaur_core::ops::review::{self, NewComment};
use syntaur_core::ops::runs;
use syntaur_core::store::AssignmentFile;
use ts_rs::TS;

use super::common::{Seen, names};
use crate::call::{Call, Reply, created, ok};
use crate::markdown;

#[derive(Serialize, TS)]
pub struct ReviewComment {
    /// The path with the line, which names the comment together with its text.
    place: String,
    path: String,
    line: Option<usize>,
    quote: Option<String>,
    text: String,
    html: String,
}

pub fn open_comments(body: &str) -> Vec<ReviewComment> {
    let describe = |found: Comment| {
        let (place, html) = (found.place(), markdown::render(&found.text));
        let Comment { path, line, quote, text, .. } = found;
        ReviewComment { place, path, line, quote, text, html }
    };
    comments::open(body).into_iter().map(describe).collect()
}

/// Why work cannot be merged, where its agent can mend that.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Obstacle {
    summary: String,
    /// A page sends this back in order to hand the obstacle to the agent.
    cause: Cause,
}

#[derive(Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Cause {
    Uncommitted { files: Vec<String> },
    Conflict { into: String, files: Vec<String> },
    FailedCheck { into: String, output: String },
}

impl From<Setback> for Obstacle {
    fn from(setback: Setback) -> Self {
        let summary = match &setback {
            Setback::FailedCheck { into, .. } => format!("merged with {into}, it fails a check"),
            other => other.to_string(),
        };
        let cause = match setback {
            Setback::Uncommitted { files } => Cause::Uncommitted { files: names(&files) },
            Setback::Conflict { into, files } => Cause::Conflict { into, files: names(&files) },
            Setback::FailedCheck { into, output } => Cause::FailedCheck { into, output },
        };
        Self { summary, cause }
    }
}

impl From<Cause> for Setback {
    fn from(cause: Cause) -> Self {
        let paths = |files: Vec<String>| files.into_iter().map(PathBuf::from).collect();
        match cause {
            Cause::Uncommitted { files } => Self::Uncommitted { files: paths(files) },
            Cause::Conflict { into, files } => Self::Conflict { into, files: paths(files) },
            Cause::FailedCheck { into, output } => Self::FailedCheck { into, output },
        }
    }
}

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum MergeOutcome {
    /// `commit` is null if the parent had the work already.
    Landed {
        into: String,
        commit: Option<String>,
        remarks: Vec<String>,
    },
    Setback {
        obstacle: Obstacle,
    },
}

pub fn merge(call: &Call) -> Reply {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Body {
        squash: bool,
        /// Whether to commit what is uncommitted first.
        commit: bool,
        seen: Option<Seen>,
    }
    let Body { squash, commit, seen } = call.body()?;
    let dir = call.subject()?;
    let shown = seen.as_ref().map(Seen::shown);
    if let Some(shown) = shown.filter(|_| !dir.is_whole_mission()) {
        shown.require_current(&call.store, &Assignment::read(&dir)?)?;
    }
    let seen = shown.and_then(|shown| shown.commit);
    let request = MergeRequest { squash, commit, seen, ..MergeRequest::default() };
    call.store.report("Waiting for its turn in the merge queue.");
    ok(&match merge::merge(&call.store, &dir, &request)? {
        Ok(landed) => {
            let mut remarks = remarks_on(&landed);
            remarks.extend(call.store.take_warnings().iter().map(Error::to_string));
            MergeOutcome::Landed { into: landed.into, commit: landed.commit, remarks }
        }
        Err(setback) => MergeOutcome::Setback { obstacle: setback.into() },
    })
}

fn remarks_on(landed: &merge::Landed) -> Vec<String> {
    let loose_ends = landed.loose_ends.as_ref().map(|it| format!("It was approved with {it}."));
    let worktree = match &landed.worktree {
        Leftover::Kept(_, obstacle) => Some(format!("Its worktree was kept: {obstacle}.")),
        Leftover::NoWorktree | Leftover::Removed(_) => None,
    };
    let slugs: Vec<_> = landed.now_ready.iter().map(|dir| dir.slug.as_str()).collect();
    let ready = (!slugs.is_empty()).then(|| format!("Now ready: {}.", slugs.join(", ")));
    [loose_ends, worktree, ready].into_iter().flatten().collect()
}

/// Returns the work to its agent, with what kept it from being merged.
pub fn hand_back(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        cause: Cause,
        seen: Seen,
    }
    let Body { cause, seen } = call.body()?;
    let work = AssignmentFile::read(&call.assignment()?)?.before;
    seen.shown().require_current(&call.store, &work)?;
    merge::send_back(&call.store, &work, &cause.into())?;
    ok(&json!({"sentBack": true}))
}

/// Sends a mission's branch back, with the user's words or with what kept it from being merged.
pub fn follow_up(call: &Call) -> Reply {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Body {
        reason: String,
        cause: Option<Cause>,
        seen: Option<Seen>,
    }
    let (Body { reason, cause, seen }, mission) = (call.body()?, call.mission()?);
    let seen = seen.as_ref().and_then(|seen| seen.shown().commit);
    let made = match cause {
        Some(cause) => runs::request_mending(&call.store, &mission, &cause.into())?,
        None => runs::request_changes(&call.store, &mission, &reason, seen)?,
    };
    created(&json!({"slug": made.slug}))
}

pub fn comment(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        path: PathBuf,
        line: Option<usize>,
        /// What the line said on the page.
        quote: Option<String>,
        text: String,
    }
    let Body { path, line, quote, text } = call.body()?;
    let new = NewComment { path: &path, line, seen: quote.as_deref(), text: &text };
    created(&review::comment(&call.store, &call.subject()?, &new)?)
}

pub fn retract(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        place: String,
        text: String,
    }
    let Body { place, text } = call.body()?;
    review::retract(&call.store, &call.subject()?, &place, &text)?;
    ok(&json!({"deleted": place}))
}
