//! OpenCode's tools. Our plugin there sends their arguments in Claude Code's envelope.

use std::path::PathBuf;

use super::inputs::{FileInput, ShellInput};
use super::payload::Payload;
use crate::effects::Action;
use crate::effects::patch::Dialect;

pub fn action(cwd: &mut PathBuf, tool: &str, payload: &Payload) -> Result<Action, String> {
    match tool {
        // To OpenCode, `~` is a name like any other.
        "write" | "edit" | "multiedit" => {
            payload.input::<FileInput>()?.write(|path| cwd.join(path))
        }
        "apply_patch" | "patch" => {
            Ok(Action::Patch(payload.input::<ShellInput>()?.text()?, Dialect::OpenCode))
        }
        "bash" => payload.input::<ShellInput>()?.run_in(cwd),
        _ => Ok(Action::Nothing),
    }
}
