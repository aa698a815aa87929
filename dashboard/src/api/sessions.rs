//! Agent sessions: the rows of syntaur.db, with what each was last seen doing.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};
use syntaur_core::model::verdict::Verdict;
use syntaur_core::store::sessions::table::{Row, Table};
use syntaur_core::store::sessions::{self, Liveness, Presence, journal};
use syntaur_core::sys::time;
use ts_rs::TS;

use super::common::{Pulse, Time};
use crate::call::{Call, Reply, ok};
use crate::index::Snapshot;

/// How much of a journal's end to read, which is enough for its last few lines.
const TAIL_BYTES: u64 = 8 << 10;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Sessions {
    #[serde(rename = "sessions")]
    all: Vec<Session>,
    /// Running sessions that hold no claim, and so have no row.
    unclaimed: Vec<Session>,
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
    ended: Option<String>,
    status: String,
    path: Option<String>,
    description: Option<String>,
    liveness: Pulse,
    last_seen: Option<Time>,
    last_call: Option<LastCall>,
}

#[derive(Serialize, TS)]
struct LastCall {
    tool: String,
    /// The first path or program that it named.
    subject: Option<String>,
    denied: bool,
}

#[derive(Deserialize)]
struct Filter {
    assignment: Option<String>,
    /// If this is given, only the sessions that have not ended are listed.
    live: Option<String>,
}

pub fn list(call: &Call) -> Reply {
    let filter: Filter = call.query()?;
    let store = &call.store;
    let snapshot = call.snapshot()?;
    let mut rows = Vec::new();
    if let Some(table) = Table::open_existing(&store.state, store.lock_wait)? {
        store.or_warn(table.stop_abandoned());
        rows = if filter.live.is_some() { table.active()? } else { table.all()? };
    }
    let mission = call.param("name");
    let has_row = |id: &str| rows.iter().any(|row| row.is_active() && row.session_id == id);
    let others = if mission.is_none() { store.state.presences()? } else { Vec::new() };
    let others = others.into_iter().filter(|known| known.ended.is_none() && !has_row(&known.id));
    let unclaimed = others.filter_map(|known| of_presence(call, known)).collect();
    rows.retain(|row| {
        mission.is_none_or(|slug| row.mission_slug.as_deref() == Some(slug))
            && (filter.assignment.is_none() || row.assignment_slug == filter.assignment)
    });
    let all = rows.into_iter().map(|row| of_row(call, &snapshot, row)).collect();
    ok(&Sessions { all, unclaimed })
}

fn of_row(call: &Call, snapshot: &Snapshot, row: Row) -> Session {
    let session = call.store.state.session(&row.session_id);
    let liveness = row.liveness(&call.store.state);
    let entry = row.mission_slug.as_ref().and_then(|slug| snapshot.get(slug));
    let work = entry.and_then(|entry| entry.mission.assignment(row.assignment_slug.as_ref()?));
    Session {
        assignment_title: work.map(|work| work.title.clone()),
        liveness: liveness.into(),
        last_seen: session.last_call().map(time::whole_seconds).map(Time),
        last_call: row.is_active().then(|| last_call(&session)).flatten(),
        id: row.session_id,
        mission_slug: row.mission_slug,
        assignment_slug: row.assignment_slug,
        agent: row.agent,
        started: Some(row.started),
        ended: row.ended,
        status: row.status,
        path: row.path,
        description: row.description,
    }
}

fn of_presence(call: &Call, known: Presence) -> Option<Session> {
    let session = call.store.state.session(&known.id);
    let seen = session.last_call()?;
    let liveness = session.liveness(seen);
    // A session whose process cannot be seen is only known to be there while it makes calls.
    if liveness != Liveness::Live && known.has_ended() != Some(false) {
        return None;
    }
    Some(Session {
        mission_slug: None,
        assignment_slug: None,
        assignment_title: None,
        agent: known.host.map_or("agent", |host| host.id()).to_owned(),
        started: None,
        ended: None,
        status: "active".to_owned(),
        path: Some(known.start_dir.display().to_string()),
        description: None,
        liveness: liveness.into(),
        last_seen: Some(Time(time::whole_seconds(seen))),
        last_call: last_call(&session),
        id: known.id,
    })
}

/// Only the journal's end is read, since this is asked again at every tool call of every agent.
fn last_call(session: &sessions::Session) -> Option<LastCall> {
    let [_, current] = session.journal_files();
    let size = current.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let mut file = File::open(current).ok()?;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let lines = tail.rsplit(|byte| *byte == b'\n');
    let mut entries = lines.filter_map(|line| serde_json::from_slice::<journal::Entry>(line).ok());
    let entry = entries.find(|entry| entry.verdict.is_some() && entry.tool.is_some())?;
    Some(LastCall {
        tool: entry.tool?,
        subject: entry.paths.into_iter().chain(entry.programs).next(),
        denied: entry.verdict == Some(Verdict::Deny),
    })
}
