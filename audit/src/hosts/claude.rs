//! Claude Code's instructions: the CLAUDE.md hierarchy, its imports, rules and auto memory.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use globset::{Glob, GlobSet, GlobSetBuilder};
use path_clean::PathClean;
use serde_json::Value;
use syntaur_core::hosts::Host;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::paths;

use super::{MAX_DEPTH, strings, working_in};
use crate::context::{Context, Role};
use crate::outline::{Form, Mention};
use crate::project::{Project, files_under};
use crate::rot::{Finding, Kind, orphaned, stale_paths};
use crate::source::{Source, has_text_extension};

const PERSONAL_FILE: &str = "CLAUDE.local.md";
const OWN_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", PERSONAL_FILE];
/// These files are read only where no folder on the way up has one of [`OWN_FILES`].
const FALLBACK_FILES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
const MANAGED_FILE: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/CLAUDE.md"
} else {
    "/etc/claude-code/CLAUDE.md"
};
const MAX_IMPORT_HOPS: usize = 4;
const MAX_MEMORY_LINES: usize = 200;

/// Reads the layers of settings, from the user's to the most particular.
pub fn settings(project: &Project) -> [Value; 3] {
    let user = Host::Claude.config_dir(project.env).join("settings.json");
    let local = |name| project.dir.join(".claude").join(name);
    [user, local("settings.json"), local("settings.local.json")].map(|file| project.settings(&file))
}

pub fn load(project: &Project, context: &mut Context) {
    let config = Host::Claude.config_dir(project.env);
    let mut excluded = GlobSetBuilder::new();
    for layer in settings(project) {
        for glob in strings(&layer["claudeMdExcludes"]).flat_map(Glob::new) {
            excluded.add(glob);
        }
    }
    let excluded = excluded.build().unwrap_or_default();
    let mut loader = Loader { project, context, excluded, may_import_from_outside: true };
    let user_file = config.join("CLAUDE.md");
    loader.file(Path::new(MANAGED_FILE), Role::Instructions, None, 0);
    loader.file(&user_file, Role::Instructions, None, 0);
    loader.rules(&config.join("rules"), None, None);

    let checkout = Checkout::containing(&project.dir);
    let repository = checkout.as_ref().map_or(&*project.dir, Checkout::repository);
    let state = project.env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| project.env.home.clone());
    let state = project.settings(&state.join(".claude.json"));
    let project_state = &state["projects"][&*repository.to_string_lossy()];
    loader.may_import_from_outside = project_state["hasClaudeMdExternalIncludesApproved"] == true;

    // A worktree has its own copy of what the main checkout around it shares through git.
    let is_duplicated = |dir: &Path| {
        checkout
            .as_ref()
            .is_some_and(|git| dir.starts_with(repository) && !dir.starts_with(&git.top))
    };
    let above: Vec<_> = project.dir.ancestors().collect();
    let user_file = paths::Resolver::default().resolve_entry(&user_file);
    let names_in = |dir: &Path| if is_duplicated(dir) { &[PERSONAL_FILE][..] } else { &OWN_FILES };
    let mut own = above.iter().flat_map(|dir| names_in(dir).iter().map(|name| dir.join(name)));
    let has_own = own.any(|file| file != user_file && file.is_file());
    for dir in above.into_iter().rev() {
        if is_duplicated(dir) {
            loader.file(&dir.join(PERSONAL_FILE), Role::Instructions, None, 0);
        } else {
            loader.folder(dir, has_own, None);
        }
    }
    for dir in project.subfolders().filter(|dir| !dir.ends_with(".claude")) {
        let has_own = has_own || OWN_FILES.iter().any(|name| dir.join(name).is_file());
        loader.folder(dir, has_own, Some(&working_in(project, dir)));
    }

    load_memory(project, context, &config, repository);
}

fn load_memory(project: &Project, context: &mut Context, config: &Path, repository: &Path) {
    let slug = repository.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let moved = settings(project).iter().rev().find_map(|layer| {
        Some(project.env.absolute(layer["autoMemoryDirectory"].as_str()?.as_ref()))
    });
    let memory = moved
        .unwrap_or_else(|| config.join("projects").join(slug).join("memory"))
        .join("MEMORY.md");
    if let Some(source) = project.read(&memory) {
        let sent: String = source.text.split_inclusive('\n').take(MAX_MEMORY_LINES).collect();
        context.add(&memory, &source, Role::Memory, &sent, None);
    }
}

struct Loader<'a> {
    project: &'a Project<'a>,
    context: &'a mut Context,
    excluded: GlobSet,
    may_import_from_outside: bool,
}

impl Loader<'_> {
    fn folder(&mut self, dir: &Path, has_own: bool, when: Option<&str>) {
        for name in if has_own { &OWN_FILES[..] } else { &FALLBACK_FILES } {
            self.file(&dir.join(name), Role::Instructions, when, 0);
        }
        self.rules(&dir.join(".claude/rules"), Some(dir), when);
    }

    fn read(&self, path: &Path) -> Option<Rc<Source>> {
        if self.excluded.is_match(path) { None } else { self.project.read(path) }
    }

    fn file(&mut self, path: &Path, role: Role, when: Option<&str>, hops: usize) {
        let Some(source) = self.read(path) else { return };
        if self.context.add(path, &source, role, &without_comments(&source), when) {
            self.imports(&source, when, hops);
        }
    }

    fn rules(&mut self, folder: &Path, base: Option<&Path>, when: Option<&str>) {
        for path in files_under(folder, ".md", MAX_DEPTH) {
            let Some(source) = self.read(&path) else { continue };
            let scoped = source.claude_scope();
            let condition = scoped.as_ref().map(|globs| format!("for {}", globs.join(", ")));
            let sent = without_comments(&source);
            self.context.add(&path, &source, Role::Rule, &sent, condition.as_deref().or(when));
            // `paths:` holds back the rule's own text, but not what it imports.
            self.imports(&source, when, 0);
            if let (Some(globs), Some(base)) = (&scoped, base) {
                self.context.findings.extend(orphaned::find(self.project, &source, base, globs));
            } else if source.globs("paths").is_none() {
                self.context.findings.extend(failed_scope(&source));
            }
        }
    }

    fn imports(&mut self, source: &Source, when: Option<&str>, hops: usize) {
        let mentions = source.outline().sentences.iter().flat_map(|sentence| &sentence.mentions);
        for import in mentions.filter(|mention| mention.form == Form::Import) {
            let Some(target) = self.target(source, import) else { continue };
            if hops == MAX_IMPORT_HOPS {
                if self.read(&target).is_some_and(|found| !self.context.holds(&found)) {
                    let message = format!(
                        "`@{}` is never loaded: \
                         Claude Code follows {MAX_IMPORT_HOPS} imports in a row",
                        import.text
                    );
                    let fix = "import it from CLAUDE.md itself";
                    let finding = Finding::new(Kind::Orphaned, source, import.line, message, fix);
                    self.context.findings.push(finding);
                }
                continue;
            }
            let is_allowed = self.may_import_from_outside || target.starts_with(&self.project.dir);
            let approval = (!is_allowed).then_some("once you allow imports from outside");
            self.file(&target, Role::Import, when.or(approval), hops + 1);
        }
    }

    /// Finds the file that an import names. One that is gone is noted, unless it may be a handle or
    /// a package, as `@types/node` is.
    fn target(&mut self, source: &Source, import: &Mention) -> Option<PathBuf> {
        let name =
            import.text.split('#').next()?.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']);
        let written = paths::expand_home(Path::new(name), &self.project.env.home);
        let target = source.path.parent()?.join(&written).clean();
        let is_text = has_text_extension(&target);
        if target.exists() {
            return (is_text || target.extension().is_none()).then_some(target);
        }
        let is_path = name.starts_with("./")
            || name.starts_with("../")
            || target.extension().is_some_and(|extension| extension == "md");
        // A personal file is one that only some of a team have.
        let is_personal = written.is_absolute() || self.project.ignores(&target);
        if is_text && is_path && !is_personal && !name.contains(['<', '{', '*', '$']) {
            self.context.findings.push(stale_paths::missing(
                self.project,
                source,
                import.line,
                &format!("@{name}"),
                &target,
            ));
        }
        None
    }
}

/// Reports a rule that was meant for some files only, and loads for all.
fn failed_scope(rule: &Source) -> Option<Finding> {
    let (key, message, fix) = if rule.raw_field("paths").is_some() {
        ("paths", "`paths:` is not valid YAML", "put each pattern in double quotes")
    } else if rule.globs("globs").is_some_and(|globs| !globs.is_empty()) && !rule.always_applies() {
        ("globs", "Claude Code does not read `globs:`", "rename the key to `paths:`")
    } else {
        return None;
    };
    let message = format!("{message}, so the rule is always loaded");
    Some(Finding::new(Kind::Bloat, rule, rule.line_of(key), message, fix))
}

fn without_comments(source: &Source) -> String {
    let body = source.body();
    let mut sent = String::new();
    let mut from = 0;
    for comment in &source.outline().comments {
        sent.push_str(&body[from..comment.start]);
        from = comment.end;
    }
    sent + &body[from..]
}
