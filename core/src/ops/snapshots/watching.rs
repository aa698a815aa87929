//! Taking snapshots off the hook's path.
//!
//! After a call that may have changed a workspace, the hook adds a line to that work's list of
//! requests. Whoever holds the list's lock serves it, so one process serves a burst of calls.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Series;
use crate::error::{IoContext, Result};
use crate::model::layout::AssignmentDir;
use crate::ops::overlap;
use crate::store::state::StateDir;
use crate::store::{Store, repositories};
use crate::sys::{git, platform};

pub struct Requests(File);

fn path(state: &StateDir, work: &AssignmentDir) -> PathBuf {
    state.path("snapshot-requests").join(work.record_name())
}

impl Requests {
    /// Adds a request, with the name of the tool or the event that it follows.
    pub fn add(state: &StateDir, work: &AssignmentDir, cause: &str) -> Result<Self> {
        let path = path(state, work);
        let open = || platform::open_private_queue(&path).cannot("write", &path);
        let mut file = open()
            .or_else(|_| state.ensure(path.parent().unwrap_or(&path)).and_then(|()| open()))?;
        file.write_all(format!("{cause}\n").as_bytes()).cannot("write", &path)?;
        Ok(Self(file))
    }

    /// Opens the list, if anything has ever been asked for.
    pub fn of(state: &StateDir, work: &AssignmentDir) -> Option<Self> {
        let path = path(state, work);
        path.exists().then(|| platform::open_private_queue(&path).ok().map(Self))?
    }

    /// Takes over the list that the hook locked and passed on.
    pub fn passed_on(locked: File) -> Self {
        Self(locked)
    }

    /// Takes the lock if nobody is serving the list. Waits up to `time` for that.
    pub fn take_turn(&self, time: Duration) -> bool {
        let deadline = Instant::now() + time;
        while self.0.try_lock().is_err() {
            if Instant::now() >= deadline {
                return false;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        true
    }

    /// Gives up the turn, unless there are requests. One that was added just before it was given up
    /// found the lock taken, so the list is looked at again after that.
    pub fn keeps_turn(&self) -> bool {
        let has_requests = || self.0.metadata().is_ok_and(|list| list.len() > 0);
        has_requests()
            || self.0.unlock().is_ok() && has_requests() && self.take_turn(Duration::ZERO)
    }

    pub fn into_file(self) -> File {
        self.0
    }

    /// Serves the requests until none is left. The caller has the turn.
    pub fn serve(mut self, store: &Store, work: &AssignmentDir, workspace: &Path) -> Result<()> {
        let mut outcome = Ok(());
        while self.keeps_turn() {
            let mut causes = String::new();
            let mut empty = || {
                self.0
                    .rewind()
                    .and_then(|()| self.0.read_to_string(&mut causes))
                    .and_then(|_| self.0.set_len(0))
            };
            empty().cannot("read", &path(&store.state, work))?;
            outcome = look(store, work, workspace, causes.lines().last().unwrap_or_default());
        }
        outcome
    }
}

/// Takes a snapshot, and tells of the files in it that other work has changed too.
pub fn look(store: &Store, dir: &AssignmentDir, workspace: &Path, cause: &str) -> Result<()> {
    let Some(checkout) = repositories::checkout_at(store, workspace) else { return Ok(()) };
    let take = || {
        let mut series = Series::open(store, dir, &checkout)?;
        let snapshot = series.take(cause)?;
        series.mark_start(&snapshot)?;
        let seen = series.last_seen();
        if seen.as_ref() == Some(&snapshot.tree) {
            return Ok(());
        }
        series.note_as_seen(&snapshot)?;
        overlap::report(store, dir, &series.inspector, seen.as_deref(), &snapshot.commit)
    };
    // A file may vanish while git reads it, and so may the whole worktree.
    take()
        .or_else(|_| take())
        .or_else(|error| if git::holds_git(&checkout.top) { Err(error) } else { Ok(()) })
}
