//! The lock files that a killed git leaves, which would stop every later change.

use std::path::PathBuf;
use std::time::Duration;

use crate::error::Result;
use crate::sys::files;
use crate::sys::time::{self, SignedDuration, Timestamp};

/// A git that is alive gives up its locks well within this time.
const STALE_AFTER: Duration = Duration::from_secs(1);
/// A lock from before a step, or from later than this into it, is another git's.
const TAKEN_WITHIN: SignedDuration = SignedDuration::from_mins(1);

/// Removes those of `locks` that were left by a step which was killed after `begun`.
pub fn remove_stale_locks(
    locks: impl IntoIterator<Item = PathBuf>,
    begun: Timestamp,
) -> Result<()> {
    let may_be_ours = |path: &PathBuf| {
        time::modified(path).is_some_and(|at| {
            (SignedDuration::ZERO..TAKEN_WITHIN).contains(&at.duration_since(begun))
        })
    };
    remove_unattended_locks(locks.into_iter().filter(may_be_ours))
}

/// Removes those of `locks` that stay as they are for a while. No one else has a use for them.
pub fn remove_unattended_locks(locks: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let stamped = |path: PathBuf| Some((files::stamp(&path)?, path));
    let locks: Vec<_> = locks.into_iter().filter_map(stamped).collect();
    if !locks.is_empty() {
        std::thread::sleep(STALE_AFTER);
    }
    for (stamp, path) in locks {
        if files::stamp(&path) == Some(stamp) {
            if path.ends_with("packed-refs.lock") {
                files::remove(&path.with_extension("new"))?;
            }
            files::remove(&path)?;
        }
    }
    Ok(())
}
