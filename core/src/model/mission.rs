//! A mission with all its assignments, and what follows from them.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::error::Result;
use crate::format::document::Document;
use crate::model::assignment::{Assignment, first_heading};
use crate::model::layout::MissionDir;
use crate::model::status::Status;
use crate::sys::time::Timestamp;

/// What mission.md says.
#[derive(Clone, Debug, Default)]
pub struct MissionHead {
    pub title: String,
    pub archived: bool,
    pub status_override: Option<String>,
    pub updated: Option<Timestamp>,
}

impl MissionHead {
    pub fn parse(dir: &MissionDir, document: &Document) -> Result<Self> {
        let front = document.required_frontmatter()?;
        Ok(Self {
            title: front.text("title")?.unwrap_or_else(|| first_heading(document, &dir.slug)),
            archived: front.flag("archived")?,
            status_override: front.text("statusOverride")?,
            updated: front.timestamp("updated")?,
        })
    }

    /// 0.1.0's dashboard archived a mission through `statusOverride`.
    pub fn is_archived(&self) -> bool {
        self.archived || self.status_override.as_deref() == Some("archived")
    }

    /// Sums up the assignments' states as one. The first rule that matches decides.
    pub fn status(&self, progress: &Progress) -> &str {
        let any = |status| progress.count(status) > 0;
        let all = |status| progress.count(status) == progress.total;
        match &self.status_override {
            Some(status) => status,
            None if self.archived => "archived",
            None if any(&Status::Completed) && all(&Status::Completed) => "completed",
            None if any(&Status::InProgress) || any(&Status::Review) => "active",
            None if any(&Status::Failed) => "failed",
            None if any(&Status::Blocked) => "blocked",
            None if all(&Status::Pending) => "pending",
            None => "active",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Mission {
    pub dir: MissionDir,
    pub head: MissionHead,
    /// The assignments that could be read, in slug order.
    pub assignments: Vec<Assignment>,
    /// The slugs of those that could not be read. They count as work that is not done.
    pub unreadable: Vec<String>,
}

impl Mission {
    pub fn assignment(&self, slug: &str) -> Option<&Assignment> {
        let found = self.assignments.binary_search_by(|other| other.dir.slug.as_str().cmp(slug));
        found.ok().map(|index| &self.assignments[index])
    }

    /// Lists the dependencies of `assignment` that are not completed.
    pub fn waiting_on<'a>(&self, assignment: &'a Assignment) -> Vec<&'a str> {
        let status = |slug: &str| self.assignment(slug).map(|found| found.status.clone());
        crate::model::dependencies::unmet(assignment, status).map(|(slug, _)| slug).collect()
    }

    pub fn progress(&self) -> Progress {
        let counts = Status::ALWAYS_LISTED.map(|status| (status, 0)).into();
        let mut progress = Progress { total: self.unreadable.len(), counts };
        self.assignments.iter().for_each(|work| progress.add(&work.status));
        progress
    }

    pub fn unanswered(&self) -> usize {
        self.assignments.iter().map(Assignment::counted_questions).sum()
    }

    pub fn status(&self) -> &str {
        self.head.status(&self.progress())
    }

    /// Returns the time of the latest change to the mission or any of its assignments.
    pub fn updated(&self) -> Option<Timestamp> {
        self.assignments.iter().map(|work| work.updated).chain([self.head.updated]).max()?
    }

    /// Lists the unfinished work that depends on `slug`.
    pub fn dependants_of<'a>(&'a self, slug: &'a str) -> impl Iterator<Item = &'a Assignment> {
        let waits = move |work: &&Assignment| work.depends_on.iter().any(|other| other == slug);
        self.assignments.iter().filter(|work| !work.status.is_finished()).filter(waits)
    }

    /// Gives the repository of the mission, if all its work that names one names the same.
    pub fn repository(&self) -> Option<&str> {
        let mut named = self.assignments.iter().filter_map(|it| it.workspace.repository.as_deref());
        let first = named.next()?;
        named.all(|other| other == first).then_some(first)
    }
}

/// How many assignments are in each state: the six built-in ones, then any others in use, by name.
#[derive(Clone, Debug)]
pub struct Progress {
    pub total: usize,
    pub counts: Vec<(Status, usize)>,
}

impl Progress {
    pub fn count(&self, wanted: &Status) -> usize {
        self.counts.iter().find(|(status, _)| status == wanted).map_or(0, |(_, count)| *count)
    }

    pub fn add(&mut self, status: &Status) {
        self.total += usize::from(status.counts());
        match self.place_of(status) {
            Ok(place) => self.counts[place].1 += 1,
            Err(place) => self.counts.insert(place, (status.clone(), 1)),
        }
    }

    /// Undoes [`Self::add`], or gives `None` if nothing has that status.
    pub fn remove(&mut self, status: &Status) -> Option<()> {
        let place = self.place_of(status).ok()?;
        self.counts[place].1 = self.counts[place].1.checked_sub(1)?;
        self.total = self.total.checked_sub(usize::from(status.counts()))?;
        self.counts.retain(|(status, count)| *count > 0 || Status::ALWAYS_LISTED.contains(status));
        Some(())
    }

    /// Says whether the counts cover the total, which also has the work that cannot be read.
    pub fn has_all(&self) -> bool {
        let counted = self.counts.iter().filter(|(status, _)| status.counts());
        counted.map(|(_, count)| count).sum::<usize>() == self.total
    }

    /// The counts are in the order in which `Status` lists its variants.
    fn place_of(&self, status: &Status) -> Result<usize, usize> {
        self.counts.binary_search_by(|(listed, _)| listed.cmp(status))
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
