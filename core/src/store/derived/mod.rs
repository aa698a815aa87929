//! Derived files: indexes and summaries that follow from the source files.
//!
//! A file is rewritten only if more than its `generated` time would change, so a store that is
//! kept in git stays quiet.

mod graph;
mod indexes;
mod patching;
mod summary;

use std::io::ErrorKind::AlreadyExists;
use std::path::{Path, PathBuf};

pub(crate) use self::patching::likely_dependants;
use crate::error::Result;
use crate::format::document::value;
use crate::model::assignment::Assignment;
use crate::model::layout::{
    ASSIGNMENT, AssignmentDir, DECISIONS, MEMORIES, MissionDir, PLAN, RESOURCES,
};
use crate::model::mission::{Mission, Progress};
use crate::store::notes::NoteKind;
use crate::store::{Store, playbooks};
use crate::sys::files::{self, Batch};
use crate::sys::time;

const GENERATED: &str = "generated: ";
/// It is named like a temporary file, so that `rebuild` removes it.
const UNFINISHED_MARK: &str = ".syntaur-change.tmp";
/// Fewer assignments than this are read in a moment, which also takes in edits made by hand.
const LARGE_MISSION: usize = 128;

struct Derived {
    path: PathBuf,
    text: String,
}

impl Derived {
    /// `before` and `after` are the frontmatter lines around `generated`.
    fn new(path: PathBuf, before: &str, after: &str, body: &str) -> Self {
        Self {
            path,
            text: format!("---\n{before}{GENERATED}\"{}\"\n{after}---\n\n{body}", time::now()),
        }
    }

    fn of_mission(mission: &MissionDir, name: &str, keys: &str, body: &str) -> Self {
        Self::new(mission.file(name), &mission_key(mission), keys, body)
    }

    /// Takes the file as Syntaur last wrote it, unless it has been edited since.
    fn as_left(path: PathBuf) -> Option<Self> {
        Some(Self { text: files::read(&path).ok()?, path }).filter(Self::is_untouched)
    }

    /// Works like [`Self::as_left`], where only the frontmatter is needed.
    fn opening_as_left(path: PathBuf) -> Option<Self> {
        Some(Self { text: files::read_opening(&path)?, path }).filter(Self::is_untouched)
    }

    fn is_untouched(&self) -> bool {
        !self.path.is_symlink() && self.text.starts_with("---\n") && !self.was_edited()
    }

    fn parts(&self) -> (&str, &str) {
        self.text.split_once("---\n\n").unwrap_or_default()
    }

    fn frontmatter(&self) -> Option<serde_yaml::Value> {
        serde_yaml::from_str(self.parts().0).ok()
    }

    fn body(&self) -> &str {
        self.parts().1
    }

    fn with_body(&self, body: &str) -> Option<Self> {
        let (before, rest) = self.parts().0.strip_prefix("---\n")?.split_once(GENERATED)?;
        Some(Self::new(self.path.clone(), before, rest.split_once('\n')?.1, body))
    }

    /// A folder of notes may be a link, and a file of this name where it leads need not be ours.
    fn is_someone_elses(&self) -> bool {
        self.path.parent().is_some_and(Path::is_symlink)
            && files::read(&self.path).is_ok_and(|old| !old.contains(GENERATED))
    }

    /// Says whether the file on disk was saved later than it says it was generated, or never was.
    fn was_edited(&self) -> bool {
        let is_file = self.path.symlink_metadata().is_ok_and(|found| found.is_file());
        let old = files::read_opening(&self.path).unwrap_or_default();
        let generated = old.lines().find_map(|line| line.strip_prefix(GENERATED));
        let generated = generated.and_then(|text| time::parse(text.trim_matches('"')));
        let slack = time::SignedDuration::from_secs(5);
        is_file && time::modified(&self.path) > generated.map(|at| at + slack)
    }

    fn is_current(&self) -> bool {
        fn content(text: &str) -> impl Iterator<Item = &str> {
            let lines = text.trim_start_matches(files::BOM).lines();
            lines.map(|line| if line.starts_with(GENERATED) { GENERATED } else { line })
        }
        // A large file's counts come first, and usually spare the reading of the rest.
        let opens_alike = |old: String| content(&old).zip(content(&self.text)).all(|(a, b)| a == b);
        files::read_opening(&self.path).is_some_and(opens_alike)
            && files::read(&self.path).is_ok_and(|old| content(&old).eq(content(&self.text)))
    }
}

fn is_large(progress: &Progress) -> bool {
    progress.total >= LARGE_MISSION
}

fn as_count(value: &serde_yaml::Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

fn mission_key(mission: &MissionDir) -> String {
    format!("mission: {}\n", value::scalar(&mission.slug))
}

fn of_mission(store: &Store, dir: &MissionDir) -> Vec<Derived> {
    let mission = Mission::load(store, dir);
    let of_records = indexes::OF_RECORDS.map(|table| table.of(store, &mission)).into();
    let all = [vec![summary::manifest(dir)], of_work(&mission), of_records, of_notes(store, dir)];
    all.into_iter().flatten().collect()
}

fn of_work(mission: &Mission) -> Vec<Derived> {
    vec![summary::status(mission), indexes::assignments(mission)]
}

fn of_notes(store: &Store, dir: &MissionDir) -> Vec<Derived> {
    [NoteKind::Resource, NoteKind::Memory].map(|kind| indexes::notes(store, dir, kind)).into()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Write,
    Check,
}

/// Finds the files that are out of date, and in [`Mode::Write`] rewrites them. Returns their paths.
fn reconcile(store: &Store, mut wanted: Vec<Derived>, mode: Mode) -> Result<Vec<PathBuf>> {
    wanted.retain(|file| !file.is_current() && !file.is_someone_elses());
    if mode == Mode::Write {
        let mut batch = Batch::default();
        for file in &wanted {
            file.path.parent().map_or(Ok(()), files::create_dirs)?;
            if file.was_edited() {
                store.or_warn(store.state.keep_replaced(&file.path));
            }
            batch.generated(&file.path, &file.text)?;
        }
        batch.commit()?;
    }
    Ok(wanted.into_iter().map(|file| file.path).collect())
}

/// Where a change shows in the derived files.
pub(crate) enum Shows {
    Nowhere,
    /// Only what follows from one assignment.md changes, which was as given here.
    InWork(Box<Assignment>),
    /// One assignment is new, or its assignment.md has changed in a way that is not known.
    InEditedWork(AssignmentDir),
    /// Only what follows from one assignment's plan and decisions changes.
    InRecords(AssignmentDir),
    InNotes,
    Anywhere,
}

impl Shows {
    /// Says where a change to the file at `path`, below the folder of missions, shows.
    pub fn of_file(path: &Path) -> Self {
        let Some(dir) = path.parent().and_then(AssignmentDir::from_path) else {
            return Self::Anywhere;
        };
        let is = |known| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(known));
        if is(ASSIGNMENT) {
            Self::InEditedWork(dir)
        } else if is(PLAN) || is(DECISIONS) {
            Self::InRecords(dir)
        } else {
            Self::Nowhere
        }
    }
}

/// A change to a mission's sources that the derived files have yet to follow. Its mark stays behind
/// after a kill or a failure, and the next change then makes all of them anew.
pub(crate) struct Change<'a> {
    mission: &'a MissionDir,
    follows_unfinished: bool,
}

impl<'a> Change<'a> {
    /// The caller holds the mission's lock until the change is finished.
    pub fn begin(mission: &'a MissionDir) -> Self {
        let marked = std::fs::File::create_new(mission.file(UNFINISHED_MARK));
        Self { mission, follows_unfinished: marked.is_err_and(|it| it.kind() == AlreadyExists) }
    }

    pub fn finish(self, store: &Store, shows: &Shows) -> Result<()> {
        let shows = if self.follows_unfinished { &Shows::Anywhere } else { shows };
        refresh(store, self.mission, shows)?;
        // On a disk that cannot be written, no mark was made either.
        let _ = files::remove(&self.mission.file(UNFINISHED_MARK));
        Ok(())
    }
}

/// Brings the mission's derived files up to date. The caller holds the mission's lock.
pub(crate) fn refresh(store: &Store, mission: &MissionDir, shows: &Shows) -> Result<()> {
    let wanted = match shows {
        Shows::Nowhere => return Ok(()),
        Shows::InWork(before) => {
            patching::work(store, before).or_else(|| Some(of_work(&Mission::load(store, mission))))
        }
        Shows::InEditedWork(dir) => patching::edited_work(store, dir),
        Shows::InRecords(dir) => patching::records(store, dir),
        Shows::InNotes => Some(of_notes(store, mission)),
        Shows::Anywhere => None,
    };
    reconcile(store, wanted.unwrap_or_else(|| of_mission(store, mission)), Mode::Write).map(drop)
}

/// Brings the playbooks' manifest up to date. The caller holds the playbooks' lock.
pub(crate) fn refresh_playbooks(store: &Store) -> Result<()> {
    reconcile(store, vec![summary::playbooks(store)?], Mode::Write).map(drop)
}

/// Rebuilds or checks one mission, or else the whole store. Returns what was out of date.
pub fn rebuild(store: &Store, mission: Option<&str>, mode: Mode) -> Result<Vec<PathBuf>> {
    let mut stale = Vec::new();
    for dir in store.missions_matching(mission)? {
        let _lock = store.lock(&dir)?;
        stale.extend(reconcile(store, of_mission(store, &dir), mode)?);
        if mode == Mode::Write {
            store.or_warn(remove_leftovers(&dir));
        }
    }
    if mission.is_none() && playbooks::dir(store).is_dir() {
        let _lock = playbooks::lock(store)?;
        stale.extend(reconcile(store, vec![summary::playbooks(store)?], mode)?);
    }
    Ok(stale)
}

fn remove_leftovers(mission: &MissionDir) -> Result<()> {
    let own = [
        mission.path(),
        mission.assignments_path(),
        mission.file(RESOURCES),
        mission.file(MEMORIES),
    ];
    let assignments = mission.assignment_candidates()?.into_iter().map(|dir| dir.path());
    own.into_iter().chain(assignments).try_for_each(|dir| files::remove_leftovers(&dir))
}
