//! Moving an assignment from state to state, and naming its assignee.

mod put_back;
mod reasons;

pub use self::put_back::put_back;
use crate::error::{Advice, Error, Result};
use crate::format::document::markdown;
use crate::model::assignment::Assignment;
use crate::model::event::Kind;
use crate::model::layout::AssignmentDir;
use crate::model::lifecycle::{Move, Verb, moves_from};
use crate::model::mission::MissionHead;
use crate::model::records::{criteria, progress};
use crate::model::status::Status;
use crate::ops;
use crate::ops::authority::{Authority, Effect};
use crate::ops::remarks::Remark;
use crate::ops::shown::Shown;
use crate::ops::{authority, checks, remarks, snapshots};
use crate::store::claims::{Hold, stage_restart};
use crate::store::sessions::table::Closing;
use crate::store::{AssignmentFile, Store, dependencies};
use crate::sys::files::Batch;

#[derive(Clone, Copy, Debug)]
pub struct Transition<'a> {
    pub verb: Verb,
    /// Why the work is blocked. With any other command, this becomes a note under Progress.
    pub reason: Option<&'a str>,
    /// Who becomes the assignee, if there is none yet.
    pub agent: Option<&'a str>,
    /// Whether to complete despite unticked criteria, skip the `before-complete` checks, or leave a
    /// custom state that has no way out.
    pub force: bool,
    /// The status that the user saw. If the work has another by now, nothing is changed.
    pub seen: Option<&'a Status>,
    /// What else the user saw of the work, if they acted on a page.
    pub shown: Option<Shown<'a>>,
}

#[derive(Debug)]
pub struct Moved {
    pub from: Status,
    pub to: Status,
    pub remarks: Vec<Remark>,
}

impl Transition<'_> {
    pub fn of(verb: Verb) -> Self {
        Self { verb, reason: None, agent: None, force: false, seen: None, shown: None }
    }

    /// A move that the status does not allow has no effect, since it will be refused.
    pub fn effects(&self, store: &Store, dir: &AssignmentDir) -> Result<Vec<Effect>> {
        let work = Assignment::read(dir)?;
        let found = self.find_move(store, &work).map(|found| Effect::Move(dir.clone(), found.to));
        Ok(self.force.then_some(Effect::Force).into_iter().chain(found).collect())
    }

    fn find_move(&self, store: &Store, work: &Assignment) -> Option<Move> {
        let is_waiting = !dependencies::unmet_on_disk(work).is_empty();
        let before = work.cancelled_from.clone().filter(|_| work.status == Status::Cancelled);
        if let Some(before) = before.filter(|_| self.verb == Verb::Reopen) {
            return Some(Verb::uncancelling(before, is_waiting));
        }
        let may_force = self.force && work.status.has_custom_ways_out();
        let usual =
            self.verb.applied_to(&work.status, &store.config.custom_transitions, is_waiting);
        usual.or_else(|| may_force.then(|| self.verb.forced(is_waiting)))
    }
}

pub fn transition(store: &Store, dir: &AssignmentDir, request: &Transition) -> Result<Moved> {
    if let Some(name) = request.agent {
        authority::require_honest(store, name)?;
    }
    if matches!(request.verb, Verb::Review | Verb::Complete) {
        checks::run(store, dir, request, || {
            destination(store, &mut AssignmentFile::read(dir)?, request).map(drop)
        })?;
    }
    let holder = Hold::of(store, &Assignment::read(dir)?).claim().cloned();
    let moved = apply(store, dir, request, |_| Ok(()))?;
    if let Some(claim) = holder {
        reasons::tell_holder(store, &claim, request, &moved);
    }
    snapshots::at_move(store, dir, &moved.from, &moved.to);
    if let Some(kind) = Kind::of_entering(&moved.to) {
        ops::notify::announce(store, dir, kind, request.reason.unwrap_or_default());
    }
    let file = AssignmentFile::read(dir).ok();
    let remarks = file.map(|file| remarks::after_move(store, &file, &moved.from));
    Ok(Moved { remarks: remarks.unwrap_or_default(), ..moved })
}

/// Runs `step` under the mission's lock, provided that the work still has the status `seen`. Work in
/// review is approved along with it.
pub(super) fn approve_with(
    store: &Store,
    dir: &AssignmentDir,
    seen: &Status,
    step: impl FnOnce(&mut AssignmentFile) -> Result<()>,
) -> Result<()> {
    if *seen == Status::Review {
        let approval = Transition { seen: Some(seen), ..Transition::of(Verb::Complete) };
        return apply(store, dir, &approval, step).map(drop);
    }
    store.edit_assignment(dir, |file| {
        if file.before.status == *seen {
            step(file)
        } else {
            Err(Error::Stale { what: "the status".to_owned() })
        }
    })
}

/// `step` runs once the move is known to be allowed, and before anything is saved.
fn apply(
    store: &Store,
    dir: &AssignmentDir,
    request: &Transition,
    step: impl FnOnce(&mut AssignmentFile) -> Result<()>,
) -> Result<Moved> {
    store.change_work(dir, || {
        let mut file = AssignmentFile::read(dir)?;
        let work = file.before.clone();
        let to = destination(store, &mut file, request)?;
        step(&mut file)?;
        file.set_status(&to)?;
        reasons::record(store, &mut file, request, &to)?;
        if work.assignee.is_none() {
            file.document.set_text("assignee", request.agent)?;
        }
        let mut batch = Batch::default();
        file.stage(store, &mut batch)?;
        if [&work.status, &to].contains(&&Status::Review) {
            authority::note_review(&store.state, dir, &mut batch)?;
        }
        let is_taken_up = request.agent.is_some() || work.status == Status::Pending;
        if request.verb == Verb::Start && is_taken_up {
            stage_restart(&store.state, dir, &mut batch)?;
        }
        // A claim that lapsed through a hand edit must not come back with `reopen`.
        if to.is_finished() || work.status.is_finished() {
            let closing = Closing::for_work_that_is(&to);
            ops::claims::stage_lingering(store, dir, &mut batch)?;
            ops::claims::end(store, dir, &work.workspace, closing, batch)?;
        } else {
            batch.commit()?;
        }
        Ok(Moved { from: work.status, to, remarks: Vec::new() })
    })
}

/// Works out where the command leads, if it is allowed. What `--force` overrides is noted under
/// Progress.
fn destination(store: &Store, file: &mut AssignmentFile, request: &Transition) -> Result<Status> {
    let (work, verb) = (&file.before.clone(), request.verb);
    if request.seen.is_some_and(|seen| *seen != work.status) {
        return Err(Error::Stale { what: "the status".to_owned() });
    }
    request.shown.map_or(Ok(()), |shown| shown.require_current(store, work))?;
    let Move { to, must_wait, .. } =
        request.find_move(store, work).ok_or_else(|| wrong_state(store, work, verb.name()))?;
    authority::require(store, &request.effects(store, &work.dir)?)?;
    if verb.applied_to(&work.status, &store.config.custom_transitions, false).is_none() {
        note(store, file, &format!("Moved out of the state `{}` with --force.", work.status))?;
    }
    let is_new_work = verb == Verb::Start && work.status == Status::Pending;
    if is_new_work && MissionHead::read_or_warn(store, &work.dir.mission).is_archived() {
        let problem = format!("cannot start `{}`: its mission is archived", work.dir.slug);
        return Err(Error::refused(problem, "unarchive the mission first"));
    }
    if must_wait {
        dependencies::require_met(work, verb.name())?;
    }
    if to == Status::Completed && work.status != Status::Cancelled {
        require_criteria_met(store, file, request.force)?;
    }
    Ok(to)
}

/// An approval passes over unticked criteria, since the user has judged the work.
fn require_criteria_met(store: &Store, file: &mut AssignmentFile, force: bool) -> Result<()> {
    let work = &file.before.clone();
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
        note(store, file, "Completed with --force, with its criteria in doubt.")?;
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
    let unticked = markdown::one_line(&lines.join("; "));
    note(store, file, &format!("Completed with --force. Unticked: {unticked}"))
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

/// Adds a note under Progress, which the actor signs.
pub(super) fn note(store: &Store, file: &mut AssignmentFile, text: &str) -> Result<()> {
    progress::add(&mut file.document, &authority::author(store, &file.before.dir), text)
}

/// Naming another assignee ends the claim, if there is one.
pub fn effects_of_assigning(
    store: &Store,
    dir: &AssignmentDir,
    agent: &str,
    force: bool,
) -> Vec<Effect> {
    let claim = store.state.claim(dir).ok().flatten().filter(|claim| claim.agent != agent);
    let change = match claim {
        Some(_) => Effect::Release(Some(dir.clone())),
        None => Effect::Record(dir.clone()),
    };
    force.then_some(Effect::Force).into_iter().chain([change]).collect()
}

/// Sets the assignee. Running work is taken from its holder only by force.
pub fn assign(store: &Store, dir: &AssignmentDir, agent: &str, force: bool) -> Result<()> {
    store.change_work(dir, || {
        authority::require(store, &effects_of_assigning(store, dir, agent, force))?;
        let mut file = AssignmentFile::read(dir)?;
        if file.before.assignee.as_deref() == Some(agent) {
            return Ok(());
        }
        let hold = Hold::of(store, &file.before);
        if let Some(holder) = hold.holder() {
            if !force {
                return hold.require_free("assign", dir);
            }
            note(store, &mut file, &format!("Reassigned from {holder} to {agent} with --force."))?;
        }
        file.document.set_text("assignee", Some(agent))?;
        if hold.claim().is_none() {
            return file.save(store);
        }
        let mut batch = Batch::default();
        file.stage(store, &mut batch)?;
        ops::claims::end(store, dir, &file.before.workspace, Closing::Stopped, batch)
    })
}
