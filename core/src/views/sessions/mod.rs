//! Every session, once each. Its row in syntaur.db says what it worked on, and closes when that work
//! ends; whether the session itself goes on is known from its process and its journal.

mod calls;

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

pub use self::calls::ToolCall;
use crate::error::Result;
use crate::store::Store;
use crate::store::sessions::table::{Row, Table};
use crate::store::sessions::{Liveness, Presence};
use crate::sys::time::{self, SignedDuration, Timestamp};

/// The journal of a session that ended longer ago than this is not read.
const CALLS_SHOWN_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Debug, Default)]
pub struct Filter<'a> {
    pub mission: Option<&'a str>,
    pub assignment: Option<&'a str>,
    /// Whether to leave out the sessions that have ended.
    pub only_running: bool,
    /// Whether to list the sessions that never held a claim, too.
    pub with_unclaimed: bool,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub session_id: String,
    pub mission_slug: Option<String>,
    pub assignment_slug: Option<String>,
    pub agent: String,
    pub started: Option<String>,
    /// When the session ended. For one that was killed, this is when it was last heard from.
    pub ended: Option<Timestamp>,
    /// How its part in the work stands: `active`, `completed` or `stopped`, or else `unclaimed`.
    pub status: String,
    pub path: Option<String>,
    pub description: Option<String>,
    pub last_seen: Option<Timestamp>,
    pub last_call: Option<ToolCall>,
    /// The newest comes first.
    pub denials: Vec<ToolCall>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub summary: Summary,
    pub liveness: Liveness,
}

/// Lists the sessions that have a row, newest first, and then the others.
pub fn list(store: &Store, filter: &Filter) -> Result<Vec<Listed>> {
    let mut rows = Vec::new();
    if let Some(table) = Table::open_existing(&store.state, store.lock_wait)? {
        store.or_warn(table.stop_abandoned());
        rows = table.all()?;
    }
    let known = store.or_warn(store.state.presences()).unwrap_or_default().into_iter();
    let mut presences: HashMap<_, _> = known.map(|it| (it.id.clone(), it)).collect();
    let mut all = Vec::new();
    for row in rows {
        let presence = presences.remove(&row.session_id);
        all.push(of_row(store, row, presence.as_ref()));
    }
    if filter.with_unclaimed {
        let mut others: Vec<_> = presences.values().map(|it| of_presence(store, it)).collect();
        others.sort_by_key(|it| (Reverse(it.summary.ended), it.summary.session_id.clone()));
        all.extend(others);
    }
    all.retain(|listed| filter.accepts(listed));
    for Listed { summary, liveness } in &mut all {
        let is_recent = summary.ended.is_some_and(|at| time::since(at) < CALLS_SHOWN_FOR);
        if *liveness != Liveness::Ended || is_recent {
            let session = store.state.session(&summary.session_id);
            (summary.last_call, summary.denials) = calls::latest(&session);
        }
    }
    Ok(all)
}

impl Filter<'_> {
    fn accepts(&self, Listed { summary, liveness }: &Listed) -> bool {
        self.mission.is_none_or(|slug| summary.mission_slug.as_deref() == Some(slug))
            && self.assignment.is_none_or(|slug| summary.assignment_slug.as_deref() == Some(slug))
            && !(self.only_running && *liveness == Liveness::Ended)
    }
}

fn of_presence(store: &Store, known: &Presence) -> Listed {
    let session = store.state.session(&known.id);
    let last_seen = session.last_call().map(time::whole_seconds);
    let is_recent = || session.liveness(Timestamp::default()) == Liveness::Live;
    let liveness = match known.has_ended() {
        Some(false) => session.liveness(time::now()),
        // A session whose process cannot be seen is only known to be there while it makes calls.
        None if is_recent() => Liveness::Live,
        Some(true) | None => Liveness::Ended,
    };
    let summary = Summary {
        session_id: known.id.clone(),
        agent: known.host.map_or("agent", |host| host.id()).to_owned(),
        ended: known.ended.or(last_seen).filter(|_| liveness == Liveness::Ended),
        status: "unclaimed".to_owned(),
        path: Some(known.start_dir.display().to_string()),
        last_seen,
        ..Summary::default()
    };
    Listed { summary, liveness }
}

fn of_row(store: &Store, row: Row, presence: Option<&Presence>) -> Listed {
    let itself = presence.map(|known| of_presence(store, known));
    let liveness = match &itself {
        Some(itself) if !row.is_active() => itself.liveness,
        _ => row.liveness(&store.state),
    };
    let (ended, last_seen) = itself.map(|it| (it.summary.ended, it.summary.last_seen)).unzip();
    let closed = || time::parse(row.ended.as_deref()?);
    let summary = Summary {
        ended: ended.flatten().or_else(closed).filter(|_| liveness == Liveness::Ended),
        last_seen: last_seen.flatten(),
        session_id: row.session_id,
        mission_slug: row.mission_slug,
        assignment_slug: row.assignment_slug,
        agent: row.agent,
        started: Some(row.started),
        status: row.status,
        path: row.path,
        description: row.description,
        ..Summary::default()
    };
    Listed { summary, liveness }
}
