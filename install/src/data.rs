//! What `uninstall` does about the store, and what it leaves in projects.

use std::collections::BTreeSet;
use std::path::PathBuf;

use syntaur_core::hosts::adapter_files;
use syntaur_core::model::mission::Mission;
use syntaur_core::ops::worktrees::prune;
use syntaur_core::store::claims::Standing;
use syntaur_core::store::inventory::Inventory;
use syntaur_core::store::sessions::Liveness;
use syntaur_core::store::sessions::table::Table;
use syntaur_core::store::{Store, config};
use syntaur_core::sys::paths;
use syntaur_core::{Error, Result, ops, policy};

use super::Plan;
use super::adapters::registry;

/// Plans deleting the store. It is refused while an agent may be at work.
pub fn removal(store: &Store) -> Result<Plan> {
    let root = store.root();
    require_no_agent(store)?;
    let mut plan = Plan::default();
    let ours = Inventory::of(store).own;
    let is_store =
        root.ends_with(syntaur_core::PROJECT_DIR) || ours.contains(&root.join(config::FILE));
    if !is_store && !ours.is_empty() {
        let message =
            format!("{} has no config.md of Syntaur's, so it is not deleted", root.display());
        return Err(Error::refused(message, "check SYNTAUR_HOME"));
    }
    for path in &ours {
        plan.remove(path);
    }
    if !ours.is_empty() {
        plan.remove_if_empty(root.to_owned());
    }
    Ok(plan)
}

fn require_no_agent(store: &Store) -> Result<()> {
    let state = &store.state;
    let open = state.claims().into_iter().filter(|claim| claim.standing() != Standing::Lapsed);
    let held = open.filter(|claim| claim.liveness(state) != Liveness::Ended);
    let mut agents: Vec<_> =
        held.map(|claim| format!("{} holds {}", claim.holder(), claim.assignment)).collect();
    if agents.is_empty() {
        let table = Table::open_existing(state, store.lock_wait).ok().flatten();
        let rows = table.and_then(|table| table.active().ok()).unwrap_or_default().into_iter();
        let live = rows.filter(|row| row.liveness(state) == Liveness::Live);
        agents
            .extend(live.map(|row| format!("{} (session {}) is live", row.agent, row.session_id)));
    }
    if agents.is_empty() {
        return Ok(());
    }
    Err(Error::refused(
        format!("the store is not deleted under a live agent:\n  {}", agents.join("\n  ")),
        "end those sessions, or drop each claim with `syntaur release SLUG`; nothing was removed",
    ))
}

/// Releases every claim, since a context left behind would bind agents to an assignment that is
/// gone.
pub fn end_claims(store: &Store) -> Result<()> {
    require_no_agent(store)?;
    for claim in store.state.claims() {
        store.or_warn(ops::claims::release(store, &claim.assignment));
    }
    Ok(())
}

/// Lists what uninstalling leaves for the user to remove, a line each.
pub fn remaining(store: &Store, deletes_data: bool) -> Vec<String> {
    let missions = Mission::load_matching(store, None).unwrap_or_default();
    let workspaces =
        missions.iter().flat_map(|mission| &mission.assignments).map(|work| &work.workspace);
    let recorded = workspaces
        .flat_map(|workspace| [&workspace.repository, &workspace.worktree_path])
        .flatten();
    let adapted = registry::registered(&store.env).into_iter().map(|site| site.project);
    let projects: BTreeSet<PathBuf> = recorded
        .map(|path| store.env.absolute(path.as_ref()))
        .chain(adapted)
        .chain([store.env.cwd.clone()])
        .collect();

    let mut lines = Vec::new();
    for project in &projects {
        for file in adapter_files::files_in(project) {
            lines.push(format!("adapter file {}", file.display()));
        }
        for site in registry::in_project(&store.env, project) {
            lines.push(format!("the {site} (`{}`)", site.command(" --remove")));
        }
    }
    for tree in prune::list(&store.env, &missions) {
        lines.push(format!("worktree {} (see `git worktree remove`)", tree.path().display()));
    }
    let settings = policy::user_dir(&store.env);
    if deletes_data && settings.is_dir() {
        lines.push(format!(
            "your settings, trust records and dashboard token, in {}",
            settings.display()
        ));
    }
    if !deletes_data && store.root().is_dir() {
        lines.push(format!(
            "the store, {} (`syntaur uninstall --data` deletes it)",
            store.root().display()
        ));
    } else if deletes_data {
        let others = Inventory::of(store).foreign.into_iter();
        lines.extend(others.map(|path| format!("{}, which is not Syntaur's", path.display())));
        if store.missions_dir.is_dir()
            && store.missions_dir.parent() != Some(&paths::resolve(store.root()))
        {
            lines.push(format!("the missions in {}", store.missions_dir.display()));
        }
    }
    lines
}
