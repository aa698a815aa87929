//! Everything that a call is judged against.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use syntaur_core::claims::{Binding, Locator};
use syntaur_core::env::{Env, Host};
use syntaur_core::paths::Resolver;
use syntaur_core::sessions::Session;
use syntaur_core::state::State;

/// Where a call comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub host: Host,
    pub session_id: Option<String>,
    /// Where the session was started, if the host tells.
    pub start_dir: Option<PathBuf>,
    /// What the call's relative paths are relative to.
    pub cwd: PathBuf,
    /// A folder that the host gave this session for its scratch files.
    pub scratch_dir: Option<PathBuf>,
}

pub struct Scene<'a> {
    pub env: &'a Env,
    pub state: &'a State,
    pub resolver: &'a Resolver,
    pub origin: &'a Origin,
    pub session: Option<Session>,
    start_dir: OnceCell<PathBuf>,
    bindings: OnceCell<Vec<Binding>>,
}

impl<'a> Scene<'a> {
    pub fn new(env: &'a Env, state: &'a State, resolver: &'a Resolver, origin: &'a Origin) -> Self {
        let session = origin.session_id.as_deref().map(|id| state.session(id));
        let (start_dir, bindings) = Default::default();
        Self { env, state, resolver, origin, session, start_dir, bindings }
    }

    pub fn locator(&self) -> Locator<'a> {
        Locator { env: self.env, state: self.state, resolver: self.resolver }
    }

    pub fn start_dir(&self) -> &Path {
        self.start_dir.get_or_init(|| {
            let recorded = || Some(self.session.as_ref()?.presence()?.start_dir);
            self.origin
                .start_dir
                .clone()
                .or_else(recorded)
                .unwrap_or_else(|| self.origin.cwd.clone())
        })
    }

    /// The claims that bind this call; none means no boundary.
    pub fn bindings(&self) -> &[Binding] {
        self.bindings.get_or_init(|| {
            self.locator().bindings(self.session.as_ref(), &[self.start_dir(), &self.origin.cwd])
        })
    }

    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.resolver.resolve(path)
    }
}
