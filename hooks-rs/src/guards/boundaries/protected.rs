//! Files that keep the boundary in force, and so are closed even where their folder is open.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use syntaur_core::hosts::{Host, adapter_files, settings_file};

use super::Rule;
use crate::context::CallContext;
use crate::effects::Effect;

/// Lists the files that [`check`] looks after, relative to a project.
pub fn project_files() -> impl Iterator<Item = &'static str> {
    adapter_files::OWNED_FILES
        .into_iter()
        .chain([adapter_files::AGENTS_FILE])
        .chain(project_settings())
}

fn project_settings() -> impl Iterator<Item = &'static str> {
    Host::ALL.into_iter().flat_map(|host| host.profile().project_settings).copied()
}

pub fn check(context: &CallContext, effect: &Effect) -> Option<Rule> {
    let is = |file: &str| is_project_file(context, effect, file);
    let is_user_settings = |host: Host| {
        host.profile().user_settings.is_some_and(|name| {
            effect.path.ends_with(name)
                && effect.path == context.resolve(&host.config_dir(context.env).join(name))
        })
    };
    if adapter_files::OWNED_FILES.into_iter().any(is) {
        return Some(Rule::AdapterFile);
    }
    if is(adapter_files::AGENTS_FILE) {
        let texts = effect.texts()?;
        let block = adapter_files::block_in(&texts.before)?;
        return (!texts.after.contains(&texts.before[block])).then_some(Rule::AdapterFile);
    }
    if project_settings().any(is) || Host::ALL.into_iter().any(is_user_settings) {
        let texts = effect.texts()?;
        let [before, after] = [&*texts.before, &texts.after].map(|text| {
            Switches::of(&settings_file::parse(&effect.named, text).unwrap_or_default())
        });
        let is_weaker = !after.off.is_subset(&before.off) || !before.on.is_subset(&after.on);
        return is_weaker.then_some(Rule::HostSettings);
    }
    None
}

/// Whether the effect is on `file` in a folder whose settings this session reads. The same name
/// deeper in the tree is somebody's test fixture.
fn is_project_file(context: &CallContext, effect: &Effect, file: &str) -> bool {
    let file = Path::new(file);
    let project_of = |path: &Path| {
        let mut names = path.iter().rev();
        for wanted in file.iter().rev() {
            if !names.next()?.eq_ignore_ascii_case(wanted) {
                return None;
            }
        }
        path.ancestors().nth(file.iter().count()).map(|dir| context.resolve(dir))
    };
    [&*effect.path, &effect.named].into_iter().filter_map(project_of).any(|project| {
        let workspaces = context.bindings().iter().map(|binding| &*binding.workspace);
        workspaces
            .chain([context.start_dir()])
            .any(|dir| context.resolve(dir).starts_with(&project))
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
        for name in ["hooks", "codex_hooks", "plugins"] {
            if settings["features"][name] == false {
                switches.off.insert(name.to_owned());
            }
        }
        let tables =
            [&settings["enabledPlugins"], &settings["plugins"], &settings["hooks"]["state"]];
        for (id, entry) in tables.into_iter().filter_map(Value::as_object).flatten() {
            if id.starts_with("syntaur@") {
                let is_off = *entry == false || entry["enabled"] == false;
                let side = if is_off { &mut switches.off } else { &mut switches.on };
                side.insert(id.clone());
            }
        }
        let events = settings["hooks"].as_object().into_iter().flatten();
        let ours = events.filter(|(_, handlers)| handlers.to_string().contains("syntaur-hook"));
        switches.on.extend(ours.map(|(event, _)| event.clone()));
        switches
    }
}
