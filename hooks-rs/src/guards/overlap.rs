//! A write to a file that other open work has changed.
//!
//! A warning comes after the write, from the snapshot that follows it. Only a level that has to stop
//! the call makes it wait for git.

use syntaur_core::format::names;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::ops::overlap;
use syntaur_core::policy::{Guard, Level};
use syntaur_core::store::Store;

use super::Finding;
use crate::context::CallContext;
use crate::effects::{Effects, Extent};

pub fn check(context: &CallContext, effects: &Effects) -> Vec<Finding> {
    let policy = context.policy();
    if policy.level(Guard::Overlap) < Level::Ask {
        return Vec::new();
    }
    let files = effects
        .files
        .iter()
        .filter(|it| it.extent == Extent::Entry && !policy.excludes(Guard::Overlap, &it.path));
    let paths: Vec<_> = files.map(|effect| &*effect.path).collect();
    let mut findings = Vec::new();
    for (dir, binding) in context.own_work() {
        let store = Store::open(context.env, Some(&dir.mission.parent));
        for found in store
            .and_then(|store| overlap::ahead_of(&store, dir, &binding.workspace, &paths))
            .unwrap_or_default()
        {
            let problem =
                format!("{} has changed {} too.", found.work, names::listed(&found.files));
            findings.push(Finding::new(
                "same-file",
                Verdict::Deny,
                problem,
                "Leave that until the other work is merged, or ask the user.",
            ));
        }
    }
    findings
}
