//! Before and after a tool call.

use std::path::Path;
use std::time::Duration;

use syntaur_core::derived;
use syntaur_core::files::Patience;
use syntaur_core::sessions::journal::{self, Entry};
use syntaur_core::store::Store;

use crate::effects::Effects;
use crate::guards::Judgement;
use crate::hosts::{Reply, Tool};
use crate::isolate;
use crate::scene::Scene;

const REBUILD_PATIENCE: Patience = Patience::UpTo(Duration::from_secs(2));

pub fn before(scene: &Scene, tool: &Tool, entry: &mut Entry) -> Reply {
    let effects = effects_of(scene, tool, entry);
    let judgement = Judgement::of(scene, &effects);
    entry.verdict = Some(judgement.verdict());
    entry.rules = journal::bounded(
        judgement.findings.iter().map(|found| format!("{}/{}", found.guard, found.rule)),
    );
    Reply { verdict: judgement.verdict(), text: judgement.message(), ..Reply::default() }
}

pub fn after(scene: &Scene, tool: &Tool, entry: &mut Entry) -> Reply {
    let effects = effects_of(scene, tool, entry);
    let edited: Vec<&Path> = effects.files.iter().map(|effect| effect.path.as_path()).collect();
    let problems = isolate::attempt(scene.state, "derived files", || follow_edits(scene, &edited));
    Reply { text: problems.unwrap_or_default().join("\n"), ..Reply::default() }
}

fn effects_of(scene: &Scene, tool: &Tool, entry: &mut Entry) -> Effects {
    let effects = isolate::survive(scene.state, "effects", || Effects::of(scene, &tool.action));
    let effects = effects.unwrap_or_else(|| Effects { unchecked: true, ..Effects::default() });
    entry.tool = Some(journal::clip(&tool.name));
    entry.paths =
        journal::bounded(effects.files.iter().map(|effect| effect.path.to_string_lossy()));
    entry.unchecked = effects.unchecked;
    if !effects.files.is_empty() {
        let claims = scene.bindings().iter().filter_map(|binding| binding.assignment.as_ref().ok());
        entry.claims = journal::bounded(claims.map(ToString::to_string));
    }
    effects
}

/// Keeps the derived files true after a direct edit. Returns what the edit left unreadable.
fn follow_edits(scene: &Scene, edited: &[&Path]) -> syntaur_core::Result<Vec<String>> {
    // Only markdown and folders matter, which spares most calls the reading of config.md.
    let may_matter =
        |path: &&Path| path.extension().is_none_or(|kind| kind.eq_ignore_ascii_case("md"));
    if !edited.iter().any(may_matter) {
        return Ok(Vec::new());
    }
    let claimed = scene.bindings().iter().filter_map(|binding| binding.assignment.as_ref().ok());
    let mut folders = claimed.map(|dir| dir.mission.parent.as_path());
    let folder = folders.find(|folder| edited.iter().any(|path| path.starts_with(folder)));
    let mut store = Store::open(scene.env, folder)?;
    store.patience = REBUILD_PATIENCE;
    derived::follow_edits(&store, edited)?;

    let mut problems = Vec::new();
    for warning in store.take_warnings() {
        match &warning {
            syntaur_core::Error::Malformed { path, .. } if edited.contains(&path.as_path()) => {
                problems.push(format!(
                    "Syntaur cannot read what you wrote: {warning}. Correct it now."
                ));
            }
            syntaur_core::Error::Io { .. } => {
                scene.state.record_failure("derived files", &warning.to_string());
            }
            _ => {}
        }
    }
    Ok(problems)
}
