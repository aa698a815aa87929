//! The checks that both plugins share: it is installed and current, and its hook works.

use std::path::{Path, PathBuf};

use serde_json::Value;
use syntaur_core::hosts::settings_file;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::paths;
use syntaur_core::sys::process::Program;
use syntaur_install as install;
use syntaur_install::adapters::registry;
use syntaur_install::{HOOK, Options, Plugin, VERSION};

use super::{Repair, Report, canary, claude, codex};
use crate::app::App;
use crate::installing;

pub fn check(app: &App, report: &mut Report) {
    let env = &app.env;
    let mut present = Plugin::ALL.to_vec();
    present.retain(|plugin| install::is_present(env, plugin.host()));
    report.begin("Setup");
    if let Some(fix) = install::path_problem(env) {
        report.problem("agents would not run this `syntaur`", fix);
    }
    if present.is_empty()
        && registry::registered(env).is_empty()
        && registry::around(env).is_empty()
    {
        report.note(
            "no host was found, so nothing is enforced; after installing one, run `syntaur setup`",
        );
    }
    for plugin in present {
        report.begin(plugin.host().title());
        check_plugin(app, plugin, report);
    }
}

fn check_plugin(app: &App, plugin: Plugin, report: &mut Report) {
    let env = &app.env;
    let command = &plugin.install_command();
    let repair = Repair::Install(plugin);
    let rehearsal = Options { dry_run: true, ..Options::default() };
    let planned = installing::setup(app).and_then(|it| install::install(&it, plugin, &rehearsal));
    let planned = match planned {
        Ok(planned) => planned,
        Err(error) => return report.error(&error),
    };
    let Some(folder) = install::installed_folder(env, plugin).filter(|folder| folder.is_dir())
    else {
        return report.repairable(
            "the plugin is not installed, so nothing is enforced",
            command,
            repair,
        );
    };
    let (hook, place) = (folder.join(HOOK), folder.display());
    let is_current = planned.changes.is_empty();
    match install::installed_release(env, plugin).filter(|release| release != VERSION) {
        Some(release) => {
            let message = format!(
                "the plugin is outdated: it is from Syntaur {release}, and this is {VERSION}"
            );
            report.repairable(message, command, repair.clone());
        }
        None if is_current => report.ok(format!("the plugin in {place} is current")),
        None => {
            let steps = planned.changes.join("; ");
            let message =
                format!("the plugin is outdated, changed or disabled: installing would {steps}");
            report.repairable(message, command, repair.clone());
        }
    }
    if hook.exists() {
        match try_hook(plugin, &folder) {
            Ok(()) => report.ok(canary::PASSED),
            Err(why) => {
                report.repairable(format!("the hook does not work: {why}"), command, repair);
            }
        }
    } else {
        let message =
            format!("the hook executable {} is missing, so nothing is enforced", hook.display());
        report.repairable(message, command, repair);
    }
    match plugin {
        Plugin::Claude => claude::check(app, planned.store_allowed, report),
        Plugin::Codex => codex::check(app, report),
    }
}

/// Runs what the installed hooks.json names, as the host does: directly if it has `args`, and
/// otherwise in a shell.
fn try_hook(plugin: Plugin, folder: &Path) -> Result<(), String> {
    let hooks =
        settings_file::read(&folder.join("hooks/hooks.json")).map_err(|error| error.to_string())?;
    let handler = &hooks["hooks"]["PreToolUse"][0]["hooks"][0];
    let line = handler["command"].as_str().ok_or("its hooks.json has no PreToolUse command")?;
    canary::try_hook(plugin.host(), || {
        let hook = match handler["args"].as_array() {
            Some(args) => {
                Program::new(line.replace("${CLAUDE_PLUGIN_ROOT}", &folder.to_string_lossy()))
                    .args(args.iter().filter_map(Value::as_str))
            }
            None => Program::new("/bin/sh").args(["-c", line]),
        };
        hook.env("PLUGIN_ROOT", folder).env("CLAUDE_PLUGIN_ROOT", folder)
    })
}

/// Lists the folders whose settings a session started here may read, nearest first.
pub fn project_folders(env: &Env) -> Vec<PathBuf> {
    let top = Checkout::containing(&env.cwd).map(|git| git.top).filter(|top| *top != env.cwd);
    [env.cwd.clone()].into_iter().chain(top).collect()
}

/// Tells whether `folders`, as settings name them, take in all of the store.
pub fn covers_store<'a>(app: &App, folders: impl Iterator<Item = &'a str>) -> bool {
    let open: Vec<_> =
        folders.map(|dir| paths::resolve(&app.env.absolute(Path::new(dir)))).collect();
    let is_open = |folder: &PathBuf| open.iter().any(|dir| paths::resolve(folder).starts_with(dir));
    app.store().is_ok_and(|store| install::store_folders(store).iter().all(is_open))
}

/// Settings files, of which the first that has a key decides.
pub struct Layers(pub Vec<(PathBuf, Value)>);

impl Layers {
    pub fn read(files: Vec<PathBuf>) -> Self {
        let read = |file: PathBuf| {
            let settings = settings_file::read(&file).ok()?;
            Some((file, settings))
        };
        Self(files.into_iter().filter_map(read).collect())
    }

    /// Finds the first file that has a value at this JSON pointer, and that value.
    pub fn get(&self, pointer: &str) -> Option<(&Path, &Value)> {
        self.0.iter().find_map(|(file, all)| Some((file.as_path(), all.pointer(pointer)?)))
    }

    /// Returns the file that decides this key, if it sets the key to `value`.
    pub fn sets(&self, pointer: &str, value: impl Into<Value>) -> Option<&Path> {
        let (file, found) = self.get(pointer)?;
        (*found == value.into()).then_some(file)
    }

    /// Gathers the items of a list from every file.
    pub fn strings(&self, pointer: &'static str) -> impl Iterator<Item = &str> {
        let lists = self.0.iter().filter_map(move |(_, all)| all.pointer(pointer)?.as_array());
        lists.flatten().filter_map(Value::as_str)
    }

    /// Gathers from every file the keys of a table that are set to `value`.
    pub fn keys_set_to<'a>(
        &'a self,
        pointer: &'a str,
        value: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        let tables = self.0.iter().filter_map(move |(_, all)| all.pointer(pointer)?.as_object());
        tables.flatten().filter(move |(_, found)| *found == value).map(|(key, _)| key.as_str())
    }
}
