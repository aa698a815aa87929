//! Guard `plan-location`: plans belong with their project, or with their assignment.

use std::path::Path;

use syntaur_core::format::document::Document;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::{Guard, Policy};

use super::{Finding, MAX_FINDINGS, shown};
use crate::context::CallContext;
use crate::effects::{Effect, Effects, Extent, Operation};
use crate::hosts;

const DEFAULT_FOLDER: &str = ".plans";

pub fn check(context: &CallContext, effects: &Effects) -> Vec<Finding> {
    let policy = context.policy();
    let root = policy.root.clone().unwrap_or_else(|| context.resolve(context.start_dir()).into());
    let is_file_write =
        |effect: &&Effect| effect.operation != Operation::Remove && effect.extent == Extent::Entry;
    let finding = |effect: &Effect| {
        let mut finding = misplaced(policy, &root, &effect.path, || {
            effect.partial_texts().map(|texts| texts.after.into_owned())
        })?;
        let is_at_home = effect.path.starts_with(context.resolve(context.missions_dir()))
            || hosts::is_own_file(context, &effect.path);
        if is_at_home {
            return None;
        }
        if context.assignments().next().is_some() {
            finding.advice += " The assignment's own plan goes in through `syntaur plan -`.";
        }
        Some(finding)
    };
    effects.files.iter().filter(is_file_write).take(MAX_FINDINGS).filter_map(finding).collect()
}

/// Objects to a plan at the resolved `path` that is not where the project at `root` keeps them.
pub fn misplaced(
    policy: &Policy,
    root: &Path,
    path: &Path,
    text: impl FnOnce() -> Option<String>,
) -> Option<Finding> {
    let folder = policy
        .option(Guard::PlanLocation, |setting| setting.folder.as_deref())
        .unwrap_or(DEFAULT_FOLDER);
    let home = path_clean::clean(root.join(folder));
    if path.starts_with(&home) || policy.excludes(Guard::PlanLocation, path) {
        return None;
    }
    let is_plans_folder = |dir: &Path| {
        let is_tools = dir.ends_with("plans")
            && dir
                .parent()
                .and_then(Path::file_name)
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !root.starts_with(dir)
            && (dir.ends_with(DEFAULT_FOLDER)
                || is_tools
                || dir.ends_with(folder) && !dir.starts_with(root))
    };
    let (rule, at_most, problem) =
        match (path.ancestors().skip(1).any(is_plans_folder), path.starts_with(root)) {
            (true, true) => {
                ("other-folder", Verdict::Warn, "is in a plans folder, but not the project's")
            }
            (true, false) => {
                ("global-folder", Verdict::Deny, "is in a plans folder outside the project")
            }
            (false, false) if looks_like_plan(path, text) => {
                ("stray", Verdict::Warn, "looks like a plan, and is outside the project")
            }
            _ => return None,
        };
    let problem = format!("{} {problem}.", shown(path));
    let advice = format!("Write plans in {}.", shown(&home));
    Some(Finding::new(rule, at_most, problem, advice).at(path))
}

fn looks_like_plan(path: &Path, text: impl FnOnce() -> Option<String>) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let Some(stem) = name.strip_suffix(".md") else { return false };
    let has_plan_fields = |text| {
        let document = Document::parse(path, text).ok()?;
        let fields = document.frontmatter().ok()?;
        // `name` alone also opens every skill and agent, which have a `description` too.
        let has = |key| {
            fields
                .value(key)
                .is_ok_and(|value| value != syntaur_core::format::document::value::Value::Null)
        };
        Some(
            ["phases", "master-plan", "phase-id"].into_iter().any(has)
                || has("name") && !has("description"),
        )
    };
    ["plan", "notes", "draft"].iter().any(|word| stem.replace("explan", "").contains(word))
        || text().and_then(has_plan_fields) == Some(true)
}

/// These examples are judged with the folder `docs/plans`.
#[cfg(test)]
pub const EXAMPLES: &[(&str, &str, &str)] = &[
    ("docs/plans/auth.md", "x\n", ""),
    ("docs/release-notes.md", "x\n", ""),
    (".plans/auth.md", "x\n", "other-folder"),
    ("../.tool/plans/auth.md", "x\n", "global-folder"),
    ("../.claude/any/.plans/auth.txt", "x\n", "global-folder"),
    ("../Desktop/Auth-PLAN.md", "x\n", "stray"),
    ("../auth.md", "---\nphases: [a, b]\n---\n", "stray"),
    ("../explanation.md", "---\nname: a\ndescription: b\n---\n", ""),
];
