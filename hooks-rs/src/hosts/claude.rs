//! Claude Code's tools and its own folders.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use syntaur_core::env::Env;
use syntaur_core::{paths, settings};

use super::is_in_narrow_folder;
use super::payload::{Payload, Text};
use crate::effects::{Action, Change, Replacement};
use crate::scene::Scene;

#[derive(Deserialize)]
struct FileInput {
    #[serde(alias = "notebook_path")]
    file_path: Text,
    content: Option<Text>,
    old_string: Option<Text>,
    new_string: Option<Text>,
    replace_all: Option<bool>,
    edits: Option<Vec<EditInput>>,
}

#[derive(Deserialize)]
struct EditInput {
    old_string: Option<Text>,
    new_string: Option<Text>,
    replace_all: Option<bool>,
}

impl EditInput {
    fn into_replacement(self) -> Option<Replacement> {
        Some(Replacement {
            old: self.old_string?.0,
            new: self.new_string?.0,
            all: self.replace_all == Some(true),
        })
    }
}

pub fn action(env: &Env, cwd: &Path, tool: &str, payload: &Payload) -> Result<Action, String> {
    match tool {
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            let FileInput { file_path, content, old_string, new_string, replace_all, edits } =
                payload.input()?;
            let edits =
                edits.unwrap_or_else(|| vec![EditInput { old_string, new_string, replace_all }]);
            let replacements: Option<_> =
                edits.into_iter().map(EditInput::into_replacement).collect();
            let change =
                content.map(|text| Change::Whole(text.0)).or(replacements.map(Change::Replace));
            let readings =
                readings(&cwd.join(paths::expand_home(Path::new(&*file_path), &env.home)));
            Ok(Action::File { readings, change: change.unwrap_or(Change::Unknown) })
        }
        "Bash" | "Monitor" | "PowerShell" => Ok(Action::Opaque),
        _ => Ok(Action::Nothing),
    }
}

/// The host folds `..` before it follows links. Should a path arrive unfolded, the system's
/// reading is possible too.
fn readings(path: &Path) -> Vec<PathBuf> {
    let mut readings = vec![path_clean::clean(path), path.to_owned()];
    readings.dedup();
    readings
}

pub fn is_own_file(scene: &Scene, config: &Path, path: &Path) -> bool {
    let is_in = |dir: PathBuf| is_in_narrow_folder(scene, path, &dir);
    // In a worktree the project's name is the main checkout's, so any project's memory passes.
    let is_memory = || {
        let inside = path.strip_prefix(scene.resolve(&config.join("projects")));
        inside.is_ok_and(|inside| inside.iter().nth(1).is_some_and(|name| name == "memory"))
    };
    ["plans", "agent-memory"].map(|name| config.join(name)).into_iter().any(is_in)
        || is_memory()
        || scene.env.path("CLAUDE_CODE_TMPDIR").is_some_and(is_in)
        || configured_folders(scene, config).any(is_in)
}

fn configured_folders(scene: &Scene, config: &Path) -> impl Iterator<Item = PathBuf> {
    let project = scene.start_dir();
    let files = [
        config.join("settings.json"),
        project.join(".claude/settings.json"),
        project.join(".claude/settings.local.json"),
    ];
    let all = files.into_iter().filter_map(|file| settings::read(&file).ok());
    all.flat_map(move |settings| {
        let folder = move |key| {
            Some(
                project
                    .join(paths::expand_home(Path::new(settings[key].as_str()?), &scene.env.home)),
            )
        };
        ["plansDirectory", "autoMemoryDirectory"].into_iter().filter_map(folder)
    })
}
