//! The folder in which events wait until each of their routes has taken them.
//!
//! A sandboxed CLI has no network, so whoever sees an event only queues it. The queue holds facts
//! alone: where they go is decided from hooks.yaml when they are delivered.

mod backoff;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub use self::backoff::{Backoff, RETRIED_FOR};
use crate::error::Result;
use crate::hosts::installed_cli;
use crate::model::event::Event;
use crate::policy::Policy;
use crate::store::queue;
use crate::store::state::StateDir;
use crate::sys::env::Env;
use crate::sys::files::{self, Lock, LockWait};
use crate::sys::process::Program;
use crate::sys::time::Timestamp;

/// The `syntaur` command that empties the queue.
pub const DELIVER: &str = "deliver";
const MAX_QUEUED: usize = 200;
/// A delivery waits this long for events that are not yet due. A later hook starts another.
const LONGEST_STAY: Duration = Duration::from_mins(15);
/// A delivery that is waiting holds the lock, so it has to look out for new events.
const LOOK_EVERY: Duration = Duration::from_millis(100);

#[derive(Debug, Serialize, Deserialize)]
pub struct Queued {
    #[serde(flatten)]
    pub event: Event,
    /// The one route that still lacks the event, if the others have had it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
}

/// A route that is to be offered an event again.
pub struct Retry {
    pub route: String,
    pub due: Timestamp,
}

pub struct Outbox<'a> {
    state: &'a StateDir,
    /// The folder exists only while something is in it, so one look tells whether anything waits.
    dir: PathBuf,
}

impl<'a> Outbox<'a> {
    pub fn new(state: &'a StateDir) -> Self {
        Self { state, dir: state.path("outbox") }
    }

    /// Queues the event if any route takes it, and returns whether it did.
    pub fn add(&self, policy: &Policy, event: Event) -> Result<bool> {
        if !policy.trusted(|settings| &settings.notify).any(|route| route.takes(event.event))
            || !self.state.root().is_dir()
        {
            return Ok(false);
        }
        let queued = Queued { event: Event { project: policy.root.clone(), ..event }, route: None };
        // A delivery may have removed the folder in between.
        self.put(&queued, Timestamp::now()).or_else(|_| self.put(&queued, Timestamp::now()))?;
        self.drop_overflow()?;
        Ok(true)
    }

    fn put(&self, queued: &Queued, due: Timestamp) -> Result<()> {
        queue::add(self.state, &self.dir, &files::to_json(&self.dir, queued)?, due)
    }

    fn drop_overflow(&self) -> Result<()> {
        let mut names = queue::names_in(&self.dir);
        if names.len() <= MAX_QUEUED {
            return Ok(());
        }
        let event_time = |name: &String| {
            files::read_json::<Queued>(&self.dir.join(name)).ok().map(|queued| queued.event.at)
        };
        names.sort_by_cached_key(event_time);
        self.state.record_failure("notify", "the queue was full, so its oldest event was dropped");
        names.iter().rev().skip(MAX_QUEUED).try_for_each(|name| files::remove(&self.dir.join(name)))
    }

    /// Locks the queue. Returns `None` if nothing waits, or another process has the lock. What is
    /// here gets deleted, so a link that an agent put in its place is not followed.
    fn lock(&self, lock_wait: Duration) -> Option<Lock> {
        self.dir.symlink_metadata().ok().filter(fs::Metadata::is_dir)?;
        Lock::acquire(&self.dir, LockWait::UpTo(lock_wait)).ok()
    }

    /// Starts the CLI, detached, unless nothing waits or a delivery is under way.
    pub fn start_delivery(&self, env: &Env) -> Result<()> {
        if self.lock(Duration::ZERO).is_none() {
            return Ok(());
        }
        Program::new(installed_cli(env)).arg(DELIVER).dir(Path::new("/")).detach()
    }

    /// Hands each event to `deliver` when it is due, unless another process is at it. An event
    /// leaves the queue only afterwards, so a kill may repeat it but cannot lose it.
    pub fn drain(&self, mut deliver: impl FnMut(&Queued) -> Vec<Retry>) -> Result<()> {
        // A hook that is only looking holds the lock for an instant.
        let Some(_lock) = self.lock(Duration::from_millis(200)) else { return Ok(()) };
        let started = Instant::now();
        while let Some(name) = queue::names_in(&self.dir).first() {
            if !queue::is_due(name) {
                if started.elapsed() > LONGEST_STAY {
                    return Ok(());
                }
                std::thread::sleep(LOOK_EVERY);
                continue;
            }
            let path = self.dir.join(name);
            match files::read_json(&path) {
                Ok(queued) => {
                    for Retry { route, due } in deliver(&queued) {
                        self.put(&Queued { event: queued.event.clone(), route: Some(route) }, due)?;
                    }
                }
                Err(error) => self.state.record_failure("notify", &error.to_string()),
            }
            files::remove(&path)?;
        }
        let _ = fs::remove_dir(&self.dir);
        Ok(())
    }
}
