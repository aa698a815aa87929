//! What the installers tell the user.

use syntaur_core::hosts::Host;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths;

use super::adapters::registry;
use super::{Plugin, VERSION, installed_release, on_path};

/// Says what to do unless this `syntaur` is the first on PATH, which is the one that agents run.
pub fn path_problem(env: &Env) -> Option<String> {
    let ours = paths::resolve(&std::env::current_exe().ok()?);
    let folder = ours.parent()?.display();
    match on_path(env, "syntaur") {
        None => Some(format!("Add {folder} to your PATH, so that agents can run `syntaur`.")),
        Some(first) if paths::resolve(&first) != ours => Some(format!(
            "Another `syntaur` comes first on your PATH: {}. Remove it (for 0.1.0, \
             `npm uninstall -g syntaur`), or put {folder} before it.",
            first.display()
        )),
        Some(_) => None,
    }
}

/// Returns a notice if the plugin or adapter that `host` runs here is from another release. With no
/// host, it looks at all of them. It reads a few small files and starts no program.
pub fn upgrade_notice(env: &Env, host: Option<Host>) -> Option<String> {
    let plugins =
        Plugin::ALL.map(|plugin| (plugin.host(), "plugin", installed_release(env, plugin)));
    let sites = registry::around(env).into_iter();
    let adapters = sites.map(|site| (site.adapter.host(), "adapter", site.release(env)));
    plugins.into_iter().chain(adapters).find_map(|(found, kind, release)| {
        let release =
            release.filter(|old| old != VERSION && host.is_none_or(|host| host == found))?;
        Some(format!(
            "the {} {kind} is from Syntaur {release}, and this is {VERSION}. `syntaur setup`, in \
             your own terminal, brings it up to date.",
            found.title()
        ))
    })
}
