//! Installing and removing the plugins.
//!
//! Each host says which folders and settings it needs. They are compared with what is there to
//! make a [`Plan`], so a dry run shows exactly what a real one does, and an unchanged install
//! touches nothing.

mod bundle;
mod claude;
mod codex;
pub mod data;
mod folder;
mod ledger;
mod plan;
mod settings;

use std::path::PathBuf;

pub use plan::Plan;
use serde::{Deserialize, Serialize};
use syntaur_core::config::Config;
use syntaur_core::env::{Env, Host};
use syntaur_core::store::Store;
use syntaur_core::{Error, Result, create, paths};

use self::bundle::Bundle;
use self::ledger::{Ledger, Purpose};
use self::settings::Setting;
use crate::app::App;
use crate::output::{BOLD, Text, confirm};

/// The hosts that load a plugin. The others are set up in each project, by an adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Claude,
    Codex,
}

impl Plugin {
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

#[derive(Debug)]
pub struct Options {
    pub place: Place,
    pub force: bool,
    pub allow_store: bool,
    pub may_ask: bool,
    pub dry_run: bool,
}

/// What makes a host load the plugin.
struct Layout {
    /// Each gets a copy of the plugin.
    folders: Vec<PathBuf>,
    /// Whether the plugin's folder is its own marketplace.
    is_marketplace: bool,
    settings: Vec<Setting>,
}

/// What differs between hosts.
trait Installer {
    fn layout(&self, plan: &mut Plan, place: &Place) -> Result<Layout>;

    /// The settings that open `folders` to the host's agents, or why there are none.
    fn grants(&self, plan: &mut Plan, folders: &[PathBuf]) -> Result<Result<Vec<Setting>, String>>;

    /// Removes every trace of a Syntaur plugin, 0.1.0's too, that is not part of `keep`.
    fn clear(&self, plan: &mut Plan, config: &Config, keep: Option<&Layout>) -> Result<()>;

    /// What the user still has to do.
    fn advice(&self, plan: &mut Plan, has_changed: bool) -> Result<Vec<String>>;
}

fn installer(env: &Env, plugin: Plugin) -> Box<dyn Installer + '_> {
    let config = plugin.host().config_dir(env);
    match plugin {
        Plugin::Claude => Box::new(claude::Claude { env, config }),
        Plugin::Codex => Box::new(codex::Codex { env, config }),
    }
}

/// A place that 0.1.0 recorded. One outside this home may belong to the home that it was copied from.
fn recorded_in_home<'a>(env: &Env, path: Option<&'a PathBuf>) -> Option<&'a PathBuf> {
    let real = |path| paths::Resolver::default().resolve_entry(path);
    path.filter(|path| {
        path.starts_with(&env.home) || real(path).starts_with(paths::resolve(&env.home))
    })
}

pub fn is_present(env: &Env, host: Host) -> bool {
    host.config_dir(env).is_dir() || on_path(env, host.id()).is_some()
}

fn on_path(env: &Env, program: &str) -> Option<PathBuf> {
    which::which_in(program, env.var_os("PATH"), &env.cwd).ok()
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    host: Host,
    path: PathBuf,
    changes: Vec<String>,
    store_allowed: bool,
    next_steps: Vec<String>,
}

pub fn install(app: &App, plugin: Plugin, options: &Options) -> Result<Outcome> {
    let (env, store, host) = (&app.env, app.store()?, plugin.host());
    let installer = installer(env, plugin);
    let mut plan = Plan::for_host(host);
    let mut ledger = Ledger::read(env, host)?;
    if options.place != Place::default() {
        ledger.place = options.place.clone();
    }
    let layout = installer.layout(&mut plan, &ledger.place)?;
    let bundle = Bundle::new(plugin, layout.is_marketplace)?;
    for folder in &layout.folders {
        plan.place(folder, &bundle, options.force)?;
    }
    let has_changed = plan.places_anything();
    ledger.retain(&mut plan, Some(&layout))?;
    installer.clear(&mut plan, &store.config, Some(&layout))?;
    for setting in &layout.settings {
        ledger.add(&mut plan, setting, Purpose::Loading)?;
    }

    let mut next_steps = installer.advice(&mut plan, has_changed)?;
    let refusal = match installer.grants(&mut plan, &folders_of(store))? {
        Ok(grants) => grant(app, host, options, &mut plan, &mut ledger, &grants)?,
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

fn folders_of(store: &Store) -> Vec<PathBuf> {
    let is_elsewhere = !store.missions_dir.starts_with(paths::resolve(store.root()));
    [store.root().to_owned()]
        .into_iter()
        .chain(is_elsewhere.then(|| store.missions_dir.clone()))
        .collect()
}

/// Adds the grants if the user says so. Otherwise returns what that leaves for them to do.
fn grant(
    app: &App,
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
    let (title, store) = (host.title(), app.env.store_root());
    let question = format!(
        "{title}'s agents need to write to {}. That takes:\n{}\nAdd this?",
        store.display(),
        missing.join("\n")
    );
    if missing.is_empty()
        || options.allow_store
        || (options.may_ask && !options.dry_run && confirm(&question, true))
    {
        grants.iter().try_for_each(|grant| ledger.add(plan, grant, Purpose::Grant))?;
        return Ok(None);
    }
    Ok(Some(format!(
        "{title} will prompt for, or its sandbox refuse, each write to {}. To open it: `syntaur setup --allow-store`.",
        store.display()
    )))
}

/// The plan that takes out all that [`install`] put in.
pub fn removal(app: &App, plugin: Plugin) -> Result<Plan> {
    let (env, host) = (&app.env, plugin.host());
    let mut plan = Plan::for_host(host);
    let mut ledger = Ledger::read(env, host)?;
    ledger.retain(&mut plan, None)?;
    // A broken config.md only hides where 0.1.0 was installed.
    let config = Config::read(&env.store_root(), &env.home).unwrap_or_default();
    installer(env, plugin).clear(&mut plan, &config, None)?;
    ledger.save(&mut plan)?;
    Ok(plan)
}

/// Says what was done, and ends with what is left for the user.
pub fn report(app: &App, outcomes: &[Outcome], dry_run: bool, more_steps: Vec<String>) {
    let mut left: Vec<String> =
        outcomes.iter().flat_map(|outcome| outcome.next_steps.clone()).collect();
    left.extend(path_problem(&app.env).into_iter().chain(more_steps));
    app.out.report(
        &serde_json::json!({"dryRun": dry_run, "hosts": outcomes, "nextSteps": left}),
        || {
            let mut text = Text::default();
            for outcome in outcomes {
                text.push(BOLD, outcome.host.title()).line(&match (
                    outcome.changes.is_empty(),
                    dry_run,
                ) {
                    (true, _) => {
                        format!(": up to date in {}; nothing was changed.", outcome.path.display())
                    }
                    (false, true) => ": installing would:".to_owned(),
                    (false, false) => ": installed. These steps were taken:".to_owned(),
                });
                text.indented(&outcome.changes.join("\n"));
            }
            if !left.is_empty() {
                text.heading("Left for you");
            }
            for step in &left {
                text.line(&format!("  - {step}"));
            }
            text
        },
    );
}

/// Agents run whichever `syntaur` comes first.
fn path_problem(env: &Env) -> Option<String> {
    let ours = paths::resolve(&std::env::current_exe().ok()?);
    let folder = ours.parent()?.display();
    match on_path(env, "syntaur") {
        None => Some(format!("Add {folder} to your PATH, so that agents can run `syntaur`.")),
        Some(first) if paths::resolve(&first) != ours => Some(format!(
            "Another `syntaur` comes first on your PATH: {}. Remove it (for 0.1.0, `npm uninstall -g syntaur`), \
             or put {folder} before it.",
            first.display()
        )),
        Some(_) => None,
    }
}
