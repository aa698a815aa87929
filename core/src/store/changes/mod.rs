//! Noticing that a save has dropped what commands wrote, and bringing that back.
//!
//! An editor takes no lock, and saves the text that it opened however long ago. That text still has
//! its old `updated`, which tells a stale save from a deliberate edit. Each assignment has a log of
//! its latest changes under `state/changes/`, against which the files are compared.

mod facts;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::facts::Kind;
use self::facts::{Facts, Subject};
use crate::error::Result;
use crate::format::document::Document;
use crate::model::layout::AssignmentDir;
use crate::store::Store;
use crate::store::state::{FORMAT_VERSION, StateDir};
use crate::sys::files::{self, Batch};
use crate::sys::time::{self, Timestamp};

/// The log is rewritten with each change, so its oldest entries go once it holds this much text.
const KEPT_BYTES: usize = 256 << 10;
const KEPT_CHANGES: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    #[serde(flatten)]
    subject: Subject,
    old: Option<String>,
    new: Option<String>,
    /// The file's `updated` before the change, and after it.
    updated_from: Timestamp,
    updated_to: Timestamp,
    /// Whether the change was found to be dropped. This is kept, since a later command replaces the
    /// `updated` that showed it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    was_dropped: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Log {
    version: u32,
    /// The oldest comes first.
    changes: Vec<Change>,
}

fn log_path(state: &StateDir, dir: &AssignmentDir) -> PathBuf {
    state.path("changes").join(dir.record_name())
}

impl Log {
    fn read(state: &StateDir, dir: &AssignmentDir) -> Self {
        files::read_json(&log_path(state, dir)).unwrap_or_default()
    }

    /// Marks the changes to `document` that it has lost to a save of an older text.
    fn mark_dropped(&mut self, document: &Document) {
        let Some(updated) = updated_of(document) else { return };
        let facts = std::cell::LazyCell::new(|| Facts::of(document));
        let of_file = |change: &&mut Change| document.path().ends_with(change.subject.kind.file());
        let mut later_one_stands = false;
        for change in self.changes.iter_mut().filter(of_file).rev() {
            let is_older = updated < change.updated_to || updated == change.updated_from;
            if !is_older && !change.was_dropped {
                later_one_stands = true;
                continue;
            }
            // Within one second `updated` tells nothing, but a stale save drops all later changes.
            let is_ambiguous = updated == change.updated_to;
            let is_undone = facts.lacks(change, !is_ambiguous || change.was_dropped);
            change.was_dropped =
                is_undone && (change.was_dropped || !is_ambiguous || !later_one_stands);
            later_one_stands |= facts.get(&change.subject) == change.new.as_deref();
        }
    }

    fn forget_oldest(&mut self) {
        let mut bytes = 0;
        let newest_first = std::mem::take(&mut self.changes).into_iter().rev();
        for (count, change) in newest_first.enumerate() {
            let has_room = bytes < KEPT_BYTES && count < KEPT_CHANGES;
            let texts = [change.old.as_ref(), change.new.as_ref(), Some(&change.subject.key)];
            bytes += texts.into_iter().flatten().map(String::len).sum::<usize>();
            if has_room || change.was_dropped {
                self.changes.push(change);
            }
        }
        self.changes.reverse();
    }

    fn stage(self, state: &StateDir, dir: &AssignmentDir, batch: &mut Batch) -> Result<()> {
        state.ensure(&state.path("changes"))?;
        batch.json(&log_path(state, dir), &Self { version: FORMAT_VERSION, ..self })
    }
}

fn updated_of(document: &Document) -> Option<Timestamp> {
    document.frontmatter().ok()?.timestamp("updated").ok()?
}

/// Adds to the log what differs between two texts of one of an assignment's files.
pub(crate) fn note(
    state: &StateDir,
    batch: &mut Batch,
    path: &Path,
    old: &str,
    new: &str,
) -> Result<()> {
    let Some(dir) = path.parent().and_then(AssignmentDir::from_path) else { return Ok(()) };
    let (old, new) = (Document::parse(path, old.into())?, Document::parse(path, new.into())?);
    let (Some(updated_from), Some(updated_to)) = (updated_of(&old), updated_of(&new)) else {
        return Ok(());
    };
    let mut log = Log::read(state, &dir);
    log.mark_dropped(&old);
    for (subject, old, new) in Facts::of(&old).differences(Facts::of(&new)) {
        let is_removal = new.is_none() && subject.kind.is_entry();
        log.changes.retain(|it| it.subject != subject || !(it.was_dropped || is_removal));
        if !is_removal {
            let change = Change { subject, old, new, updated_from, updated_to, was_dropped: false };
            log.changes.push(change);
        }
    }
    log.forget_oldest();
    log.stage(state, &dir, batch)
}

/// The names of the logs that there are, so that asking about many assignments is cheap.
pub struct Logs<'a> {
    state: &'a StateDir,
    names: HashSet<String>,
}

impl<'a> Logs<'a> {
    pub fn list(state: &'a StateDir) -> Self {
        let names = files::names_in(&state.path("changes")).unwrap_or_default();
        Self { state, names: names.into_iter().collect() }
    }

    pub fn dropped(&self, dir: &AssignmentDir) -> Dropped {
        let has_log = !self.names.is_empty() && self.names.contains(&dir.record_name());
        if has_log { Dropped::of(self.state, dir) } else { Dropped::default() }
    }
}

/// What stale saves have dropped from an assignment's files, oldest first.
#[derive(Debug, Default)]
pub struct Dropped(Vec<Change>);

impl Dropped {
    pub fn of(state: &StateDir, dir: &AssignmentDir) -> Self {
        let mut log = Log::read(state, dir);
        let files: HashSet<_> = log.changes.iter().map(|it| it.subject.kind.file()).collect();
        for document in files.into_iter().filter_map(|name| Document::read(&dir.file(name)).ok()) {
            log.mark_dropped(&document);
        }
        // Of several changes to one subject, the last says what it should be.
        let mut dropped: Vec<Change> = Vec::new();
        for change in log.changes {
            match dropped.iter_mut().find(|first| first.subject == change.subject) {
                Some(first) => first.new = change.new,
                None if change.was_dropped => dropped.push(change),
                None => {}
            }
        }
        dropped.retain(|change| change.new != change.old);
        Self(dropped)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Names each thing in a few words, such as `the question "Per line?"`.
    pub fn descriptions(&self) -> Vec<String> {
        self.0.iter().map(|change| change.subject.describe(change.new.as_deref())).collect()
    }

    /// Makes each change again, beside whatever the save added. The caller holds the mission's
    /// lock.
    pub(crate) fn put_back(&self, store: &Store, dir: &AssignmentDir) -> Result<()> {
        let names: BTreeSet<_> = self.0.iter().map(|change| change.subject.kind.file()).collect();
        // Each write rewrites the log, so the files go one at a time.
        for name in names {
            let mut document = Document::read(&dir.file(name))?;
            for change in self.0.iter().filter(|change| change.subject.kind.file() == name) {
                facts::put_back(&mut document, dir, change)?;
            }
            document.set_time("updated", time::now())?;
            store.write(document.path(), document.text())?;
        }
        Ok(())
    }

    /// Takes the changes out of the log. The caller holds the mission's lock.
    pub(crate) fn forget(&self, store: &Store, dir: &AssignmentDir) -> Result<()> {
        let mut log = Log::read(&store.state, dir);
        log.changes.retain(|change| self.0.iter().all(|gone| gone.subject != change.subject));
        let mut batch = Batch::default();
        log.stage(&store.state, dir, &mut batch)?;
        batch.commit()
    }
}
