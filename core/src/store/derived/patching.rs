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

/// Patches the files that follow from assignment.md. `before` is missing if it was edited directly.
pub(super) fn work(
    store: &Store,
    dir: &AssignmentDir,
    before: Option<&Assignment>,
) -> Option<Vec<Derived>> {
    let after = Assignment::read(dir).ok()?;
    let index = Derived::as_left(dir.mission.file(indexes::OF_ASSIGNMENTS))?;
    let mut rows = Lines::of(index.body());
    let old_row = rows.replace(&dir.slug, indexes::assignment_row(&after))?;
    let is_as_expected = match before {
        Some(before) => old_row == indexes::assignment_row(before),
        None => old_row.contains(&indexes::state_cells(&after)),
    };
    if !is_as_expected {
        return None;
    }
    if before.is_some_and(|before| summary::is_same_for(before, &after)) {
        return Some(vec![index.with_body(&rows.text())?]);
    }
    let mut progress = indexes::progress_in(&index).filter(is_large)?;
    let status = Derived::as_left(dir.mission.file(summary::STATUS))?;
    let unanswered = summary::unanswered_in(&status)?;
    // How many of the open questions were this assignment's is known only if there were none.
    let own_unanswered = before.map(|it| it.unanswered).or((unanswered == 0).then_some(0))?;
    let before = before.unwrap_or(&after);
    if before.depends_on != after.depends_on {
        return None;
    }
    progress.shift(&before.status, &after.status)?;
    let unanswered = unanswered.checked_sub(own_unanswered)? + after.unanswered;

    let (checklist, graph) = summary::sections_of(&status)?;
    let mut affected = vec![dir.slug.clone()];
    if (before.status == Status::Completed) != (after.status == Status::Completed) {
        affected.extend(rows.that_may_depend_on(&dir.slug));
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

/// Patches the indexes of plans and decisions.
pub(super) fn records(store: &Store, dir: &AssignmentDir) -> Option<Vec<Derived>> {
    let index = Derived::opening_as_left(dir.mission.file(indexes::OF_ASSIGNMENTS))?;
    indexes::progress_in(&index).filter(is_large)?;
    // An assignment that cannot be read has no rows.
    Assignment::read(dir).ok()?;
    let patch = |table: &indexes::RecordTable| {
        let index = Derived::as_left(dir.mission.file(table.name))?;
        let mut rows = Lines::of(index.body());
        rows.set(&dir.slug, table.row(store, dir));
        index.with_body(&rows.text())
    };
    indexes::OF_RECORDS.iter().map(patch).collect()
}

fn is_large(progress: &Progress) -> bool {
    progress.total >= LARGE_MISSION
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
        items.replace(slug, summary::checklist_item(&part, part.assignment(slug)?))?;
    }
    Some(items.text())
}

/// The lines of a table or a list. After any heading, each links to an assignment, in slug order.
struct Lines<'a>(Vec<Cow<'a, str>>);

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        Self(text.split_inclusive('\n').map(Cow::Borrowed).collect())
    }

    fn find(&self, slug: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|line| indexes::linked_slug(line).as_deref().cmp(&Some(slug)))
    }

    /// Returns the assignment's old line, if it had one.
    fn replace(&mut self, slug: &str, line: String) -> Option<Cow<'a, str>> {
        let at = self.find(slug).ok()?;
        Some(std::mem::replace(&mut self.0[at], line.into()))
    }

    /// Gives the assignment this line or none, whether or not it had one.
    fn set(&mut self, slug: &str, line: Option<String>) {
        let place = self.find(slug).map_or_else(|at| at..at, |at| at..at + 1);
        self.0.splice(place, line.map(Cow::Owned));
    }

    fn that_may_depend_on(&self, slug: &str) -> impl Iterator<Item = String> {
        let is_in = indexes::is_among_dependencies(slug);
        let rows = self.0.iter().filter(move |row| is_in(row));
        rows.filter_map(|row| Some(indexes::linked_slug(row)?.into_owned()))
    }

    fn text(&self) -> String {
        self.0.concat()
    }
}
