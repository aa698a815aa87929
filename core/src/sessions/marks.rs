//! The little that the hook remembers of a session between calls.

use std::fs;
use std::io::{ErrorKind, Read, Seek, Write};

use super::Session;
use crate::error::{IoContext, Result};
use crate::files::{self, Batch, Lock, Patience};
use crate::names;
use crate::platform::{self, Access};
use crate::time::Timestamp;

const MAX_NOTE_BYTES: u64 = 256;

impl Session {
    /// True for one caller only, of all that ask about `subject`. Where that cannot be remembered,
    /// as without a store, it is true every time.
    pub fn is_first_time(&self, subject: &[&str]) -> bool {
        let dir = self.dir.join("told");
        let mark = dir.join(names::fingerprint(subject.join("\0").as_bytes()));
        let _ = self.state.ensure(&dir);
        !platform::create_new(&mark, Access::Private)
            .is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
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
        let (dir, name) = (
            self.dir.join("inbox"),
            format!("{}-{}", Timestamp::now().as_nanosecond(), std::process::id()),
        );
        self.state.ensure(&dir)?;
        let mut batch = Batch::default();
        batch.generated(&dir.join(name), text)?;
        batch.commit()
    }

    /// What was posted, each for one caller.
    pub fn collect_post(&self) -> Vec<String> {
        let dir = self.dir.join("inbox");
        let take = |name: String| {
            let path = dir.join(name);
            let text = files::read(&path).ok().filter(|_| !path.is_symlink());
            fs::remove_file(path).ok().and(text)
        };
        let names =
            if dir.is_symlink() { Vec::new() } else { files::names_in(&dir).unwrap_or_default() };
        names.into_iter().filter_map(take).collect()
    }

    /// Waits for the turn of a job that should not run beside itself. `None` if another is waiting
    /// already, and will do as well.
    pub fn queue_for(&self, job: &str) -> Option<Lock> {
        let running = self.dir.join("jobs").join(names::fingerprint(job.as_bytes()));
        let waiting = running.join("next");
        self.state.ensure(&waiting).ok()?;
        let _place = Lock::acquire(&waiting, Patience::UpTo(std::time::Duration::ZERO)).ok()?;
        Lock::acquire(&running, Patience::Unlimited).ok()
    }
}
