//! What the hook does at each event. The reply goes out before any bookkeeping is tried.
//!
//! Rare steps are marked `#[inline(never)]`, which keeps their code out of a tool call's pages.

mod checkpoint;
mod continuity;
mod session;
mod tool;

use syntaur_core::store::outbox::Outbox;
use syntaur_core::store::sessions::journal::Entry;

pub use self::session::catch_up;
use crate::context::CallContext;
use crate::hosts::{Call, Event, Reply};
use crate::{automation, isolate};

pub fn handle(context: &CallContext, call: &Call, send: &mut dyn FnMut(&Reply)) {
    let mut entry = Entry::new(&call.name);
    let mut reply = Reply::default();
    // Between turns, the user or a command in the background may change files too.
    let mut snapshot_cause = match &call.event {
        Event::SessionStart(_) => Some("session start"),
        Event::Prompt => Some("prompt"),
        Event::TurnEnd => Some("end of turn"),
        _ => None,
    };
    match &call.event {
        Event::BeforeTool(tool) => reply = tool::before(context, tool, &mut entry),
        Event::AfterTool(tool) => {
            let has_changed;
            (reply, has_changed) = tool::after(context, tool, &mut entry);
            snapshot_cause = has_changed.then_some(&tool.name);
        }
        Event::SessionStart(start) => reply = session::start(context, *start),
        Event::SessionEnd { cleared } => reply = session::end(context, *cleared),
        Event::Prompt => session::hear_user(context),
        Event::SubagentStart => reply.tell_model(&continuity::boundaries(context)),
        Event::BeforeCompaction => reply.tell_model(&continuity::what_to_keep(context)),
        Event::Waiting(why) => automation::announce_waiting(context, why),
        Event::TurnEnd => automation::budget::check(context, true, &mut reply),
        Event::Spent(message) => automation::budget::count(context, message),
        Event::Other => {}
    }
    if matches!(call.event, Event::BeforeTool(_) | Event::AfterTool(_) | Event::SessionStart(_)) {
        isolate::survive(context.state, "settings", || {
            automation::report_settings(context, &mut reply);
            if reply.verdict != syntaur_core::model::verdict::Verdict::Ask {
                session::report_caveats(context, &mut reply);
            }
        });
    }
    if !crate::hosts::passes_context(call) {
        continuity::keep_for_a_later_call(context, &mut reply);
    }
    send(&reply);
    if let Some(cause) = snapshot_cause {
        automation::snapshots::request(context, cause);
    }
    if !matches!(call.event, Event::BeforeTool(_))
        && let Err(error) = Outbox::new(context.state).start_delivery(context.env)
        && context.mark_once(&["delivery"])
    {
        context.state.record_failure("notify", &error.to_string());
    }
    let Some(session) = &context.session else { return };
    let _ = isolate::attempt(context.state, "journal", || {
        // A session that was running before the plugin was loaded has had no SessionStart.
        let is_successor =
            || context.bindings().iter().any(|it| it.caveat.is_some() && !it.is_held);
        if session.journal(&entry)? && session.presence().is_none() && !is_successor() {
            session.record(&session::presence(context, session))?;
        }
        Ok::<_, syntaur_core::Error>(())
    });
}
