//! Whether Claude Code loads the plugin, runs its hooks and lets agents write to the store.

use std::path::PathBuf;

use serde_json::Value;
use syntaur_core::hosts::Host;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::process::Program;
use syntaur_install as install;
use syntaur_install::{CLAUDE_IDS, FROM_MARKETPLACE};

use super::plugins::{Layers, covers_store, project_folders};
use super::{Report, TIME_TO_ANSWER};
use crate::app::App;

const MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

/// Lists the project's settings files and then the user's. An earlier one overrides a later one.
pub fn settings_files(env: &Env) -> Vec<PathBuf> {
    let users = Host::Claude.config_dir(env).join("settings.json");
    let in_project = |dir: PathBuf| {
        ["settings.local.json", "settings.json"].map(|name| dir.join(".claude").join(name))
    };
    let projects = project_folders(env).into_iter().flat_map(in_project);
    projects.filter(|file| *file != users).chain([users.clone()]).collect()
}

pub fn check(app: &App, is_granted: bool, report: &mut Report) {
    let env = &app.env;
    let layers =
        Layers::read(MANAGED.map(PathBuf::from).into_iter().chain(settings_files(env)).collect());
    let before = report.problems();
    for key in ["disableAllHooks", "allowManagedHooksOnly"] {
        if let Some(file) = layers.sets(&format!("/{key}"), true) {
            report.problem(
                format!("`{key}` is set, so nothing is enforced"),
                format!("remove it from {}", file.display()),
            );
        }
    }
    for id in CLAUDE_IDS {
        if let Some(file) = layers.sets(&format!("/enabledPlugins/{id}"), false) {
            let fix = format!("remove `{id}` from `enabledPlugins` in {}", file.display());
            report.problem("the plugin is disabled, so nothing is enforced", fix);
        }
    }
    if report.problems() == before {
        check_loaded(env, &layers, report);
    }
    let fix = "run `syntaur setup --allow-store`";
    let StoreAccess { is_writable, is_unprompted } = access_to_store(app, &layers);
    if is_granted || is_unprompted {
        report.ok("its agents may write to the store");
    } else if !is_writable && layers.sets("/sandbox/enabled", true).is_some() {
        report.problem("its sandbox keeps agents from writing to the store", fix);
    } else {
        report.note(format!("it will prompt for each write to the store; to end that, {fix}"));
    }
}

fn listed_plugins(env: &Env) -> Result<Vec<Value>, String> {
    let claude = install::on_path(env, "claude").ok_or("`claude` is not on PATH")?;
    let list = Program::new(claude).args(["plugin", "list", "--json"]);
    let finished = list.run(TIME_TO_ANSWER).map_err(|error| error.to_string())?;
    serde_json::from_slice(&finished.stdout).map_err(|_| "`claude plugin list` failed".to_owned())
}

/// Only the host knows what it loads: an old release, or another plugin of our name, would win.
fn check_loaded(env: &Env, layers: &Layers, report: &mut Report) {
    let plugins = match listed_plugins(env) {
        Ok(plugins) => plugins,
        Err(why) => return report.note(format!("whether it loads the plugin is unknown: {why}")),
    };
    let enabled = plugins.iter().filter(|plugin| plugin["enabled"] == true);
    let named =
        enabled.filter_map(|plugin| plugin["id"].as_str()).filter(|id| id.starts_with("syntaur@"));
    let (ours, others): (Vec<_>, Vec<_>) = named.partition(|id| CLAUDE_IDS.contains(id));
    match (ours.first(), others.first()) {
        (_, Some(other)) => {
            report.problem(
                format!("`{other}` is loaded instead of this plugin"),
                format!("run `claude plugin uninstall {other}`"),
            );
        }
        (Some(id), None) => report.ok(format!("it loads the plugin as {id}, with hooks enabled")),
        // Its list leaves out a plugin that only the settings name, though sessions load it.
        (None, None)
            if layers.sets(&format!("/enabledPlugins/{FROM_MARKETPLACE}"), true).is_some() =>
        {
            report.ok("its settings enable the plugin, with hooks");
        }
        (None, None) => report.problem(
            "it does not load the plugin, so nothing is enforced",
            "upgrade to Claude Code 2.1.157 or later, then run `syntaur install-plugin`",
        ),
    }
}

struct StoreAccess {
    /// Whether the sandbox lets agents write to the store.
    is_writable: bool,
    /// Whether agents may edit the store and run `syntaur` without a prompt.
    is_unprompted: bool,
}

/// Reads how far the settings open the store, which the user may have done in a way of their own.
fn access_to_store(app: &App, layers: &Layers) -> StoreAccess {
    let rules = || layers.strings("/permissions/allow");
    // With one slash, a rule's path is relative to its file.
    let edits = || {
        let folders = rules().filter_map(|rule| rule.strip_prefix("Edit(")?.strip_suffix("/**)"));
        folders.filter(|dir| dir.starts_with('~') || dir.starts_with("//"))
    };
    let named = layers
        .strings("/sandbox/filesystem/allowWrite")
        .chain(layers.strings("/permissions/additionalDirectories"));
    let runs_cli = rules()
        .any(|rule| ["Bash", "Bash(*)", "Bash(syntaur *)", "Bash(syntaur:*)"].contains(&rule));
    StoreAccess {
        is_writable: covers_store(app, edits().chain(named)),
        is_unprompted: runs_cli && covers_store(app, edits()),
    }
}
