//! Whose name goes on a record.

use crate::error::{Advice, Error, Result};
use crate::model::layout::AssignmentDir;
use crate::model::records::signatures::{SYNTAUR, is_users_name};
use crate::store::Store;

/// Gives the name with which the actor signs the records of `dir`.
pub fn author(store: &Store, dir: &AssignmentDir) -> String {
    let actor = store.actor();
    let claim = actor.session.as_ref().and_then(|_| store.state.claim(dir).ok().flatten());
    let own = claim.filter(|claim| claim.is_held_by(actor.session_id()));
    // A reservation that the user made under their own name must not pass that name on.
    let name = own.map(|claim| claim.agent).filter(|name| require_honest(store, name).is_ok());
    name.unwrap_or_else(|| actor.name.clone())
}

/// Refuses a name that would pass the actor off as Syntaur, or an agent as the user.
pub(crate) fn require_honest(store: &Store, name: &str) -> Result<()> {
    let actor = store.actor();
    let whose = if name.trim().eq_ignore_ascii_case(SYNTAUR) {
        "Syntaur's own"
    } else if actor.is_agent && name != actor.name && is_users_name(name, store.env.user()) {
        "the user's"
    } else {
        return Ok(());
    };
    let problem = format!("cannot sign as `{name}`: that name is {whose}");
    Err(Error::invalid(problem, Advice::terminal("leave the name out, or choose another")))
}
