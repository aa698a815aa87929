//! One merge at a time in each repository.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::landing::Landing;
use super::trial;
use crate::error::{IoContext, Optional, Result};
use crate::ops::recovery::Step;
use crate::store::Store;
use crate::store::intents::Intent;
use crate::sys::files;
use crate::sys::files::{Lock, LockWait};
use crate::sys::git::{Git, Repository};

/// A git that has outlived its killed command is usually done within this time.
const WAIT_TO_SETTLE: LockWait = LockWait::UpTo(Duration::from_secs(1));

/// The turn to merge in a repository.
pub struct Queue {
    pub repository: Repository,
    lock: Lock,
    /// This leads the next command here if this one is killed.
    intent: Option<Intent>,
}

fn folder(repository: &Repository) -> PathBuf {
    repository.common_dir.join("syntaur-merge")
}

impl Queue {
    pub fn enter(store: &Store, repository: Repository) -> Result<Self> {
        let mut queue = Self::take(store, repository, store.lock_wait)?;
        queue.intent =
            Some(Intent::begin(&store.state, &Step::Merge(queue.repository.root.clone()))?);
        Ok(queue)
    }

    /// Waits for the turn, and settles what a killed holder left.
    fn take(store: &Store, repository: Repository, wait: LockWait) -> Result<Self> {
        files::create_dirs(&folder(&repository))?;
        let queue =
            Self { lock: Lock::acquire(&folder(&repository), wait)?, repository, intent: None };
        trial::remove_worktree(&queue.repository)?;
        if let Some(landing) = files::read_json::<Landing>(&queue.note()).optional()? {
            landing.recover(&store.as_the_user()?, &queue)?;
        }
        Ok(queue)
    }

    /// Returns the file that says which merge is being landed.
    pub fn note(&self) -> PathBuf {
        folder(&self.repository).join("landing.json")
    }

    /// Prepares a git command that keeps the turn even if this process is killed.
    pub fn git(&self, dir: &Path) -> Result<Git> {
        let lock: File = self.lock.shared_handle().cannot("lock", &folder(&self.repository))?;
        Ok(Git::acting(dir).holding(lock))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Some(intent) = self.intent.take().filter(|_| !self.note().exists()) {
            let _ = intent.finish();
        }
    }
}

/// Finishes or takes back the merge that a killed command was making.
pub(crate) fn settle(store: &Store, root: &Path) -> Result<()> {
    Repository::at(root)
        .map_or(Ok(()), |repository| Queue::take(store, repository, WAIT_TO_SETTLE).map(drop))
}
