//! What each attempt's agent printed. Only the owner can read it, and credentials are taken out.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::RunFolder;
use crate::error::{Advice, Error, IoContext, Result};
use crate::format::secrets;
use crate::model::layout::AssignmentDir;
use crate::store::state::StateDir;
use crate::sys::{files, platform};

/// A log has two parts of this size at most, and the older part gives way.
const PART_BYTES: usize = 512 << 10;
const KEPT_ATTEMPTS: usize = 10;
const OLDER: &str = "older";
const NEWER: &str = "log";

pub struct Logs {
    state: StateDir,
    work: AssignmentDir,
    folder: PathBuf,
}

impl Logs {
    pub fn of(state: &StateDir, work: &AssignmentDir) -> Self {
        let folder = RunFolder::of(state, &work.mission).logs().join(&work.slug);
        Self { state: state.clone(), work: work.clone(), folder }
    }

    /// Lists the numbers of the attempts that have a log, oldest first.
    pub fn attempts(&self) -> Vec<u32> {
        let names = files::names_in(&self.folder).unwrap_or_default();
        let number = |name: &String| name.strip_suffix(NEWER)?.trim_end_matches('.').parse().ok();
        let mut numbers: Vec<_> = names.iter().filter_map(number).collect();
        numbers.sort_unstable();
        numbers
    }

    fn part(&self, attempt: u32, part: &str) -> PathBuf {
        self.folder.join(format!("{attempt}.{part}"))
    }

    /// Gives the number and the text of that attempt's log, or else of the latest.
    pub fn read(&self, attempt: Option<u32>) -> Result<(u32, String)> {
        let all = self.attempts();
        let number = attempt.or(all.last().copied()).filter(|it| all.contains(it)).ok_or_else(
            || match all[..] {
                [] => Error::refused(format!("no run has worked on `{}`", self.work.slug), ""),
                [.., last] => Error::refused(
                    format!("`{}` has no log of that attempt", self.work.slug),
                    Advice::terminal(format!("those of attempts {} to {last} are kept", all[0])),
                ),
            },
        )?;
        let parts =
            [OLDER, NEWER].map(|part| files::read(&self.part(number, part)).unwrap_or_default());
        Ok((number, parts.concat()))
    }

    /// Starts the next attempt's log.
    pub fn begin(&self) -> Result<Log> {
        self.state.ensure(&self.folder)?;
        let earlier = self.attempts();
        for old in earlier.iter().rev().skip(KEPT_ATTEMPTS - 1) {
            [OLDER, NEWER].iter().try_for_each(|part| files::remove(&self.part(*old, part)))?;
        }
        let number = earlier.last().map_or(1, |last| last.saturating_add(1));
        let path = self.part(number, NEWER);
        let file = platform::open_private_log(&path).cannot("write", &path)?;
        Ok(Log { number, path, file, written: 0 })
    }
}

pub struct Log {
    pub number: u32,
    path: PathBuf,
    file: File,
    written: usize,
}

impl Log {
    /// A log that cannot be written is no reason to stop its agent.
    pub fn add(&mut self, text: &str) {
        if self.written >= PART_BYTES
            && fs::rename(&self.path, self.path.with_extension(OLDER)).is_ok()
            && let Ok(file) = platform::open_private_log(&self.path)
        {
            (self.file, self.written) = (file, 0);
        }
        let line = secrets::redacted(text) + "\n";
        self.written += line.len();
        let _ = self.file.write_all(line.as_bytes());
    }
}
