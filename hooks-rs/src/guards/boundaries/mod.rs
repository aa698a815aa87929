//! Guard `boundaries`: under a claim, an agent writes only where its assignment is.

mod advice;
pub(crate) mod approvals;
mod main_checkout;
mod protected;
mod zones;

use std::fs;
use std::path::{Path, PathBuf};

use syntaur_core::PROJECT_DIR;
use syntaur_core::model::layout::is_derived_note;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::sys::paths::ResolvedPath;
pub use zones::Rule;

use super::{Finding, MAX_FINDINGS};
use crate::context::CallContext;
use crate::effects::{Change, Effect, Effects, Extent, Operation};

/// How many entries to look at in a folder of notes that is removed or copied whole.
const MAX_NOTES_SEEN: usize = 2000;

pub fn check(context: &CallContext, effects: &Effects) -> Vec<Finding> {
    let warning = effects.runs.iter().find_map(|run| main_checkout::warning(context, run));
    let mut findings: Vec<_> = warning.into_iter().collect();
    if effects.files.is_empty() {
        return findings;
    }
    let boundary = Boundary::new(context);
    let denial = |effect| {
        let (rule, reached) = boundary.judge(effect);
        if rule.allows() {
            return None;
        }
        let (problem, mut advice) =
            advice::explain(context, reached.as_ref().unwrap_or(effect), &rule);
        if effects.new_worktrees.iter().any(|dir| *dir == effect.path) {
            advice.insert_str(0, advice::FOR_WORKTREE);
        }
        Some(Finding::new(rule.id(), Verdict::Deny, problem, advice).at(&effect.path))
    };
    findings.extend(effects.files.iter().filter_map(denial).take(MAX_FINDINGS));
    findings
}

/// Words a write to `path` that the fence stopped as a denial would. Returns the rule's id too.
pub fn explain_refusal(context: &CallContext, path: &ResolvedPath) -> (&'static str, String) {
    let operation = Operation::Write(Change::Unknown);
    let effect =
        Effect { operation, extent: Extent::Entry, path: path.clone(), named: path.to_path_buf() };
    let rule = Some(Boundary::new(context).judge(&effect).0)
        .filter(|it| !it.allows())
        .unwrap_or(Rule::Outside);
    let (problem, advice) = advice::explain(context, &effect, &rule);
    (rule.id(), format!("{problem} {advice}"))
}

pub struct Boundary<'a> {
    context: &'a CallContext<'a>,
    zones: zones::Zones<'a>,
}

impl<'a> Boundary<'a> {
    pub fn new(context: &'a CallContext<'a>) -> Self {
        Self { context, zones: zones::Zones::new(context) }
    }

    /// Finds the rule that decides on `effect`. If a closed path within a tree decides, the effect
    /// on that path is returned too.
    pub fn judge(&self, effect: &Effect) -> (Rule, Option<Effect>) {
        let rule = self.rule_for(effect);
        if effect.extent != Extent::Tree || !rule.allows() || rule == Rule::NoClaim {
            return (rule, None);
        }
        for path in self.closed_candidates(effect, &rule) {
            let Some(part) = effect.narrowed_to(&path) else { continue };
            let rule_for_part = self.rule_for(&part);
            if !rule_for_part.allows() {
                return (rule_for_part, Some(part));
            }
        }
        (rule, None)
    }

    fn rule_for(&self, effect: &Effect) -> Rule {
        let path = &effect.path;
        if self.context.bindings().is_empty() {
            return Rule::NoClaim;
        }
        match (effect.extent, self.zones.rule_at(path)) {
            (Extent::Entry, rule) if rule.allows() => {
                protected::check(self.context, effect).unwrap_or(rule)
            }
            (Extent::Prefix, _) => {
                let mut example = path.as_os_str().to_owned();
                example.push("x");
                let rule = self.zones.rule_at(&ResolvedPath::vouched(example));
                if rule.allows() || !self.zones.may_lead_somewhere_open(path) {
                    rule
                } else {
                    Rule::Undecided
                }
            }
            (_, rule) if !rule.allows() && self.is_own_repository(effect) => Rule::GitBookkeeping,
            (_, rule) => rule,
        }
    }

    /// Whether git changes the repository that holds the workspace, which may be larger than it.
    fn is_own_repository(&self, effect: &Effect) -> bool {
        let mut own = self.context.checkouts().iter();
        effect.operation == Operation::Write(Change::Git)
            && own.any(|git| git.top == effect.path || git.git_dir == effect.path)
    }

    /// Lists the paths that may be closed even though the tree around them is open.
    fn closed_candidates(&self, effect: &Effect, rule: &Rule) -> Vec<ResolvedPath> {
        let source: &Path = match &effect.operation {
            Operation::Write(Change::Copy { from, .. }) => from,
            _ => &effect.path,
        };
        if !source.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return if effect.operation == Operation::Remove {
                vec![effect.path.clone()]
            } else {
                Vec::new()
            };
        }
        let workspaces = self.context.bindings().iter().map(|own| own.workspace.clone());
        let in_project = |dir: ResolvedPath| {
            [PROJECT_DIR]
                .into_iter()
                .chain(protected::project_files())
                .map(move |name| dir.below(name))
        };
        let mut paths: Vec<_> =
            workspaces.flat_map(in_project).chain(self.zones.roots().cloned()).collect();
        paths.extend(
            self.context.other_claims_within(&effect.path).into_iter().map(|claim| claim.workspace),
        );
        if *rule == Rule::SharedNotes {
            paths.extend(derived_notes_in(source).iter().map(|inside| effect.path.below(inside)));
        }
        paths
    }
}

/// Lists the generated files below `folder`, relative to it.
fn derived_notes_in(folder: &Path) -> Vec<PathBuf> {
    let mut derived = Vec::new();
    let mut dirs = vec![PathBuf::new()];
    let mut seen = 0;
    while let Some(dir) = dirs.pop() {
        let Ok(entries) = fs::read_dir(folder.join(&dir)) else { continue };
        for entry in entries.flatten().take(MAX_NOTES_SEEN - seen) {
            seen += 1;
            let inside = dir.join(entry.file_name());
            if is_derived_note(&entry.file_name()) {
                derived.push(inside.clone());
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                dirs.push(inside);
            }
        }
    }
    derived
}
