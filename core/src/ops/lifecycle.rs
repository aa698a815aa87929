//! Moving an assignment from state to state, and naming its assignee.

use crate::error::{Advice, Error, Result};
use crate::format::document::markdown;
use crate::model::assignment::Assignment;
use crate::model::event::Kind;
use crate::model::layout::AssignmentDir;
use crate::model::lifecycle::{Move, Verb, moves_from};
use crate::model::records::{criteria, progress};
use crate::model::status::Status;
use crate::ops;
use crate::ops::lifecycle::progress::SENT_BACK;
use crate::ops::remarks::Remark;
use crate::ops::{checks, remarks};
use crate::store::claims::{Hold, stage_restart};
use crate::store::sessions::table::Closing;
use crate::store::{AssignmentFile, Store, dependencies};
use crate::sys::env::Env;
use crate::sys::files::Batch;

#[derive(Clone, Copy, Debug)]
pub struct Transition<'a> {
    pub verb: Verb,
    /// Why it is blocked. With any other command, a note under Progress.
    pub reason: Option<&'a str>,
    /// The assignee, if there is none yet.
    pub agent: Option<&'a str>,
    /// Complete despite unticked criteria, skip the `before-complete` checks, or leave a custom state that has no way out.
    pub force: bool,
}

#[derive(Debug)]
pub struct Moved {
    pub from: Status,
    pub to: Status,
    pub remarks: Vec<Remark>,
}

pub fn transition(
    env: &Env,
    store: &Store,
    dir: &AssignmentDir,
    request: &Transition,
) -> Result<Moved> {
    if matches!(request.verb, Verb::Review | Verb::Complete) {
        checks::run(store, dir, request, || {
            destination(store, &mut AssignmentFile::read(dir)?, request).map(drop)
        })?;
    }
    let moved = apply(env, store, dir, request)?;
    if let Some(kind) = Kind::of_entering(&moved.to) {
        ops::notify::announce(store, dir, kind, request.reason.unwrap_or_default());
    }
    let file = AssignmentFile::read(dir).ok();
    let remarks = file.map(|file| remarks::after_move(store, &file, &moved.from));
    Ok(Moved { remarks: remarks.unwrap_or_default(), ..moved })
}

fn apply(env: &Env, store: &Store, dir: &AssignmentDir, request: &Transition) -> Result<Moved> {
    store.change(&dir.mission, || {
        let mut file = AssignmentFile::read(dir)?;
        let work = file.before.clone();
        let to = destination(store, &mut file, request)?;
        file.set_status(&to)?;
        note_reason(&mut file, request, &to)?;
        if work.assignee.is_none() {
            file.document.set_text("assignee", request.agent)?;
        }
        let mut batch = Batch::default();
        file.stage(store, &mut batch)?;
        let is_taken_up = request.agent.is_some() || work.status == Status::Pending;
        if request.verb == Verb::Start && is_taken_up {
            stage_restart(&store.state, dir, &mut batch)?;
        }
        // A claim that lapsed through a hand edit must not come back with `reopen`.
        if to.is_finished() || work.status.is_finished() {
            let closing =
                if to == Status::Completed { Closing::Completed } else { Closing::Stopped };
            ops::claims::end(env, store, dir, &work.workspace, closing, batch)?;
        } else {
            batch.commit()?;
        }
        Ok(Moved { from: work.status, to, remarks: Vec::new() })
    })
}

/// Where the command leads, if it is allowed. What `--force` overrides is noted under Progress.
fn destination(store: &Store, file: &mut AssignmentFile, request: &Transition) -> Result<Status> {
    let (work, verb) = (&file.before, request.verb);
    let is_waiting = !dependencies::unmet_on_disk(work).is_empty();
    let Move { to, must_wait, .. } =
        match verb.applied_to(&work.status, &store.config.custom_transitions, is_waiting) {
            Some(found) => found,
            None if request.force && matches!(work.status, Status::Custom(_)) => {
                let note = format!("Moved out of the state `{}` with --force.", work.status);
                progress::add(&mut file.document, &note)?;
                verb.forced(is_waiting)
            }
            None => return Err(wrong_state(store, work, verb.name())),
        };
    if must_wait {
        dependencies::require_met(store, work, verb.name())?;
    }
    if to == Status::Completed {
        require_criteria_met(file, request.force)?;
    }
    Ok(to)
}

/// An approval passes over unticked criteria, since the user has judged the work.
fn require_criteria_met(file: &mut AssignmentFile, force: bool) -> Result<()> {
    let work = &file.before;
    if let Some(doubt) = file.document.doubt() {
        if !force {
            return Err(Error::refused(
                format!(
                    "cannot complete `{}`, since its criteria are in doubt: {doubt}",
                    work.dir.slug
                ),
                "correct that line, then try again",
            ));
        }
        progress::add(&mut file.document, "Completed with --force, with its criteria in doubt.")?;
    }
    let unticked = criteria::list(file.document.body()).into_iter().filter(|it| !it.done);
    let criteria: Vec<_> = unticked.map(|it| (it.number, it.text)).collect();
    if criteria.is_empty() || work.status != Status::InProgress {
        return Ok(());
    }
    if !force {
        return Err(Error::Unticked { work: work.dir.name(), criteria });
    }
    let lines: Vec<_> = criteria.iter().map(|(number, text)| format!("{number}. {text}")).collect();
    let note =
        format!("Completed with --force. Unticked: {}", markdown::one_line(&lines.join("; ")));
    progress::add(&mut file.document, &note)
}

pub(super) fn wrong_state(store: &Store, work: &Assignment, action: &'static str) -> Error {
    let ways_out = moves_from(&work.status, &store.config.custom_transitions, false);
    let holder = Hold::of(store, work).holder().map(|holder| format!(", held by {holder}"));
    Error::WrongState {
        action,
        work: work.dir.name(),
        status: format!("{}{}", work.status, holder.unwrap_or_default()),
        ways_out: ways_out.iter().map(|way| way.verb.name()).collect(),
    }
}

fn note_reason(file: &mut AssignmentFile, request: &Transition, to: &Status) -> Result<()> {
    let reason = request.reason.filter(|reason| !reason.trim().is_empty());
    if *to == Status::Blocked {
        let hint =
            "say what stands in the way with --reason TEXT; for a question, use `syntaur ask`";
        let reason = reason
            .ok_or_else(|| Error::refused("blocking needs a reason", Advice::terminal(hint)))?;
        return file.document.set_text("blockedReason", Some(reason));
    }
    if file.before.status == Status::Blocked {
        file.document.set_text("blockedReason", None)?;
    }
    let Some(reason) = reason else { return Ok(()) };
    let lead = match (&file.before.status, to) {
        (Status::Review, Status::InProgress) => SENT_BACK.to_owned(),
        (from, to) => format!("Moved from {from} to {to}."),
    };
    progress::add(&mut file.document, &format!("{lead}\n{reason}"))
}

/// Sets the assignee. Running work is taken from its holder only by force.
pub fn assign(
    env: &Env,
    store: &Store,
    dir: &AssignmentDir,
    agent: &str,
    force: bool,
) -> Result<()> {
    store.change(&dir.mission, || {
        let mut file = AssignmentFile::read(dir)?;
        if file.before.assignee.as_deref() == Some(agent) {
            return Ok(());
        }
        let hold = Hold::of(store, &file.before);
        if let Some(holder) = hold.holder() {
            if !force {
                return hold.require_free("assign", dir);
            }
            progress::add(
                &mut file.document,
                &format!("Reassigned from {holder} to {agent} with --force."),
            )?;
        }
        file.document.set_text("assignee", Some(agent))?;
        if hold.claim().is_none() {
            return file.save(store);
        }
        let mut batch = Batch::default();
        file.stage(store, &mut batch)?;
        ops::claims::end(env, store, dir, &file.before.workspace, Closing::Stopped, batch)
    })
}
