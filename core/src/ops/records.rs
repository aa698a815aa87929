//! Keeping an assignment's records.

use crate::error::{Error, Optional, Result};
use crate::format::document::Document;
use crate::format::secrets;
use crate::model::assignment::Assignment;
use crate::model::layout::{ASSIGNMENT, AssignmentDir, DECISIONS, HANDOFF, PLAN};
use crate::model::records::logs::{Decision, Handoff};
use crate::model::records::questions::Question;
use crate::model::records::{SYNTAUR, criteria, logs, plan, progress, questions, required};
use crate::model::{event, templates};
use crate::ops;
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::ops::records::criteria::Checkbox;
use crate::store::Store;
use crate::store::changes::Dropped;
use crate::sys::time;

pub fn add_progress(store: &Store, dir: &AssignmentDir, text: &str) -> Result<()> {
    if store.actor().is_agent && progress::requested_changes(text.trim_start()).is_some() {
        let problem = "a note that starts with those words would read as the user's";
        return Err(Error::invalid(problem, "word it another way"));
    }
    let by = authority::author(store, dir);
    edit_as_holder(store, dir, |document| progress::add(document, &by, text))
}

pub fn add_criterion(store: &Store, dir: &AssignmentDir, text: &str) -> Result<()> {
    edit_as_holder(store, dir, |document| criteria::add(document, text))
}

/// Removes the criteria that are named, and returns them. A copy of the file is kept.
pub fn remove_criteria(
    store: &Store,
    dir: &AssignmentDir,
    which: &[String],
) -> Result<Vec<Checkbox>> {
    store.edit_assignment(dir, |file| {
        authority::require(store, &[Effect::Redefine(dir.clone())])?;
        let removed = criteria::remove(&mut file.document, which)?;
        store.state.keep_replaced(file.document.path()).map(|_| removed)
    })
}

/// One criterion or question, which is picked by its number or by a part of its text.
#[derive(Clone, Copy, Debug)]
pub struct Pick<'a, Key> {
    pub key: Key,
    /// The whole text that the user saw. If it now has another, nothing is changed.
    pub seen: Option<&'a str>,
}

impl<Key> Pick<'_, Key> {
    fn require_unchanged(&self, what: &str, now: &str) -> Result<()> {
        if self.seen.is_some_and(|seen| seen != now) {
            return Err(Error::Stale { what: format!("the {what}") });
        }
        Ok(())
    }
}

/// Ticks or unticks all of the criteria, or none.
pub fn tick(store: &Store, dir: &AssignmentDir, picks: &[Pick<&str>], done: bool) -> Result<()> {
    edit_as_holder(store, dir, |document| {
        for pick in picks {
            let criterion = criteria::set_done(document, pick.key, done)?;
            pick.require_unchanged("criterion", &criterion.text)?;
        }
        Ok(())
    })
}

/// Puts a question to the user, and returns its number.
pub fn ask(store: &Store, dir: &AssignmentDir, text: &str) -> Result<usize> {
    let number = edit_as_holder(store, dir, |document| questions::ask(document, text))?;
    ops::notify::announce(store, dir, event::Kind::Question, text);
    Ok(number)
}

/// Answers the question with that number, or else the only one that is open.
pub fn answer(
    store: &Store,
    dir: &AssignmentDir,
    pick: Pick<Option<usize>>,
    text: &str,
) -> Result<Question> {
    let relayed_by = store.actor().is_agent.then(|| authority::author(store, dir));
    store.edit_assignment(dir, |file| {
        authority::require(store, &[Effect::Answer(dir.clone())])?;
        let found = questions::answer(&mut file.document, pick.key, text, relayed_by.as_deref())?;
        pick.require_unchanged("question", &found.question).map(|()| found)
    })
}

/// Adds an entry that is signed with `from`, or else by the actor. Returns its number.
pub fn hand_off(
    store: &Store,
    dir: &AssignmentDir,
    from: Option<&str>,
    handoff: &Handoff,
) -> Result<usize> {
    authority::require(store, &[Effect::Record(dir.clone())])?;
    if let Some(name) = from {
        authority::require_honest(store, name)?;
    }
    add_handoff(store, dir, from.unwrap_or(&authority::author(store, dir)), handoff)
}

pub(super) fn add_handoff(
    store: &Store,
    dir: &AssignmentDir,
    from: &str,
    handoff: &Handoff,
) -> Result<usize> {
    edit_record(store, dir, HANDOFF, |log| logs::add_handoff(log, from, handoff))
}

/// Adds an entry to the decision record, and returns its number.
pub fn decide(store: &Store, dir: &AssignmentDir, decision: &Decision) -> Result<usize> {
    authority::require(store, &[Effect::Record(dir.clone())])?;
    let by = authority::author(store, dir);
    edit_record(store, dir, DECISIONS, |log| logs::add_decision(log, &by, decision))
}

/// Replaces the plan's text, its status or both.
pub fn update_plan(
    store: &Store,
    dir: &AssignmentDir,
    text: Option<&str>,
    status: Option<&str>,
) -> Result<()> {
    authority::require(store, &[Effect::Record(dir.clone())])?;
    let text = text.map(|text| required(text, "plan")).transpose()?;
    edit_record(store, dir, PLAN, |plan| {
        if let Some(text) = text {
            plan::replace(plan, dir, text)?;
        }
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
        progress::add(&mut file.document, SYNTAUR, "The plan was approved, and saved to plan.md.")
    })
}

/// Adds a note in Syntaur's name. A hook writes from outside the sandbox, so only to the
/// assignment's own file, never through a link.
pub fn add_progress_from_hook(store: &Store, dir: &AssignmentDir, text: &str) -> Result<()> {
    dir.require_own(ASSIGNMENT)?;
    store.edit_assignment(dir, |file| {
        // The wait for the lock may have been long.
        dir.require_own(ASSIGNMENT)?;
        progress::add(&mut file.document, SYNTAUR, &secrets::redacted(text))
    })
}

/// Dismissing gives up text that someone wrote, whereas restoring only adds.
pub fn effect_of_settling(dir: &AssignmentDir, dismiss: bool) -> Effect {
    if dismiss {
        Effect::Administer("gives up records that a save dropped")
    } else {
        Effect::Record(dir.clone())
    }
}

/// Puts back what a stale save dropped, or with `dismiss` accepts the loss. Returns what was
/// dropped.
pub fn settle_dropped(store: &Store, dir: &AssignmentDir, dismiss: bool) -> Result<Dropped> {
    authority::require(store, &[effect_of_settling(dir, dismiss)])?;
    store.change(&dir.mission, || {
        let dropped = Dropped::of(&store.state, dir);
        if dropped.is_empty() {
            let problem = format!("no save has dropped anything from {dir}");
            return Err(Error::refused(problem, "nothing was changed"));
        }
        if dismiss {
            dropped.forget(store, dir)?;
        } else {
            dropped.put_back(store, dir)?;
        }
        Ok(dropped)
    })
}

fn edit_as_holder<T>(
    store: &Store,
    dir: &AssignmentDir,
    edit: impl FnOnce(&mut Document) -> Result<T>,
) -> Result<T> {
    store.edit_assignment(dir, |file| {
        authority::require(store, &[Effect::Record(dir.clone())])?;
        edit(&mut file.document)
    })
}

/// Edits one of the files beside assignment.md, making it if it is missing.
fn edit_record<T>(
    store: &Store,
    dir: &AssignmentDir,
    name: &str,
    edit: impl FnOnce(&mut Document) -> Result<T>,
) -> Result<T> {
    store.change_showing(&dir.mission, || {
        let path = dir.file(name);
        let mut document = if let Some(found) = Document::read(&path).optional()? {
            found
        } else {
            let title = Assignment::read(dir)?.title;
            Document::parse(&path, templates::blank_record(name, dir, &title))?
        };
        let outcome = edit(&mut document)?;
        document.set_time("updated", time::now())?;
        store.write(&path, document.text())?;
        Ok((outcome, crate::store::derived::Shows::of_file(&path)))
    })
}
