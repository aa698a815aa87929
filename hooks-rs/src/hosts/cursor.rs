//! Cursor's events and tools. Its reference leaves the file tools' input open, so every shape that
//! has been reported is accepted.

use std::path::{Path, PathBuf};

use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths;

use super::inputs::{FileInput, ShellInput};
use super::payload::Payload;
use crate::effects::Action;
use crate::effects::patch::Dialect;

/// Claude Code's name for the event.
pub fn event_name<'p>(payload: &'p Payload) -> &'p str {
    match &*payload.hook_event_name {
        "preToolUse" | "beforeShellExecution" => "PreToolUse",
        "postToolUse" => "PostToolUse",
        "postToolUseFailure" => "PostToolUseFailure",
        "sessionStart" => "SessionStart",
        "sessionEnd" => "SessionEnd",
        "beforeSubmitPrompt" => "UserPromptSubmit",
        "stop" => "Stop",
        other => other,
    }
}

pub fn action(
    env: &Env,
    cwd: &mut PathBuf,
    tool: &str,
    payload: &Payload,
) -> Result<Action, String> {
    let absolute = |path: &Path| cwd.join(paths::expand_home(path, &env.home));
    if let Some(command) = &payload.command {
        return Ok(Action::Shell(command.to_string()));
    }
    let file = payload.input::<FileInput>();
    match tool {
        "Write" | "Edit" | "StrReplace" | "MultiEdit" => file?.write(absolute),
        "Delete" => file?.remove(absolute),
        "ApplyPatch" => {
            let input = payload.input::<serde_json::Value>()?;
            let mut texts =
                input.as_object().into_iter().flat_map(|fields| fields.values()).chain([&input]);
            match texts
                .find_map(|text| text.as_str().filter(|text| text.contains("*** Begin Patch")))
            {
                Some(patch) => Ok(Action::Patch(patch.to_owned(), Dialect::Codex)),
                None => file?.write(absolute),
            }
        }
        "" if file.as_ref().is_ok_and(FileInput::has_text) => file?.write(absolute),
        "Shell" | "Bash" => payload.input::<ShellInput>()?.run_in(cwd),
        "" => Ok(payload
            .input()
            .and_then(|input: ShellInput| input.run_in(cwd))
            .unwrap_or(Action::Nothing)),
        _ => Ok(Action::Nothing),
    }
}
