//! Codex: one AGENTS.md a folder, from the top of the checkout down, within a budget of bytes.

use std::path::{Path, PathBuf};

use serde_json::Value;
use syntaur_core::hosts::Host;
use syntaur_core::sys::files;

use super::{MAX_DEPTH, add_whole, skill_name, skills_under, strings, working_in};
use crate::context::{Context, Role};
use crate::grouped;
use crate::project::Project;
use crate::rot::{Finding, Kind};

const FILES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
const DEFAULT_MAX_BYTES: usize = 32 << 10;

pub fn load(project: &Project, context: &mut Context) {
    let home = Host::Codex.config_dir(project.env);
    let folders = project.chain().into_iter().rev().map(|dir| dir.join(".codex"));
    let folders = folders.chain([home.clone()]);
    let layers: Vec<_> = folders.map(|dir| project.settings(&dir.join("config.toml"))).collect();
    let setting = |key| layers.iter().find_map(|layer| layer.get(key)).unwrap_or(&Value::Null);

    // An empty override hides a project's AGENTS.md, but not the user's.
    let has_text =
        |path: &PathBuf| project.read(path).is_some_and(|file| !file.text.trim().is_empty());
    if let Some(path) = FILES.iter().map(|name| home.join(name)).find(has_text) {
        add_whole(project, context, &path, None);
    }

    let fallbacks = strings(setting("project_doc_fallback_filenames"));
    let names: Vec<_> = FILES.into_iter().chain(fallbacks).collect();
    let file_in = |dir: &Path| names.iter().map(|name| dir.join(name)).find(|path| path.is_file());
    let limit = setting("project_doc_max_bytes").as_u64().and_then(|bytes| bytes.try_into().ok());
    let chain = project.chain().into_iter().filter_map(file_in);
    add_within(project, context, chain, limit.unwrap_or(DEFAULT_MAX_BYTES));
    for dir in project.subfolders() {
        if let Some(path) = file_in(dir) {
            add_whole(project, context, &path, Some(&working_in(project, dir)));
        }
    }
    add_skills(project, context, &home, setting("plugins"));
}

fn add_within(
    project: &Project,
    context: &mut Context,
    paths: impl Iterator<Item = PathBuf>,
    limit: usize,
) {
    let mut left = limit;
    for path in paths {
        let Some(source) = project.read(&path) else { continue };
        let (sent, lost) = source.text.split_at(source.text.floor_char_boundary(left));
        left = left.saturating_sub(source.text.len());
        if !sent.is_empty() {
            context.add(&path, &source, Role::Instructions, sent, None);
        }
        // A limit of 0 is how these files are switched off.
        if limit > 0 && !lost.trim().is_empty() {
            let line = files::line_at(source.text.as_bytes(), sent.len());
            let message = format!(
                "Codex stops reading here, at its limit of {} bytes; \
                 the other {} never reach the model",
                grouped(limit),
                grouped(lost.len())
            );
            let fix = "shorten the file, or raise `project_doc_max_bytes` in config.toml";
            context.findings.push(Finding::new(Kind::Bloat, &source, line, message, fix));
        }
    }
}

/// The model is shown each skill's name and path, and no description.
fn add_skills(project: &Project, context: &mut Context, home: &Path, plugins: &Value) {
    let mut roots = vec![home.join("skills"), project.env.home.join(".agents/skills")];
    for dir in project.chain() {
        roots.extend([dir.join(".agents/skills"), dir.join(".codex/skills")]);
    }
    for (id, plugin) in plugins.as_object().into_iter().flatten() {
        if let Some((name, market)) = id.split_once('@').filter(|_| plugin["enabled"] != false) {
            roots.push(home.join("plugins/cache").join(market).join(name));
        }
    }
    for root in roots {
        for path in skills_under(&root, MAX_DEPTH) {
            let short = path.strip_prefix(&root).unwrap_or(&path);
            // `.system` holds the host's own skills.
            let Some(source) = project.read(&path).filter(|_| !short.starts_with(".system")) else {
                continue;
            };
            let line =
                format!("- {}: (file: r0/{})\n", skill_name(&path, &source), short.display());
            context.add(&path, &source, Role::Skill, &line, None);
        }
    }
}
