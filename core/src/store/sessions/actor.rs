//! Who is making a change: the user, or an agent.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::error::Result;
use crate::hosts::{self, Host};
use crate::store::sessions::{Presence, Session};
use crate::store::state::StateDir;
use crate::sys::env::Env;
use crate::sys::platform;

/// The name of an agent whose host is not known.
const SOME_AGENT: &str = "agent";

#[derive(Clone, Debug)]
pub struct Actor {
    pub is_agent: bool,
    /// An agent has no session here if its host does not tell the shell which one it is.
    pub session: Option<Session>,
    pub host: Option<Host>,
    /// The user's name, or the name of the agent's host.
    pub name: String,
    /// Whether the user was asked about the command that is running, and so has agreed to all of
    /// it.
    pub(crate) has_consent: Arc<AtomicBool>,
}

impl Actor {
    pub fn user(env: &Env) -> Self {
        Self { is_agent: false, name: env.user().to_owned(), ..Self::agent(None, None) }
    }

    pub fn agent(session: Option<Session>, host: Option<Host>) -> Self {
        let host = host.or_else(|| session.as_ref()?.presence()?.host);
        let name = host.map_or(SOME_AGENT, Host::id).to_owned();
        Self { is_agent: true, session, host, name, has_consent: Arc::default() }
    }

    /// Lets the agent do what the user has already asked for.
    pub(crate) fn with_consent(self) -> Self {
        Self { has_consent: Arc::new(true.into()), ..self }
    }

    /// Works out who started this process.
    pub fn identify(env: &Env, state: &StateDir) -> Self {
        if let Some(agent) = Self::named_in(env, state) {
            return agent;
        }
        if hosts::is_agents_shell(env) {
            return Self::agent(None, None);
        }
        // A build tool may have cleared the variables, but the agent's shell above it has them.
        let is_at_work = |agent: &Self| {
            let presence = agent.session.as_ref().and_then(Session::presence);
            presence.is_some_and(|known| known.has_ended() != Some(true))
        };
        let mut above = platform::variables_of_ancestors().map(|vars| env.with_vars(vars));
        let inherited = above.find_map(|env| Self::named_in(&env, state).filter(is_at_work));
        inherited.unwrap_or_else(|| Self::user(env))
    }

    /// Finds the agent whose session the variables name. One host can run inside another and
    /// inherit its variables. The innermost is the one whose hook saw the latest call, since that
    /// call is the command that is running now.
    fn named_in(env: &Env, state: &StateDir) -> Option<Self> {
        let (session, host) = hosts::session_variables()
            .filter_map(|(variable, host)| Some((state.session(env.var(variable)?), host)))
            .max_by_key(|(session, _)| session.last_call())?;
        Some(Self::agent(Some(session), host))
    }

    pub fn session_id(&self) -> Option<&str> {
        self.session.as_ref().map(Session::id)
    }

    /// A session that runs a command has not ended, whatever was last recorded of it.
    pub fn record_presence(&self, env: &Env) -> Result<()> {
        let is_stale = |session: &&Session| {
            session.presence().is_none_or(|known| known.has_ended() == Some(true))
        };
        let Some(session) = self.session.as_ref().filter(is_stale) else { return Ok(()) };
        let process = self.host.and_then(|host| host.process(env));
        session.record(&Presence::new(session.id(), self.host, &env.cwd, process))
    }

    /// Says whether the hook runs in the actor's session, if there is one.
    pub fn is_enforced(&self) -> Option<bool> {
        self.session.as_ref().map(|session| session.last_call().is_some())
    }
}
