//! The process's surroundings, read once in `main` and passed in.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::paths;

/// A program that runs coding agents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Codex,
    Cursor,
    OpenCode,
}

impl Host {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Cursor, Self::OpenCode];

    /// The name of its executable, which is also the default name of its agents.
    pub fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::OpenCode => "opencode",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::OpenCode => "OpenCode",
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.id() == id)
    }

    pub fn config_dir(self, env: &Env) -> PathBuf {
        let moved =
            |variable, default| env.path(variable).unwrap_or_else(|| env.home.join(default));
        match self {
            Self::Claude => moved("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => moved("CODEX_HOME", ".codex"),
            Self::Cursor => env.home.join(".cursor"),
            Self::OpenCode => env.config_home().join("opencode"),
        }
    }
}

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

    /// A variable's value, unless it is unset or empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.var_os(name)?.to_str()
    }

    pub fn var_os(&self, name: &str) -> Option<&OsStr> {
        let (_, value) = self.vars.iter().find(|(key, _)| key == name)?;
        Some(value.as_os_str()).filter(|value| !value.is_empty())
    }

    /// A variable that holds a path, made absolute.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.var_os(name).map(|value| self.absolute(Path::new(value)))
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.cwd.join(paths::expand_home(path, &self.home))
    }

    pub fn store_root(&self) -> PathBuf {
        self.path("SYNTAUR_HOME").unwrap_or_else(|| self.home.join(crate::PROJECT_DIR))
    }

    /// Whether an agent is running this process, in a host that names its session or not.
    pub fn is_inside_host(&self) -> bool {
        let signs = [
            "CLAUDECODE",
            "CLAUDE_CODE_SESSION_ID",
            "CODEX_SESSION_ID",
            "CODEX_THREAD_ID",
            "SYNTAUR_SESSION_ID",
        ];
        signs.iter().any(|name| self.var(name).is_some())
    }

    pub fn config_home(&self) -> PathBuf {
        self.path("XDG_CONFIG_HOME").unwrap_or_else(|| self.home.join(".config"))
    }

    pub fn user(&self) -> &str {
        self.var("USER").or_else(|| self.var("LOGNAME")).unwrap_or("human")
    }
}
