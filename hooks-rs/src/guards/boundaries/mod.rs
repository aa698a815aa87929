//! Guard `boundaries`: under a claim, an agent writes only where its assignment is.

mod advice;
pub(crate) mod approvals;
mod protected;
mod zones;

use std::fs;
use std::path::{Path, PathBuf};

use syntaur_core::PROJECT_DIR;
use syntaur_core::model::layout::is_derived_note;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::sys::paths::ResolvedPath;
pub use zones::Rule;

use super::{Finding, MAX_FINDINGS, shown};
use crate::context::CallContext;
use crate::effects::{Change, Effect, Effects, Extent, Operation, Run};

/// Of a folder of notes that is removed or copied whole.
const MAX_NOTES_SEEN: usize = 2000;

pub fn check(context: &CallContext, effects: &Effects) -> Vec<Finding> {
    let warning = effects.runs.iter().find_map(|run| in_main_checkout(context, run));
    let mut findings: Vec<_> = warning.into_iter().collect();
    if effects.files.is_empty() {
        return findings;
    }
    let boundary = Boundary::new(context);
    let denial = |effect| {
        let (rule, reached) = Some(boundary.judge(effect)).filter(|(rule, _)| !rule.allows())?;
        let (problem, advice) = advice::explain(context, reached.as_ref().unwrap_or(effect), &rule);
        Some(Finding::new(rule.id(), Verdict::Deny, problem, advice).at(&effect.path))
    };
    findings.extend(effects.files.iter().filter_map(denial).take(MAX_FINDINGS));
    findings
}

/// Builds and tests that run there say nothing of the agent's own changes.
fn in_main_checkout(context: &CallContext, run: &Run) -> Option<Finding> {
    let is_inside =
        |dir: &Path| context.bindings().iter().any(|own| dir.starts_with(&own.workspace));
    let dir = run.dir.as_deref().filter(|dir| run.program != "syntaur" && !is_inside(dir))?;
    let dir = Some(context.resolve(dir)).filter(|dir| !is_inside(dir))?;
    let twin = advice::twin_in_worktree(context, &dir)?;
    let problem = format!(
        "this command runs in the main checkout, {}, which has none of your changes.",
        shown(&dir)
    );
    let advice = format!("Your own copy is {}; `cd` there.", shown(&twin));
    Some(Finding {
        identity: String::new(),
        ..Finding::new("main-checkout", Verdict::Warn, problem, advice).advisory()
    })
}

pub struct Boundary<'a> {
    context: &'a CallContext<'a>,
    zones: zones::Zones<'a>,
}

impl<'a> Boundary<'a> {
    pub fn new(context: &'a CallContext<'a>) -> Self {
        Self { context, zones: zones::Zones::new(context) }
    }

    /// The rule that decides on `effect`, and the part of a tree that it is about.
    pub fn judge(&self, effect: &Effect) -> (Rule, Option<Effect>) {
        let rule = self.rule_for(effect);
        if effect.extent != Extent::Tree || !rule.allows() || rule == Rule::NoClaim {
            return (rule, None);
        }
        let reached = self.landmarks(effect, &rule).into_iter().filter_map(|path| effect.on(&path));
        let mut judged = reached.map(|part| (self.rule_for(&part), Some(part)));
        judged.find(|(rule, _)| !rule.allows()).unwrap_or((rule, None))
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

    /// A workspace may be one folder of a larger repository.
    fn is_own_repository(&self, effect: &Effect) -> bool {
        let mut own = self.context.checkouts().iter();
        effect.operation == Operation::Write(Change::Git)
            && own.any(|git| git.top == effect.path || git.git_dir == effect.path)
    }

    /// The closed paths that an open folder may hold.
    fn landmarks(&self, effect: &Effect, rule: &Rule) -> Vec<ResolvedPath> {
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
        paths.extend(self.context.other_claims().iter().map(|claim| claim.workspace.clone()));
        let mut dirs: Vec<_> =
            (*rule == Rule::SharedNotes).then(PathBuf::new).into_iter().collect();
        let mut seen = 0;
        while let Some(dir) = dirs.pop() {
            for entry in fs::read_dir(source.join(&dir))
                .into_iter()
                .flatten()
                .flatten()
                .take(MAX_NOTES_SEEN - seen)
            {
                seen += 1;
                let inside = dir.join(entry.file_name());
                paths.extend(
                    is_derived_note(&entry.file_name()).then(|| effect.path.below(&inside)),
                );
                dirs.extend(entry.file_type().is_ok_and(|kind| kind.is_dir()).then_some(inside));
            }
        }
        paths
    }
}
