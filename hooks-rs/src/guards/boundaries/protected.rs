//! Files that keep the boundary in force, and so are closed even where their folder is open.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use syntaur_core::env::Host;
use syntaur_core::{adapters, settings};

use super::Rule;
use crate::effects::Effect;
use crate::scene::Scene;

const PROJECT_SETTINGS: [&str; 5] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".cursor/hooks.json",
];
const USER_SETTINGS: [(Host, &str); 2] =
    [(Host::Claude, "settings.json"), (Host::Codex, "config.toml")];

/// The files that [`check`] looks after, relative to a project.
pub fn project_files() -> impl Iterator<Item = &'static str> {
    adapters::OWNED_FILES.into_iter().chain([adapters::AGENTS_FILE]).chain(PROJECT_SETTINGS)
}

pub fn check(scene: &Scene, effect: &Effect) -> Option<Rule> {
    let is = |file: &str| is_project_file(scene, effect, file);
    let is_user_settings = |(host, name): (Host, &str)| {
        effect.path.ends_with(name)
            && effect.path == scene.resolve(&host.config_dir(scene.env).join(name))
    };
    if adapters::OWNED_FILES.into_iter().any(is) {
        return Some(Rule::AdapterFile);
    }
    if is(adapters::AGENTS_FILE) {
        let texts = effect.texts()?;
        let block = adapters::block_in(&texts.before)?;
        return (!texts.after.contains(&texts.before[block])).then_some(Rule::AdapterFile);
    }
    if PROJECT_SETTINGS.into_iter().any(is) || USER_SETTINGS.into_iter().any(is_user_settings) {
        let texts = effect.texts()?;
        let [before, after] = [&*texts.before, &texts.after]
            .map(|text| Switches::of(&settings::parse(&effect.named, text).unwrap_or_default()));
        let is_weaker = !after.off.is_subset(&before.off) || !before.on.is_subset(&after.on);
        return is_weaker.then_some(Rule::HostSettings);
    }
    None
}

/// Whether the effect is on `file` in a folder whose settings this session reads. The same name
/// deeper in the tree is somebody's test fixture.
fn is_project_file(scene: &Scene, effect: &Effect, file: &str) -> bool {
    let file = Path::new(file);
    let project_of = |path: &Path| {
        let mut names = path.iter().rev();
        let matches = file
            .iter()
            .rev()
            .all(|wanted| names.next().is_some_and(|name| name.eq_ignore_ascii_case(wanted)));
        matches
            .then(|| path.ancestors().nth(file.iter().count()).map(|dir| scene.resolve(dir)))
            .flatten()
    };
    [&effect.path, &effect.named].into_iter().filter_map(|path| project_of(path)).any(|project| {
        let workspaces = scene.bindings().iter().map(|binding| binding.workspace.as_path());
        workspaces.chain([scene.start_dir()]).any(|dir| scene.resolve(dir).starts_with(&project))
    })
}

/// The settings that bear on our hooks, each by its place in the file.
#[derive(Debug, Default)]
struct Switches {
    on: BTreeSet<String>,
    off: BTreeSet<String>,
}

impl Switches {
    fn of(settings: &Value) -> Self {
        let mut switches = Self::default();
        if settings["disableAllHooks"] == true {
            switches.off.insert("disableAllHooks".to_owned());
        }
        let features = ["hooks", "codex_hooks", "plugins"].into_iter();
        switches
            .off
            .extend(features.filter(|name| settings["features"][name] == false).map(str::to_owned));
        let tables =
            [&settings["enabledPlugins"], &settings["plugins"], &settings["hooks"]["state"]];
        for (id, entry) in tables.into_iter().filter_map(Value::as_object).flatten() {
            if id.starts_with("syntaur@") {
                let is_off = *entry == false || entry["enabled"] == false;
                if is_off { &mut switches.off } else { &mut switches.on }.insert(id.clone());
            }
        }
        let events = settings["hooks"].as_object().into_iter().flatten();
        let ours = events.filter(|(_, handlers)| handlers.to_string().contains("syntaur-hook"));
        switches.on.extend(ours.map(|(event, _)| event.clone()));
        switches
    }
}
