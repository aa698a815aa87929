//! The skills, commands and subagents that Claude Code lists for the model.

use std::path::{Path, PathBuf};

use serde_json::Value;
use syntaur_core::hosts::Host;

use super::{MAX_DEPTH, claude, skill_name, skills_under};
use crate::context::{Context, Role};
use crate::project::{Project, files_under};

const MAX_DESCRIPTION_CHARS: usize = 1536;

pub fn load(project: &Project, context: &mut Context) {
    let config = Host::Claude.config_dir(project.env);
    let mut homes = plugins(project, &config);
    homes.extend(project.chain().iter().map(|dir| dir.join(".claude")));
    homes.push(config);
    for home in homes {
        let skills = skills_under(&home.join("skills"), 2);
        let commands = files_under(&home.join("commands"), ".md", MAX_DEPTH);
        for path in skills.iter().chain(&commands) {
            list(project, context, path, false);
        }
        for path in files_under(&home.join("agents"), ".md", MAX_DEPTH) {
            list(project, context, &path, true);
        }
    }
}

/// Lists the folders of the plugins that are switched on.
fn plugins(project: &Project, config: &Path) -> Vec<PathBuf> {
    let settings = claude::settings(project);
    let switch =
        |id: &str| settings.iter().rev().find_map(|layer| layer["enabledPlugins"][id].as_bool());
    let dropped_in = config.join("skills").read_dir().into_iter().flatten().flatten();
    let mut found: Vec<_> = dropped_in.map(|entry| entry.path()).collect();
    found.retain(|folder| {
        let manifest = project.settings(&folder.join(".claude-plugin/plugin.json"));
        let id = manifest["name"].as_str().map(|name| format!("{name}@skills-dir"));
        id.is_some_and(|id| switch(&id) != Some(false))
    });
    found.sort();
    let installed = project.settings(&config.join("plugins/installed_plugins.json"));
    for (id, copies) in installed["plugins"].as_object().into_iter().flatten() {
        if switch(id) == Some(true)
            && let Some(folder) = copies[0]["installPath"].as_str()
        {
            found.push(PathBuf::from(folder));
        }
    }
    let marketplaces =
        settings.iter().filter_map(|layer| layer["extraKnownMarketplaces"].as_object());
    for (name, marketplace) in marketplaces.flatten() {
        let is_loaded_in_place =
            |id: &str| switch(id) == Some(true) && installed["plugins"][id].is_null();
        found.extend(in_marketplace(project, name, marketplace, is_loaded_in_place));
    }
    found
}

/// Settings alone load a plugin from a marketplace that is a folder.
fn in_marketplace(
    project: &Project,
    name: &str,
    marketplace: &Value,
    is_on: impl Fn(&str) -> bool,
) -> Vec<PathBuf> {
    let Some(root) = marketplace["source"]["path"].as_str().map(|path| project.dir.join(path))
    else {
        return Vec::new();
    };
    let listing = project.settings(&root.join(".claude-plugin/marketplace.json"));
    let folder_of = |plugin: &Value| {
        let id = format!("{}@{name}", plugin["name"].as_str()?);
        plugin["source"]
            .as_str()
            .filter(|_| is_on(&id))
            .map(|source| path_clean::clean(root.join(source)))
    };
    listing["plugins"].as_array().into_iter().flatten().filter_map(folder_of).collect()
}

fn list(project: &Project, context: &mut Context, path: &Path, is_agent: bool) {
    let Some(source) = project.read(path) else { return };
    let description = source.field("description");
    if source.flag("disable-model-invocation") || (is_agent && description.is_none()) {
        return;
    }
    let first_line =
        || source.body().lines().find(|line| !line.trim().is_empty()).map(str::to_owned);
    let parts = [description.or_else(first_line), source.field("when_to_use")];
    let description = parts.into_iter().flatten().collect::<Vec<_>>().join(" - ");
    let limit = if is_agent { usize::MAX } else { MAX_DESCRIPTION_CHARS };
    let description: String = description.chars().take(limit).collect();
    let line = format!("- {}: {description}\n", skill_name(path, &source));
    let globs = source.globs("paths").filter(|globs| !globs.is_empty());
    let when = globs.map(|globs| format!("for {}", globs.join(", ")));
    context.add(path, &source, Role::Skill, &line, when.as_deref());
}
