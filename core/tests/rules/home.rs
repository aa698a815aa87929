//! A throwaway home with a store and two repositories.

use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use syntaur_core::hosts::Host;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::layout::{ASSIGNMENT, AssignmentDir};
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::model::templates::{NewAssignment, NewMission};
use syntaur_core::ops::claims::{self, Arrival, GrabRequest, Grabbed, Start};
use syntaur_core::ops::create;
use syntaur_core::ops::lifecycle::{self, Moved, Transition};
use syntaur_core::store::claims::{Binding, Locator};
use syntaur_core::store::sessions::{Actor, Presence, Session};
use syntaur_core::store::{AssignmentFile, Store};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths::{self, ResolvedPath, Resolver};
use syntaur_core::{Error, Result};

pub struct Home {
    root: PathBuf,
    _cleanup: tempfile::TempDir,
}

impl Home {
    /// It has the mission `billing` with the pending assignments `schema`, `api` and `docs`, and the
    /// repositories `app` and `blog`.
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = Self { root: dir.path().canonicalize().unwrap().join("home"), _cleanup: dir };
        for repository in ["app", "blog"] {
            home.write(format!("{repository}/src/main.txt"), "hello\n");
            for line in ["init -q -b main --template=", "add -A", "commit -qm start"] {
                home.git(repository, line);
            }
        }
        let store = home.user();
        create::mission(&store, &NewMission { title: "Billing", ..NewMission::default() }).unwrap();
        for title in ["schema", "api", "docs"] {
            home.add(&NewAssignment { title, ..NewAssignment::default() });
        }
        home
    }

    pub fn add(&self, new: &NewAssignment) -> AssignmentDir {
        let store = self.user();
        create::assignment(&store, &store.mission_dir("billing"), new).unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        path_clean::clean(self.root.join(name))
    }

    pub fn resolved(&self, name: &str) -> ResolvedPath {
        paths::resolve(&self.path(name))
    }

    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[track_caller]
    pub fn git(&self, dir: &str, line: &str) -> String {
        let mut git = Command::new("git");
        git.env("HOME", &self.root).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(self.path(dir));
        git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]);
        let output = git.args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {line}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    pub fn env(&self, dir: &str) -> Env {
        Env::new(self.root.clone(), self.path(dir), vec![("USER".into(), "dev".into())])
    }

    pub fn user(&self) -> Store {
        self.user_in("app")
    }

    pub fn user_in(&self, dir: &str) -> Store {
        let env = self.env(dir);
        Store::open(&env, None).unwrap().acting_as(Actor::user(&env))
    }

    pub fn session(&self, id: &str) -> Session {
        self.user().state.session(id)
    }

    /// The store as a live session in `app` has it.
    pub fn agent(&self, id: &str) -> Store {
        self.agent_in(id, "app")
    }

    pub fn agent_in(&self, id: &str, dir: &str) -> Store {
        fs::create_dir_all(self.path(dir)).unwrap();
        let session = self.session(id);
        if session.presence().is_none() {
            session.record(&Presence::new(id, Some(Host::Claude), &self.path(dir), None)).unwrap();
        }
        self.user_in(dir).acting_as(Actor::agent(Some(session), None))
    }

    /// A session that has claimed `slug` in a worktree of `app`.
    pub fn worker(&self, id: &str, slug: &str) -> Store {
        let store = self.agent(id);
        self.grab(&store, slug, GrabRequest { worktree: true, ..GrabRequest::default() }).unwrap();
        self.agent_in(id, &format!("app/.syntaur/worktrees/{slug}"))
    }

    /// A session that has claimed `slug` in `app` itself.
    pub fn holder(&self, id: &str, slug: &str) -> Store {
        let store = self.agent(id);
        self.grab(&store, slug, GrabRequest::default()).unwrap();
        store
    }

    pub fn arrive(&self, id: &str, dir: &str, start: Start) -> Arrival {
        self.arrive_from(&[], id, dir, start)
    }

    /// Starts a session in `app` whose host names its parent.
    pub fn fork(&self, id: &str, parent: &str) {
        self.arrive_from(&[parent.to_owned()], id, "app", Start::Fresh);
    }

    fn arrive_from(&self, parents: &[String], id: &str, dir: &str, start: Start) -> Arrival {
        let (store, dir) = (self.user_in(dir), self.path(dir));
        let locator =
            Locator { env: &store.env, state: &store.state, resolver: &Resolver::default() };
        let presence = Presence::new(id, Some(Host::Claude), &dir, None);
        claims::arrive(locator, &self.session(id), &presence, start, &[&dir], parents).unwrap()
    }

    pub fn end(&self, id: &str) {
        let session = self.session(id);
        claims::depart(&session, session.presence().unwrap(), false).unwrap();
    }

    pub fn grab(&self, store: &Store, slug: &str, request: GrabRequest) -> Result<Grabbed> {
        claims::grab(store, &self.dir(slug), &request)
    }

    pub fn apply(&self, store: &Store, verb: Verb, slug: &str) -> Result<Moved> {
        let reason = (verb == Verb::Block).then_some("stuck");
        lifecycle::transition(
            store,
            &self.dir(slug),
            &Transition { reason, ..Transition::of(verb) },
        )
    }

    pub fn dir(&self, slug: &str) -> AssignmentDir {
        self.user().mission_dir("billing").assignment(slug)
    }

    pub fn work(&self, slug: &str) -> Assignment {
        AssignmentFile::read(&self.dir(slug)).unwrap().before
    }

    pub fn read(&self, slug: &str, file: &str) -> String {
        fs::read_to_string(self.dir(slug).file(file)).unwrap()
    }

    /// Edits assignment.md as a person would.
    #[track_caller]
    pub fn replace(&self, slug: &str, old: &str, new: &str) {
        let text = self.read(slug, ASSIGNMENT);
        assert!(text.contains(old), "{old:?} is not in:\n{text}");
        self.write(self.dir(slug).file(ASSIGNMENT), &text.replacen(old, new, 1));
    }

    pub fn held_by(&self, slug: &str) -> Option<String> {
        self.user().state.claim(&self.dir(slug)).unwrap()?.session_id
    }

    /// The claims that bind a session which is in `dir`.
    pub fn bindings(&self, id: &str, dir: &str) -> Vec<Binding> {
        let store = self.user_in(dir);
        let locator =
            Locator { env: &store.env, state: &store.state, resolver: &Resolver::default() };
        locator.bindings(Some(&self.session(id)), &[&self.path(dir)])
    }

    pub fn boundary(&self, id: &str, dir: &str) -> Vec<PathBuf> {
        self.bindings(id, dir).into_iter().map(|binding| binding.workspace.into()).collect()
    }
}

/// Gives the rule by which the outcome was left to the user, or `allowed`.
#[track_caller]
pub fn ruling<T>(outcome: Result<T>) -> String {
    match outcome {
        Ok(_) => "allowed".to_owned(),
        Err(Error::NeedsUser { rule, .. }) => rule,
        Err(other) => panic!("refused for another cause: {other}"),
    }
}

#[track_caller]
pub fn assert_refused<T: Debug>(outcome: Result<T>, cause: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(cause), "{cause:?} is not in: {error}");
}
