//! Guards: functions from a call's effects to findings. The strictest finding decides.

pub mod boundaries;
mod dangerous;
mod finding;
mod records;

use std::path::Path;

pub use finding::Finding;
use syntaur_core::sessions::journal::{Verdict, clip};

use crate::effects::Effects;
use crate::isolate;
use crate::scene::Scene;

/// A model acts on a few lines, and hosts cut off many.
const MAX_FINDINGS_SHOWN: usize = 5;
/// Of one guard, on one call.
const MAX_FINDINGS: usize = 100;

type Guard = (&'static str, fn(&Scene, &Effects) -> Vec<Finding>);

const GUARDS: &[Guard] = &[
    ("dangerous-commands", dangerous::check),
    ("boundaries", boundaries::check),
    ("records", records::check),
];

/// A path, fit for a message.
fn shown(path: &Path) -> String {
    clip(&path.to_string_lossy()).replace(char::is_control, "?")
}

#[derive(Debug, Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
}

impl Judgement {
    pub fn of(scene: &Scene, effects: &Effects) -> Self {
        Self::by(GUARDS, scene, effects)
    }

    fn by(guards: &[Guard], scene: &Scene, effects: &Effects) -> Self {
        let run = |&(guard, check): &Guard| {
            let findings = isolate::survive(scene.state, guard, || check(scene, effects))?;
            Some(findings.into_iter().map(move |finding| Finding { guard, ..finding }))
        };
        Self { findings: guards.iter().filter_map(run).flatten().collect() }
    }

    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.verdict).max().unwrap_or_default()
    }

    /// The findings that decided, each piece of advice given once.
    pub fn message(&self) -> String {
        let verdict = self.verdict();
        let deciding: Vec<_> =
            self.findings.iter().filter(|found| found.verdict == verdict).collect();
        let (mut problems, mut advice) = (Vec::new(), Vec::new());
        for finding in deciding.iter().take(MAX_FINDINGS_SHOWN) {
            problems
                .push(format!("Syntaur ({}/{}): {}", finding.guard, finding.rule, finding.problem));
            if !advice.contains(&finding.advice) && !finding.advice.is_empty() {
                advice.push(finding.advice.clone());
            }
        }
        problems.dedup();
        if deciding.len() > MAX_FINDINGS_SHOWN {
            let bound = if deciding.len() < MAX_FINDINGS { "" } else { "at least " };
            problems.push(format!("And {bound}{} more.", deciding.len() - MAX_FINDINGS_SHOWN));
        }
        [problems, advice].concat().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use syntaur_core::env::{Env, Host};
    use syntaur_core::paths::Resolver;
    use syntaur_core::sessions::journal::{Failure, read_lines};
    use syntaur_core::state::State;

    use super::*;
    use crate::scene::Origin;

    #[test]
    fn a_guard_that_panics_is_recorded_and_costs_no_other_its_verdict() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join(".syntaur")).unwrap();
        let env = Env::new(home.path().into(), home.path().into(), Vec::new());
        let (state, resolver) = (State::new(&env), Resolver::default());
        let origin = Origin::new(Host::Claude, env.cwd.clone());
        let guards: [Guard; 2] = [
            ("broken", |_, _| panic!("secret text")),
            ("strict", |_, _| vec![Finding::new("no", Verdict::Deny, "", "")]),
        ];

        let scene = Scene::new(&env, &state, &resolver, &origin);
        assert_eq!(Judgement::by(&guards, &scene, &Effects::default()).verdict(), Verdict::Deny);
        let failures: Vec<Failure> = read_lines(&state.failures_file());
        assert_eq!(failures.iter().map(|failure| &*failure.step).collect::<Vec<_>>(), ["broken"]);
        assert!(!failures[0].cause.contains("secret"));
    }
}
