//! Content guards: checks on what a call adds to a file or says in a commit. The hook and
//! `syntaur check` both come through here, so they cannot disagree.

mod actions;
mod attribution;
mod dependencies;
mod eval;
pub mod license;
mod rule_budget;
mod rules;
mod secrets;
#[cfg(test)]
mod tests;
mod written;

pub use secrets::is_test_data;
use syntaur_core::policy::{Guard, Policy};
use syntaur_core::store::state::StateDir;
pub use written::{Draft, Written};

use super::{Finding, graded};
use crate::context::CallContext;
use crate::effects::{Change, Effects, Message, Operation};

/// How many files are read from disk for one command that copies them or edits them in place.
const MAX_FILES_READ: usize = 16;

/// A file's name and text, and the rule that it should meet, if any.
#[cfg(test)]
type Example = (&'static str, &'static str, &'static str);

type TextCheck = fn(&Written) -> Vec<Finding>;
type MessageCheck = fn(&Policy, &Message) -> Vec<Finding>;

const ON_TEXT: [(Guard, TextCheck); 7] = [
    (Guard::Secrets, secrets::check),
    (Guard::UnsafeEval, eval::check),
    (Guard::Dependencies, dependencies::check),
    (Guard::UnpinnedActions, actions::check),
    (Guard::LicenseHeader, license::check),
    (Guard::RuleBudget, rule_budget::check),
    (Guard::Rules, rules::check),
];

const ON_MESSAGES: [(Guard, MessageCheck); 3] = [
    (Guard::Secrets, secrets::check_message),
    (Guard::Attribution, attribution::check),
    (Guard::Rules, rules::check_message),
];

pub fn check_file(state: &StateDir, file: &Written) -> Vec<Finding> {
    let run = |(guard, check): (Guard, TextCheck)| {
        graded(state, file.policy, guard, || {
            if file.policy.excludes(guard, file.path) { Vec::new() } else { check(file) }
        })
    };
    ON_TEXT.into_iter().flat_map(run).collect()
}

/// Finds the secrets that a commit added and that `present_text` no longer holds. What the other
/// guards object to does no harm once it is gone from the file.
pub fn check_past(
    state: &StateDir,
    file: &Written,
    present_text: impl FnOnce() -> String,
) -> Vec<Finding> {
    if file.policy.excludes(Guard::Secrets, file.path) {
        return Vec::new();
    }
    graded(state, file.policy, Guard::Secrets, || secrets::check_past(file, present_text))
}

pub fn check_message(state: &StateDir, policy: &Policy, message: &Message) -> Vec<Finding> {
    ON_MESSAGES
        .into_iter()
        .flat_map(|(guard, check)| graded(state, policy, guard, || check(policy, message)))
        .collect()
}

pub(super) fn check_call(context: &CallContext, effects: &Effects) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut files_read = 0;
    for effect in &effects.files {
        files_read += usize::from(matches!(
            effect.operation,
            Operation::Write(Change::Copy { .. } | Change::Sed { .. })
        ));
        let Some(draft) = Draft::of(effect, files_read <= MAX_FILES_READ) else { continue };
        let policy = context.policy_for(&effect.path.folder());
        let file = Written {
            siblings: &effects.files,
            ..Written::new(context.env, &policy, &effect.path, &draft)
        };
        findings.extend(check_file(context.state, &file));
    }
    for message in &effects.messages {
        let policy = message.dir.as_deref().map_or_else(
            || context.policy().clone(),
            |dir| context.policy_for(&context.resolve(dir)),
        );
        findings.extend(check_message(context.state, &policy, message));
    }
    findings.extend(graded(context.state, context.policy(), Guard::Secrets, || {
        secrets::commits::check(context, effects)
    }));
    findings.extend(graded(context.state, context.policy(), Guard::Rules, || {
        rules::check_commands(context.policy(), &effects.runs)
    }));
    findings
}
