//! The part of OpenCode's adapter that is in the user's own configuration, and serves every project.

use std::path::{Path, PathBuf};

use serde_json::json;
use syntaur_core::Result;
use syntaur_core::hosts::{Host, shell_start};
use syntaur_core::sys::env::Env;

use super::parts::{self, SIGNATURE};
use super::registry;
use crate::ledger::Ledger;
use crate::settings::Setting;
use crate::{Options, Plan, Setup, bundle};

/// Writes the files that tell the shim, and the shells that it starts, where the hook is.
pub fn point_at_hook(env: &Env, plan: &mut Plan) -> Result<()> {
    let hook = bundle::hook_path()?;
    let entering = format!(
        "# {SIGNATURE}. It leads the shells of OpenCode's agents into the fence.\n\
         eval \"${{SYNTAUR_RESTORE:-}}\"\nunset SYNTAUR_RESTORE\n{}",
        shell_start::line(Host::OpenCode, &hook)
    );
    for (file, text, whom) in [
        (registry::hook_pointer(env), format!("{}\n", hook.display()), "shim"),
        (registry::shell_start(env), entering, "shells"),
    ] {
        if plan.text(&file)?.as_ref() != Some(&text) {
            plan.note(format!("point OpenCode's {whom} at {}", hook.display()));
            plan.set_text(&file, Some(text))?;
        }
    }
    Ok(())
}

pub fn forget_hook(env: &Env, plan: &mut Plan) -> Result<()> {
    let shell_start = registry::shell_start(env);
    plan.set_text(&registry::hook_pointer(env), None)?;
    plan.set_text(&shell_start, None)?;
    shell_start.parent().into_iter().for_each(|dir| plan.remove_if_empty(dir.to_owned()));
    Ok(())
}

/// Opens the store in the user's own configuration. In the project's, it would widen every
/// teammate's permissions.
pub fn open_store(setup: &Setup, plan: &mut Plan, options: &Options) -> Result<Option<String>> {
    let (env, host) = (&setup.store.env, Host::OpenCode);
    let file = host.config_dir(env).join("opencode.json");
    let has_list = plan.value(&file)?["permissions"].is_array();
    let open = |folder: &PathBuf| {
        let inside = folder.strip_prefix(&env.home).map(|inside| Path::new("~").join(inside));
        let pattern = inside.unwrap_or_else(|_| folder.clone()).join("**");
        let (action, resource) = ("external_directory", &*pattern.to_string_lossy());
        // Both versions read the table, but in version 2 the rules of a list come after it.
        if has_list {
            let rule = json!({"action": action, "resource": resource, "effect": "allow"});
            Setting::item(&file, &["permissions"], rule)
        } else {
            Setting::value(&file, &["permission", action, resource], "allow")
        }
    };
    let mut grants: Vec<_> = crate::store_folders(setup.store).iter().map(open).collect();
    // OpenCode would add this itself, and then the file could not be taken away.
    if plan.text(&file)?.is_none() {
        grants.insert(0, Setting::value(&file, &["$schema"], parts::OPENCODE_SCHEMA));
    }
    let mut ledger = Ledger::read(env, host)?;
    let left = crate::grant(setup, host, options, plan, &mut ledger, &grants)?;
    ledger.save(plan)?;
    Ok(left)
}

pub fn close_store_to_opencode(env: &Env, plan: &mut Plan) -> Result<()> {
    let mut ledger = Ledger::read(env, Host::OpenCode)?;
    ledger.retain(plan, None)?;
    ledger.save(plan)
}
