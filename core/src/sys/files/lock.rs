//! Locks on folders, which the system drops with their process.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::error::{IoContext, Result};
use crate::sys::platform;

const ANNOUNCED_AFTER: Duration = Duration::from_secs(5);

/// How long to wait for a lock.
#[derive(Clone, Copy, Debug)]
pub enum LockWait {
    Unlimited,
    /// There is no limit, but the function is called to tell the user of a long wait.
    Announced(fn(&Path)),
    /// The wait ends after this time. Hooks need that, since their host soon kills them.
    UpTo(Duration),
}

/// An exclusive lock on a folder. The system drops it with the process, however that ends.
pub struct Lock {
    folder: File,
}

impl Lock {
    pub fn acquire(dir: &Path, lock_wait: LockWait) -> Result<Self> {
        let acquire = || {
            let folder = platform::open_folder(dir)?;
            match lock_wait {
                LockWait::Unlimited => folder.lock()?,
                LockWait::Announced(announce) => lock_announced(&folder, || announce(dir))?,
                LockWait::UpTo(limit) => lock_before(&folder, Instant::now() + limit)?,
            }
            Ok(Self { folder })
        };
        acquire().cannot("lock", dir)
    }

    /// Gives a handle that keeps the folder locked for as long as it is open.
    pub fn shared_handle(&self) -> io::Result<File> {
        self.folder.try_clone()
    }
}

/// Takes the lock, and calls `announce` if that takes long. It blocks rather than polls, so that
/// waiters are served promptly and in turn.
fn lock_announced(folder: &File, announce: impl FnOnce() + Send) -> io::Result<()> {
    if folder.try_lock().is_ok() {
        return Ok(());
    }
    let (still_waiting, wait_ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if wait_ended.recv_timeout(ANNOUNCED_AFTER) == Err(mpsc::RecvTimeoutError::Timeout) {
                announce();
            }
        });
        // The sender is dropped once the lock is taken, which wakes the other thread.
        let _still_waiting = still_waiting;
        folder.lock()
    })
}

/// Locks a file that others hold only for a moment, and gives up after a short wait.
pub fn lock_briefly(file: &File) -> io::Result<()> {
    lock_before(file, Instant::now() + Duration::from_millis(200))
}

fn lock_before(folder: &File, deadline: Instant) -> io::Result<()> {
    loop {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(1));
            }
            Err(TryLockError::WouldBlock) => {
                let cause = "another command held it for longer than this one could wait";
                return Err(io::Error::new(io::ErrorKind::WouldBlock, cause));
            }
            result => return Ok(result?),
        }
    }
}
