//! Installing and removing the plugins.
//!
//! Each host says which folders and settings it needs. They are compared with what is there to
//! make a [`Plan`], so a dry run shows exactly what a real one does, and an unchanged install
//! touches nothing.

pub mod adapters;
mod bundle;
mod claude;
mod codex;
mod codex_fence;
pub mod data;
mod folder;
mod ledger;
mod plan;
mod report;
mod settings;

use std::path::PathBuf;

pub use bundle::{Assets, HOOK, VERSION, hook_path};
pub use claude::{FROM_MARKETPLACE, IDS as CLAUDE_IDS};
pub use codex_fence::leads_into_fence;
pub use plan::Plan;
pub use report::{path_problem, upgrade_notice};
use serde::{Deserialize, Serialize};
use syntaur_core::error::Optional;
use syntaur_core::hosts::Host;
use syntaur_core::ops::create;
use syntaur_core::store::Store;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files::{Lock, LockWait};
use syntaur_core::sys::paths;
use syntaur_core::{Error, Result};

use self::bundle::Bundle;
use self::ledger::{Ledger, Purpose};
use self::settings::Setting;

/// What an installation works with.
pub struct Setup<'a> {
    pub store: &'a Store,
    pub assets: &'a Assets,
    /// Puts a yes-or-no question to the user.
    pub confirm: fn(&str) -> bool,
}

/// The hosts that load a plugin. The others are set up in each project, by an adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Claude,
    Codex,
}

impl Plugin {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn install_command(self) -> String {
        format!("syntaur {}", self.host().profile().setup_command)
    }

    pub fn host(self) -> Host {
        match self {
            Self::Claude => Host::Claude,
            Self::Codex => Host::Codex,
        }
    }
}

/// Where the user wants a plugin. By default, where its host looks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    target_dir: Option<PathBuf>,
    marketplace: Option<PathBuf>,
}

impl Place {
    pub fn new(env: &Env, target_dir: Option<&PathBuf>, marketplace: Option<&PathBuf>) -> Self {
        let absolute = |path: &PathBuf| path_clean::clean(env.absolute(path));
        Self { target_dir: target_dir.map(absolute), marketplace: marketplace.map(absolute) }
    }

    /// Refuses one folder for two hosts, whose plugins have files of the same names.
    pub fn require_apart(&self, other: &Self) -> Result<()> {
        let [one, other] =
            [self, other].map(|place| place.target_dir.as_deref().map(paths::resolve));
        match one.zip(other) {
            Some((one, other)) if one.starts_with(&other) || other.starts_with(&one) => {
                Err(Error::refused(
                    format!("both plugins cannot be in {}", one.min(other).display()),
                    "give each host a folder of its own",
                ))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Default)]
pub struct Options {
    pub place: Place,
    pub force: bool,
    pub allow_store: bool,
    pub may_ask: bool,
    pub dry_run: bool,
}

/// What makes a host load the plugin.
struct Layout {
    /// The folders that each get a copy of the plugin.
    folders: Vec<PathBuf>,
    /// Whether the plugin's folder is its own marketplace.
    is_marketplace: bool,
    settings: Vec<Setting>,
}

/// What differs between hosts.
trait Installer {
    fn layout(&self, plan: &mut Plan, place: &Place) -> Result<Layout>;

    /// Returns the settings that open `folders` to the host's agents, or why there are none.
    fn grants(&self, plan: &mut Plan, folders: &[PathBuf]) -> Result<Result<Vec<Setting>, String>>;

    /// Removes every trace of a Syntaur plugin that is not part of `keep`.
    fn clear(&self, plan: &mut Plan, keep: Option<&Layout>) -> Result<()>;

    /// Lists what the user still has to do.
    fn advice(&self, plan: &mut Plan, has_changed: bool) -> Result<Vec<String>>;
}

fn installer(env: &Env, plugin: Plugin) -> Box<dyn Installer + '_> {
    let config = plugin.host().config_dir(env);
    match plugin {
        Plugin::Claude => Box::new(claude::Claude { env, config }),
        Plugin::Codex => Box::new(codex::Codex { env, config }),
    }
}

/// Each installer reads a host's settings and its own ledger, and later writes both. The lock is on
/// the home, as the one folder that they all share and that is sure to exist.
pub fn lock(env: &Env, wait: LockWait) -> Result<Option<Lock>> {
    Lock::acquire(&env.home, wait).optional()
}

pub fn is_present(env: &Env, host: Host) -> bool {
    host.config_dir(env).is_dir() || on_path(env, host.id()).is_some()
}

/// Finds the copy of the plugin that the host runs, if one was installed.
pub fn installed_folder(env: &Env, plugin: Plugin) -> Option<PathBuf> {
    Ledger::read(env, plugin.host()).ok()?.folders.pop()
}

pub fn installed_release(env: &Env, plugin: Plugin) -> Option<String> {
    Some(folder::marker(&installed_folder(env, plugin)?)["packageVersion"].as_str()?.to_owned())
}

pub fn on_path(env: &Env, program: &str) -> Option<PathBuf> {
    which::which_in(program, env.var_os("PATH"), &env.cwd).ok()
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub host: Host,
    pub path: PathBuf,
    pub changes: Vec<String>,
    pub store_allowed: bool,
    pub next_steps: Vec<String>,
}

pub fn install(setup: &Setup, plugin: Plugin, options: &Options) -> Result<Outcome> {
    let store = setup.store;
    let env = &store.env;
    let host = plugin.host();
    let installer = installer(env, plugin);
    let mut plan = Plan::for_host(host);
    let mut ledger = Ledger::read(env, host)?;
    if options.place != Place::default() {
        ledger.place = options.place.clone();
    }
    let layout = installer.layout(&mut plan, &ledger.place)?;
    let bundle = Bundle::new(setup.assets, plugin, layout.is_marketplace)?;
    for folder in &layout.folders {
        plan.place(folder, &bundle, options.force)?;
    }
    let has_changed = plan.places_anything();
    ledger.retain(&mut plan, Some(&layout))?;
    installer.clear(&mut plan, Some(&layout))?;
    for setting in &layout.settings {
        ledger.add(&mut plan, setting, Purpose::Loading)?;
    }

    let mut next_steps = installer.advice(&mut plan, has_changed)?;
    let refusal = match installer.grants(&mut plan, &store_folders(store))? {
        Ok(grants) => grant(setup, host, options, &mut plan, &mut ledger, &grants)?,
        Err(why) => Some(why),
    };
    let store_allowed = refusal.is_none();
    next_steps.extend(refusal.into_iter().chain(plan.left.iter().map(|line| format!("{line}."))));
    let changes = plan.describe();
    ledger.save(&mut plan)?;
    if !options.dry_run {
        // The hook never creates the store, and a sandbox cannot open a folder that is missing.
        if !store.root().is_dir() {
            create::init(store)?;
        }
        plan.apply()?;
    }
    Ok(Outcome { host, path: layout.folders[0].clone(), changes, store_allowed, next_steps })
}

/// Lists the folders that agents must be able to write: the store, and the missions if they lie
/// outside it.
pub fn store_folders(store: &Store) -> Vec<PathBuf> {
    let mut folders = vec![store.root().to_owned()];
    if !store.missions_dir.starts_with(paths::resolve(store.root())) {
        folders.push(store.missions_dir.to_path_buf());
    }
    folders
}

/// Adds the grants if the user says so. Otherwise returns what that leaves for them to do.
fn grant(
    setup: &Setup,
    host: Host,
    options: &Options,
    plan: &mut Plan,
    ledger: &mut Ledger,
    grants: &[Setting],
) -> Result<Option<String>> {
    let mut missing = Vec::new();
    for grant in grants {
        if !plan.has(grant)? {
            missing.push(format!("  {grant}"));
        }
    }
    let (title, store) = (host.title(), setup.store.env.store_root());
    let question = format!(
        "{title}'s agents need to write to {}. That takes:\n{}\nAdd this?",
        store.display(),
        missing.join("\n")
    );
    if missing.is_empty()
        || options.allow_store
        || (options.may_ask && !options.dry_run && (setup.confirm)(&question))
    {
        grants.iter().try_for_each(|grant| ledger.add(plan, grant, Purpose::Grant))?;
        return Ok(None);
    }
    let has_plugin = Plugin::ALL.map(Plugin::host).contains(&host);
    let command = if has_plugin { "setup" } else { host.profile().setup_command };
    Ok(Some(format!(
        "{title} will prompt for, or its sandbox refuse, each write to {}. \
         To open it: `syntaur {command} --allow-store`.",
        store.display()
    )))
}

/// Plans taking out all that [`install`] put in.
pub fn removal(env: &Env, plugin: Plugin) -> Result<Plan> {
    let host = plugin.host();
    let mut plan = Plan::for_host(host);
    let mut ledger = Ledger::read(env, host)?;
    ledger.retain(&mut plan, None)?;
    installer(env, plugin).clear(&mut plan, None)?;
    ledger.save(&mut plan)?;
    Ok(plan)
}
