//! Guards: functions from a call's effects to findings. The strictest finding decides.

pub mod boundaries;
pub mod content;
mod dangerous;
mod finding;
mod overlap;
pub mod plans;
mod questions;
mod records;

use std::collections::BTreeSet;
use std::path::Path;

pub use finding::{Approval, Finding};
use syntaur_core::format::names::clip;
use syntaur_core::format::secrets;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::{Guard, Policy};
use syntaur_core::store::state::StateDir;

use crate::context::CallContext;
use crate::effects::Effects;
use crate::isolate;

/// How many findings are shown. A model acts on a few lines, and hosts cut off a long reply.
const MAX_FINDINGS_SHOWN: usize = 5;
/// How many findings one guard may have on one call.
const MAX_FINDINGS: usize = 100;

type Check = fn(&CallContext, &Effects) -> Vec<Finding>;

/// The guards that judge a call as a whole. The rest are in `content`.
const ON_CALLS: [(Guard, Check); 6] = [
    (Guard::DangerousCommands, dangerous::check),
    (Guard::Boundaries, boundaries::check),
    (Guard::Records, records::check),
    (Guard::Overlap, overlap::check),
    (Guard::PlanLocation, plans::check),
    (Guard::QuestionOptions, questions::check),
];

/// Runs one guard unless it is off, and gives its findings the level that the policy sets.
pub fn graded(
    state: &StateDir,
    policy: &Policy,
    guard: Guard,
    check: impl FnOnce() -> Vec<Finding>,
) -> Vec<Finding> {
    let level = policy.level(guard).verdict();
    if level == Verdict::Pass {
        return Vec::new();
    }
    let findings = isolate::survive(state, guard.id(), check);
    let grade = |finding: Finding| {
        let verdict = finding.verdict.min(level);
        let is_raised = verdict == Verdict::Warn && !finding.is_advice && policy.is_strict();
        Finding {
            guard: guard.id(),
            verdict: if is_raised { Verdict::Deny } else { verdict },
            ..finding
        }
    };
    findings.unwrap_or_else(|| vec![Finding::crash(guard.id())]).into_iter().map(grade).collect()
}

/// Makes a path short and printable, for a message.
fn shown(path: &Path) -> String {
    clip(&syntaur_core::format::names::visible(&path.to_string_lossy()))
        .replace(char::is_control, "?")
}

#[derive(Debug, Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
}

impl Judgement {
    pub fn of(context: &CallContext, effects: &Effects) -> Self {
        let run = |(guard, check): (Guard, Check)| {
            graded(context.state, context.policy(), guard, || check(context, effects))
        };
        let mut findings: Vec<_> = ON_CALLS.into_iter().flat_map(run).collect();
        // Reading a huge text may exhaust the memory, which must not cost a denial.
        if findings.iter().all(|found| found.verdict != Verdict::Deny) {
            let check = || content::check_call(context, effects);
            findings
                .extend(isolate::survive(context.state, "content", check).into_iter().flatten());
        }
        findings.extend(boundaries::approvals::check(context, &effects.runs));
        Self { findings }
    }

    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.verdict).max().unwrap_or_default()
    }

    /// Words the findings that decided, and gives each sentence of advice once.
    pub fn message(&self) -> String {
        let verdict = self.verdict();
        let deciding: Vec<_> =
            self.findings.iter().filter(|found| found.verdict == verdict).collect();
        let (mut problems, mut advice, mut said) = (Vec::new(), Vec::new(), BTreeSet::new());
        for finding in deciding.iter().take(MAX_FINDINGS_SHOWN) {
            let place =
                finding.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            problems.push(format!(
                "Syntaur ({}/{}): {place}{}",
                finding.guard, finding.rule, finding.problem
            ));
            let mut unsaid = String::new();
            for sentence in finding.advice.split_inclusive(". ") {
                if said.insert(sentence.trim_end()) {
                    unsaid += sentence;
                }
            }
            if !unsaid.is_empty() {
                advice.push(unsaid.trim_end().to_owned());
            }
        }
        problems.dedup();
        if deciding.len() > MAX_FINDINGS_SHOWN {
            let bound = if deciding.len() < MAX_FINDINGS { "" } else { "at least " };
            problems.push(format!("And {bound}{} more.", deciding.len() - MAX_FINDINGS_SHOWN));
        }
        // Even a path or a name may hold a secret.
        secrets::redacted(&[problems, advice].concat().join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use syntaur_core::store::sessions::journal::{Failure, read_lines};
    use syntaur_core::sys::env::Env;
    use syntaur_core::sys::paths;

    use super::*;

    #[test]
    fn a_guard_that_panics_is_recorded_and_costs_no_other_its_verdict() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join(".syntaur")).unwrap();
        let env = Env::new(home.path().into(), home.path().into(), Vec::new());
        let (state, policy) = (StateDir::new(&env), Policy::at(&env, &paths::resolve(home.path())));

        let mut findings = graded(&state, &policy, Guard::Secrets, || panic!("secret text"));
        findings.extend(graded(&state, &policy, Guard::Boundaries, || {
            vec![Finding::new("no", Verdict::Deny, "", "")]
        }));
        assert_eq!(Judgement { findings }.verdict(), Verdict::Deny);
        let failures: Vec<Failure> = read_lines(&state.failures_file());
        assert_eq!(failures.iter().map(|failure| &*failure.step).collect::<Vec<_>>(), ["secrets"]);
        assert!(!failures[0].cause.contains("secret text"));
    }
}
