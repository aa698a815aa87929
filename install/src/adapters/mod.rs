//! Adapters: the files in a project that bring Syntaur to Cursor, OpenCode and Codex.

mod block;
mod edits;
mod opencode;
mod parts;
pub mod registry;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use syntaur_core::format::names::shell_path;
use syntaur_core::hosts::Host;
use syntaur_core::hosts::adapter_files::AGENTS_FILE;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::paths;
use syntaur_core::{Error, Result};

pub use self::opencode::close_store_to_opencode;
pub use self::parts::OPENCODE_PLUGIN;
use super::bundle::VERSION;
use super::{Options, Plan, Plugin};
use crate::Setup;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adapter {
    Cursor,
    Codex,
    OpenCode,
}

impl Adapter {
    pub const ALL: [Self; 3] = [Self::Cursor, Self::Codex, Self::OpenCode];

    pub fn host(self) -> Host {
        match self {
            Self::Cursor => Host::Cursor,
            Self::Codex => Host::Codex,
            Self::OpenCode => Host::OpenCode,
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|adapter| adapter.host().id().eq_ignore_ascii_case(id))
    }
}

/// One adapter in one project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub adapter: Adapter,
    pub project: PathBuf,
}

impl fmt::Display for Site {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} adapter in {}", self.adapter.host().title(), self.project.display())
    }
}

/// What an adapter's ledger says of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adapted {
    pub project: PathBuf,
    release: String,
    work: Option<AssignmentDir>,
    /// Whether the adapter made the reservation, and so takes it back.
    reserved: bool,
}

/// The assignment that an adapter is set up for.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub dir: &'a AssignmentDir,
    pub is_newly_reserved: bool,
}

impl Site {
    /// Words the command that acts on this adapter from any folder.
    pub fn command(&self, flags: &str) -> String {
        let (project, id) = (shell_path(&self.project), self.adapter.host().id());
        format!("cd {project} && syntaur setup-adapter {id}{flags}")
    }

    /// Returns the path of a file in the project. A cloned repository's links must not lead our
    /// writes out of it.
    fn file(&self, name: &str) -> Result<PathBuf> {
        let file = self.project.join(name);
        let top =
            Checkout::containing(&self.project).map_or_else(|| self.project.clone(), |git| git.top);
        let real = paths::resolve(&file);
        if real.starts_with(&top) && !real.starts_with(top.join(".git")) {
            return Ok(file);
        }
        Err(Error::refused(
            format!("{} leads out of the project, to {}", file.display(), real.display()),
            "replace the link with a file or folder of the project's own; nothing was changed",
        ))
    }

    /// Adds to `plan` what brings the adapter up to date. Without `work`, it keeps its assignment.
    pub fn install(
        &self,
        setup: &Setup,
        plan: &mut Plan,
        work: Option<Work>,
        force: bool,
    ) -> Result<()> {
        let env = &setup.store.env;
        let mut ledger = self.ledger(env)?;
        let (old_dir, was_reserved) =
            ledger.adapted.take().map_or((None, false), |old| (old.work, old.reserved));
        let dir = work.map(|work| work.dir.clone()).or(old_dir.clone());
        let reserved =
            work.is_some_and(|work| work.is_newly_reserved) || (was_reserved && dir == old_dir);
        plan.share(&self.project);
        for (name, part) in parts::of(self.adapter, &self.project, dir.as_ref()) {
            edits::put(plan, &mut ledger, &self.file(name)?, &part, force)?;
        }
        if self.adapter == Adapter::OpenCode {
            opencode::point_at_hook(env, plan)?;
        }
        let (project, release) = (self.project.clone(), VERSION.to_owned());
        ledger.adapted = Some(Adapted { project, release, work: dir, reserved });
        ledger.save(plan)
    }

    /// Lists what the user still has to do. For OpenCode it also plans to open the store, if the
    /// user agrees.
    pub fn advice(&self, setup: &Setup, plan: &mut Plan, options: &Options) -> Result<Vec<String>> {
        let env = &setup.store.env;
        let has_changed = !plan.describe().is_empty();
        let mut steps = Vec::new();
        match self.adapter {
            Adapter::Codex => {
                if super::installed_release(env, Plugin::Codex).is_none() {
                    let step = "AGENTS.md only advises. \
                                To enforce the boundary: `syntaur install-codex-plugin`.";
                    steps.push(step.to_owned());
                }
            }
            Adapter::Cursor => {
                if super::on_path(env, "syntaur-hook").is_none() {
                    let step = "Put `syntaur-hook` on the PATH that Cursor has: \
                                until then nothing is enforced.";
                    steps.push(step.to_owned());
                }
                if has_changed {
                    steps.push("Trust this workspace in Cursor, or it runs no hooks.".to_owned());
                }
            }
            Adapter::OpenCode => {
                steps.extend(opencode::open_store(setup, plan, options)?);
                if has_changed {
                    let step = "Restart OpenCode if it is open, so that it loads the shim.";
                    steps.push(step.to_owned());
                }
            }
        }
        Ok(steps)
    }
}

/// Plans taking these adapters out of one project. It also returns the work that they had reserved.
pub fn removal(env: &Env, project: &Path, leaving: &[Site]) -> Result<(Plan, Vec<AssignmentDir>)> {
    let mut staying = registry::in_project(env, project);
    staying.retain(|site| !leaving.contains(site));
    let keeps_block = staying.iter().any(|site| site.adapter != Adapter::Cursor);
    let mut plan = Plan::default();
    let mut reserved = Vec::new();
    for site in leaving {
        let mut ledger = site.ledger(env)?;
        for (name, part) in parts::of(site.adapter, project, None) {
            if name != AGENTS_FILE || !keeps_block {
                edits::take_out(&mut plan, &mut ledger, &site.file(name)?, &part)?;
            }
            let folders = Path::new(name).ancestors().skip(1).filter(|dir| *dir != Path::new(""));
            folders.for_each(|dir| plan.remove_if_empty(project.join(dir)));
        }
        if let Some(adapted) = ledger.adapted
            && adapted.reserved
            && staying.is_empty()
        {
            reserved.extend(adapted.work);
        }
        plan.record(&site.ledger_file(env), None, None)?;
    }
    let is_opencode = |site: &Site| site.adapter == Adapter::OpenCode;
    let mut elsewhere =
        registry::registered(env).into_iter().filter(|site| !leaving.contains(site));
    if leaving.iter().any(is_opencode) && !elsewhere.any(|site| is_opencode(&site)) {
        opencode::forget_hook(env, &mut plan)?;
        close_store_to_opencode(env, &mut plan)?;
    }
    registry::folder(env).ancestors().take(2).for_each(|dir| plan.remove_if_empty(dir.to_owned()));
    Ok((plan, reserved))
}

/// Brings the adapters that an earlier release set up to this one. Returns a line for each.
pub fn upgrade_all(setup: &Setup, dry_run: bool) -> Vec<Result<String>> {
    let upgrade = |site: Site| {
        let mut plan = Plan::default();
        site.install(setup, &mut plan, None, false)?;
        let has_changed = !plan.describe().is_empty();
        if !dry_run {
            plan.apply()?;
        }
        let verb = if dry_run { "would be" } else { "was" };
        Ok(has_changed.then(|| format!("The {site} {verb} brought up to date.")))
    };
    // An adapter whose files are gone, as on another branch, is not put back unasked.
    let sites = registry::registered(&setup.store.env)
        .into_iter()
        .filter(|site| site.is_set_up(&setup.store.env));
    sites.filter_map(|site| upgrade(site).transpose()).collect()
}
