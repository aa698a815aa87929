//! What a move leaves in assignment.md besides the status, and what the holder hears of it.

use super::{Moved, Transition, note};
use crate::error::{Error, Result};
use crate::model::assignment::{CANCELLED_FROM, Merged, SENT_BACK_AT};
use crate::model::records::{comments, progress};
use crate::model::status::Status;
use crate::ops::lifecycle::{Advice, Authority, Verb};
use crate::store::claims::Claim;
use crate::store::{AssignmentFile, Store};
use crate::sys::time;

const MAX_WORDS_BYTES: usize = 2000;

pub(super) fn record(
    store: &Store,
    file: &mut AssignmentFile,
    request: &Transition,
    to: &Status,
) -> Result<()> {
    let work = file.before.clone();
    let from = &work.status;
    let reason = request.reason.filter(|reason| !reason.trim().is_empty());
    if request.verb == Verb::Cancel && reason.is_none() {
        let hint = Advice::terminal("say why it is no longer wanted with --reason TEXT");
        return Err(Error::refused("cancelling needs a reason", hint));
    }
    if *from == Status::Cancelled || *to == Status::Cancelled {
        return record_cancelling(store, file, reason, to);
    }
    if *to == Status::Blocked {
        let hint =
            "say what stands in the way with --reason TEXT; for a question, use `syntaur ask`";
        let reason = reason
            .ok_or_else(|| Error::refused("blocking needs a reason", Advice::terminal(hint)))?;
        return file.document.set_text("blockedReason", Some(reason));
    }
    if *from == Status::Blocked {
        file.document.set_text("blockedReason", None)?;
    }
    if work.merged.is_some() && !to.is_finished() {
        file.document.set_text(Merged::KEY, None)?;
    }
    if matches!(to, Status::Review | Status::Completed) {
        comments::mark_addressed(&mut file.document)?;
        if work.is_sent_back {
            file.document.set_text(SENT_BACK_AT, None)?;
        }
    }
    let is_return = *to == Status::InProgress
        && (*from == Status::Review || *from == Status::Completed && reason.is_some());
    if is_return && !Authority::of(store).is_own(&work.dir) {
        file.document.set_time(SENT_BACK_AT, time::now())?;
        let opening =
            if *from == Status::Review { progress::SENT_BACK } else { progress::REOPENED };
        return note(store, file, &format!("{opening}\n{}", reason.unwrap_or_default()));
    }
    reason.map_or(Ok(()), |reason| {
        note(store, file, &format!("Moved from {from} to {to}.\n{reason}"))
    })
}

/// Everything else stays as it was, so that `reopen` can bring all of it back.
fn record_cancelling(
    store: &Store,
    file: &mut AssignmentFile,
    reason: Option<&str>,
    to: &Status,
) -> Result<()> {
    let from = file.before.status.clone();
    if *to == Status::Cancelled {
        file.document.set_text(CANCELLED_FROM, Some(from.id()))?;
    } else if file.before.cancelled_from.is_some() {
        file.document.set_text(CANCELLED_FROM, None)?;
    }
    reason.map_or(Ok(()), |reason| {
        note(store, file, &format!("Moved from {from} to {to}.\n{reason}"))
    })
}

/// Tells an agent at its next call that someone else has stopped or resumed its work.
pub(super) fn tell_holder(store: &Store, claim: &Claim, request: &Transition, moved: &Moved) {
    let Some(id) = claim.session_id.as_deref().filter(|id| Some(*id) != store.actor().session_id())
    else {
        return;
    };
    let what = match request.verb {
        Verb::Block => "blocked. Stop work on it until it is unblocked",
        Verb::Unblock => "unblocked, so you may go on",
        Verb::Fail | Verb::Cancel => &format!("marked as {}. Stop work on it", moved.to),
        // Work that is sent back is news in the file itself.
        Verb::Start | Verb::Review | Verb::Complete | Verb::Reopen => return,
    };
    let words = request.reason.map(|reason| {
        format!(" The user says: {}", &reason[..reason.floor_char_boundary(MAX_WORDS_BYTES)])
    });
    let news = format!("Syntaur: {} was {what}.{}", claim.assignment, words.unwrap_or_default());
    store.or_warn(store.state.session(id).post(&news));
}
