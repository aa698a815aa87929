//! Adding a session to the list of sessions by hand.

use std::path::Path;

use crate::error::{Error, Result};
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::store::Store;
use crate::store::sessions::Actor;
use crate::store::sessions::table::{Agent, Registration, Row, Table};
use crate::sys::files;

#[derive(Clone, Copy, Debug)]
pub struct Tracking<'a> {
    /// The session to track. With `None` it is the actor's own, or a new one if the actor has none.
    pub session_id: Option<&'a str>,
    pub agent: Option<&'a str>,
    pub mission: Option<&'a str>,
    pub assignment: Option<&'a str>,
    pub path: &'a Path,
    pub description: Option<&'a str>,
}

pub fn effect_of_tracking(actor: &Actor, session_id: Option<&str>) -> Effect {
    if session_id.is_none_or(|id| Some(id) == actor.session_id()) {
        Effect::Upkeep
    } else {
        Effect::Administer("changes the record of another session")
    }
}

/// Adds the session's row or renews it, and returns the row.
pub fn track(store: &Store, request: &Tracking) -> Result<Row> {
    let actor = store.actor();
    authority::require(store, &[effect_of_tracking(actor, request.session_id)])?;
    let known = request.session_id.or(actor.session_id());
    let id = known.map_or_else(|| uuid::Uuid::new_v4().to_string(), str::to_owned);
    files::create_dirs(store.root())?;
    if known == actor.session_id() {
        actor.record_presence(&store.env)?;
    }
    let table = Table::open(&store.state, store.lock_wait)?;
    table.register(&Registration {
        session_id: &id,
        agent: request.agent.map_or(Agent::IfNew(&actor.name), Agent::Named),
        mission: request.mission,
        assignment: request.assignment,
        path: request.path,
        description: request.description,
    })?;
    let row = table.active()?.into_iter().find(|row| row.session_id == id);
    row.ok_or_else(|| Error::refused(format!("the session {id} has ended meanwhile"), ""))
}
