//! What sessions did, from their journals: across the store, or for one assignment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::hosts::Host;
use crate::model::layout::AssignmentDir;
use crate::model::verdict::Verdict;
use crate::store::claims::Claim;
use crate::store::sessions::journal::{AFTER_TOOL, Entry};
use crate::store::sessions::{Liveness, Session};
use crate::store::state::StateDir;
use crate::sys::files;
use crate::sys::time::Timestamp;

/// One session's part in an assignment.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stint {
    pub session_id: String,
    pub host: Option<Host>,
    pub liveness: Liveness,
    /// The time of the session's first journalled call under the claim.
    pub first_call: Option<Timestamp>,
    pub last_call: Option<Timestamp>,
    pub calls: usize,
    /// The paths that the session touched, relative to the workspace if they are in it. The store's
    /// files and temporary ones are left out.
    pub touched: BTreeSet<PathBuf>,
    pub denials: Vec<Entry>,
}

/// Lists a stint for each session that has held the assignment, oldest first.
pub fn stints(state: &StateDir, dir: &AssignmentDir) -> Vec<Stint> {
    let claim = state.last_claim(dir);
    let Some(claim) = claim else { return Vec::new() };
    claim.sessions().map(|id| stint(&state.session(id), &claim)).collect()
}

/// Lists what the session has changed since it last started, or returns `None` if it has made no
/// call since.
pub fn touched_lately(session: &Session, claim: &Claim) -> Option<BTreeSet<PathBuf>> {
    let name = claim.assignment.to_string();
    let done = format!("\"event\":\"{AFTER_TOOL}");
    let mut touched = None;
    let mut seen = BTreeSet::new();
    session.read_back(|line| {
        if line.contains(&done) && line.contains(&name) {
            let touched = touched.get_or_insert_with(BTreeSet::new);
            // Most lines name no path, or paths that were named before, and need no parsing.
            if let Some((_, paths)) = line.split_once("\"paths\":")
                && seen.insert(paths.to_owned())
                && let Ok(entry) = serde_json::from_str::<Entry>(line)
            {
                touched.extend(touched_in(claim, &entry));
            }
        }
        !line.contains("\"event\":\"SessionEnd\"")
    });
    touched
}

/// Under several claims, a path outside this one's workspace is another's.
fn touched_in<'a>(claim: &'a Claim, entry: &'a Entry) -> impl Iterator<Item = PathBuf> + 'a {
    let paths = entry.paths.iter().map(Path::new);
    paths
        .filter(|path| entry.claims.len() == 1 || path.starts_with(&claim.workspace))
        .filter_map(|path| shown(claim, path))
}

fn shown(claim: &Claim, path: &Path) -> Option<PathBuf> {
    let is_in = |root: &Path| path.starts_with(root) && !claim.workspace.starts_with(root);
    let shown = match path.strip_prefix(&claim.workspace) {
        _ if is_in(&claim.assignment.mission.parent) => None,
        Ok(inside) => Some(inside).filter(|inside| !inside.as_os_str().is_empty()),
        Err(_) => {
            Some(path).filter(|path| !path.starts_with("/tmp") && !path.starts_with("/private/tmp"))
        }
    };
    shown.map(Path::to_owned)
}

fn stint(session: &Session, claim: &Claim) -> Stint {
    let name = claim.assignment.to_string();
    let mut entries = session.read_journal();
    entries.retain(|entry| entry.claims.contains(&name));
    let done = entries.iter().filter(|entry| entry.event.starts_with(AFTER_TOOL));
    Stint {
        session_id: session.id().to_owned(),
        host: session.presence().and_then(|presence| presence.host),
        liveness: session.liveness(claim.grabbed_at),
        first_call: entries.first().map(|entry| entry.at),
        last_call: entries.last().map(|entry| entry.at),
        calls: done.clone().count(),
        touched: done.flat_map(|entry| touched_in(claim, entry)).collect(),
        denials: entries
            .iter()
            .filter(|entry| entry.verdict == Some(Verdict::Deny))
            .cloned()
            .collect(),
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub session_id: String,
    #[serde(flatten)]
    pub entry: Entry,
}

/// Lists the latest `limit` entries that are `wanted`, oldest first. Journals that have been silent
/// since `since` are not read.
pub fn latest(
    state: &StateDir,
    limit: usize,
    since: Timestamp,
    wanted: impl Fn(&Line) -> bool,
) -> Vec<Line> {
    // A session's folder need not have its id for a name, so that is read only for those shown.
    let names = files::names_in(&state.path("sessions")).unwrap_or_default();
    let sessions = names.iter().map(|name| state.session(name));
    let mut sessions: Vec<_> =
        sessions.filter_map(|session| Some((session.last_call()?, session))).collect();
    sessions.sort_by_key(|(last_call, _)| std::cmp::Reverse(*last_call));
    let mut lines: Vec<Line> = Vec::new();
    for (last_call, session) in sessions {
        let is_full =
            lines.len() == limit && lines.first().is_none_or(|oldest| oldest.entry.at > last_call);
        if is_full || last_call < since {
            break;
        }
        let Some(known) = session.presence() else { continue };
        let line = |entry| Line { session_id: known.id.clone(), entry };
        lines.extend(session.read_journal().into_iter().map(line).filter(&wanted));
        lines.sort_by_key(|line| line.entry.at);
        lines.drain(..lines.len().saturating_sub(limit));
    }
    lines
}
