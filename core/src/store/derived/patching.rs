//! Changing one assignment's lines in the derived files, so that a large mission need not be read.
//!
//! The outcome is what making the files anew would give. Where that is in doubt, because a file is not
//! as it was left or the change reaches further, each function gives `None`.

use std::borrow::Cow;

use super::indexes::Standing;
use super::summary::{self, Totals};
use super::{Derived, graph, indexes};
use crate::format::document::markdown;
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::model::mission::{Mission, Progress};
use crate::model::status::Status;
use crate::store::Store;

/// Fewer assignments than this are read in a moment, which also takes in edits made by hand.
const LARGE_MISSION: usize = 128;

/// Patches the files that follow from an assignment.md. Its row says what it was, but for the
/// number of its open questions, which is `unanswered_before`. That is `None` for a new assignment.
pub(super) fn work(
    store: &Store,
    dir: &AssignmentDir,
    unanswered_before: Option<usize>,
) -> Option<Vec<Derived>> {
    let after = Assignment::read(dir).ok()?;
    let index = Derived::as_left(dir.mission.file(indexes::OF_ASSIGNMENTS))?;
    // The rows of unreadable assignments are out of order.
    let mut progress = indexes::progress_in(&index).filter(Progress::is_all_readable)?;
    let (mut rows, row) = (Lines::of(index.body()), indexes::assignment_row(&after));
    let old_row = rows.replace(&dir.slug, Some(row.clone()));
    let (old, new) = (old_row.as_deref().and_then(Standing::in_row), Standing::in_row(&row)?);
    if old.as_ref() == Some(&new) && unanswered_before == Some(after.unanswered) {
        return rows.saved_in(&index);
    }
    if !is_large(&progress) || old.is_some() != unanswered_before.is_some() {
        return None;
    }
    let old_status = match &old {
        Some(old) => Some(status_shown_as(old.status, &progress)?),
        None => None,
    };
    let status = Derived::as_left(dir.mission.file(summary::STATUS))?;
    let mut unanswered = summary::unanswered_in(&status)?;
    if let Some((status, asked)) = old_status.as_ref().zip(unanswered_before) {
        progress.remove(status)?;
        unanswered = unanswered.checked_sub(if status.counts() { asked } else { 0 })?;
    }
    progress.add(&after.status);
    unanswered += if after.status.counts() { after.unanswered } else { 0 };

    let mut affected = vec![dir.slug.clone()];
    if (old_status == Some(Status::Completed)) != (after.status == Status::Completed) {
        affected.extend(indexes::dependants_in(index.body(), &dir.slug));
    }
    let around = Mission::load_around(store, &dir.mission, &affected);
    let (checklist, graph) = summary::sections_of(&status)?;
    let checklist = with_new_items(checklist, &around, &affected)?;
    let mut graph = graph::with_new_status(graph, &dir.slug, old_status.as_ref(), &after.status)?;
    if old.map_or(!after.depends_on.is_empty(), |old| old.dependencies != new.dependencies) {
        graph = graph::with_new_edges(&graph, &around, &after)?;
    }
    let totals = Totals { head: &around.head, progress: &progress, unanswered };
    Some(vec![
        summary::status_from(&dir.mission, &totals, &checklist, &graph),
        indexes::assignments_from(&dir.mission, &progress, &rows.text()),
    ])
}

pub(super) fn new_work(store: &Store, dir: &AssignmentDir) -> Option<Vec<Derived>> {
    Some(work(store, dir, None)?.into_iter().chain(records(store, dir)?).collect())
}

/// Works like [`work`], after a direct edit. How many open questions the file had is known only if
/// the mission had none.
pub(super) fn edited_work(store: &Store, dir: &AssignmentDir) -> Option<Vec<Derived>> {
    require_large(&dir.mission)?;
    let status = Derived::opening_as_left(dir.mission.file(summary::STATUS))?;
    let unanswered = summary::unanswered_in(&status).filter(|count| *count == 0)?;
    // Loading it, unlike reading it, warns of what the edit got wrong.
    let around = Mission::load_around(store, &dir.mission, std::slice::from_ref(&dir.slug));
    let after = around.assignment(&dir.slug)?;
    let row = Some(indexes::assignment_row(after));
    if after.unanswered == unanswered && indexes::row_in(indexes::OF_ASSIGNMENTS, dir) == row {
        return Some(Vec::new());
    }
    work(store, dir, Some(unanswered))
}

/// Patches the indexes of plans and decisions.
pub(super) fn records(store: &Store, dir: &AssignmentDir) -> Option<Vec<Derived>> {
    require_large(&dir.mission)?;
    // An assignment that cannot be read has no rows.
    Assignment::read(dir).ok()?;
    let mut changed = Vec::new();
    for table in &indexes::OF_RECORDS {
        let index = Derived::opening_as_left(dir.mission.file(table.name))?;
        let row = table.row(store, dir);
        if indexes::row_in(table.name, dir) != row {
            let index = Derived::as_left(index.path)?;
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
    let index = Derived::as_left(dir.mission.file(indexes::OF_ASSIGNMENTS))?;
    Some(indexes::dependants_in(index.body(), &dir.slug))
}

fn is_large(progress: &Progress) -> bool {
    progress.total >= LARGE_MISSION
}

fn require_large(mission: &MissionDir) -> Option<()> {
    let index = Derived::opening_as_left(mission.file(indexes::OF_ASSIGNMENTS))?;
    indexes::progress_in(&index).filter(is_large).map(drop)
}

fn status_shown_as(cell: &str, progress: &Progress) -> Option<Status> {
    let mut statuses = progress.counts.iter().map(|(status, _)| status);
    statuses.find(|status| markdown::cell(status.id()) == cell).cloned()
}

fn with_new_items(checklist: &str, around: &Mission, slugs: &[String]) -> Option<String> {
    let mut items = Lines::of(checklist);
    for slug in slugs {
        items.replace(slug, Some(summary::checklist_item(around, around.assignment(slug)?)));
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

    fn text(&self) -> String {
        self.all.concat()
    }

    /// Gives `file` with these lines as its body, or no file if they are what it has.
    fn saved_in(&self, file: &Derived) -> Option<Vec<Derived>> {
        Some(if self.has_changed { vec![file.with_body(&self.text())?] } else { Vec::new() })
    }
}
