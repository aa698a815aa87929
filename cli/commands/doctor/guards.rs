//! Whether the two hooks.yaml files are in force.

use super::Report;
use crate::app::App;

pub fn check(app: &App, report: &mut Report) {
    let policy = app.policy();
    report.begin("Settings");
    for layer in [&*policy.user, &policy.project] {
        match &layer.error {
            Some(error) => report.error(error),
            None if layer.text.is_empty() => {}
            None => report.ok(format!("{} is read", layer.path.display())),
        }
    }
    if policy.is_withheld() {
        report.note(policy.distrust_notice());
    }
}
