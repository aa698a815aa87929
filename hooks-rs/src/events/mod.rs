//! What the hook does at each event. The reply goes out before any bookkeeping is tried.

mod checkpoint;
mod continuity;
mod session;
mod tool;

use syntaur_core::notify::Outbox;
use syntaur_core::sessions::journal::Entry;

use crate::hosts::{Call, Event, Reply};
use crate::scene::Scene;
use crate::{automation, isolate};

pub fn handle(scene: &Scene, call: &Call, send: &mut dyn FnMut(&Reply)) {
    let mut entry = Entry::new(&call.name);
    let mut reply = Reply::default();
    match &call.event {
        Event::BeforeTool(tool) => reply = tool::before(scene, tool, &mut entry),
        Event::AfterTool(tool) => reply = tool::after(scene, tool, &mut entry),
        Event::SessionStart(start) => reply = session::start(scene, *start),
        Event::SessionEnd { cleared } => reply = session::end(scene, *cleared),
        Event::SubagentStart => reply.tell_model(&continuity::boundaries(scene)),
        Event::BeforeCompaction => reply.tell_model(&continuity::what_to_keep(scene)),
        Event::Waiting(why) => automation::announce_waiting(scene, why),
        Event::TurnEnd => automation::budget::check(scene, true, &mut reply),
        Event::Other => {}
    }
    if matches!(call.event, Event::BeforeTool(_) | Event::AfterTool(_) | Event::SessionStart(_)) {
        isolate::survive(scene.state, "settings", || {
            automation::report_settings(scene, &mut reply);
        });
    }
    send(&reply);
    if !matches!(call.event, Event::BeforeTool(_))
        && let Err(error) = Outbox::new(scene.state).start_delivery(scene.env)
        && scene.is_first_time(&["delivery"])
    {
        scene.state.record_failure("notify", &error.to_string());
    }
    let Some(session) = &scene.session else { return };
    let _ = isolate::attempt(scene.state, "journal", || {
        // A session that was running before the plugin was loaded has had no SessionStart.
        if session.journal(&entry)? && session.presence().is_none() {
            session.record(&session::presence(scene, session))?;
        }
        Ok::<_, syntaur_core::Error>(())
    });
}
