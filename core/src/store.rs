//! The store: finding missions and assignments, and changing them under a lock.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::assignment::AssignmentFile;
use crate::config::{self, Config};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::files::{self, Lock, Patience, Watch};
use crate::layout::{AssignmentDir, MissionDir};
use crate::state::State;
use crate::{derived, names, paths};

pub struct Store {
    pub state: State,
    pub missions_dir: PathBuf,
    pub config: Config,
    pub patience: Patience,
    pub(crate) env: Env,
    warnings: Mutex<BTreeMap<String, Error>>,
}

impl Store {
    /// Reads the configuration and creates nothing. `missions_dir` overrides the configured one.
    pub fn open(env: &Env, missions_dir: Option<&Path>) -> Result<Self> {
        let state = State::new(env);
        let mut config = Config::read(state.root(), &env.home)?;
        let chosen = missions_dir.map(|dir| env.absolute(dir)).or(config.missions_dir.clone());
        let ignored = config.ignored.take();
        let store = Self {
            missions_dir: paths::resolve(&chosen.unwrap_or_else(|| state.root().join("missions"))),
            state,
            config,
            patience: Patience::Unlimited,
            env: env.clone(),
            warnings: Mutex::default(),
        };
        store.or_warn(ignored.map_or(Ok(()), Err));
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

    pub fn root(&self) -> &Path {
        self.state.root()
    }

    /// Notes a problem that does not stop the command, such as one unreadable file among many.
    pub fn warn(&self, warning: Error) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.insert(warning.to_string(), warning);
    }

    pub fn or_warn<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warn(error)).ok()
    }

    pub fn take_warnings(&self) -> Vec<Error> {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *warnings).into_values().collect()
    }

    pub fn mission_dir(&self, slug: &str) -> MissionDir {
        MissionDir { parent: self.missions_dir.clone(), slug: slug.to_owned() }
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
        self.warn(Error::refused(message, hint));
    }

    /// The one mission that is named, or else all of them.
    pub fn missions_matching(&self, slug: Option<&str>) -> Result<Vec<MissionDir>> {
        slug.map_or_else(|| self.missions(), |slug| Ok(vec![self.mission(slug)?]))
    }

    pub fn mission(&self, slug: &str) -> Result<MissionDir> {
        let mission = self.mission_dir(slug);
        if mission.exists() {
            return Ok(mission);
        }
        let all = self.missions()?;
        let near = names::did_you_mean(slug, all.iter().map(|mission| mission.slug.as_str()));
        Err(Error::refused(
            format!("there is no mission `{slug}` in {}", self.missions_dir.display()),
            near.unwrap_or_else(|| "create it with `syntaur create-mission TITLE`".to_owned()),
        ))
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
            let slugs: Vec<_> = found.iter().map(|dir| dir.mission.slug.as_str()).collect();
            return Err(Error::refused(
                format!("`{slug}` is an assignment in several missions: {}", slugs.join(", ")),
                "choose one with --mission",
            ));
        }
        found.pop().ok_or_else(|| {
            let all = missions.iter().flat_map(MissionDir::assignment_candidates).flatten();
            let slugs: Vec<_> = all.map(|dir| dir.slug).filter(|other| other != slug).collect();
            let place = mission.map(|name| format!(" in mission `{name}`")).unwrap_or_default();
            Error::refused(
                format!("there is no assignment `{slug}`{place}"),
                names::did_you_mean(slug, slugs.iter().map(String::as_str))
                    .unwrap_or_else(|| "`syntaur list` shows those that exist".to_owned()),
            )
        })
    }

    pub fn lock(&self, mission: &MissionDir) -> Result<Lock> {
        Lock::acquire(&mission.path(), self.patience)
    }

    /// Waits until no other command is grabbing the assignment or removing its worktree. This lock
    /// may be held while git works, and comes before the mission's.
    pub fn take_turn(&self, dir: &AssignmentDir) -> Result<Lock> {
        Lock::acquire(&dir.path(), self.patience)
    }

    /// Runs `change` under the mission's lock, then brings its derived files up to date.
    pub fn change<T>(&self, mission: &MissionDir, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let _lock = self.lock(mission)?;
        let watch = Watch::begin();
        let outcome = change()?;
        drop(watch);
        // The change itself is safe by now, and `syntaur rebuild` can make these again.
        self.or_warn(derived::refresh(self, mission));
        Ok(outcome)
    }

    /// Edits assignment.md and saves it with a new `updated`.
    pub fn edit_assignment<T>(
        &self,
        dir: &AssignmentDir,
        edit: impl FnOnce(&mut AssignmentFile) -> Result<T>,
    ) -> Result<T> {
        self.change(&dir.mission, || {
            let mut file = AssignmentFile::read(dir)?;
            let outcome = edit(&mut file)?;
            file.save(self)?;
            Ok(outcome)
        })
    }
}
