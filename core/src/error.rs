//! The one error type of the whole protocol.
//!
//! A refusal that a caller may want to act on is a variant with fields, and each front end (the
//! CLI, the hook, the dashboard) words its own hint for it. The rest carry their advice, marked if
//! it makes sense only in a terminal.

use std::path::{Path, PathBuf};
use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{}:{line}: {cause}", path.display())]
    Malformed { path: PathBuf, line: usize, cause: String },
    #[error("cannot use the session database {}: {source}", path.display())]
    Database { path: PathBuf, source: rusqlite::Error },
    #[error("there is no {kind} `{name}`{place}")]
    NotFound {
        kind: Thing,
        name: String,
        /// Where the thing was looked for, worded as the end of the message.
        place: String,
        /// The names that are most like it.
        similar: Vec<String>,
    },
    #[error("the {kind} `{name}` already exists at {}", path.display())]
    AlreadyExists { kind: Thing, name: String, path: PathBuf },
    #[error("`{slug}` is an assignment in several missions: {}", missions.join(", "))]
    Ambiguous { slug: String, missions: Vec<String> },
    #[error("cannot {action} `{}`: it is held by {holder}", work.slug)]
    Held { action: &'static str, work: WorkName, holder: String, is_reservation: bool },
    #[error("cannot {action} `{}`: its status is {status}", work.slug)]
    WrongState {
        action: &'static str,
        work: WorkName,
        /// The status, followed by the holder if there is one.
        status: String,
        /// The lifecycle commands that lead out of this status.
        ways_out: Vec<&'static str>,
    },
    #[error("cannot complete `{}`: these criteria are unticked:{}", work.slug, listed(criteria))]
    Unticked { work: WorkName, criteria: Vec<(usize, String)> },
    /// What was about to be changed is no longer as the caller saw it.
    #[error("{what} changed after it was read")]
    Stale { what: String },
    /// An agent asked for something that only the user may decide.
    #[error("{reason}, so it is the user's to decide")]
    NeedsUser { rule: String, reason: String },
    /// The request makes no sense, whatever the state of the store.
    #[error("{problem}")]
    Invalid { problem: String, advice: Advice },
    /// The request cannot be met as things stand.
    #[error("{problem}")]
    Refused { problem: String, advice: Advice },
}

fn listed(criteria: &[(usize, String)]) -> String {
    criteria.iter().flat_map(|(number, text)| [format!("\n  {number}. "), text.clone()]).collect()
}

/// The kinds of thing that have names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thing {
    Mission,
    Assignment,
    Playbook,
    Resource,
    Memory,
    TrackedSession,
}

impl fmt::Display for Thing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Mission => "mission",
            Self::Assignment => "assignment",
            Self::Playbook => "playbook",
            Self::Resource => "resource",
            Self::Memory => "memory",
            Self::TrackedSession => "tracked session",
        })
    }
}

/// The assignment that an error is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkName {
    pub mission: Box<str>,
    pub slug: Box<str>,
}

/// What to do about an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub text: String,
    /// Whether the text names commands or flags, which are of no use on a web page.
    pub is_for_terminal: bool,
}

impl Advice {
    pub fn terminal(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_for_terminal: true }
    }
}

impl<T: Into<String>> From<T> for Advice {
    fn from(text: T) -> Self {
        Self { text: text.into(), is_for_terminal: false }
    }
}

impl Error {
    pub fn refused(problem: impl Into<String>, advice: impl Into<Advice>) -> Self {
        Self::Refused { problem: problem.into(), advice: advice.into() }
    }

    pub fn invalid(problem: impl Into<String>, advice: impl Into<Advice>) -> Self {
        Self::Invalid { problem: problem.into(), advice: advice.into() }
    }

    pub fn malformed(path: &Path, line: usize, cause: impl Into<String>) -> Self {
        Self::Malformed { path: path.to_owned(), line, cause: cause.into() }
    }

    /// Gives the advice that does not follow from the error's fields.
    pub fn advice(&self) -> Option<Advice> {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        use rusqlite::ErrorCode::{DatabaseBusy, DatabaseLocked, DiskFull, SystemIoFailure};
        const FREE_SPACE: &str = "see that the disk has room, then try again";
        let text = match self {
            Self::Refused { advice, .. } | Self::Invalid { advice, .. } => {
                return Some(advice.clone()).filter(|advice| !advice.text.is_empty());
            }
            Self::Malformed { .. } => "correct that line, then try again",
            Self::Io { source, .. } if matches!(source.kind(), StorageFull | QuotaExceeded) => {
                FREE_SPACE
            }
            Self::Database { source, .. } => match source.sqlite_error_code()? {
                DatabaseBusy | DatabaseLocked => {
                    "close the program that has it open, then try again"
                }
                DiskFull | SystemIoFailure => FREE_SPACE,
                _ => return None,
            },
            _ => return None,
        };
        Some(text.into())
    }

    /// Says whether a rule said no, rather than a file or the database being at fault.
    pub fn is_refusal(&self) -> bool {
        !matches!(self, Self::Io { .. } | Self::Malformed { .. } | Self::Database { .. })
    }

    pub fn is_not_found(&self) -> bool {
        use io::ErrorKind::{NotADirectory, NotFound};
        matches!(self, Self::Io { source, .. } if matches!(source.kind(), NotFound | NotADirectory))
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == io::ErrorKind::TimedOut)
    }

    /// Says whether a lock was held for longer than the caller could wait.
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == io::ErrorKind::WouldBlock)
    }

    /// Returns the path that the system would not let us write, which is how a sandbox shows
    /// itself.
    pub fn forbidden_path(&self) -> Option<&Path> {
        use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
        use rusqlite::ErrorCode::{CannotOpen, ReadOnly};
        match self {
            Self::Io { path, source, .. } => {
                matches!(source.kind(), PermissionDenied | ReadOnlyFilesystem).then_some(path)
            }
            Self::Database { path, source } => {
                matches!(source.sqlite_error_code(), Some(CannotOpen | ReadOnly)).then_some(path)
            }
            _ => None,
        }
        .map(PathBuf::as_path)
    }
}

/// Names the path in an I/O error.
pub trait IoContext<T> {
    fn cannot(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { action, path: path.to_owned(), source })
    }
}

/// Turns "it does not exist" into `None`.
pub trait Optional<T> {
    fn optional(self) -> Result<Option<T>>;
}

impl<T> Optional<T> for Result<T> {
    fn optional(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.is_not_found() => Ok(None),
            other => other.map(Some),
        }
    }
}
