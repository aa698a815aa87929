//! What every command works with: the environment, the store and the terminal.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::process::ExitCode;

use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::policy::Policy;
use syntaur_core::store::sessions::Actor;
use syntaur_core::store::{Store, claims};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files::LockWait;
use syntaur_core::sys::paths;
use syntaur_core::{Error, Result};

use crate::hints;
use crate::output::Output;

pub const LOCK_WAIT: LockWait = LockWait::Announced(|dir| {
    Output::note(&format!("waiting for another command that has locked {}", dir.display()));
});

pub struct App {
    pub env: Env,
    pub out: Output,
    pub actor: Actor,
    /// The folder that `--dir` names.
    pub missions_dir: Option<PathBuf>,
    store: OnceCell<Store>,
}

impl App {
    pub fn new(env: Env, out: Output, missions_dir: Option<PathBuf>, actor: Actor) -> Self {
        Self { env, out, actor, missions_dir, store: OnceCell::new() }
    }

    /// Opens the store on first use, so that a broken config.md does not stop the commands that
    /// mend it.
    pub fn store(&self) -> Result<&Store> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let mut store =
            Store::open(&self.env, self.missions_dir.as_deref())?.acting_as(self.actor.clone());
        store.lock_wait = LOCK_WAIT;
        store.on_progress = Box::new(Output::progress);
        Ok(self.store.get_or_init(|| store))
    }

    /// Finds the assignment that is named, or else the one that is claimed.
    pub fn assignment(&self, slug: Option<&str>, mission: Option<&str>) -> Result<AssignmentDir> {
        let store = self.store()?;
        let Some(slug) = slug else {
            return claims::current(store, mission);
        };
        store.assignment(slug, mission).or_else(|error| {
            // A slug that several missions use means the one in the mission being worked on.
            match claims::current_mission(store) {
                Some(current) if mission.is_none() && current.assignment(slug).exists() => {
                    Ok(current.assignment(slug))
                }
                _ => Err(error),
            }
        })
    }

    /// Reads the settings that apply in the current directory.
    pub fn policy(&self) -> Policy {
        Policy::at(&self.env, &paths::resolve(&self.env.cwd))
    }

    pub fn print_warnings(&self) {
        for warning in self.store.get().map(Store::take_warnings).unwrap_or_default() {
            let is_fixed_in_place = matches!(warning, Error::Malformed { .. });
            let hint = self.hint(&warning).filter(|_| !is_fixed_in_place);
            Output::warn(&warning.to_string(), hint.as_deref());
        }
    }

    pub fn finish(&self, outcome: Result<()>) -> ExitCode {
        self.print_warnings();
        match outcome.and(self.out.take_failure()) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                Output::error(&error.to_string(), self.hint(&error).as_deref());
                ExitCode::FAILURE
            }
        }
    }

    pub fn hint(&self, error: &Error) -> Option<String> {
        if let Error::NeedsUser { .. } = error {
            return Some(hints::for_the_user(self));
        }
        let Some(path) = error.forbidden_path().map(paths::resolve) else {
            return hints::for_error(error);
        };
        let is_in_store = path.starts_with(paths::resolve(&self.env.store_root()))
            || self.store.get().is_some_and(|store| path.starts_with(&store.missions_dir));
        let fix = "run `syntaur setup --allow-store` in your own terminal, then restart the agent";
        Some(match (is_in_store, self.actor.is_agent) {
            (true, true) => {
                format!("the host's sandbox is keeping Syntaur out of its store; {fix}")
            }
            (true, false) => {
                format!("check the folder's permissions. If this is an agent's sandbox, {fix}")
            }
            (false, true) => {
                "the host's sandbox does not allow this; run the command in your own terminal"
                    .into()
            }
            (false, false) => "check the folder's permissions".to_owned(),
        })
    }
}
