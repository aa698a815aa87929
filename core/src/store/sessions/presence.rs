//! A session's folder in the store, and whether the session is still there.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{IoContext, Result};
use crate::format::names;
use crate::hosts::Host;
use crate::store::state::{FORMAT_VERSION, StateDir};
use crate::sys::files::{self, Batch};
use crate::sys::platform::Process;
use crate::sys::time::{self, SignedDuration, Timestamp};

const QUIET_AFTER: SignedDuration = SignedDuration::from_mins(30);
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const SWEPT_EVERY: SignedDuration = SignedDuration::from_hours(24);
const PRESENCE: &str = "session.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Liveness {
    Live,
    Quiet,
    Ended,
}

/// What is known of a session from its start and its end.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Presence {
    pub version: u32,
    pub id: String,
    pub host: Option<Host>,
    pub start_dir: PathBuf,
    pub process: Option<Process>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<PathBuf>,
    pub ended: Option<Timestamp>,
    /// Whether the session ended only to go on under a new id, as after `/clear`.
    #[serde(default)]
    pub cleared: bool,
    /// After a clear or a fork under a claim, the session with which the conversation began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    /// Whether it is a fork whose transcript does not show yet which session it came from.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unplaced_fork: bool,
}

impl Presence {
    pub fn new(id: &str, host: Option<Host>, start_dir: &Path, process: Option<Process>) -> Self {
        let (id, start_dir) = (id.to_owned(), start_dir.to_owned());
        Self {
            version: FORMAT_VERSION,
            id,
            host,
            start_dir,
            process,
            transcript: None,
            ended: None,
            cleared: false,
            follows: None,
            is_unplaced_fork: false,
        }
    }

    /// Says whether the session has ended. Returns `None` if no end is recorded and its process
    /// cannot be seen from here.
    pub fn has_ended(&self) -> Option<bool> {
        if self.ended.is_some() { Some(true) } else { Some(!self.process.as_ref()?.is_running()?) }
    }
}

#[derive(Clone, Debug)]
pub struct Session {
    id: String,
    pub(crate) state: StateDir,
    pub(crate) dir: PathBuf,
}

impl StateDir {
    pub fn session(&self, id: &str) -> Session {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        let mut dir = self.path("sessions");
        if (1..=100).contains(&id.len()) && id.bytes().all(is_plain) {
            dir.push(id);
        } else {
            dir.push(names::fingerprint(id.as_bytes()));
        }
        Session { id: id.to_owned(), state: self.clone(), dir }
    }

    /// Lists every session that has been recorded and not yet swept away.
    pub fn presences(&self) -> Result<Vec<Presence>> {
        let sessions = self.path("sessions");
        let read = |name: &String| files::read_json(&sessions.join(name).join(PRESENCE)).ok();
        Ok(files::names_in(&sessions)?.iter().filter_map(read).collect())
    }

    /// At most once a day, forgets the sessions that have been silent for 30 days, and the copies
    /// of text that are as old. A session that still holds a claim loses only its journal.
    pub fn sweep_sessions(&self) -> Result<()> {
        let (sessions, stamp) = (self.path("sessions"), self.path("swept"));
        let is_older =
            |path: &Path, age| time::modified(path).is_none_or(|at| time::since(at) > age);
        if !is_older(&stamp, SWEPT_EVERY) || !sessions.symlink_metadata().is_ok_and(|m| m.is_dir())
        {
            return Ok(());
        }
        let mut batch = Batch::default();
        batch.generated(&stamp, "")?;
        batch.commit()?;
        for folder in
            ["changes", "replaced", "snapshot-requests", "git-answers"].map(|name| self.path(name))
        {
            let names = if folder.is_symlink() { Vec::new() } else { files::names_in(&folder)? };
            for path in names.iter().map(|name| folder.join(name)) {
                if is_older(&path, KEPT_FOR) {
                    files::remove(&path)?;
                }
            }
        }
        for name in files::names_in(&sessions)? {
            let session = self.session(&name);
            let journals = session.journal_files();
            if !is_older(&session.dir, KEPT_FOR) || !is_older(&journals[1], KEPT_FOR) {
                continue;
            }
            if session.claimed_keys().iter().any(|key| self.claim_path(key).exists()) {
                journals.iter().try_for_each(|journal| files::remove(journal))?;
            } else {
                crate::store::usage::forget(&session)?;
                fs::remove_dir_all(&session.dir).cannot("remove", &session.dir)?;
            }
        }
        Ok(())
    }
}

impl Session {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn presence(&self) -> Option<Presence> {
        files::read_json(&self.dir.join(PRESENCE)).ok()
    }

    pub fn record(&self, presence: &Presence) -> Result<()> {
        self.state.ensure(&self.dir)?;
        let mut batch = Batch::default();
        batch.json(&self.dir.join(PRESENCE), presence)?;
        batch.commit()
    }

    /// Returns when the hook last saw the session, or `None` if it never has.
    pub fn last_call(&self) -> Option<Timestamp> {
        self.journal_files().iter().rev().find_map(|journal| time::modified(journal))
    }

    /// Says whether the session is live, quiet or ended. `otherwise` stands in for the last call of
    /// a session that has no journal.
    pub fn liveness(&self, otherwise: Timestamp) -> Liveness {
        if self.presence().and_then(|presence| presence.has_ended()) == Some(true) {
            Liveness::Ended
        } else if time::since(self.last_call().unwrap_or(otherwise)) > QUIET_AFTER {
            Liveness::Quiet
        } else {
            Liveness::Live
        }
    }
}
