//! Choosing the next assignment, for a grab that names none.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Duration;

use super::grab::{GrabRequest, Grabbed, take};
use crate::error::{Advice, Error, Result};
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::mission::Mission;
use crate::store::claims::{Claim, Roster};
use crate::store::repositories::Here;
use crate::store::{Store, repositories};
use crate::sys::files::{Lock, LockWait};
use crate::sys::time::Timestamp;

/// Lists the ready work in the order in which it is taken: by priority, and then the oldest first.
fn ready_work(
    store: &Store,
    mission: Option<&str>,
    request: &GrabRequest,
) -> Result<Vec<Assignment>> {
    let missions = Mission::load_matching(store, mission)?;
    let roster = Roster::load(store);
    let here = Here::around(store, &store.env.absolute(request.workspace.unwrap_or(Path::new(""))));
    let is_elsewhere = |repository: &str| here.as_ref().is_some_and(|here| !here.is(repository));
    let mut queue = Vec::new();
    let mut elsewhere = None;
    for mission in &missions {
        for (work, repository) in
            repositories::of_each(mission).filter(|(it, _)| roster.is_ready(mission, it))
        {
            match repository.filter(|it| is_elsewhere(it)) {
                Some(other) => elsewhere = elsewhere.or(Some((work, other))),
                None => queue.push(work.clone()),
            }
        }
    }
    if let Some((work, other)) = elsewhere.filter(|_| queue.is_empty()) {
        return Err(Error::refused(
            format!(
                "no assignment is ready in this repository; `{}` belongs to {other}",
                work.dir.slug
            ),
            "take that from there",
        ));
    }
    // `created` is in whole seconds, and a script creates several assignments in one.
    let born = |work: &Assignment| work.dir.path().metadata().and_then(|m| m.created()).ok();
    queue.sort_by_cached_key(|work| {
        // A launcher that has just exited may have left an agent that is still starting.
        let may_be_starting = roster.hold(work).claim().is_some_and(Claim::was_just_launched);
        let created = work.created.unwrap_or(Timestamp::MAX);
        (may_be_starting, Reverse(work.priority), created, born(work))
    });
    Ok(queue)
}

/// Names the work that [`grab_next`] would try to take. It only reads.
pub fn first_ready(
    store: &Store,
    mission: Option<&str>,
    request: &GrabRequest,
) -> Result<Option<AssignmentDir>> {
    let suits = |work: &Assignment| {
        request.is_for(store, work) && request.require_local(store, work).is_ok()
    };
    Ok(ready_work(store, mission, request)?.into_iter().find(suits).map(|work| work.dir))
}

/// Grabs the first ready assignment that can be had.
pub fn grab_next(store: &Store, mission: Option<&str>, request: &GrabRequest) -> Result<Grabbed> {
    let is_for_us = |work: &Assignment| request.is_for(store, work);
    let (queue, anothers): (Vec<_>, Vec<_>) =
        ready_work(store, mission, request)?.into_iter().partition(is_for_us);
    let request = GrabRequest { force: false, ..*request };
    let mut obstacle = None;
    for work in queue {
        let _turn = match Lock::acquire(&work.dir.path(), LockWait::UpTo(Duration::ZERO)) {
            Err(error) if error.is_busy() => continue,
            turn => turn?,
        };
        let mut lost_race = false;
        let taken = take(store, &work.dir, &request, |now, hold| {
            lost_race = hold.holder().is_some() || !is_for_us(now) || now.status != work.status;
            if lost_race {
                return Err(Error::Stale { what: now.dir.to_string() });
            }
            request.require_local(store, now)
        });
        match taken {
            Err(_) if lost_race => {}
            Err(refusal) if refusal.is_refusal() => obstacle = obstacle.or(Some(refusal)),
            outcome => return outcome,
        }
    }
    Err(obstacle.unwrap_or_else(|| nothing_ready(request.name(store), &anothers)))
}

fn nothing_ready(name: &str, anothers: &[Assignment]) -> Error {
    match anothers.first() {
        None => Error::refused(
            "no assignment is ready",
            Advice::terminal("`syntaur status` shows what is waiting, and for what"),
        ),
        Some(work) => Error::refused(
            format!(
                "no assignment is ready for {name}; {} assigned to others could start",
                anothers.len()
            ),
            Advice::terminal(format!(
                "to take one of those, name it: `syntaur grab {}`",
                work.dir.as_args()
            )),
        ),
    }
}
