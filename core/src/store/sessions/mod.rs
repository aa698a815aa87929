//! Host sessions: who is calling, whether they are still there, and what they did.

pub mod journal;
mod marks;
mod presence;
pub mod table;

pub use presence::{Liveness, Presence, Session};

use crate::hosts;
use crate::hosts::Host;
use crate::store::state::StateDir;
use crate::sys::env::Env;

/// Who is running a CLI command.
#[derive(Clone, Debug)]
pub struct Caller {
    /// `None` in the user's own terminal.
    pub session: Option<Session>,
    pub host: Option<Host>,
    /// The host's name, or else the user's.
    pub name: String,
}

impl Caller {
    /// One host can run inside another and inherit its variables. The innermost is the one whose
    /// hook saw the latest call, since that call is the command that is running now.
    pub fn identify(env: &Env, state: &StateDir) -> Self {
        let found = hosts::session_variables()
            .filter_map(|(variable, host)| Some((state.session(env.var(variable)?), host)))
            .max_by_key(|(session, _)| session.last_call());
        let host =
            found.as_ref().and_then(|(session, host)| host.or_else(|| session.presence()?.host));
        let name = host.map_or(env.user(), |host| host.id()).to_owned();
        Self { session: found.map(|(session, _)| session), host, name }
    }

    pub fn session_id(&self) -> Option<&str> {
        self.session.as_ref().map(Session::id)
    }

    /// A session that runs a command has not ended, whatever was last recorded of it.
    pub fn record_presence(&self, env: &Env) -> crate::Result<()> {
        let is_stale = |session: &&Session| {
            session.presence().is_none_or(|known| known.has_ended() == Some(true))
        };
        let Some(session) = self.session.as_ref().filter(is_stale) else { return Ok(()) };
        let process = self.host.and_then(|host| host.process(env));
        session.record(&Presence::new(session.id(), self.host, &env.cwd, process))
    }

    /// Whether the hook runs in this session; `None` outside any.
    pub fn is_enforced(&self) -> Option<bool> {
        self.session.as_ref().map(|session| session.last_call().is_some())
    }
}
