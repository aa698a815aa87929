//! Agent sessions, with what each was last seen doing.

use serde::{Deserialize, Serialize};
use syntaur_core::views::sessions::{self, Listed};
use ts_rs::TS;

use super::common::{Pulse, Time};
use crate::call::{Call, Reply, ok};
use crate::index::Snapshot;

#[derive(Serialize, TS)]
pub struct Sessions {
    sessions: Vec<Session>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Session {
    #[serde(rename = "sessionId")]
    id: String,
    mission_slug: Option<String>,
    assignment_slug: Option<String>,
    assignment_title: Option<String>,
    agent: String,
    started: Option<String>,
    ended: Option<Time>,
    /// How its part in the work stands. The session itself may go on after that.
    status: String,
    path: Option<String>,
    description: Option<String>,
    liveness: Pulse,
    last_seen: Option<Time>,
    last_call: Option<ToolCall>,
    denials: Vec<ToolCall>,
}

#[derive(Serialize, TS)]
pub struct ToolCall {
    at: Time,
    tool: String,
    paths: Vec<String>,
    programs: Vec<String>,
    denied: bool,
    rules: Vec<String>,
}

impl From<sessions::ToolCall> for ToolCall {
    fn from(call: sessions::ToolCall) -> Self {
        let sessions::ToolCall { at, tool, paths, programs, denied, rules } = call;
        Self { at: Time(at), tool, paths, programs, denied, rules }
    }
}

#[derive(Deserialize)]
struct Query {
    assignment: Option<String>,
    /// If this is given, only the sessions that have not ended are listed.
    live: Option<String>,
}

pub fn list(call: &Call) -> Reply {
    let Query { assignment, live } = call.query()?;
    let filter = sessions::Filter {
        mission: call.param("name"),
        assignment: assignment.as_deref(),
        only_running: live.is_some(),
        with_unclaimed: true,
    };
    let (all, snapshot) = (sessions::list(&call.store, &filter)?, call.snapshot()?);
    ok(&Sessions { sessions: all.into_iter().map(|it| describe(&snapshot, it)).collect() })
}

fn describe(snapshot: &Snapshot, Listed { summary, liveness }: Listed) -> Session {
    let entry = summary.mission_slug.as_ref().and_then(|slug| snapshot.get(slug));
    let work = entry.and_then(|entry| entry.mission.assignment(summary.assignment_slug.as_ref()?));
    Session {
        assignment_title: work.map(|work| work.title.clone()),
        liveness: liveness.into(),
        last_seen: summary.last_seen.map(Time),
        last_call: summary.last_call.map(ToolCall::from),
        denials: summary.denials.into_iter().map(ToolCall::from).collect(),
        id: summary.session_id,
        mission_slug: summary.mission_slug,
        assignment_slug: summary.assignment_slug,
        agent: summary.agent,
        started: summary.started,
        ended: summary.ended.map(Time),
        status: summary.status,
        path: summary.path,
        description: summary.description,
    }
}
