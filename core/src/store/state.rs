//! `state/` in the store: claims, sessions and journals. It belongs to this machine, so it keeps
//! itself out of git.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{IoContext, Result};
use crate::sys::env::Env;
use crate::sys::files::NewFolder;
use crate::sys::platform::{self, Access};

/// The version of every record under `state/`.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct StateDir {
    root: PathBuf,
}

impl StateDir {
    pub fn new(env: &Env) -> Self {
        Self { root: env.store_root() }
    }

    /// Returns the store's own folder.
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
        let Some(parent) = dir.parent().filter(|parent| *parent != self.root) else {
            return create_own_folder(dir);
        };
        let mut created = platform::create_private_dir(dir);
        if created.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            self.ensure(parent)?;
            created = platform::create_private_dir(dir);
        }
        match created {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            other => other.cannot("create", dir),
        }
    }
}

/// `state/` appears together with the rule that keeps it out of git.
fn create_own_folder(dir: &Path) -> Result<()> {
    if dir.is_dir() {
        return Ok(());
    }
    dir.parent().unwrap_or(dir).metadata().cannot("create", dir)?;
    let create = || {
        let folder = NewFolder::new(dir)?;
        std::fs::set_permissions(folder.path(), Access::PrivateFolder.permissions())
            .cannot("create", dir)?;
        folder.add(".gitignore", b"*\n", Access::Normal)?;
        folder.publish()
    };
    // Another command may have been quicker.
    create().or_else(|error| if dir.is_dir() { Ok(()) } else { Err(error) })
}
