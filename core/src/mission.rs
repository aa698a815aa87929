//! A mission with all its assignments, and what follows from them.

use rayon::prelude::*;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::assignment::{Assignment, first_heading};
use crate::document::Document;
use crate::error::{Optional, Result};
use crate::layout::{ASSIGNMENT, AssignmentDir, MISSION, MissionDir};
use crate::status::Status;
use crate::store::Store;
use crate::time::Timestamp;

/// Fewer files than this are read sooner than threads start.
pub(crate) const FILES_PER_THREAD: usize = 64;

/// What mission.md says.
#[derive(Clone, Debug, Default)]
pub struct MissionHead {
    pub title: String,
    pub archived: bool,
    pub status_override: Option<String>,
    pub updated: Option<Timestamp>,
}

impl MissionHead {
    pub fn read(dir: &MissionDir) -> Result<Self> {
        let document = Document::read(&dir.file(MISSION))?;
        let front = document.required_frontmatter()?;
        Ok(Self {
            title: front.text("title")?.unwrap_or_else(|| first_heading(&document, &dir.slug)),
            archived: front.flag("archived")?,
            status_override: front.text("statusOverride")?,
            updated: front.timestamp("updated")?,
        })
    }

    /// An unreadable mission.md hides none of the mission's work.
    pub fn read_or_warn(store: &Store, dir: &MissionDir) -> Self {
        let untitled = || Self { title: dir.slug.clone(), ..Self::default() };
        store.or_warn(Self::read(dir)).unwrap_or_else(untitled)
    }

    /// 0.1.0's dashboard archived a mission through `statusOverride`.
    pub fn is_archived(&self) -> bool {
        self.archived || self.status_override.as_deref() == Some("archived")
    }
}

#[derive(Clone, Debug)]
pub struct Mission {
    pub dir: MissionDir,
    pub head: MissionHead,
    /// In slug order.
    pub assignments: Vec<Assignment>,
    /// The slugs of those that could not be read. They count as work that is not done.
    pub unreadable: Vec<String>,
}

impl Mission {
    /// Each file that cannot be read becomes one of the store's warnings.
    pub fn load(store: &Store, dir: &MissionDir) -> Self {
        let candidates = store.or_warn(dir.assignment_candidates()).unwrap_or_default();
        let loaded: Vec<_> = candidates
            .into_par_iter()
            .with_min_len(FILES_PER_THREAD)
            .filter_map(|dir| {
                let loaded = store.or_warn(load_assignment(store, &dir).optional());
                loaded.ok_or(dir.slug).transpose()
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

    /// The one mission that is named, or else all of them.
    pub fn load_matching(store: &Store, slug: Option<&str>) -> Result<Vec<Self>> {
        Ok(store.missions_matching(slug)?.par_iter().map(|dir| Self::load(store, dir)).collect())
    }

    pub fn assignment(&self, slug: &str) -> Option<&Assignment> {
        let found = self.assignments.binary_search_by(|other| other.dir.slug.as_str().cmp(slug));
        found.ok().map(|index| &self.assignments[index])
    }

    /// The dependencies of `assignment` that are not completed.
    pub fn waiting_on<'a>(&self, assignment: &'a Assignment) -> Vec<&'a str> {
        let status = |slug: &str| self.assignment(slug).map(|found| found.status.clone());
        crate::dependencies::unmet(assignment, status).map(|(slug, _)| slug).collect()
    }

    pub fn progress(&self) -> Progress {
        let mut counts: Vec<_> = Status::BUILT_IN.into_iter().map(|status| (status, 0)).collect();
        for assignment in &self.assignments {
            match counts.iter_mut().find(|(status, _)| *status == assignment.status) {
                Some((_, count)) => *count += 1,
                None => counts.push((assignment.status.clone(), 1)),
            }
        }
        Progress { total: self.assignments.len() + self.unreadable.len(), counts }
    }

    pub fn unanswered(&self) -> usize {
        self.assignments.iter().map(|assignment| assignment.unanswered).sum()
    }

    /// The rollup: the first rule that matches.
    pub fn status(&self) -> &str {
        let progress = self.progress();
        let any = |status| progress.count(status) > 0;
        let all = |status| progress.count(status) == progress.total;
        match &self.head.status_override {
            Some(status) => status,
            None if self.head.archived => "archived",
            None if any(&Status::Completed) && all(&Status::Completed) => "completed",
            None if any(&Status::InProgress) || any(&Status::Review) => "active",
            None if any(&Status::Failed) => "failed",
            None if any(&Status::Blocked) => "blocked",
            None if all(&Status::Pending) => "pending",
            None => "active",
        }
    }

    /// The latest change to the mission or any of its assignments.
    pub fn updated(&self) -> Option<Timestamp> {
        self.assignments.iter().map(|work| work.updated).chain([self.head.updated]).max()?
    }
}

fn load_assignment(store: &Store, dir: &AssignmentDir) -> Result<Assignment> {
    let document = Document::read(&dir.file(ASSIGNMENT))?;
    let assignment = Assignment::parse(dir.clone(), &document)?;
    if !store.config.defines(&assignment.status) {
        let cause = format!(
            "is `{}`, which is neither one of the six states nor defined in config.md",
            assignment.status
        );
        store.warn(document.frontmatter()?.invalid("status", cause));
    }
    store.or_warn(document.doubt().map_or(Ok(()), Err));
    Ok(assignment)
}

/// How many assignments are in each state: the six built-in ones, then any others in use.
#[derive(Clone, Debug)]
pub struct Progress {
    pub total: usize,
    pub counts: Vec<(Status, usize)>,
}

impl Progress {
    pub fn count(&self, wanted: &Status) -> usize {
        self.counts.iter().find(|(status, _)| status == wanted).map_or(0, |(_, count)| *count)
    }
}

impl Serialize for Progress {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("total", &self.total)?;
        self.counts.iter().try_for_each(|(status, count)| map.serialize_entry(status, count))?;
        map.end()
    }
}
