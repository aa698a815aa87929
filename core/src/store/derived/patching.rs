//! Changing one assignment's lines in the derived files, so that a large mission need not be read.
//!
//! The outcome is what making the files anew would give. Where that is in doubt, because a file is not
//! as it was left or the change reaches further, each function gives `None`.

use std::borrow::Cow;

use super::summary::{self, Totals};
use super::{Derived, indexes};
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::model::mission::{Mission, MissionHead, Progress};
use crate::model::status::Status;
use crate::store::Store;

/// Fewer assignments than this are read in a moment, which also takes in edits made by hand.
const LARGE_MISSION: usize = 128;

/// Patches the files that follow from an assignment.md, which was as `before`.
pub(super) fn work(store: &Store, before: &Assignment) -> Option<Vec<Derived>> {
    let (dir, after) = (&before.dir, Assignment::read(&before.dir).ok()?);
    let index = Derived::as_left(dir.mission.file(indexes::OF_ASSIGNMENTS))?;
    let mut rows = Lines::of(index.body());
    let old_row = rows.replace(&dir.slug, Some(indexes::assignment_row(&after)))?;
    if old_row != indexes::assignment_row(before) || before.depends_on != after.depends_on {
        return None;
    }
    if summary::is_same_for(before, &after) {
        return rows.saved_in(&index);
    }
    let mut progress = indexes::progress_in(&index).filter(is_large)?;
    progress.shift(&before.status, &after.status)?;
    let status = Derived::as_left(dir.mission.file(summary::STATUS))?;
    let unanswered =
        summary::unanswered_in(&status)?.checked_sub(before.unanswered)? + after.unanswered;

    let (checklist, graph) = summary::sections_of(&status)?;
    let mut affected = vec![dir.slug.clone()];
    if (before.status == Status::Completed) != (after.status == Status::Completed) {
        affected.extend(rows.that_depend_on(&dir.slug));
    }
    let checklist = with_new_items(store, &dir.mission, checklist, &affected)?;
    let graph = summary::with_new_status(graph, before, &after);
    let head = MissionHead::read_or_warn(store, &dir.mission);
    let totals = Totals { head: &head, progress: &progress, unanswered };
    Some(vec![
        summary::status_from(&dir.mission, &totals, &checklist, &graph),
        indexes::assignments_from(&dir.mission, &progress, &rows.text()),
    ])
}

/// Works like [`work`], after a direct edit. What the file was is known only if its row still holds,
/// and the mission had no open question.
pub(super) fn edited_work(store: &Store, dir: &AssignmentDir) -> Option<Vec<Derived>> {
    require_large(&dir.mission)?;
    let status = Derived::opening_as_left(dir.mission.file(summary::STATUS))?;
    let unanswered = summary::unanswered_in(&status).filter(|count| *count == 0)?;
    // Loading it, unlike reading it, warns of what the edit got wrong.
    let part = Mission::load_around(store, &dir.mission, std::slice::from_ref(&dir.slug));
    work(store, &Assignment { unanswered, ..part.assignment(&dir.slug)?.clone() })
}

/// Patches the indexes of plans and decisions.
pub(super) fn records(store: &Store, dir: &AssignmentDir) -> Option<Vec<Derived>> {
    require_large(&dir.mission)?;
    // An assignment that cannot be read has no rows.
    Assignment::read(dir).ok()?;
    let mut changed = Vec::new();
    for table in &indexes::OF_RECORDS {
        let index = Derived::as_left(dir.mission.file(table.name))?;
        let mut rows = Lines::of(index.body());
        rows.replace(&dir.slug, table.row(store, dir));
        changed.extend(rows.saved_in(&index)?);
    }
    Some(changed)
}

fn is_large(progress: &Progress) -> bool {
    progress.total >= LARGE_MISSION
}

fn require_large(mission: &MissionDir) -> Option<()> {
    let index = Derived::opening_as_left(mission.file(indexes::OF_ASSIGNMENTS))?;
    indexes::progress_in(&index).filter(is_large).map(drop)
}

fn with_new_items(
    store: &Store,
    dir: &MissionDir,
    checklist: &str,
    slugs: &[String],
) -> Option<String> {
    let part = Mission::load_around(store, dir, slugs);
    let mut items = Lines::of(checklist);
    for slug in slugs {
        items.replace(slug, Some(summary::checklist_item(&part, part.assignment(slug)?)))?;
    }
    Some(items.text())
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
        let order = |line: &Cow<str>| indexes::linked_slug(line).as_deref().cmp(&Some(slug));
        let place = self.all.binary_search_by(order).map_or_else(|at| at..at, |at| at..at + 1);
        self.has_changed |= self.all[place.clone()].first().map(AsRef::as_ref) != line.as_deref();
        self.all.splice(place, line.map(Cow::Owned)).next()
    }

    fn that_depend_on(&self, slug: &str) -> impl Iterator<Item = String> {
        let is_in = indexes::is_among_dependencies(slug);
        let rows = self.all.iter().filter(move |row| is_in(row));
        rows.filter_map(|row| Some(indexes::linked_slug(row)?.into_owned()))
    }

    fn text(&self) -> String {
        self.all.concat()
    }

    /// Gives `file` with these lines as its body, or no file if they are what it has.
    fn saved_in(&self, file: &Derived) -> Option<Vec<Derived>> {
        Some(if self.has_changed { vec![file.with_body(&self.text())?] } else { Vec::new() })
    }
}
