//! One error type for the whole protocol: what happened, and what to do next.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{}:{line}: {cause}", path.display())]
    Malformed { path: PathBuf, line: usize, cause: String },
    #[error("cannot use the session database {}: {source}", path.display())]
    Database { path: PathBuf, source: rusqlite::Error },
    /// The protocol does not allow what was asked.
    #[error("{message}")]
    Refused { message: String, hint: String },
}

impl Error {
    pub fn refused(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Refused { message: message.into(), hint: hint.into() }
    }

    pub fn malformed(path: &Path, line: usize, cause: impl Into<String>) -> Self {
        Self::Malformed { path: path.to_owned(), line, cause: cause.into() }
    }

    pub fn hint(&self) -> Option<&str> {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        use rusqlite::ErrorCode::{DatabaseBusy, DatabaseLocked, DiskFull, SystemIoFailure};
        const FREE_SPACE: &str = "see that the disk has room, then run the command again";
        match self {
            Self::Refused { hint, .. } => Some(hint.as_str()).filter(|hint| !hint.is_empty()),
            Self::Malformed { .. } => Some("correct that line, then run the command again"),
            Self::Io { source, .. } => {
                matches!(source.kind(), StorageFull | QuotaExceeded).then_some(FREE_SPACE)
            }
            Self::Database { source, .. } => match source.sqlite_error_code()? {
                DatabaseBusy | DatabaseLocked => {
                    Some("close the program that has it open, then run the command again")
                }
                DiskFull | SystemIoFailure => Some(FREE_SPACE),
                _ => None,
            },
        }
    }

    pub fn is_not_found(&self) -> bool {
        use io::ErrorKind::{NotADirectory, NotFound};
        matches!(self, Self::Io { source, .. } if matches!(source.kind(), NotFound | NotADirectory))
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == io::ErrorKind::TimedOut)
    }

    /// Whether a lock was held for longer than the caller could wait.
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == io::ErrorKind::WouldBlock)
    }

    /// The path that the system would not let us write, which is how a sandbox shows itself.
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
