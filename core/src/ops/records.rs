//! Keeping an assignment's records.

use crate::error::{Error, Optional, Result};
use crate::format::document::Document;
use crate::model::layout::{ASSIGNMENT, AssignmentDir, DECISIONS, HANDOFF, PLAN};
use crate::model::records::logs::{Decision, Handoff};
use crate::model::records::{logs, plan, progress, required};
use crate::model::templates;
use crate::store::changes::Dropped;
use crate::store::{AssignmentFile, Store};
use crate::sys::time;

/// Returns the entry's number.
pub fn hand_off(store: &Store, dir: &AssignmentDir, handoff: &Handoff) -> Result<usize> {
    edit_record(store, dir, HANDOFF, |log| logs::add_handoff(log, handoff))
}

/// Returns the entry's number.
pub fn decide(store: &Store, dir: &AssignmentDir, decision: &Decision) -> Result<usize> {
    edit_record(store, dir, DECISIONS, |log| logs::add_decision(log, decision))
}

/// Replaces the text, the status or both.
pub fn update_plan(
    store: &Store,
    dir: &AssignmentDir,
    text: Option<&str>,
    status: Option<&str>,
) -> Result<()> {
    let text = text.map(|text| required(text, "plan")).transpose()?;
    edit_record(store, dir, PLAN, |plan| {
        text.map(|text| plan::replace(plan, dir, text)).transpose()?;
        status.map_or(Ok(()), |status| plan.set_text("status", Some(status)))
    })
}

/// Saves a plan that the user approved in the host.
pub fn save_approved_plan(store: &Store, dir: &AssignmentDir, text: &str) -> Result<()> {
    [PLAN, ASSIGNMENT].iter().try_for_each(|name| dir.require_own(name))?;
    let is_new = edit_record(store, dir, PLAN, |plan| {
        let has_changed = plan::replace(plan, dir, text)?;
        let was_approved = plan::status_of(plan)? == "approved";
        plan.set_text("status", Some("approved")).map(|()| has_changed || !was_approved)
    })?;
    if !is_new {
        return Ok(());
    }
    store.edit_assignment(dir, |file| {
        progress::add(&mut file.document, "The plan was approved, and saved to plan.md.")
    })
}

/// A hook writes from outside the sandbox, so only to the assignment's own file, never through a link.
pub fn add_progress_from_hook(store: &Store, dir: &AssignmentDir, text: &str) -> Result<()> {
    dir.require_own(ASSIGNMENT)?;
    store.edit_assignment(dir, |file| {
        // The wait for the lock may have been long.
        dir.require_own(ASSIGNMENT)?;
        progress::add(&mut file.document, &crate::format::secrets::redacted(text))
    })
}

/// Puts back what a stale save dropped, or with `dismiss` accepts the loss. Returns what that is.
pub fn settle_dropped(store: &Store, dir: &AssignmentDir, dismiss: bool) -> Result<Dropped> {
    store.change(&dir.mission, || {
        let dropped = Dropped::of(&store.state, dir);
        if dropped.is_empty() {
            let problem = format!("no save has dropped anything from {dir}");
            return Err(Error::refused(problem, "nothing was changed"));
        }
        if dismiss { dropped.forget(store, dir) } else { dropped.put_back(store, dir) }?;
        Ok(dropped)
    })
}

/// Edits one of the files beside assignment.md, making it if it is missing.
fn edit_record<T>(
    store: &Store,
    dir: &AssignmentDir,
    name: &str,
    edit: impl FnOnce(&mut Document) -> Result<T>,
) -> Result<T> {
    store.change(&dir.mission, || {
        let path = dir.file(name);
        let mut document = if let Some(found) = Document::read(&path).optional()? {
            found
        } else {
            let title = AssignmentFile::read(dir)?.before.title;
            Document::parse(&path, templates::blank_record(name, dir, &title))?
        };
        let outcome = edit(&mut document)?;
        document.set_time("updated", time::now())?;
        store.write(&path, document.text())?;
        Ok(outcome)
    })
}
