//! The copy of its parent's history with which a forked Codex transcript starts.
//!
//! Depending on the release, the copied rows keep their times or get the time of the fork.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::rows::{self, Reading};
use crate::sys::time::{SignedDuration, Timestamp};

/// Copying the history takes less than this, and a model's first answer takes longer.
const TIME_TO_COPY: SignedDuration = SignedDuration::from_secs(1);
/// Codex files a transcript under its year, month and day.
const FOLDERS_BY_DATE: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fork {
    pub parent_id: String,
    pub at: Timestamp,
}

pub struct Replay {
    copied_by: Timestamp,
    /// What the parent had used by the fork, if its transcript is still there.
    parents_readings: Option<HashSet<Reading>>,
}

impl Replay {
    pub fn of(fork: &Fork, transcript: &Path) -> Self {
        let copied_by = fork.at.saturating_add(TIME_TO_COPY).unwrap_or(fork.at);
        let read = |parent: PathBuf| {
            let mut readings = HashSet::new();
            rows::read(&parent, 0, |row| {
                readings.extend(row.reading().filter(|_| row.timestamp <= Some(copied_by)));
            });
            readings
        };
        Self { copied_by, parents_readings: find(&fork.parent_id, transcript).map(read) }
    }

    pub fn includes(&self, reading: &Reading, at: Timestamp) -> bool {
        self.parents_readings.as_ref().map_or(at <= self.copied_by, |all| all.contains(reading))
    }
}

fn find(session_id: &str, other_transcript: &Path) -> Option<PathBuf> {
    let by_date = other_transcript.ancestors().find(|dir| dir.ends_with("sessions"));
    let archive = by_date.map(|dir| dir.with_file_name("archived_sessions"));
    let folders = [other_transcript.parent(), by_date, archive.as_deref()].into_iter().flatten();
    let entries =
        folders.flat_map(|dir| WalkDir::new(dir).max_depth(FOLDERS_BY_DATE + 1)).flatten();
    let ending = format!("{session_id}.jsonl");
    let mut paths = entries.map(walkdir::DirEntry::into_path);
    paths.find(|path| path != other_transcript && path.to_string_lossy().ends_with(&ending))
}
