//! Where sessions were started, read once for a command that asks about many folders.

use std::path::Path;
use std::sync::PoisonError;

use crate::error::Result;
use crate::store::Store;
use crate::sys::files;
use crate::sys::paths::{ResolvedPath, Resolver};

#[derive(Default)]
pub struct Starts {
    /// How the folder of sessions looked when they were read.
    stamp: Option<String>,
    all: Vec<(String, ResolvedPath)>,
}

impl Store {
    /// Gives the ids of the sessions that were started at or below the resolved `folder`.
    pub(crate) fn sessions_started_in(&self, folder: &Path) -> Result<Vec<String>> {
        let mut known = self.starts.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = files::stamp(&self.state.path("sessions"));
        if known.stamp != stamp {
            let resolver = Resolver::default();
            let all = self
                .state
                .presences()?
                .into_iter()
                .map(|it| (it.id, resolver.resolve(&it.start_dir)));
            *known = Starts { stamp, all: all.collect() };
        }
        Ok(known
            .all
            .iter()
            .filter(|(_, dir)| dir.starts_with(folder))
            .map(|(id, _)| id.clone())
            .collect())
    }
}
