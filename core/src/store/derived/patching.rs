//! Changing one assignment's lines in the derived files, so that a large mission need not be read.
//!
//! The outcome is what making the files anew would give. Where that is in doubt, because a file is not
//! as it was left or the change reaches further, each function gives `None`.

use std::borrow::Cow;

use super::indexes::{self, OF_ASSIGNMENTS, Standing};
use super::summary::{self, STATUS, Sections};
use super::{Derived, graph, is_large};
use crate::format::document::markdown;
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::model::mission::{Mission, Progress};
use crate::model::status::Status;
use crate::store::Store;

/// Patches the files that follow from an assignment.md, which was as `before`. A change that shows
/// only in its row is patched in a small mission too.
pub(super) fn work(store: &Store, before: &Assignment) -> Option<Vec<Derived>> {
    let (dir, after) = (&before.dir, Assignment::read(&before.dir).ok()?);
    let index = Derived::as_left(dir.mission.file(OF_ASSIGNMENTS))?;
    let mut rows = Lines::of(index.body());
    let old_row = rows.replace(&dir.slug, Some(indexes::assignment_row(&after)))?;
    if old_row != indexes::assignment_row(before) {
        None
    } else if summary::is_same_for(before, &after) {
        rows.saved_in(&index)
    } else {
        with_summary(store, &after, Some(&old_row), &index, &rows)
    }
}

/// Works like [`work`], where only the derived files say what the assignment was, if it was at all.
pub(super) fn edited_work(store: &Store, dir: &AssignmentDir) -> Option<Vec<Derived>> {
    require_large(&dir.mission)?;
    // Loading it, unlike reading it, warns of what the edit got wrong.
    let around = Mission::load_around(store, &dir.mission, std::slice::from_ref(&dir.slug));
    let after = around.assignment(&dir.slug)?;
    let (old_row, row) =
        (indexes::row_in(OF_ASSIGNMENTS, dir).ok()?, indexes::assignment_row(after));
    if old_row.as_ref() == Some(&row) && summary::asker_in(dir).ok()? == summary::asker_item(after)
    {
        return Some(Vec::new());
    }
    let index = Derived::as_left(dir.mission.file(OF_ASSIGNMENTS))?;
    let mut rows = Lines::of(index.body());
    rows.replace(&dir.slug, Some(row));
    let mut changed = with_summary(store, after, old_row.as_deref(), &index, &rows)?;
    if old_row.is_none() {
        changed.extend(records(store, dir)?);
    }
    Some(changed)
}

/// Patches the indexes of plans and decisions.
pub(super) fn records(store: &Store, dir: &AssignmentDir) -> Option<Vec<Derived>> {
    require_large(&dir.mission)?;
    // An assignment that cannot be read has no rows.
    Assignment::read(dir).ok()?;
    let mut changed = Vec::new();
    for table in &indexes::OF_RECORDS {
        let row = table.row(store, dir);
        if indexes::row_in(table.name, dir).ok()? != row {
            let index = Derived::as_left(dir.mission.file(table.name))?;
            let mut rows = Lines::of(index.body());
            rows.replace(&dir.slug, row);
            changed.extend(rows.saved_in(&index)?);
        }
    }
    Some(changed)
}

/// Lists the assignments that depend on this one, as far as a large mission's index knows.
pub(crate) fn likely_dependants(dir: &AssignmentDir) -> Option<Vec<String>> {
    require_large(&dir.mission)?;
    let index = Derived::as_left(dir.mission.file(OF_ASSIGNMENTS))?;
    Some(indexes::dependants_in(index.body(), &dir.slug))
}

fn require_large(mission: &MissionDir) -> Option<()> {
    let index = Derived::opening_as_left(mission.file(OF_ASSIGNMENTS))?;
    indexes::progress_in(&index).filter(is_large).map(drop)
}

/// Gives `index` with its new `rows` and counts, and `_status.md` to match.
fn with_summary(
    store: &Store,
    work: &Assignment,
    old_row: Option<&str>,
    index: &Derived,
    rows: &Lines,
) -> Option<Vec<Derived>> {
    let (mission, slug) = (&work.dir.mission, &work.dir.slug);
    // The rows of unreadable assignments are out of order.
    let mut progress = indexes::progress_in(index).filter(is_large).filter(Progress::has_all)?;
    let old = old_row.and_then(Standing::in_row);
    let old_status = match &old {
        Some(old) => Some(take_from_count(old.status, &mut progress)?),
        None => None,
    };
    progress.add(&work.status);

    let mut affected = vec![slug.clone()];
    if (old_status == Some(Status::Completed)) != (work.status == Status::Completed) {
        affected.extend(indexes::dependants_in(index.body(), slug));
    }
    let around = Mission::load_around(store, mission, &affected);
    // An edit that the rows have yet to follow would show in some of the lines, and not in others.
    let is_as_listed = |it: &Assignment| rows.has(&it.dir.slug, &indexes::assignment_row(it));
    if !around.unreadable.is_empty() || !around.assignments.iter().all(is_as_listed) {
        return None;
    }

    let file = Derived::as_left(mission.file(STATUS))?;
    let shown = Sections::in_file(&file)?;
    let (mut checklist, mut askers) = (Lines::of(shown.checklist), Lines::of(shown.askers));
    for slug in &affected {
        checklist.replace(slug, Some(summary::checklist_item(&around, around.assignment(slug)?)));
    }
    askers.replace(slug, summary::asker_item(work));
    let mut graph = graph::with_new_status(shown.graph, slug, old_status.as_ref(), &work.status)?;
    if old.map_or(!work.depends_on.is_empty(), |old| !old.has_dependencies_of(work)) {
        graph = graph::with_new_edges(&graph, &around, work)?;
    }
    let sections = Sections { checklist: &checklist.text(), graph: &graph, askers: &askers.text() };
    Some(vec![
        summary::status_from(mission, &around.head, &progress, &sections),
        indexes::assignments_from(mission, &progress, &rows.text()),
    ])
}

/// Counts one less of the status that a row shows as `cell`, and returns that status.
fn take_from_count(cell: &str, progress: &mut Progress) -> Option<Status> {
    let mut statuses = progress.counts.iter().map(|(status, _)| status);
    let status = statuses.find(|status| markdown::cell(status.id()) == cell)?.clone();
    progress.remove(&status).map(|()| status)
}

/// The lines of a table or a list. After any heading, each links to an assignment, in slug order.
struct Lines<'a> {
    all: Vec<Cow<'a, str>>,
    has_changed: bool,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        Self { all: text.split_inclusive('\n').map(Cow::Borrowed).collect(), has_changed: false }
    }

    /// Gives the assignment this line or none, and returns the one that it had.
    fn replace(&mut self, slug: &str, line: Option<String>) -> Option<Cow<'a, str>> {
        let place = self.place_of(slug).map_or_else(|at| at..at, |at| at..at + 1);
        self.has_changed |= self.all[place.clone()].first().map(AsRef::as_ref) != line.as_deref();
        self.all.splice(place, line.map(Cow::Owned)).next()
    }

    fn has(&self, slug: &str, line: &str) -> bool {
        self.place_of(slug).is_ok_and(|at| self.all[at] == line)
    }

    fn place_of(&self, slug: &str) -> Result<usize, usize> {
        self.all.binary_search_by(|line| indexes::linked_slug(line).as_deref().cmp(&Some(slug)))
    }

    fn text(&self) -> String {
        self.all.concat()
    }

    /// Gives `file` with these lines as its body, or no file if they are what it has.
    fn saved_in(&self, file: &Derived) -> Option<Vec<Derived>> {
        Some(if self.has_changed { vec![file.with_body(&self.text())?] } else { Vec::new() })
    }
}
