//! Rules for files that are not there.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use super::{Finding, Kind};
use crate::project::Project;
use crate::source::Source;

/// A list that covers `*.ts` and `*.tsx` to be safe is no fault. So one dead pattern beside a live
/// one counts only if it names a particular folder, and that folder is gone.
pub fn find(project: &Project, rule: &Source, base: &Path, globs: &[String]) -> Vec<Finding> {
    let wanted: Vec<_> = globs.iter().filter(|glob| !glob.starts_with('!')).collect();
    if wanted.is_empty() || !rule.path.starts_with(&project.root) {
        return Vec::new();
    }
    let is_cursors = rule.path.extension().is_some_and(|extension| extension == "mdc");
    let is_live = |glob: &&String| {
        let glob = glob.strip_prefix("./").filter(|_| is_cursors).unwrap_or(glob);
        matches_anything(project, base, glob)
    };
    let finding = |glob: &str, message: String| {
        let fix = if glob.starts_with("./") && !is_cursors {
            "leave out the `./`, which Claude Code takes literally"
        } else if glob.contains('[') {
            r"if the brackets are part of a name, write them as `\[` and `\]`"
        } else {
            "correct the pattern, or delete it if those files are gone"
        };
        Finding::new(Kind::Orphaned, rule, rule.line_of(glob), message, fix)
    };
    if !wanted.iter().any(is_live) {
        let list: Vec<_> = wanted.iter().map(|glob| format!("`{glob}`")).collect();
        let message = format!("nothing matches {}, so the rule never loads", list.join(" or "));
        return vec![finding(wanted[0], message)];
    }
    let names_a_lost_folder = |glob: &&String| {
        let fixed = glob.split(['*', '?', '[', '{', '\\']).next().unwrap_or("");
        let folder =
            fixed.rsplit_once('/').map_or("", |(folder, _)| folder.trim_start_matches('/'));
        folder.contains('/') && !base.join(folder).exists()
    };
    let dead = wanted.into_iter().filter(names_a_lost_folder).filter(|glob| !is_live(glob));
    dead.map(|glob| finding(glob, format!("nothing matches `{glob}`"))).collect()
}

/// Claude Code reads a pattern as a line of a .gitignore, less any final `/**`, in either case.
fn matches_anything(project: &Project, base: &Path, glob: &str) -> bool {
    let mut rules = GitignoreBuilder::new(base);
    let line = glob.strip_suffix("/**").unwrap_or(glob);
    let rules = rules.case_insensitive(true).and_then(|rules| rules.add_line(None, line)?.build());
    // What cannot be read here, the host may yet understand.
    let Ok(rules) = rules else { return true };
    project.has(|path, is_dir| path.starts_with(base) && rules.matched(path, is_dir).is_ignore())
}
