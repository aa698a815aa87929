//! Guard `boundaries`: under a claim, an agent writes only where its assignment is.

mod advice;
mod protected;
mod zones;

use syntaur_core::sessions::journal::Verdict;
pub use zones::Rule;

use super::Finding;
use crate::effects::{Effect, Effects};
use crate::scene::Scene;

pub const ID: &str = "boundaries";

pub fn check(scene: &Scene, effects: &Effects) -> Vec<Finding> {
    if effects.files.is_empty() {
        return Vec::new();
    }
    let boundary = Boundary::new(scene);
    let finding = |effect| {
        let rule = Some(boundary.rule_for(effect)).filter(|rule| !rule.allows())?;
        let (problem, advice) = advice::explain(scene, effect, &rule);
        Some(Finding { guard: ID, rule: rule.id(), verdict: Verdict::Deny, problem, advice })
    };
    effects.files.iter().filter_map(finding).collect()
}

pub struct Boundary<'a> {
    scene: &'a Scene<'a>,
    zones: zones::Zones<'a>,
}

impl<'a> Boundary<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        Self { scene, zones: zones::Zones::new(scene) }
    }

    /// The rule that decides on `effect`.
    pub fn rule_for(&self, effect: &Effect) -> Rule {
        if self.scene.bindings().is_empty() {
            return Rule::NoClaim;
        }
        let rule = self.zones.rule_at(&effect.path);
        rule.allows().then(|| protected::check(self.scene, effect)).flatten().unwrap_or(rule)
    }
}
