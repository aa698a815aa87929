//! The transcripts of one session, of which there is one for each subagent.
//!
//! Only those that were written to lately are in the session's record, so that counting at a tool
//! call costs the same however many subagents there have been. The cursors of the others rest in a
//! file of their own. Where both name a transcript, the record's cursor holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::cursor::Cursor;
use super::host_sum::HostSum;
use super::ledger::Item;
use crate::error::Result;
use crate::store::sessions::Session;
use crate::sys::files::{self, Batch};
use crate::sys::time;

const MAX_ACTIVE: usize = 32;
const RESTING: &str = "transcripts.json";
const SUBAGENTS: &str = "subagents";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Transcripts {
    active: BTreeMap<PathBuf, Cursor>,
}

impl Transcripts {
    /// Says whether the transcript of the agent that makes a call is among the active ones.
    pub fn is_following(&self, named: &Path, subagent: Option<&str>) -> bool {
        let is_of = |path: &PathBuf, id| {
            path.file_stem().is_some_and(|name| name.to_string_lossy().ends_with(id))
        };
        self.active.contains_key(named)
            && subagent.is_none_or(|id| self.active.keys().any(|path| is_of(path, id)))
    }

    /// Makes active each transcript that is new, has moved or has grown. `named` is the one that
    /// the host names, if any.
    pub fn discover(&mut self, session: &Session, named: Option<&Path>) {
        let mut known = self.by_lasting_name(session);
        for path in named.into_iter().flat_map(with_subagents) {
            let (old, cursor) = known.entry(lasting_name(&path).to_owned()).or_default();
            // Claude Code moves a transcript when its session enters a worktree.
            if *old != path && time::modified(old) <= time::modified(&path) {
                self.active.remove(old);
                self.active.insert(path.clone(), cursor.clone());
                *old = path;
            }
        }
        self.active.extend(known.into_values().filter(|(path, cursor)| cursor.is_behind(path)));
    }

    /// Reads what was added to the active transcripts. Returns `None` if nothing was.
    pub fn advance(&mut self, session_id: &str) -> Option<Vec<Item>> {
        let (mut spent, mut has_moved) = (Vec::new(), false);
        for (path, cursor) in &mut self.active {
            let before = cursor.offset();
            spent.extend(cursor.advance(path, session_id));
            has_moved |= cursor.offset() != before;
        }
        has_moved.then_some(spent)
    }

    pub fn host_sum(&self) -> Option<&HostSum> {
        let sums = self.active.values().filter_map(|cursor| cursor.host_sum.as_ref());
        sums.max_by_key(|sum| sum.tokens().total())
    }

    pub fn is_crowded(&self) -> bool {
        self.active.len() > MAX_ACTIVE
    }

    /// Puts all but the latest transcripts to rest. The record must have been saved first, so that
    /// no resting cursor is ahead of what has been counted.
    pub fn retire(&mut self, session: &Session) -> Result<()> {
        let all = self.by_lasting_name(session).into_values();
        let resting: BTreeMap<_, _> = all.map(|(path, cursor)| (path, cursor.at_rest())).collect();
        let mut batch = Batch::default();
        batch.json(&session.dir.join(RESTING), &resting)?;
        batch.commit()?;
        let mut active: Vec<_> = std::mem::take(&mut self.active).into_iter().collect();
        active.sort_by_key(|(_, cursor)| cursor.latest());
        self.active = active.into_iter().rev().take(MAX_ACTIVE / 2).collect();
        Ok(())
    }

    fn by_lasting_name(&self, session: &Session) -> BTreeMap<PathBuf, (PathBuf, Cursor)> {
        let resting: BTreeMap<PathBuf, Cursor> =
            files::read_json(&session.dir.join(RESTING)).unwrap_or_default();
        let mut known = BTreeMap::new();
        for (path, cursor) in resting.into_iter().chain(self.active.clone()) {
            known.insert(lasting_name(&path).to_owned(), (path, cursor));
        }
        known
    }
}

/// Lists the transcript with those of its subagents. Claude Code keeps those in a folder beside the
/// session's, and a workflow's further down.
fn with_subagents(path: &Path) -> Vec<PathBuf> {
    let below = WalkDir::new(path.with_extension("").join(SUBAGENTS)).into_iter().flatten();
    let paths = below.map(walkdir::DirEntry::into_path).chain([path.to_owned()]);
    paths.filter(|path| path.extension().is_some_and(|kind| kind == "jsonl")).collect()
}

/// Returns the end of a transcript's path, which stays when Claude Code moves a session to a
/// worktree.
fn lasting_name(path: &Path) -> &Path {
    let folder = path.ancestors().find(|dir| dir.ends_with(SUBAGENTS)).unwrap_or(path).parent();
    folder.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path)
}
