//! Claude Code's tools and its own folders.

use std::path::{Path, PathBuf};

use syntaur_core::hosts::{Host, settings_file};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::paths;

use super::inputs::ShellInput;
use super::payload::Payload;
use super::{Protocol, is_in_narrow_folder};
use crate::context::CallContext;
use crate::effects::{Action, Change, Operation, Question};

#[derive(serde::Deserialize)]
struct Questions {
    questions: Vec<Question>,
}

#[derive(serde::Deserialize)]
struct Plan {
    plan: String,
}

#[derive(serde::Deserialize)]
struct Reading {
    file_path: String,
}

#[derive(Default, serde::Deserialize)]
struct Worktree {
    name: Option<String>,
    /// The path of a worktree that exists already.
    path: Option<String>,
}

pub const WORKTREES: &str = ".claude/worktrees";

pub struct Claude;

impl Protocol for Claude {
    fn start_dir(&self, env: &Env, _: &Payload) -> Option<PathBuf> {
        env.path("CLAUDE_PROJECT_DIR")
    }

    fn action(
        &self,
        env: &Env,
        cwd: &mut PathBuf,
        tool: &str,
        payload: &Payload,
    ) -> Result<Action, String> {
        // Monitor can also watch a socket, with no command.
        let command =
            || Ok::<_, String>(payload.input::<ShellInput>()?.command.unwrap_or_default());
        Ok(match tool {
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => payload
                .take_file_input()?
                .write(|path| cwd.join(paths::expand_home(path, &env.home)))?,
            "Bash" | "Monitor" => Action::Shell(command()?),
            "PowerShell" => Action::PowerShell(command()?),
            "AskUserQuestion" => payload
                .input()
                .map_or(Action::Nothing, |input: Questions| Action::Ask(input.questions)),
            "ExitPlanMode" => {
                let approved = payload
                    .tool_response
                    .and_then(|response| serde_json::from_str(response.get()).ok());
                approved
                    .or_else(|| payload.input().ok())
                    .map_or(Action::Nothing, |approved: Plan| Action::Plan(approved.plan))
            }
            "EnterWorktree" if payload.hook_event_name.starts_with("Pre") => {
                new_worktree(cwd, payload)
            }
            _ => Action::Nothing,
        })
    }

    fn shows_background_output(&self, tool: &str, payload: &Payload) -> bool {
        let is_of_a_task = |Reading { file_path }| {
            let path = Path::new(&file_path);
            path.extension().is_some_and(|it| it == "output")
                && path.parent().is_some_and(|dir| dir.ends_with("tasks"))
        };
        tool == "Read" && payload.input().is_ok_and(is_of_a_task)
    }

    fn is_own_file(&self, context: &CallContext, path: &Path) -> bool {
        let config = &Host::Claude.config_dir(context.env);
        let is_in = |dir: PathBuf| is_in_narrow_folder(context, path, &dir);
        // In a worktree the project's name is the main checkout's, so any project's memory passes.
        let is_memory_or_workflow = || {
            let inside = path.strip_prefix(context.resolve(&config.join("projects")));
            let below_project: PathBuf = inside.into_iter().flatten().skip(1).collect();
            let scripts = context
                .origin
                .session_id
                .as_ref()
                .map(|id| Path::new(id).join("workflows/scripts"));
            below_project.starts_with("memory")
                || scripts.is_some_and(|it| below_project.starts_with(it))
        };
        ["plans", "agent-memory"].map(|name| config.join(name)).into_iter().any(is_in)
            || is_memory_or_workflow()
            || self.scratch_folders(context).into_iter().any(is_in)
            || context.env.path("CLAUDE_CODE_TMPDIR").is_some_and(is_in)
            || configured_folders(context, config).any(is_in)
    }

    fn scratch_folders(&self, context: &CallContext) -> Vec<PathBuf> {
        let job = context.env.path("CLAUDE_JOB_DIR").map(|dir| dir.join("tmp"));
        job.into_iter().chain(subagents_worktree(context)).collect()
    }
}

/// An isolated subagent gets a worktree of the main checkout, and cannot leave it.
fn subagents_worktree(context: &CallContext) -> Option<PathBuf> {
    let is_for_a_subagent = |dir: &&Path| {
        dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"))
            && dir.parent().is_some_and(|it| it.ends_with(WORKTREES))
    };
    let dir = context.origin.cwd.ancestors().find(is_for_a_subagent)?;
    let repository = Checkout::at(dir)?;
    context
        .checkouts()
        .iter()
        .any(|own| own.repository() == repository.repository())
        .then(|| dir.to_owned())
}

/// Says whether a notification of this type means that the host is waiting for the user.
pub fn means_waiting(kind: &str) -> bool {
    !matches!(
        kind,
        "auth_success" | "elicitation_complete" | "elicitation_response" | "agent_completed"
    )
}

pub fn is_automatic(prompt: &str) -> bool {
    prompt.trim_start().starts_with("<task-notification>")
}

/// Treats a new worktree as a write, because the session would go on in it.
fn new_worktree(cwd: &Path, payload: &Payload) -> Action {
    let input: Worktree = payload.input().unwrap_or_default();
    let Some(git) = Checkout::containing(cwd).filter(|_| input.path.is_none()) else {
        return Action::Nothing;
    };
    let folder = git.repository().join(WORKTREES).join(input.name.as_deref().unwrap_or("new"));
    Action::File { readings: vec![folder], operation: Operation::Write(Change::Metadata) }
}

fn configured_folders(context: &CallContext, config: &Path) -> impl Iterator<Item = PathBuf> {
    let project = context.start_dir();
    let files = [
        config.join("settings.json"),
        project.join(".claude/settings.json"),
        project.join(".claude/settings.local.json"),
    ];
    let all = files.into_iter().filter_map(|file| settings_file::read(&file).ok());
    all.flat_map(move |settings| {
        let folder = move |key| {
            let named = Path::new(settings[key].as_str()?);
            Some(project.join(paths::expand_home(named, &context.env.home)))
        };
        ["plansDirectory", "autoMemoryDirectory"].into_iter().filter_map(folder)
    })
}
