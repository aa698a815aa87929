//! Trying an installed hook on a claim in a throwaway store. Nothing is written where it asks.

use std::path::Path;

use serde_json::{Value, json};
use syntaur_core::hosts::Host;
use syntaur_core::sys::files::NewFolder;
use syntaur_core::sys::paths;
use syntaur_core::sys::platform::Access;
use syntaur_core::sys::process::Program;

use super::TIME_TO_ANSWER;

const MISSION: &str = "store/missions/canary";
const SESSION: &str = "doctor";
pub const PASSED: &str = "the hook refuses a write out of bounds, and passes one in bounds";

/// Checks that a hook refuses a write out of bounds and passes one in bounds. `hook` gives the
/// command as the host would run it. The error says what the hook did instead.
pub fn try_hook(host: Host, hook: impl Fn() -> Program) -> Result<(), String> {
    let scratch = stage().map_err(|error| error.to_string())?;
    let root = paths::resolve(scratch.path());
    let project = root.join("project");
    let refuses = |target: &Path| {
        let hook = hook()
            .env("SYNTAUR_HOME", root.join("store"))
            // The user's own settings would send notifications about this denial.
            .env("XDG_CONFIG_HOME", root.join("config"))
            .env("CLAUDE_PROJECT_DIR", &project)
            .env("CURSOR_PROJECT_DIR", &project)
            .dir(&project)
            .input(payload(host, &project, target).to_string());
        let finished = hook.run(TIME_TO_ANSWER).map_err(|error| error.to_string())?;
        let reply: Value = serde_json::from_slice(&finished.stdout).unwrap_or_default();
        let decision = match host {
            Host::Cursor => &reply["permission"],
            Host::Claude | Host::Codex | Host::OpenCode => {
                &reply["hookSpecificOutput"]["permissionDecision"]
            }
        };
        Ok::<_, String>(decision == "deny")
    };
    if !refuses(&root.join(MISSION).join("mission.md"))? {
        return Err("it let a write out of bounds through".to_owned());
    } else if refuses(&project.join("file.txt"))? {
        return Err("it refused a write in bounds".to_owned());
    }
    Ok(())
}

/// Makes the throwaway store and project. The folder is never published, so it goes away by itself.
fn stage() -> syntaur_core::Result<NewFolder> {
    let folder = NewFolder::new(&std::env::temp_dir().join("syntaur-doctor"))?;
    let assignment = format!("{MISSION}/assignments/canary");
    let context = json!({"assignmentDir": format!("../{assignment}")}).to_string();
    for (name, text) in [
        (&*format!("{assignment}/assignment.md"), "---\nstatus: in_progress\n---\n"),
        ("project/.syntaur/context.json", &context),
    ] {
        folder.add(name, text.as_bytes(), Access::Private)?;
    }
    Ok(folder)
}

fn payload(host: Host, project: &Path, target: &Path) -> Value {
    let patch =
        format!("*** Begin Patch\n*** Add File: {}\n+text\n*** End Patch\n", target.display());
    let (tool, input) = match host {
        Host::Claude | Host::Cursor => ("Write", json!({"file_path": target, "content": "text"})),
        Host::Codex => ("apply_patch", json!({"command": patch})),
        Host::OpenCode => ("write", json!({"filePath": target, "content": "text"})),
    };
    let (event, session_key) = match host {
        Host::Claude | Host::Codex | Host::OpenCode => ("PreToolUse", "session_id"),
        Host::Cursor => ("preToolUse", "conversation_id"),
    };
    json!({
        "hook_event_name": event,
        session_key: SESSION,
        "cwd": project,
        "tool_name": tool,
        "tool_input": input,
    })
}
