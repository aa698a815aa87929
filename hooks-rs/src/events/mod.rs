//! What the hook does at each event. The reply goes out before any bookkeeping is tried.

mod session;
mod tool;

use syntaur_core::sessions::journal::Entry;

use crate::hosts::{Call, Event, Reply};
use crate::isolate;
use crate::scene::Scene;

pub fn handle(scene: &Scene, call: &Call, send: &mut dyn FnMut(&Reply)) {
    let mut entry = Entry::new(&call.name);
    let reply = match &call.event {
        Event::BeforeTool(tool) => tool::before(scene, tool, &mut entry),
        Event::AfterTool(tool) => tool::after(scene, tool, &mut entry),
        Event::SessionStart(start) => session::start(scene, *start),
        Event::SessionEnd { cleared } => session::end(scene, *cleared),
        _ => Reply::default(),
    };
    send(&reply);
    let Some(session) = &scene.session else { return };
    let _ = isolate::attempt(scene.state, "journal", || {
        // A session that was running before the plugin was loaded has had no SessionStart.
        if session.journal(&entry)? && session.presence().is_none() {
            session.record(&session::presence(scene, session))?;
        }
        Ok::<_, syntaur_core::Error>(())
    });
}
