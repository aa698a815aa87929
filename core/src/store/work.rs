//! Reading missions and assignments from their files, and saving an assignment.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use crate::error::{Optional, Result};
use crate::format::document::Document;
use crate::model::assignment::{Assignment, Workspace, status_in};
use crate::model::layout::{ASSIGNMENT, MISSION};
use crate::model::mission::{Mission, MissionHead};
use crate::model::records::{criteria, logs};
use crate::model::status::Status;
use crate::store::{AssignmentDir, MissionDir, Store, derived};
use crate::sys::env::Env;
use crate::sys::files::Batch;
use crate::sys::paths::ResolvedPath;
use crate::sys::{paths, time};

/// Reading fewer files than this takes less time than starting a thread.
pub(crate) const FILES_PER_THREAD: usize = 64;

/// An assignment that is being edited, under its mission's lock.
pub struct AssignmentFile {
    /// The assignment as it was when the file was read.
    pub before: Assignment,
    pub document: Document,
    original: String,
}

impl AssignmentFile {
    pub fn read(dir: &AssignmentDir) -> Result<Self> {
        let document = Document::read(&dir.file(ASSIGNMENT))?;
        let before = Assignment::parse(dir.clone(), &document)?;
        Ok(Self { before, original: document.text().to_owned(), document })
    }

    pub fn set_status(&mut self, status: &Status) -> Result<()> {
        if self.before.status == *status {
            return Ok(());
        }
        self.document.set_text("status", Some(status.id()))
    }

    pub fn set_workspace(&mut self, workspace: &Workspace) -> Result<()> {
        let Workspace { repository, worktree_path, branch, parent_branch } = workspace;
        [
            ("repository", repository),
            ("worktreePath", worktree_path),
            ("branch", branch),
            ("parentBranch", parent_branch),
        ]
        .into_iter()
        .try_for_each(|(key, text)| self.document.set_nested("workspace", key, text.as_deref()))
    }

    /// Adds the file to `batch`, if it changed. It fails if the new text is no valid assignment.
    pub fn stage(&mut self, store: &Store, batch: &mut Batch) -> Result<()> {
        if self.document.text() == self.original {
            return Ok(());
        }
        self.document.set_time("updated", time::now())?;
        Assignment::parse(self.before.dir.clone(), &self.document)?;
        store.stage(batch, self.document.path(), self.document.text())
    }

    pub fn save(&mut self, store: &Store) -> Result<()> {
        let mut batch = Batch::default();
        self.stage(store, &mut batch)?;
        batch.commit()
    }

    /// Says what an approval would pass over.
    pub fn loose_ends(&self) -> Option<String> {
        let all = criteria::list(self.document.body());
        let (unticked, asked) = (all.iter().filter(|it| !it.done).count(), self.before.unanswered);
        let parts = [
            (unticked > 0).then(|| format!("{unticked} of {} criteria unticked", all.len())),
            (asked > 0)
                .then(|| format!("{asked} open question{}", if asked == 1 { "" } else { "s" })),
        ];
        parts.into_iter().flatten().reduce(|first, second| format!("{first} and {second}"))
    }
}

impl Assignment {
    pub fn read(dir: &AssignmentDir) -> Result<Self> {
        Self::parse(dir.clone(), &Document::read(&dir.file(ASSIGNMENT))?)
    }

    pub fn read_status(dir: &AssignmentDir) -> Result<Status> {
        let path = dir.file(ASSIGNMENT);
        let status = |document: Document| status_in(&document.required_frontmatter()?);
        // The hook asks on every call, and the records below the frontmatter only grow.
        let opening = crate::sys::files::read_opening(&path)
            .and_then(|text| status(Document::parse(&path, text).ok()?).ok());
        opening.map_or_else(|| status(Document::read(&path)?), Ok)
    }
}

impl MissionHead {
    pub fn read(dir: &MissionDir) -> Result<Self> {
        Self::parse(dir, &Document::read(&dir.file(MISSION))?)
    }

    /// An unreadable mission.md hides none of the mission's work.
    pub fn read_or_warn(store: &Store, dir: &MissionDir) -> Self {
        let untitled = || Self { title: dir.slug.clone(), ..Self::default() };
        store.or_warn(Self::read(dir)).unwrap_or_else(untitled)
    }
}

impl Mission {
    /// Reads the mission and its assignments. Each file that cannot be read becomes one of the
    /// store's warnings.
    pub fn load(store: &Store, dir: &MissionDir) -> Self {
        Self::load_among(store, dir, store.or_warn(dir.assignment_candidates()).unwrap_or_default())
    }

    /// Reads only the assignments that are named, and those that they depend on.
    pub fn load_around(store: &Store, dir: &MissionDir, slugs: &[String]) -> Self {
        let named = slugs.iter().filter_map(|slug| Assignment::read(&dir.assignment(slug)).ok());
        let all: BTreeSet<_> = named.flat_map(|it| it.depends_on).chain(slugs.to_vec()).collect();
        let dirs = all.iter().map(|slug| dir.assignment(slug)).filter(AssignmentDir::exists);
        Self::load_among(store, dir, dirs.collect())
    }

    /// Reads enough to name the work that depends on `dir`. In a large mission that leaves out a
    /// dependency which the derived files have not seen, so it is for advice, and never for a change.
    pub(crate) fn load_for_dependants(store: &Store, dir: &AssignmentDir) -> Self {
        match derived::likely_dependants(dir) {
            Some(slugs) => Self::load_around(store, &dir.mission, &slugs),
            None => Self::load(store, &dir.mission),
        }
    }

    fn load_among(store: &Store, dir: &MissionDir, candidates: Vec<AssignmentDir>) -> Self {
        let loaded: Vec<_> = candidates
            .into_par_iter()
            .with_min_len(FILES_PER_THREAD)
            .filter_map(|dir| match load_assignment(store, &dir).optional() {
                // A folder that has no assignment.md is passed over.
                Ok(found) => found.map(Ok),
                Err(error) => {
                    store.warn(error);
                    Some(Err(dir.slug))
                }
            })
            .collect();
        let head = MissionHead::read_or_warn(store, dir);
        let mut mission = Self { dir: dir.clone(), head, assignments: vec![], unreadable: vec![] };
        for outcome in loaded {
            match outcome {
                Ok(assignment) => mission.assignments.push(assignment),
                Err(slug) => mission.unreadable.push(slug),
            }
        }
        mission
    }

    /// Loads the one mission that is named, or else all of them.
    pub fn load_matching(store: &Store, slug: Option<&str>) -> Result<Vec<Self>> {
        Ok(store.missions_matching(slug)?.par_iter().map(|dir| Self::load(store, dir)).collect())
    }
}

fn load_assignment(store: &Store, dir: &AssignmentDir) -> Result<Assignment> {
    let document = Document::read(&dir.file(ASSIGNMENT))?;
    let assignment = Assignment::parse(dir.clone(), &document)?;
    if !store.config.defines(&assignment.status) {
        let cause = format!(
            "is `{}`, which is neither a built-in state nor defined in config.md",
            assignment.status
        );
        store.warn(document.frontmatter()?.invalid("status", cause));
    }
    if let Some(doubt) = document.doubt() {
        store.warn(doubt);
    }
    Ok(assignment)
}

/// Reads the entries of `HANDOFF` or `DECISIONS`. A missing file has none.
pub fn read_log(dir: &AssignmentDir, file: &str) -> Result<Vec<logs::Entry>> {
    Ok(Document::read(&dir.file(file))
        .optional()?
        .map(|log| logs::entries(log.body()))
        .unwrap_or_default())
}

/// Resolves a recorded value, if it is an absolute path and not a URL.
pub fn recorded_path(env: &Env, recorded: Option<&str>) -> Option<ResolvedPath> {
    let path = paths::expand_home(Path::new(recorded?), &env.home);
    path.is_absolute().then(|| paths::resolve(&path))
}
