//! OpenCode: AGENTS.md or else CLAUDE.md, the files in `instructions`, and every host's skills.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use syntaur_core::hosts::Host;
use syntaur_core::sys::paths;

use super::{MAX_DEPTH, add_whole, skill_name, skills_under, strings, working_in};
use crate::context::{Context, Role};
use crate::project::{Project, files_under};
use crate::rot::{Finding, Kind};

const FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const SKILL_FOLDERS: [&str; 4] =
    [".claude/skills", ".agents/skills", ".opencode/skills", ".opencode/skill"];

pub fn load(project: &Project, context: &mut Context) {
    let (home, config) = (&project.env.home, Host::OpenCode.config_dir(project.env));
    let chain = project.chain();
    if !add_whole(project, context, &config.join("AGENTS.md"), None) {
        add_whole(project, context, &home.join(".claude/CLAUDE.md"), None);
    }
    if let Some(name) = FILES.iter().find(|name| chain.iter().any(|dir| dir.join(name).is_file())) {
        for dir in &chain {
            add_whole(project, context, &dir.join(name), None);
        }
    }

    let folders = chain.iter().flat_map(|dir| [dir.to_path_buf(), dir.join(".opencode")]);
    for folder in folders.chain([config.clone()]) {
        for name in ["opencode.json", "opencode.jsonc"] {
            add_instructions(project, context, &folder.join(name));
        }
    }
    for dir in project.subfolders() {
        let when = working_in(project, dir);
        for name in FILES {
            if add_whole(project, context, &dir.join(name), Some(&when)) {
                break;
            }
        }
    }

    let owners = chain.into_iter().chain([home.as_path()]);
    let roots = owners.flat_map(|dir| SKILL_FOLDERS.map(|folder| dir.join(folder)));
    for root in roots.chain([config.join("skills"), config.join("skill")]) {
        for path in skills_under(&root, MAX_DEPTH) {
            let Some(source) = project.read(&path) else { continue };
            let Some(description) = source.field("description") else { continue };
            let listing = format!(
                "  <skill>\n    <name>{}</name>\n    <description>{description}</description>\n    \
                 <location>{}</location>\n  </skill>\n",
                skill_name(&path, &source),
                path.display()
            );
            context.add(&path, &source, Role::Skill, &listing, None);
        }
    }
}

fn add_instructions(project: &Project, context: &mut Context, settings: &Path) {
    for entry in strings(&project.settings(settings)["instructions"]) {
        let pattern = paths::expand_home(Path::new(entry), &project.env.home);
        let paths: Vec<_> =
            project.chain().iter().flat_map(|dir| matching(dir, &pattern)).collect();
        for path in &paths {
            add_whole(project, context, path, None);
        }
        // The user's own settings serve every project, and an ignored file is one that only some
        // have.
        let is_dead = settings.starts_with(&project.dir)
            && !entry.contains("://")
            && !pattern.is_absolute()
            && !paths.iter().any(|path| path.exists() || project.ignores(path));
        if let Some(source) = project.read(settings)
            && is_dead
        {
            let line = source.text.lines().position(|line| line.contains(entry)).unwrap_or(0) + 1;
            let message =
                format!("`{entry}` under `instructions` matches no file, so OpenCode drops it");
            let fix = "name a file there; sentences belong in AGENTS.md";
            context.findings.push(Finding::new(Kind::Stale, &source, line, message, fix));
        }
    }
}

fn matching(dir: &Path, pattern: &Path) -> Vec<PathBuf> {
    let is_glob = |path: &Path| path.to_string_lossy().contains(['*', '?', '[', '{']);
    let fixed = pattern.ancestors().find(|path| !is_glob(path)).unwrap_or(pattern);
    let (start, rest) = (dir.join(fixed), pattern.strip_prefix(fixed).unwrap_or(pattern));
    let glob = GlobBuilder::new(&rest.to_string_lossy()).literal_separator(true).build();
    let Some(glob) = glob.ok().filter(|_| is_glob(rest)) else {
        return vec![path_clean::clean(dir.join(pattern))];
    };
    let is_deep = rest.iter().any(|part| part == "**");
    let depth = if is_deep { MAX_DEPTH } else { rest.iter().count() };
    let glob = glob.compile_matcher();
    let mut files = files_under(&start, "", depth);
    files.retain(|path| path.strip_prefix(&start).is_ok_and(|rest| glob.is_match(rest)));
    files
}
