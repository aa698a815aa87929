//! What the installing commands share: the embedded plugins, their lock and their report.

use include_dir::include_dir;
use syntaur_core::Result;
use syntaur_core::sys::files::Lock;
use syntaur_install::{Assets, Outcome, Setup, path_problem};

use crate::App;
use crate::app::LOCK_WAIT;
use crate::output::{BOLD, Text, confirm};

static ASSETS: Assets = Assets {
    claude: include_dir!("$CARGO_MANIFEST_DIR/plugin-claude"),
    codex: include_dir!("$CARGO_MANIFEST_DIR/plugin-codex"),
    skills: include_dir!("$CARGO_MANIFEST_DIR/skills"),
    references: include_dir!("$CARGO_MANIFEST_DIR/references"),
};

pub fn setup(app: &App) -> Result<Setup<'_>> {
    Ok(Setup { store: app.store()?, assets: &ASSETS, confirm: |question| confirm(question, true) })
}

pub fn lock(app: &App) -> Result<Option<Lock>> {
    syntaur_install::lock(&app.env, LOCK_WAIT)
}

/// Says what was done, and ends with what is left for the user.
pub fn report(app: &App, outcomes: &[Outcome], dry_run: bool, more_steps: Vec<String>) {
    let mut left: Vec<String> =
        outcomes.iter().flat_map(|outcome| outcome.next_steps.clone()).collect();
    left.extend(path_problem(&app.env).into_iter().chain(more_steps));
    let data = serde_json::json!({"dryRun": dry_run, "hosts": outcomes, "nextSteps": left});
    app.out.report(&data, || {
        let mut text = Text::default();
        for outcome in outcomes {
            let summary = if outcome.changes.is_empty() {
                format!(": up to date in {}; nothing was changed.", outcome.path.display())
            } else if dry_run {
                ": installing would:".to_owned()
            } else {
                ": installed. These steps were taken:".to_owned()
            };
            text.push(BOLD, outcome.host.title()).line(&summary);
            text.indented(&outcome.changes.join("\n"));
        }
        list_next_steps(&mut text, &left);
        text
    });
}

pub fn list_next_steps(text: &mut Text, steps: &[String]) {
    if !steps.is_empty() {
        text.heading("Left for you");
    }
    for step in steps {
        text.line(&format!("  - {step}"));
    }
}
