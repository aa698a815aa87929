//! Notes of steps that have several parts, so that a kill leaves nothing half done for long.
//!
//! A command writes its intent before the first part, and removes it after the last. It holds the
//! note's lock meanwhile, so a note that nobody holds is for the next command to finish.

use std::fs::File;
use std::io::Write;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{IoContext, Optional, Result};
use crate::store::{PathBuf, StateDir};
use crate::sys::{files, platform};

pub struct Intent {
    path: PathBuf,
    _lock: File,
}

fn dir(state: &StateDir) -> PathBuf {
    state.path("intents")
}

/// Says in one look whether there may be anything to finish.
pub fn any(state: &StateDir) -> bool {
    files::names_in(&dir(state)).is_ok_and(|names| !names.is_empty())
}

impl Intent {
    pub fn begin(state: &StateDir, step: &impl Serialize) -> Result<Self> {
        files::create_dirs(state.root())?;
        state.ensure(&dir(state))?;
        let path = dir(state).join(format!("{}.json", uuid::Uuid::new_v4()));
        let text = files::to_json(&path, step)?;
        // The note is locked and on the disk before it has a name that anyone would look at.
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(dir(state))?;
            file.as_file().lock()?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_data()?;
            file.persist(&path).map_err(|failure| failure.error)
        };
        Ok(Self { _lock: write().cannot("write", &path)?, path })
    }

    /// Takes over the notes that killed commands left.
    pub fn abandoned<T: DeserializeOwned>(state: &StateDir) -> Vec<(Self, Result<T>)> {
        let take = |name: String| {
            let path = dir(state).join(name);
            let lock = platform::open_without_blocking(&path).ok()?;
            lock.try_lock().ok()?;
            let step = files::read_json(&path).optional().transpose()?;
            Some((Self { path, _lock: lock }, step))
        };
        files::names_in(&dir(state)).unwrap_or_default().into_iter().filter_map(take).collect()
    }

    pub fn finish(self) -> Result<()> {
        files::remove(&self.path)
    }
}
