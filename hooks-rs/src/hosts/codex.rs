//! Codex's tools.

use serde::Deserialize;

use super::payload::{Payload, Text};
use crate::effects::Action;

#[derive(Deserialize)]
struct Input {
    command: Text,
}

pub fn action(tool: &str, payload: &Payload) -> Result<Action, String> {
    match tool {
        // Its paths are another machine's, and cannot be resolved here.
        _ if payload.tool_target_is_remote == Some(true) => Ok(Action::Opaque),
        "apply_patch" => Ok(Action::Patch(payload.input::<Input>()?.command.0)),
        "Bash" => Ok(Action::Opaque),
        _ => Ok(Action::Nothing),
    }
}
