//! `before-commit`.

use std::collections::BTreeSet;
use std::time::Instant;

use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::automation::MAX_HOOK_TIME;

use crate::context::CallContext;
use crate::effects::{Change, Effect, Effects, Operation, holes};
use crate::guards::Finding;

pub fn check(context: &CallContext, effects: &Effects) -> Option<Finding> {
    let (started, mut checked) = (Instant::now(), BTreeSet::new());
    let denial = |rule, problem, advice| Finding {
        guard: "before-commit",
        ..Finding::new(rule, Verdict::Deny, problem, advice)
    };
    // The last commit in each project has the most before it.
    effects.commits.iter().rev().find_map(|commit| {
        let dir = context.resolve(commit.dir.as_ref().unwrap_or(&context.origin.cwd));
        let policy = context.policy_for(&dir);
        let root = policy.root.clone().filter(|root| dir.starts_with(root) && checked.insert(root.clone()))?;
        if let Some(cause) = policy.obstacle_to_commit_checks() {
            let problem = format!("nothing was committed, because its checks cannot run: {cause}");
            return Some(denial("cannot-run", problem, "Tell the user, who can correct or trust the file."));
        }
        let mut checks = policy.trusted(|settings| &settings.before_commit).peekable();
        checks.peek()?;
        let edits = |effect: &Effect| effect.path.strip_prefix(&root).is_ok_and(|inside| !inside.starts_with(".git")) && is_edit(effect);
        if effects.files[..commit.after_effects].iter().any(edits) {
            let problem = "this command changes files and then commits, so the checks would see the files as they were.".to_owned();
            return Some(denial("too-early", problem, "Make the changes first, and commit in a call of its own."));
        }
        checks.find_map(|check| {
            let timeout = check.timeout().min(MAX_HOOK_TIME.saturating_sub(started.elapsed()));
            let complaint = check.run.run(&root, "", timeout).complaint(&check.run)?;
            Some(denial("failed", format!("nothing was committed, because {complaint}"), "Fix that, then commit again."))
        })
    })
}

/// A log that a program's output goes to is no edit.
fn is_edit(effect: &Effect) -> bool {
    match &effect.operation {
        Operation::Write(Change::Whole(text) | Change::Append(text)) => {
            !text.trim_matches(holes::ALL).is_empty()
        }
        Operation::Write(change) => matches!(
            change,
            Change::Sed { .. } | Change::Hunks { .. } | Change::Copy { is_move: false, .. }
        ),
        Operation::Remove => false,
    }
}
