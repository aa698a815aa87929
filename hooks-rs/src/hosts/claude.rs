//! Claude Code's tools and its own folders.

use std::path::{Path, PathBuf};

use syntaur_core::env::Env;
use syntaur_core::{paths, settings};

use super::inputs::{FileInput, ShellInput};
use super::is_in_narrow_folder;
use super::payload::{Payload, Text};
use crate::effects::{Action, Question};
use crate::scene::Scene;

#[derive(serde::Deserialize)]
struct Questions {
    questions: Vec<Question>,
}

#[derive(serde::Deserialize)]
struct Plan {
    plan: Text,
}

pub fn action(env: &Env, cwd: &Path, tool: &str, payload: &Payload) -> Result<Action, String> {
    // Monitor can also watch a socket, with no command.
    let command = || Ok::<_, String>(payload.input::<ShellInput>()?.command.unwrap_or_default().0);
    Ok(match tool {
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => payload
            .input::<FileInput>()?
            .write(|path| cwd.join(paths::expand_home(path, &env.home)))?,
        "Bash" | "Monitor" => Action::Shell(command()?),
        "PowerShell" => Action::PowerShell(command()?),
        "AskUserQuestion" => {
            payload.input().map_or(Action::Nothing, |input: Questions| Action::Ask(input.questions))
        }
        "ExitPlanMode" => {
            let approved = payload
                .tool_response
                .and_then(|response| serde_json::from_str(response.get()).ok());
            approved
                .or_else(|| payload.input().ok())
                .map_or(Action::Nothing, |approved: Plan| Action::Plan(approved.plan.0))
        }
        _ => Action::Nothing,
    })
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
