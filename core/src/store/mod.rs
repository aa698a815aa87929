//! The store: finding missions and assignments, and changing them under a lock.

pub mod changes;
pub mod claims;
pub mod config;
pub mod dependencies;
pub mod derived;
pub mod fence;
mod folders;
pub mod intents;
pub mod inventory;
pub mod notes;
pub mod outbox;
pub mod playbooks;
mod queue;
pub mod repositories;
pub mod runs;
pub mod servers;
pub mod sessions;
pub mod state;
pub mod usage;
mod work;
mod writing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

pub use self::folders::notes_in;
pub(crate) use self::work::FILES_PER_THREAD;
pub use self::work::{AssignmentFile, read_log, recorded_path};
use crate::error::{Advice, Error, Result, Thing};
use crate::format::{names, secrets};
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::policy::automation::Check;
use crate::policy::{Launch, Outcome};
use crate::store::config::StoreConfig;
use crate::store::derived::Shows;
use crate::store::sessions::Actor;
use crate::store::state::StateDir;
use crate::sys::env::Env;
use crate::sys::files::{self, Lock, LockWait, ReadTracker};
use crate::sys::paths;
use crate::sys::paths::ResolvedPath;

pub struct Store {
    pub state: StateDir,
    pub missions_dir: ResolvedPath,
    pub config: StoreConfig,
    pub lock_wait: LockWait,
    pub env: Env,
    /// Hears of each step that takes a while, as it happens.
    pub on_progress: Box<dyn Fn(&str) + Send + Sync>,
    /// Whether this works for a run, which acts for the user while nobody watches.
    pub is_unattended: bool,
    actor: OnceLock<Actor>,
    starts: Mutex<sessions::Starts>,
    warnings: Mutex<BTreeMap<String, Error>>,
}

impl Store {
    /// Reads the configuration and creates nothing. `missions_dir` overrides the configured one.
    pub fn open(env: &Env, missions_dir: Option<&Path>) -> Result<Self> {
        let state = StateDir::new(env);
        let mut config = StoreConfig::read(state.root(), &env.home)?;
        let chosen = missions_dir.map(|dir| env.absolute(dir)).or(config.missions_dir.clone());
        let ignored = config.ignored.take();
        let store = Self {
            missions_dir: paths::resolve(&chosen.unwrap_or_else(|| state.root().join("missions"))),
            state,
            config,
            lock_wait: LockWait::Unlimited,
            env: env.clone(),
            on_progress: Box::new(|_| {}),
            is_unattended: false,
            actor: OnceLock::new(),
            starts: Mutex::default(),
            warnings: Mutex::default(),
        };
        if let Some(warning) = ignored {
            store.warn(warning);
        }
        if missions_dir.is_none() {
            store.check_generation()?;
        }
        Ok(store)
    }

    /// Later TypeScript releases moved `missions/` to `projects/`, in a format of their own.
    fn check_generation(&self) -> Result<()> {
        let projects = self.root().join("projects");
        if projects == self.missions_dir
            || files::names_in(&projects).unwrap_or_default().is_empty()
        {
            return Ok(());
        }
        let moved = Error::refused(
            format!(
                "a later TypeScript release of Syntaur moved this store's work to {}; this release \
                 reads only the `missions/` layout of 0.1.0",
                projects.display()
            ),
            "nothing was changed there; set SYNTAUR_HOME to another folder to start a store beside it",
        );
        if self.missions()?.is_empty() {
            return Err(moved);
        }
        self.warn(moved);
        Ok(())
    }

    /// Names the one who makes the changes, in place of whoever started this process.
    pub fn acting_as(self, actor: Actor) -> Self {
        Self { actor: actor.into(), ..self }
    }

    /// Opens the same store again, for a step that the user has already decided on.
    pub(crate) fn as_the_user(&self) -> Result<Self> {
        let store =
            Self::open(&self.env, Some(&self.missions_dir))?.acting_as(Actor::user(&self.env));
        Ok(Self { lock_wait: self.lock_wait, ..store })
    }

    pub fn actor(&self) -> &Actor {
        self.actor.get_or_init(|| Actor::identify(&self.env, &self.state))
    }

    pub fn root(&self) -> &Path {
        self.state.root()
    }

    /// Notes a problem that does not stop the command, such as one unreadable file among many.
    pub fn warn(&self, warning: Error) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.insert(warning.to_string(), warning);
    }

    pub fn report(&self, progress: &str) {
        (self.on_progress)(progress);
    }

    /// Runs one of the project's commands, and reports on it if it takes a while.
    pub(crate) fn run_reporting(&self, check: &Check, launch: Launch) -> Outcome {
        let on_wait = |time: Duration, line: &str| {
            self.report(format!("  {} s  {}", time.as_secs(), secrets::redacted(line)).trim_end());
        };
        check.run.run(Launch { on_wait: &on_wait, ..launch }, check.timeout())
    }

    pub fn or_warn<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warn(error)).ok()
    }

    pub fn take_warnings(&self) -> Vec<Error> {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *warnings).into_values().collect()
    }

    pub fn mission_dir(&self, slug: &str) -> MissionDir {
        MissionDir { parent: self.missions_dir.to_path_buf(), slug: slug.to_owned() }
    }

    pub fn missions(&self) -> Result<Vec<MissionDir>> {
        let slugs = files::names_in(&self.missions_dir)?;
        if slugs.is_empty() && !self.missions_dir.is_dir() {
            self.warn_of_missing_folder();
        }
        Ok(slugs.iter().map(|slug| self.mission_dir(slug)).filter(MissionDir::exists).collect())
    }

    /// A folder that was chosen and is missing may be unmounted or moved, which is not "no work".
    fn warn_of_missing_folder(&self) {
        let configured = self.config.missions_dir.as_deref().map(paths::resolve);
        let hint = if configured.as_ref() == Some(&self.missions_dir) {
            let file = self.root().join(config::FILE);
            format!(
                "if it was moved, correct `defaultMissionDir` in {}; `syntaur init` makes an empty one",
                file.display()
            )
        } else if self.missions_dir != paths::resolve(&self.root().join("missions")) {
            "check --dir".to_owned()
        } else {
            return;
        };
        let message = format!("the missions folder {} does not exist", self.missions_dir.display());
        self.warn(Error::refused(message, Advice::terminal(hint)));
    }

    /// Returns the one mission that is named, or else all of them.
    pub fn missions_matching(&self, slug: Option<&str>) -> Result<Vec<MissionDir>> {
        slug.map_or_else(|| self.missions(), |slug| Ok(vec![self.mission(slug)?]))
    }

    pub fn mission(&self, slug: &str) -> Result<MissionDir> {
        let mission = self.mission_dir(slug);
        if mission.exists() {
            return Ok(mission);
        }
        let all = self.missions()?;
        Err(Error::NotFound {
            kind: Thing::Mission,
            name: slug.to_owned(),
            place: format!(" in {}", self.missions_dir.display()),
            similar: names::similar(slug, all.iter().map(|mission| mission.slug.as_str())),
        })
    }

    /// Finds an assignment. The mission may be left out where the slug is unique, or be given
    /// as `mission/slug`.
    pub fn assignment(&self, slug: &str, mission: Option<&str>) -> Result<AssignmentDir> {
        let (mission, slug) = match slug.split_once('/') {
            Some((prefix, slug)) if mission.is_none_or(|named| named == prefix) => {
                (Some(prefix), slug)
            }
            _ => (mission, slug),
        };
        let missions = self.missions_matching(mission)?;
        let named = missions.iter().map(|mission| mission.assignment(slug));
        let mut found: Vec<_> = named.filter(AssignmentDir::exists).collect();
        if found.len() > 1 {
            let missions = found.into_iter().map(|dir| dir.mission.slug).collect();
            return Err(Error::Ambiguous { slug: slug.to_owned(), missions });
        }
        found.pop().ok_or_else(|| {
            let all = missions.iter().flat_map(MissionDir::assignment_candidates).flatten();
            let slugs: Vec<_> = all.map(|dir| dir.slug).filter(|other| other != slug).collect();
            Error::NotFound {
                kind: Thing::Assignment,
                name: slug.to_owned(),
                place: mission.map(|name| format!(" in mission `{name}`")).unwrap_or_default(),
                similar: names::similar(slug, slugs.iter().map(String::as_str)),
            }
        })
    }

    pub fn lock(&self, mission: &MissionDir) -> Result<Lock> {
        Lock::acquire(&mission.path(), self.lock_wait)
    }

    /// Waits until no other command is grabbing the assignment or removing its worktree. This lock
    /// may be held while git works, and comes before the mission's.
    pub fn lock_assignment(&self, dir: &AssignmentDir) -> Result<Lock> {
        Lock::acquire(&dir.path(), self.lock_wait)
    }

    /// Runs `change` under the mission's lock, then brings its derived files up to date.
    pub(crate) fn change<T>(
        &self,
        mission: &MissionDir,
        change: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.change_showing(mission, || Ok((change()?, Shows::Anywhere)))
    }

    /// Works like [`Self::change`], for a change to nothing in the mission but this assignment.md.
    pub(crate) fn change_work<T>(
        &self,
        dir: &AssignmentDir,
        change: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.change_showing(&dir.mission, || {
            let before = Assignment::read(dir).map(Box::new);
            Ok((change()?, before.map_or(Shows::Anywhere, Shows::InWork)))
        })
    }

    /// Works like [`Self::change`], for a change that knows where it shows in the derived files.
    pub(crate) fn change_showing<T>(
        &self,
        mission: &MissionDir,
        change: impl FnOnce() -> Result<(T, Shows)>,
    ) -> Result<T> {
        let _lock = self.lock(mission)?;
        let (under_way, tracker) = (derived::Change::begin(mission), ReadTracker::begin());
        let changed = change();
        drop(tracker);
        let shows = changed.as_ref().map_or(&Shows::Nowhere, |(_, shows)| shows);
        // The change itself is safe by now, and `syntaur rebuild` can make these again.
        self.or_warn(under_way.finish(self, shows));
        changed.map(|(outcome, _)| outcome)
    }

    /// Edits assignment.md and saves it with a new `updated`.
    pub(crate) fn edit_assignment<T>(
        &self,
        dir: &AssignmentDir,
        edit: impl FnOnce(&mut AssignmentFile) -> Result<T>,
    ) -> Result<T> {
        self.change_showing(&dir.mission, || {
            let mut file = AssignmentFile::read(dir)?;
            let outcome = edit(&mut file)?;
            file.save(self)?;
            Ok((outcome, Shows::InWork(Box::new(file.before))))
        })
    }
}
