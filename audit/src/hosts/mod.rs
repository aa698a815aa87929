//! Each host's rules for what it loads. `tests/hosts/test_audit.py` holds them to the real hosts.

mod claude;
mod claude_skills;
mod codex;
mod cursor;
mod opencode;

use std::path::{Path, PathBuf};

use serde_json::Value;
use syntaur_core::hosts::Host;

use super::context::{Context, Role};
use super::project::{Project, files_under};
use super::source::Source;

/// How far below a folder of rules or skills the search goes.
const MAX_DEPTH: usize = 8;

pub fn load(project: &Project, host: Host) -> Context {
    let mut context = Context::new(host);
    match host {
        Host::Claude => {
            claude::load(project, &mut context);
            claude_skills::load(project, &mut context);
        }
        Host::Codex => codex::load(project, &mut context),
        Host::Cursor => cursor::load(project, &mut context),
        Host::OpenCode => opencode::load(project, &mut context),
    }
    context
}

/// Adds a file that the host sends as it stands, and says whether there is one.
fn add_whole(project: &Project, context: &mut Context, path: &Path, when: Option<&str>) -> bool {
    let Some(source) = project.read(path) else { return false };
    context.add(path, &source, Role::Instructions, &source.text, when);
    true
}

fn working_in(project: &Project, folder: &Path) -> String {
    format!("in {}/", project.shown(folder))
}

fn skills_under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    files_under(folder, "/SKILL.md", depth)
}

fn skill_name(path: &Path, source: &Source) -> String {
    let named = if path.ends_with("SKILL.md") { path.parent() } else { Some(path) };
    let by_path = || Some(named?.file_stem()?.to_string_lossy().into_owned());
    source.field("name").or_else(by_path).unwrap_or_default()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
