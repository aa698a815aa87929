//! Which projects have adapters. A ledger for each is kept with the user's configuration, where
//! neither a sandboxed agent nor a cloned repository can choose what removal does.

use std::path::{Path, PathBuf};

use syntaur_core::Result;
use syntaur_core::format::names;
use syntaur_core::hosts::adapter_files::{
    self, AGENTS_FILE, CURSOR_HOOKS, CURSOR_PROTOCOL, OPENCODE_SHIM,
};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files;

use super::parts::{CURSOR_COMMAND, SIGNATURE};
use super::{Adapter, Site};
use crate::Plan;
use crate::ledger::Ledger;

pub fn folder(env: &Env) -> PathBuf {
    env.config_home().join("syntaur/adapters")
}

/// Returns the file that tells OpenCode's shim where the hook is, so that the shim itself can be
/// committed.
pub fn hook_pointer(env: &Env) -> PathBuf {
    folder(env).join("hook-path")
}

/// Returns the file by which OpenCode's shells enter the fence. Zsh reads it by no other name.
pub(super) fn shell_start(env: &Env) -> PathBuf {
    folder(env).join("fence/.zshenv")
}

impl Site {
    pub(super) fn ledger_file(&self, env: &Env) -> PathBuf {
        let hash = names::fingerprint(self.project.as_os_str().as_encoded_bytes());
        folder(env).join(format!("{}-{hash}.json", self.adapter.host().id()))
    }

    pub(super) fn ledger(&self, env: &Env) -> Result<Ledger> {
        Ledger::open(env, self.ledger_file(env))
    }

    /// Tells whether the adapter's files are in the project, whoever put them there.
    pub fn is_set_up(&self, env: &Env) -> bool {
        let text = |name| files::read(&self.project.join(name)).unwrap_or_default();
        let has_shim = || text(OPENCODE_SHIM).contains(SIGNATURE);
        let is_registered = self.ledger_file(env).exists();
        match self.adapter {
            Adapter::Cursor => {
                text(CURSOR_PROTOCOL).contains(SIGNATURE)
                    || text(CURSOR_HOOKS).contains(CURSOR_COMMAND)
            }
            Adapter::OpenCode => has_shim(),
            // OpenCode's adapter has the same block.
            Adapter::Codex => {
                adapter_files::block_in(&text(AGENTS_FILE)).is_some()
                    && (is_registered || !has_shim())
            }
        }
    }

    /// Returns the release that set the adapter up on this machine.
    pub fn release(&self, env: &Env) -> Option<String> {
        Some(self.ledger(env).ok()?.adapted?.release)
    }
}

/// Lists the adapters that were set up on this machine, in projects that still exist.
pub fn registered(env: &Env) -> Vec<Site> {
    let site = |name: &String| {
        let file = folder(env).join(name);
        let adapter = Adapter::from_id(name.split_once('-')?.0)?;
        let site =
            Site { adapter, project: Ledger::open(env, file.clone()).ok()?.adapted?.project };
        (site.project.is_dir() && site.ledger_file(env) == file).then_some(site)
    };
    files::names_in(&folder(env)).unwrap_or_default().iter().filter_map(site).collect()
}

/// Lists the adapters of one project, including those whose files have gone missing.
pub fn in_project(env: &Env, project: &Path) -> Vec<Site> {
    let all = Adapter::ALL.iter();
    let sites = all.map(|&adapter| Site { adapter, project: project.to_owned() });
    sites.filter(|site| site.ledger_file(env).exists() || site.is_set_up(env)).collect()
}

/// Lists the adapters that apply in the current directory.
pub fn around(env: &Env) -> Vec<Site> {
    let top = syntaur_core::sys::git::Checkout::containing(&env.cwd).map(|git| git.top);
    let top = top.unwrap_or_else(|| env.cwd.clone());
    let folders = env.cwd.ancestors().take_while(|dir| dir.starts_with(&top));
    folders.flat_map(|dir| in_project(env, dir)).collect()
}

/// Moves the ledgers of a project that was moved, so that removal still gives back its files.
pub fn follow_move(env: &Env, from: &Path, to: &Path) -> Result<()> {
    let mut plan = Plan::default();
    for name in files::names_in(&folder(env))? {
        let old_file = folder(env).join(&name);
        let adapter = name.split_once('-').and_then(|(id, _)| Adapter::from_id(id));
        let Some(adapter) = adapter else { continue };
        let Ok(mut ledger) = Ledger::open(env, old_file.clone()) else { continue };
        let Some(project) = ledger.follow_project(from, to) else { continue };
        ledger.file = Site { adapter, project }.ledger_file(env);
        ledger.save(&mut plan)?;
        plan.record(&old_file, None, None)?;
    }
    plan.apply()
}
