//! Everything that a call is judged against.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use syntaur_core::hosts::Host;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::policy::{Policy, Project};
use syntaur_core::store::Store;
use syntaur_core::store::claims::{Binding, Claim, Locator, Standing};
use syntaur_core::store::sessions::Session;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::paths::{ResolvedPath, Resolver};

/// Where a call comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub host: Host,
    pub session_id: Option<String>,
    /// Where the session was started, if the host tells.
    pub start_dir: Option<PathBuf>,
    /// The folder against which the call's relative paths are resolved.
    pub cwd: PathBuf,
    /// A folder that the host gave this session for its scratch files.
    pub scratch_dir: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// The id of the subagent that makes the call. It shares its parent's session.
    pub subagent: Option<String>,
    /// The sessions of which this one may be a fork, if the host tells.
    pub forked_from: Vec<String>,
}

impl Origin {
    /// Makes the origin of a call that belongs to no session.
    pub fn new(host: Host, cwd: PathBuf) -> Self {
        Self {
            host,
            session_id: None,
            start_dir: None,
            cwd,
            scratch_dir: None,
            transcript: None,
            subagent: None,
            forked_from: Vec::new(),
        }
    }
}

pub struct CallContext<'a> {
    pub env: &'a Env,
    pub state: &'a StateDir,
    pub resolver: &'a Resolver,
    pub origin: &'a Origin,
    pub session: Option<Session>,
    start_dir: OnceCell<PathBuf>,
    bindings: OnceCell<Vec<Binding>>,
    checkouts: OnceCell<Vec<Checkout>>,
    missions_dir: OnceCell<PathBuf>,
    policy: OnceCell<Rc<Policy>>,
    /// The settings that [`Self::policy_for`] has found, by folder.
    policies: RefCell<BTreeMap<ResolvedPath, Rc<Policy>>>,
}

impl<'a> CallContext<'a> {
    pub fn new(
        env: &'a Env,
        state: &'a StateDir,
        resolver: &'a Resolver,
        origin: &'a Origin,
    ) -> Self {
        let session =
            origin.session_id.as_deref().map(|id| state.session(id)).filter(Session::is_in_place);
        Self {
            env,
            state,
            resolver,
            origin,
            session,
            start_dir: OnceCell::new(),
            bindings: OnceCell::new(),
            checkouts: OnceCell::new(),
            missions_dir: OnceCell::new(),
            policy: OnceCell::new(),
            policies: RefCell::default(),
        }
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

    /// Lists the claims that bind this call. With none, there is no boundary.
    pub fn bindings(&self) -> &[Binding] {
        self.bindings.get_or_init(|| {
            self.locator().bindings(self.session.as_ref(), &[self.start_dir(), &self.origin.cwd])
        })
    }

    /// Lists the git checkouts that hold the workspaces of [`Self::bindings`].
    pub fn checkouts(&self) -> &[Checkout] {
        self.checkouts.get_or_init(|| {
            self.bindings().iter().filter_map(|own| Checkout::containing(&own.workspace)).collect()
        })
    }

    /// Lists the assignments of [`Self::bindings`], leaving out those of damaged claims.
    pub fn assignments(&self) -> impl Iterator<Item = &AssignmentDir> {
        self.bindings().iter().filter_map(|binding| binding.assignment.as_ref().ok())
    }

    /// Lists the claims that stand on other workspaces at or below the resolved `dir`.
    pub fn other_claims_within(&self, dir: &Path) -> Vec<Claim> {
        let is_ours =
            |claim: &Claim| self.bindings().iter().any(|own| own.workspace == claim.workspace);
        let stands =
            |claim: &Claim| matches!(claim.standing(), Standing::Working | Standing::InReview);
        let mut claims = self.state.claims_within(dir);
        claims.retain(|claim| !is_ours(claim) && stands(claim));
        claims
    }

    /// Lists the assignments that this session is to hear of and write to. It leaves out those of
    /// another live session, and a folder that a repository's context.json merely passes off as
    /// one.
    pub fn own_work(&self) -> impl Iterator<Item = (&AssignmentDir, &Binding)> {
        let is_own = |binding: &&Binding| {
            binding.standing != Standing::Lapsed && !binding.is_anothers(self.state)
        };
        self.bindings().iter().filter(is_own).filter_map(|binding| {
            let dir = binding.assignment.as_ref().ok()?;
            (binding.record.is_some() || self.resolve(&dir.mission.parent) == self.missions_dir())
                .then_some((dir, binding))
        })
    }

    /// Gives the session's settings. They come from the claim's workspace or, without a claim, from
    /// the folder where the session started.
    pub fn policy(&self) -> &Rc<Policy> {
        self.policy.get_or_init(|| {
            let workspaces = || self.bindings().iter().map(|binding| &binding.workspace);
            let around = workspaces().find(|dir| self.origin.cwd.starts_with(dir));
            let workspace = around.or(workspaces().next()).cloned();
            Rc::new(Policy::at(
                self.env,
                &workspace.unwrap_or_else(|| self.resolve(self.start_dir())),
            ))
        })
    }

    /// Gives the settings of the project around `dir`, or else the session's.
    pub fn policy_for(&self, dir: &ResolvedPath) -> Rc<Policy> {
        let (own, mut known) = (self.policy(), self.policies.borrow_mut());
        if own.root.as_deref() == Some(dir) {
            return Rc::clone(own);
        }
        if let Some(policy) = known.get(dir) {
            return Rc::clone(policy);
        }
        let policy = match Project::containing(self.env, dir) {
            None => Rc::clone(own),
            Some(project) => {
                let mut loaded = [own].into_iter().chain(known.values());
                match loaded.find(|policy| policy.root.as_ref() == Some(&project.root)) {
                    Some(policy) => Rc::clone(policy),
                    None => Rc::new(Policy::new(self.env, own.user.clone(), Some(project))),
                }
            }
        };
        known.insert(dir.to_owned(), Rc::clone(&policy));
        policy
    }

    /// Lists the settings that this call has had to read.
    pub fn policies(&self) -> Vec<Rc<Policy>> {
        let mut all: Vec<_> =
            [self.policy()].into_iter().chain(self.policies.borrow().values()).cloned().collect();
        all.dedup_by(|a, b| Rc::ptr_eq(a, b));
        all
    }

    /// Whether `subject` comes up for the first time in this session, which remembers it from now
    /// on. Without a session, every time is the first.
    pub fn mark_once(&self, subject: &[&str]) -> bool {
        self.session.as_ref().is_none_or(|session| session.mark_once(subject))
    }

    /// Gives the folder of missions that config.md names, or the store's root if that fails.
    pub fn missions_dir(&self) -> &Path {
        self.missions_dir.get_or_init(|| {
            Store::open(self.env, None)
                .map_or_else(|_| self.state.root().to_owned(), |store| store.missions_dir.into())
        })
    }

    pub fn resolve(&self, path: &Path) -> ResolvedPath {
        self.resolver.resolve(path)
    }
}
