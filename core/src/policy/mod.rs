//! hooks.yaml: the user's, and over it the project's.
//!
//! A project's file comes with its repository, so it may tighten guards freely, but its commands,
//! its webhooks and whatever it loosens count only once the user has trusted it.

mod argv;
pub mod automation;
pub mod exemptions;
pub mod fencing;
mod file;
mod globs;
mod guards;
mod pattern;
pub mod prices;
pub mod rules;
mod running;
mod scripts;
pub mod trust;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use file::{Layer, Settings, schema};
pub use globs::Globs;
pub use guards::{Guard, Level, Setting};
pub use pattern::{Pattern, Searched};
pub use running::{Launch, Outcome};
use serde::Serialize;

use crate::PROJECT_DIR;
use crate::error::{Advice, Error, Result};
use crate::format::names::shell_path;
use crate::sys::env::Env;
use crate::sys::git::{self, Checkout};
use crate::sys::paths::ResolvedPath;
use crate::sys::platform;

pub const FILE: &str = "hooks.yaml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Default,
    User,
    Project,
}

pub fn user_dir(env: &Env) -> PathBuf {
    env.config_home().join("syntaur")
}

/// A folder with settings of its own, or a repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    /// The folder that globs and commands are relative to.
    pub root: PathBuf,
    pub file: Option<PathBuf>,
}

impl Project {
    /// Finds the project that `dir` is in. The file at a repository's top level holds for all of
    /// it, and a linked worktree with none of its own has the main checkout's.
    pub fn containing(env: &Env, dir: &ResolvedPath) -> Option<Self> {
        let file_in = |dir: &Path| {
            let file = [dir, PROJECT_DIR.as_ref(), FILE.as_ref()].iter().collect::<PathBuf>();
            let is_in_store = || platform::is_same_file(&dir.join(PROJECT_DIR), &env.store_root());
            (file.exists() && !is_in_store()).then_some(file)
        };
        let mut nearest = None;
        for dir in dir.ancestors() {
            let project = |file| Self { root: dir.to_owned(), file };
            if let Some(marker) = git::marker(dir) {
                let of_main_checkout = || {
                    let checkout = if marker.is_file() { Checkout::at(dir) } else { None };
                    file_in(checkout?.repository())
                };
                return match file_in(dir).or_else(of_main_checkout) {
                    None if nearest.is_some() => nearest,
                    file => Some(project(file)),
                };
            }
            if nearest.is_none() {
                nearest = file_in(dir).map(|file| project(Some(file)));
            }
        }
        nearest
    }
}

#[derive(Debug)]
pub struct Policy {
    pub user: Arc<Layer>,
    pub project: Layer,
    pub root: Option<PathBuf>,
    trust_dir: PathBuf,
    is_trusted: OnceLock<bool>,
}

impl Policy {
    pub fn user_layer(env: &Env) -> Arc<Layer> {
        Arc::new(Layer::read(&user_dir(env).join(FILE)))
    }

    /// Reads the settings that apply in `dir`.
    pub fn at(env: &Env, dir: &ResolvedPath) -> Self {
        Self::new(env, Self::user_layer(env), Project::containing(env, dir))
    }

    pub fn new(env: &Env, user: Arc<Layer>, project: Option<Project>) -> Self {
        let file = project.as_ref().and_then(|project| project.file.as_deref());
        Self {
            user,
            project: file.map(Layer::read_project_file).unwrap_or_default(),
            root: project.map(|project| project.root),
            trust_dir: trust::dir(env),
            is_trusted: OnceLock::new(),
        }
    }

    /// Lists the mistakes in the two files. A file with a mistake counts only for the protections
    /// that can still be read from it.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.user.error.iter().chain(&self.project.error)
    }

    pub fn require_readable(&self) -> Result<()> {
        let refusal = |error: &Error| {
            Error::refused(
                error.to_string(),
                "until that is corrected, the file runs no command and loosens nothing",
            )
        };
        self.errors().next().map_or(Ok(()), |error| Err(refusal(error)))
    }

    /// Says whether any of the project's file is left out for want of trust.
    pub fn is_withheld(&self) -> bool {
        !self.project.text.is_empty() && !self.is_trusted() && !self.privileges().is_empty()
    }

    pub fn is_trusted(&self) -> bool {
        let is_recorded =
            |root: &Path| trust::is_recorded(&self.trust_dir, root, &self.project.text);
        *self.is_trusted.get_or_init(|| self.root.as_deref().is_some_and(is_recorded))
    }

    fn user_level(&self, guard: Guard) -> (Level, Source) {
        match self.user.settings.guards.get(&guard) {
            Some(setting) => (setting.level_for(guard.default_level()), Source::User),
            None => (guard.default_level(), Source::Default),
        }
    }

    pub fn level_and_source(&self, guard: Guard) -> (Level, Source) {
        let (below, source) = self.user_level(guard);
        match self.project.settings.guards.get(&guard).map(|setting| setting.level_for(below)) {
            Some(level) if level >= below || self.is_trusted() => (level, Source::Project),
            _ => (below, source),
        }
    }

    pub fn level(&self, guard: Guard) -> Level {
        self.level_and_source(guard).0
    }

    pub fn is_strict(&self) -> bool {
        let below = self.user.settings.strict == Some(true);
        match self.project.settings.strict {
            Some(true) => true,
            Some(false) => below && !self.is_trusted(),
            None => below,
        }
    }

    /// Says whether work must be reviewed. Either file can require that, and neither can lift what
    /// the other requires.
    pub fn requires_review(&self) -> bool {
        [&*self.user, &self.project].iter().any(|it| it.settings.review == file::Review::Required)
    }

    /// Returns the project's options for the guard, if they count. They need no trust where the
    /// guard would otherwise be off, since they cannot loosen it then.
    fn project_setting(&self, guard: Guard) -> Option<&Setting> {
        let setting = self.project.settings.guards.get(&guard);
        setting.filter(|setting| {
            setting.has_options() && (self.user_level(guard).0 == Level::Off || self.is_trusted())
        })
    }

    pub fn option<'a, T>(
        &'a self,
        guard: Guard,
        get: impl Fn(&'a Setting) -> Option<T>,
    ) -> Option<T> {
        self.project_setting(guard)
            .and_then(&get)
            .or_else(|| get(self.user.settings.guards.get(&guard)?))
    }

    /// Returns a threshold, which any project may lower.
    pub fn limit(&self, guard: Guard, default: u64, get: impl Fn(&Setting) -> Option<u64>) -> u64 {
        let lowered = self.project.settings.guards.get(&guard).and_then(&get);
        self.option(guard, get).unwrap_or(default).min(lowered.unwrap_or(u64::MAX))
    }

    /// Returns the resolved `path` as globs see it, which is relative to the project if it is in
    /// it.
    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        self.root.as_ref().and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path)
    }

    pub fn excludes(&self, guard: Guard, path: &Path) -> bool {
        let lists = |globs: &Globs| !globs.is_empty() && globs.matches(self.relative(path));
        let mut settings =
            self.user.settings.guards.get(&guard).into_iter().chain(self.project_setting(guard));
        let project_counts = || self.user_level(guard).0 == Level::Off || self.is_trusted();
        lists(&self.user.settings.exclude)
            || settings.any(|setting| lists(&setting.exclude))
            || lists(&self.project.settings.exclude) && project_counts()
    }

    /// Lists the user's entries, then the project's if it is trusted.
    pub fn trusted<'a, T: 'a>(
        &'a self,
        list: impl Fn(&'a Settings) -> &'a [T],
    ) -> impl Iterator<Item = &'a T> {
        let of_project = if self.withholds(&list) { &[] } else { list(&self.project.settings) };
        list(&self.user.settings).iter().chain(of_project)
    }

    /// Says whether [`Self::trusted`] leaves any out.
    pub fn withholds<'a, T: 'a>(&'a self, list: impl Fn(&'a Settings) -> &'a [T]) -> bool {
        !list(&self.project.settings).is_empty() && !self.is_trusted()
    }

    /// Gives the refusal for commands that [`Self::trusted`] leaves out, if it does.
    pub fn distrust_of<'a, T: 'a>(
        &'a self,
        list: impl Fn(&'a Settings) -> &'a [T],
    ) -> Option<Error> {
        let file = &self.project.path;
        let project = shell_path(file.ancestors().nth(2).unwrap_or(file));
        self.withholds(list).then(|| {
            Error::refused(
                format!("{} is not trusted as it stands", file.display()),
                Advice::terminal(format!(
                    "have the user review it with `cd {project} && syntaur trust`"
                )),
            )
        })
    }

    /// Says why `before-commit` commands that the user relies on cannot run. Nobody relies on those
    /// of a project that was never trusted.
    pub fn obstacle_to_commit_checks(&self) -> Option<String> {
        let fault_in = |layer: &Layer| {
            let is_setting = |line: &&str| !line.trim_start().starts_with('#');
            let error = layer.error.as_ref()?;
            let mut lines = layer.text.lines().filter(is_setting);
            lines.any(|line| line.to_lowercase().contains("commit")).then(|| format!("{error}."))
        };
        let distrust = || self.withholds(|it| &it.before_commit).then(|| self.distrust_notice());
        let was_ever_trusted = || trust::records_of(self).is_ok_and(|found| !found.is_empty());
        fault_in(&self.user)
            .or_else(|| fault_in(&self.project).or_else(distrust).filter(|_| was_ever_trusted()))
    }

    pub fn rules(&self) -> impl Iterator<Item = &rules::Rule> {
        self.user.settings.rules.iter().chain(&self.project.settings.rules)
    }

    /// Describes each thing that the project's file asks for and only trust can grant.
    pub fn privileges(&self) -> Vec<String> {
        let settings = &self.project.settings;
        let mut lines = automation::describe(settings);
        for (guard, setting) in &settings.guards {
            let (id, below) = (guard.id(), self.user_level(*guard).0);
            let level = setting.level_for(below);
            if level < below {
                lines.push(format!("lowers {id} from {} to {}", below.id(), level.id()));
            }
            for option in setting.options().filter(|_| below != Level::Off) {
                lines.push(if option == "exclude" {
                    format!("excludes {} from {id}", setting.exclude)
                } else if option == "writable" {
                    format!(
                        "lets agents' commands write in {}",
                        crate::format::names::listed(&setting.writable)
                    )
                } else {
                    format!("sets `{option}` of {id}")
                });
            }
        }
        if !settings.exclude.is_empty() {
            lines.push(format!("excludes {} from the content guards", settings.exclude));
        }
        if settings.strict == Some(false) && self.user.settings.strict == Some(true) {
            lines.push("turns strict off".to_owned());
        }
        lines
    }

    /// Words the notice that the user gets when something was left out for want of trust.
    pub fn distrust_notice(&self) -> String {
        format!(
            "{} is not trusted as it stands, so its commands, webhooks and loosened guards are skipped. Review it with `syntaur trust`.",
            self.project.path.display()
        )
    }
}
