//! Codex's tools.

use super::inputs::ShellInput;
use super::payload::Payload;
use crate::effects::Action;
use crate::effects::patch::Dialect;

pub fn action(tool: &str, payload: &Payload) -> Result<Action, String> {
    let command = || payload.input::<ShellInput>()?.text();
    Ok(match tool {
        // Its paths are another machine's, and cannot be resolved here.
        _ if payload.tool_target_is_remote == Some(true) => Action::Opaque,
        "apply_patch" => Action::Patch(command()?, Dialect::Codex),
        "Bash" => Action::Shell(command()?),
        _ => Action::Nothing,
    })
}
