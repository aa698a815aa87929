//! The process's surroundings, read once in `main` and passed in.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::sys::paths;

#[derive(Clone, Debug)]
pub struct Env {
    pub home: PathBuf,
    pub cwd: PathBuf,
    vars: Arc<Vec<(OsString, OsString)>>,
}

impl Env {
    pub fn from_process() -> Result<Self> {
        let home = std::env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
            Error::refused("cannot find the home directory", "set HOME to an absolute path")
        })?;
        // A deleted working directory must not cost the hook its verdict.
        let cwd = std::env::current_dir().unwrap_or_else(|_| PathBuf::from("/"));
        Ok(Self::new(home, cwd, std::env::vars_os().collect()))
    }

    pub fn new(home: PathBuf, cwd: PathBuf, vars: Vec<(OsString, OsString)>) -> Self {
        Self { home, cwd, vars: vars.into() }
    }

    /// Returns a variable's value, unless it is unset or empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.var_os(name)?.to_str()
    }

    pub fn var_os(&self, name: &str) -> Option<&OsStr> {
        let (_, value) = self.vars.iter().find(|(key, _)| key == name)?;
        Some(value.as_os_str()).filter(|value| !value.is_empty())
    }

    /// Reads a variable as a path, and makes that absolute.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.var_os(name).map(|value| self.absolute(Path::new(value)))
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.cwd.join(paths::expand_home(path, &self.home))
    }

    pub fn store_root(&self) -> PathBuf {
        self.path("SYNTAUR_HOME").unwrap_or_else(|| self.home.join(crate::PROJECT_DIR))
    }

    pub fn config_home(&self) -> PathBuf {
        self.path("XDG_CONFIG_HOME").unwrap_or_else(|| self.home.join(".config"))
    }

    pub fn user(&self) -> &str {
        self.var("USER").or_else(|| self.var("LOGNAME")).unwrap_or("human")
    }

    pub fn with_vars(&self, vars: Vec<(OsString, OsString)>) -> Self {
        Self { vars: vars.into(), ..self.clone() }
    }

    pub fn in_dir(&self, cwd: PathBuf) -> Self {
        Self { cwd, ..self.clone() }
    }
}
