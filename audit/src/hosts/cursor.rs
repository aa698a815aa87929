//! Cursor's project rules, as its documentation describes them.

use std::path::Path;

use super::{MAX_DEPTH, add_whole, working_in};
use crate::context::{Context, Role};
use crate::project::{Project, files_under};
use crate::rot::orphaned;

pub fn load(project: &Project, context: &mut Context) {
    add_whole(project, context, &project.dir.join(".cursorrules"), None);
    folder(project, context, &project.dir, None);
    for dir in project.subfolders() {
        folder(project, context, dir, Some(&working_in(project, dir)));
    }
}

fn folder(project: &Project, context: &mut Context, dir: &Path, when: Option<&str>) {
    add_whole(project, context, &dir.join("AGENTS.md"), when);
    for path in files_under(&dir.join(".cursor/rules"), ".mdc", MAX_DEPTH) {
        let Some(source) = project.read(&path) else { continue };
        let globs = source.globs("globs").unwrap_or_default();
        let condition = if source.is_always_loaded_from(&dir.join(".cursor/rules")) {
            when.map(str::to_owned)
        } else if !globs.is_empty() {
            // What a nested rule's globs start from is not documented, so either will do.
            let orphans = |base| orphaned::find(project, &source, base, &globs);
            if !orphans(&project.dir).is_empty() {
                context.findings.extend(orphans(dir));
            }
            Some(format!("for {}", globs.join(", ")))
        } else if source.field("description").is_some() {
            Some("if the agent asks for it".to_owned())
        } else {
            Some("if you mention it".to_owned())
        };
        context.add(&path, &source, Role::Rule, source.body(), condition.as_deref());
    }
}
