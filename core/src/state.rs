//! `state/` in the store: claims, sessions and journals. It belongs to this machine, so it keeps
//! itself out of git.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::env::Env;
use crate::error::{IoContext, Result};
use crate::{files, platform};

/// The version of every record under `state/`.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct State {
    root: PathBuf,
}

impl State {
    pub fn new(env: &Env) -> Self {
        Self { root: env.store_root() }
    }

    /// The store's own folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        let mut path = self.root.join("state");
        path.push(name);
        path
    }

    /// Creates a folder under `state/`, but never the store itself.
    pub(crate) fn ensure(&self, dir: &Path) -> Result<()> {
        let mut created = platform::create_private_dir(dir);
        let parent = dir.parent().filter(|parent| *parent != self.root);
        if let (Err(error), Some(parent)) = (&created, parent)
            && error.kind() == ErrorKind::NotFound
        {
            self.ensure(parent)?;
            created = platform::create_private_dir(dir);
        }
        match created {
            Ok(()) if parent.is_none() => files::write(&dir.join(".gitignore"), "*\n"),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            other => other.cannot("create", dir),
        }
    }
}
