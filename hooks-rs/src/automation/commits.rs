//! The `before-commit` setting: checks that have to pass before an agent commits.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::automation::MAX_HOOK_TIME;
use syntaur_core::policy::{Launch, Policy};

use crate::context::CallContext;
use crate::effects::{Change, Effect, Effects, Operation, holes};
use crate::guards::Finding;

#[inline(never)]
pub fn check(context: &CallContext, effects: &Effects) -> Option<Finding> {
    let started = Instant::now();
    let mut checked = BTreeSet::new();
    // Each project is checked once, at its last commit, which has the most changes before it.
    for commit in effects.commits.iter().rev() {
        let dir = context.resolve(commit.dir.as_ref().unwrap_or(&context.origin.cwd));
        let policy = context.policy_for(&dir);
        let Some(root) = &policy.root else { continue };
        if !dir.starts_with(root) || !checked.insert(root.clone()) {
            continue;
        }
        let earlier = &effects.files[..commit.after_effects];
        if let Some(finding) = check_project(context, &policy, root, earlier, started) {
            return Some(finding);
        }
    }
    None
}

/// Runs one project's checks. `earlier` is what the same call does before it commits.
fn check_project(
    context: &CallContext,
    policy: &Policy,
    root: &Path,
    earlier: &[Effect],
    started: Instant,
) -> Option<Finding> {
    if let Some(cause) = policy.obstacle_to_commit_checks() {
        let problem = format!("nothing was committed, because its checks cannot run: {cause}");
        let advice = "Tell the user, who can correct or trust the file.";
        return Some(denial("cannot-run", &problem, advice));
    }
    let mut checks = policy.trusted(|settings| &settings.before_commit).peekable();
    checks.peek()?;
    let is_in_work_tree = |effect: &&Effect| {
        effect.path.strip_prefix(root).is_ok_and(|inside| !inside.starts_with(".git"))
    };
    if earlier.iter().filter(is_in_work_tree).any(is_edit) {
        let problem = "this command changes files and then commits, so the checks would see the \
            files as they were.";
        let advice = "Make the changes first, and commit in a call of its own.";
        return Some(denial("too-early", problem, advice));
    }
    let writable = crate::fence::for_project_command(context);
    let launch = Launch { writable: &writable, ..Launch::in_dir(root) };
    for check in checks {
        let timeout = check.timeout().min(MAX_HOOK_TIME.saturating_sub(started.elapsed()));
        if let Some(complaint) = check.run.run(launch, timeout).complaint(&check.run) {
            let problem = format!("nothing was committed, because {complaint}");
            return Some(denial("failed", &problem, "Fix that, then commit again."));
        }
    }
    None
}

fn denial(rule: &str, problem: &str, advice: &str) -> Finding {
    Finding { guard: "before-commit", ..Finding::new(rule, Verdict::Deny, problem, advice) }
}

/// Sending a program's output to a log does not count as an edit.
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
