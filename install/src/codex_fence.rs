//! The settings by which Codex's shells read our start files, and so enter the fence.

use std::path::Path;

use serde_json::Value;
use syntaur_core::hosts::shell_start::ZDOTDIR_VARIABLE;
use syntaur_core::sys::env::Env;

use crate::bundle::{BASH_START, ZSH_START};
use crate::settings::Setting;

const TABLE: [&str; 2] = ["shell_environment_policy", "set"];

/// Gives the settings for `file`, which now holds `settings`. A variable that the user has set there
/// is left alone, and so is a `BASH_ENV` of theirs.
pub fn routes(env: &Env, file: &Path, settings: &Value, plugin_dir: &Path) -> Vec<Setting> {
    let set = |name, value: &str| Setting::value(file, &[TABLE[0], TABLE[1], name], value);
    let mut routes = Vec::new();
    if !cfg!(target_os = "linux") {
        return routes;
    }
    if variable(settings, "BASH_ENV").or(env.var("BASH_ENV")).is_none_or(is_our_bash_file) {
        routes.push(set("BASH_ENV", &plugin_dir.join(BASH_START).to_string_lossy()));
    }
    let zsh_file = plugin_dir.join(ZSH_START);
    let folder = zsh_file.parent().unwrap_or(plugin_dir).to_string_lossy();
    let is_ours = |dir: &str| dir == folder || is_our_zsh_folder(dir);
    if variable(settings, "ZDOTDIR").is_none_or(is_ours) {
        routes.push(set("ZDOTDIR", &folder));
        let own = env.var("ZDOTDIR").filter(|dir| !is_ours(dir));
        routes.extend(own.map(|dir| set(ZDOTDIR_VARIABLE, dir)));
    }
    routes
}

/// Says whether, with these settings, the shell of that name enters the fence.
pub fn leads_into_fence(settings: &Value, shell: &str) -> bool {
    match shell {
        "bash" => variable(settings, "BASH_ENV").is_some_and(is_our_bash_file),
        "zsh" => variable(settings, "ZDOTDIR").is_some_and(is_our_zsh_folder),
        _ => false,
    }
}

fn variable<'a>(settings: &'a Value, name: &str) -> Option<&'a str> {
    settings[TABLE[0]][TABLE[1]][name].as_str()
}

fn is_our_bash_file(path: &str) -> bool {
    path.ends_with(BASH_START)
}

fn is_our_zsh_folder(dir: &str) -> bool {
    Path::new(dir).parent().is_some_and(|plugin| plugin.join(BASH_START).is_file())
}
