//! Asks the installed OpenCode whether it loads the adapter, and reads its settings.

use std::path::Path;

use serde_json::Value;
use syntaur_core::hosts::Host;
use syntaur_core::hosts::adapter_files::OPENCODE_SHIM;
use syntaur_core::sys::files::{self, NewFolder};
use syntaur_core::sys::platform::Access;
use syntaur_core::sys::process::Program;
use syntaur_install::adapters::{OPENCODE_PLUGIN, Site, registry};

use crate::app::App;
use crate::commands::doctor::Report;
use crate::commands::doctor::plugins::{Layers, covers_store};

/// The first start in an empty home makes a database.
const TIME_TO_START: std::time::Duration = std::time::Duration::from_mins(1);

/// Has OpenCode start a session with this release's plugin, and looks for it in the hook's records.
pub fn check_loading(app: &App, report: &mut Report) {
    report.begin(Host::OpenCode.title());
    let Some(program) = syntaur_install::on_path(&app.env, Host::OpenCode.id()) else {
        return report.note("`opencode` is not on PATH, so it was not seen to load the adapter");
    };
    match try_session(app, &program) {
        Ok((release, true)) => report.ok(format!("release {release} loads the adapter")),
        Ok((release, false)) => report.problem(
            format!("release {release} does not load the adapter, so nothing is enforced in it"),
            "unset OPENCODE_PURE and OPENCODE_DISABLE_PROJECT_CONFIG, and upgrade OpenCode and \
             Syntaur",
        ),
        Err(error) => report.problem(
            format!("it could not be asked whether it loads the adapter: {error}"),
            "see that `opencode --version` works",
        ),
    }
}

/// Returns OpenCode's release, and whether the hook heard of the session. The project and the home
/// are throwaway, since OpenCode would start whatever the real ones name.
fn try_session(app: &App, program: &Path) -> syntaur_core::Result<(String, bool)> {
    let scratch = NewFolder::new(&std::env::temp_dir().join("syntaur-doctor"))?;
    let home = scratch.path();
    let pointer = files::read(&registry::hook_pointer(&app.env)).unwrap_or_default();
    for (name, text) in [
        (&*format!("project/{OPENCODE_SHIM}"), OPENCODE_PLUGIN),
        ("syntaur/adapters/hook-path", &pointer),
        ("store/config.md", ""),
    ] {
        scratch.add(name, text.as_bytes(), Access::Private)?;
    }
    let project = home.join("project");
    let opencode = || {
        let folders = "HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME";
        let settings = "OPENCODE_CONFIG OPENCODE_CONFIG_DIR OPENCODE_CONFIG_CONTENT OPENCODE_DB";
        let program = folders.split(' ').fold(Program::new(program), |it, name| it.env(name, home));
        settings
            .split(' ')
            .fold(program, Program::without_env)
            .env("SYNTAUR_HOME", home.join("store"))
            .env("OPENCODE_DISABLE_AUTOUPDATE", "1")
            .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
            .env("npm_config_offline", "true")
            .env("PWD", &project)
            .dir(&project)
            .ending_its_children()
    };
    let printed = opencode().arg("--version").run(TIME_TO_START)?.text();
    let release = printed.split_whitespace().last().unwrap_or_default().trim_start_matches('v');
    // From version 2 on, a run would otherwise start a server that outlives it.
    let alone = (!release.starts_with("1.")).then_some("--standalone");
    // There is no such model, so the session ends before any request.
    opencode().args(["run", "--model=syntaur/none", "Hello"]).args(alone).run(TIME_TO_START)?;
    let sessions = files::names_in(&home.join("store/state/sessions")).unwrap_or_default();
    Ok((release.to_owned(), !sessions.is_empty()))
}

pub fn check_settings(app: &App, site: &Site, report: &mut Report) {
    let folders =
        [site.project.join(".opencode"), site.project.clone(), Host::OpenCode.config_dir(&app.env)];
    let files = folders
        .iter()
        .flat_map(|dir| ["opencode.jsonc", "opencode.json"].map(|name| dir.join(name)));
    let layers = Layers::read(files.collect());
    if let Some(file) = disabling_file(&layers) {
        report.problem(
            format!("`plugins` in {} turns it off in OpenCode 2", file.display()),
            "add \"syntaur\" at the end of that list",
        );
    }
    if !opens_store(app, &layers) {
        let fix = site.command(" --allow-store");
        report.note(format!(
            "it will prompt for each write to the store, which ends a headless run; \
             to end that, run `{fix}`"
        ));
    }
}

/// In version 2, the last entry that matches a plugin decides, and one with a minus turns it off.
fn disabling_file(layers: &Layers) -> Option<&Path> {
    let matches_us = |entry: &&str| {
        let pattern = entry.strip_prefix('-').unwrap_or(entry);
        matches!(pattern, "syntaur" | "*")
    };
    let (file, entry) = layers.0.iter().find_map(|(file, settings)| {
        let mut entries = settings["plugins"].as_array()?.iter().filter_map(Value::as_str);
        Some((file, entries.rfind(matches_us)?))
    })?;
    entry.starts_with('-').then_some(file.as_path())
}

fn opens_store(app: &App, layers: &Layers) -> bool {
    let rule = "/permission/external_directory";
    let listed = layers.0.iter().filter_map(|(_, settings)| settings["permissions"].as_array());
    let of_version_2 = listed.flatten().filter(|it| {
        it["effect"] == "allow" && (it["action"] == "external_directory" || it["action"] == "*")
    });
    let patterns = layers
        .keys_set_to(rule, "allow")
        .chain(of_version_2.filter_map(|it| it["resource"].as_str()))
        .map(|pattern| pattern.trim_end_matches('*'));
    ["/permission", rule].iter().any(|pointer| layers.sets(pointer, "allow").is_some())
        || covers_store(app, patterns.map(|folder| if folder.is_empty() { "/" } else { folder }))
}
