//! The little that the hook remembers of a session between calls.

use std::fs;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::time::SystemTime;

use crate::error::{IoContext, Result};
use crate::format::names;
use crate::store::queue;
use crate::store::sessions::Session;
use crate::sys::files::{self, Lock, LockWait};
use crate::sys::platform::{self, Access};
use crate::sys::time::{self, Timestamp};

const INBOX: &str = "inbox";
const MAX_NOTE_BYTES: u64 = 256;

impl Session {
    /// Returns true to only one caller, of all that ask about `subject`. Where that cannot be
    /// remembered, as without a store, it is true every time.
    pub fn mark_once(&self, subject: &[&str]) -> bool {
        let dir = self.dir.join("told");
        let mark = dir.join(names::fingerprint(subject.join("\0").as_bytes()));
        let _ = self.state.ensure(&dir);
        !platform::create_new(&mark, Access::Private)
            .is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.dir.join(name).exists()
    }

    /// A flag is an empty file, which a shell can test for, and which can be lowered on a full disk.
    pub fn set_flag(&self, name: &str, is_raised: bool) {
        let path = self.dir.join(name);
        let _ = if is_raised {
            platform::create_new(&path, Access::Private).map(drop)
        } else {
            fs::remove_file(path)
        };
    }

    /// Raises a flag, or raises it anew. The time is set by hand, since the kernel's lags the clock.
    pub fn stamp_flag(&self, name: &str) {
        let flag = platform::open_private_note(&self.dir.join(name));
        let _ = flag.and_then(|it| it.set_modified(SystemTime::now()));
    }

    /// Says when a flag was last raised.
    pub fn flag_time(&self, name: &str) -> Option<Timestamp> {
        time::modified(&self.dir.join(name))
    }

    pub fn note(&self, name: &str) -> Option<String> {
        Some(files::read(&self.dir.join(name)).ok()?.trim_end().to_owned())
    }

    pub fn set_note(&self, name: &str, text: &str) -> Result<()> {
        self.state.ensure(&self.dir)?;
        self.update_note(name, |_| text.to_owned())
    }

    /// Rewrites one line in place, since parallel hooks count in it on every call.
    pub fn update_note(&self, name: &str, update: impl FnOnce(&str) -> String) -> Result<()> {
        let path = self.dir.join(name);
        let rewrite = || {
            let mut file = platform::open_private_note(&path)?;
            files::lock_briefly(&file)?;
            let mut old = String::with_capacity(64);
            (&file).take(MAX_NOTE_BYTES).read_to_string(&mut old)?;
            file.rewind()?;
            file.write_all(format!("{:1$}", update(old.trim_end()), old.len()).as_bytes())
        };
        rewrite().cannot("write", &path)
    }

    /// Leaves `text` for the model, which gets it with a later call.
    pub fn post(&self, text: &str) -> Result<()> {
        queue::add(
            &self.state,
            &self.dir.join(INBOX),
            &crate::format::secrets::redacted(text),
            crate::sys::time::Timestamp::now(),
        )
    }

    /// Takes what was posted out of the inbox. Each text goes to only one caller.
    pub fn collect_post(&self) -> Vec<String> {
        let dir = self.dir.join(INBOX);
        let take = |name: String| {
            let path = dir.join(name);
            let text = files::read(&path).ok()?;
            // Of several hooks that have read it, only one can remove it.
            fs::remove_file(&path).ok()?;
            Some(text)
        };
        queue::names_in(&dir).into_iter().filter_map(take).collect()
    }

    /// Says whether the session's folder is really in the store. The hook writes there from outside
    /// the sandbox, where an agent's link must not lead it.
    pub fn is_in_place(&self) -> bool {
        !self.dir.ancestors().take(2).any(Path::is_symlink)
    }

    /// Waits for the turn of a job that should not run beside itself. Returns `None` if another is
    /// waiting already, and will do as well.
    pub fn queue_for(&self, job: &str) -> Option<Lock> {
        let running = self.dir.join("jobs").join(names::fingerprint(job.as_bytes()));
        let waiting = running.join("next");
        self.state.ensure(&waiting).ok()?;
        let _place = Lock::acquire(&waiting, LockWait::UpTo(std::time::Duration::ZERO)).ok()?;
        Lock::acquire(&running, LockWait::Unlimited).ok()
    }
}
