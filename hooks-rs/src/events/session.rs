//! The start and the end of a session.

use syntaur_core::format::document::markdown::flattened;
use syntaur_core::ops;
use syntaur_core::ops::claims::{Arrival, Start};
use syntaur_core::store::sessions::{Presence, Session};

use super::continuity;
use crate::automation::background::RecordChange;
use crate::context::CallContext;
use crate::hosts::{Call, Event, Reply};
use crate::{automation, isolate};

pub fn presence(context: &CallContext, session: &Session) -> Presence {
    let origin = context.origin;
    let start_dir = origin.start_dir.as_ref().unwrap_or(&origin.cwd);
    let process = origin.host.process(context.env);
    let transcript = origin.transcript.clone().filter(|_| origin.subagent.is_none());
    let new = Presence::new(session.id(), Some(origin.host), start_dir, process);
    Presence { transcript, ..new }
}

#[inline(never)]
pub fn start(context: &CallContext, start: Start) -> Reply {
    let Some(session) = &context.session else { return Reply::default() };
    let _ = isolate::attempt(context.state, "fence", || crate::fence::lead_shells_in(context));
    let presence = presence(context, session);
    let dirs = [presence.start_dir.as_path(), &context.origin.cwd];
    let parents = &context.origin.forked_from;
    let arrive =
        || ops::claims::arrive(context.locator(), session, &presence, start, &dirs, parents);
    let Arrival { adopted, lost, undecided, failures } =
        isolate::attempt(context.state, "session start", arrive).unwrap_or_default();
    for failure in failures {
        context.state.record_failure("session start", &failure.to_string());
    }
    if let Some(dir) = adopted.as_ref().filter(|it| it.has_default_name).map(|it| &it.assignment) {
        let _ = isolate::attempt(context.state, "session start", || {
            RecordChange::NameAssignee.make(&continuity::store_of(context, dir)?, dir)
        });
    }

    let losses = lost.iter().map(|claim| {
        format!(
            "Syntaur: {} was taken over by {}. This session no longer holds it.",
            claim.assignment,
            claim.holder()
        )
    });
    let adoption = adopted.iter().map(|claim| {
        format!(
            "Syntaur: this session now holds {}. To work without it, run `syntaur release`.",
            claim.assignment
        )
    });
    let doubts = undecided.iter().map(|claim| {
        format!(
            "Syntaur: Codex does not say which session was cleared. If it held {}, run \
             `syntaur grab {} --force` in this one.",
            claim.assignment,
            claim.assignment.as_args()
        )
    });
    let mut reply = Reply::default();
    for line in losses.clone().chain(adoption).chain(doubts) {
        reply.tell_user(&flattened(&line));
    }
    for line in losses {
        reply.tell_model(&line);
    }
    reply.tell_model(&continuity::briefs(context));
    reply
}

/// Does what the session's start could not, or what the store has lost since. Returns whether the
/// session's claims may have changed.
pub fn catch_up(context: &CallContext, call: &Call) -> bool {
    let is_settled = || context.bindings().iter().any(|binding| binding.is_held);
    let Some(session) = &context.session else { return false };
    let locator = context.locator();
    let recover = || {
        let recovered =
            || ops::claims::succession::recover_index(locator, session, context.start_dir());
        context.state.root().is_dir()
            && isolate::attempt(context.state, "claims", recovered) == Ok(true)
    };
    if let Event::SessionStart(start) = call.event {
        return matches!(start, Start::Resume | Start::Compact)
            && session.presence().is_none()
            && recover();
    }
    // A session that is ending has no use for a claim.
    if matches!(call.event, Event::SessionEnd { .. }) || is_settled() {
        return false;
    }
    let known = session.presence();
    let is_stranded = context.bindings().iter().any(|it| it.caveat.is_some());
    let start = match &known {
        Some(known) if known.is_unplaced_fork => {
            if matches!(call.event, Event::BeforeTool(_)) && context.mark_once(&["fork"]) {
                ops::claims::succession::await_transcript(known);
            }
            Start::Fork
        }
        Some(known)
            if is_stranded && !ops::claims::left_by_predecessor(session, known).is_empty() =>
        {
            Start::Clear
        }
        Some(_) => return false,
        None if is_stranded => Start::Clear,
        None => return recover(),
    };
    // Until this works, the session is under the boundary all the same.
    let presence = known.unwrap_or_else(|| presence(context, session));
    ops::claims::arrive(locator, session, &presence, start, &[], &[]).is_ok()
}

/// Tells the agent and the user, once, of a boundary that has no sound claim behind it.
pub fn report_caveats(context: &CallContext, reply: &mut Reply) {
    for caveat in context.bindings().iter().filter_map(|binding| binding.caveat.as_ref()) {
        if context.mark_once(&["caveat", caveat]) {
            reply.tell_model(&format!("Syntaur: {caveat}"));
            reply.tell_user(&format!("Syntaur: {caveat}"));
        }
    }
}

#[inline(never)]
pub fn end(context: &CallContext, cleared: bool) -> Reply {
    if let Some(session) = &context.session {
        let now = presence(context, session);
        // Codex reports an end a minute late, when another process may have resumed the session.
        let has_moved_on = |known: &Presence| {
            now.process.is_some()
                && known.process != now.process
                && known.has_ended() == Some(false)
        };
        let known = session.presence();
        if !known.as_ref().is_some_and(has_moved_on) {
            let last = Presence { process: now.process.clone(), ..known.unwrap_or(now) };
            let _ = isolate::attempt(context.state, "session end", || {
                ops::claims::depart(session, last, cleared)
            });
            let _ = isolate::attempt(context.state, "progress", || {
                continuity::note_departure(context, session)
            });
            automation::budget::check(context, true, &mut Reply::default());
        }
    }
    Reply::default()
}

/// The user is back, so an agent that has finished its work is theirs to direct again.
pub fn hear_user(context: &CallContext) {
    // In a run, a prompt is not the user's.
    if context.env.var(syntaur_core::sys::platform::OWNER_VARIABLE).is_some() {
        return;
    }
    if let Some(session) = context.session.as_ref().filter(|_| context.origin.subagent.is_none()) {
        let _ = isolate::attempt(context.state, "prompt", || session.stop_lingering());
    }
}
