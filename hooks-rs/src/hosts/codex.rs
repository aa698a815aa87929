//! Codex's tools.

use std::path::Path;

use syntaur_core::hosts::Host;
use syntaur_core::sys::env::Env;

use super::inputs::ShellInput;
use super::payload::Payload;
use super::reply::in_usual_form;
use super::{Call, Event, Protocol, Reply, folder, is_in_narrow_folder};
use crate::effects::Action;
use crate::effects::patch::Dialect;
use crate::hosts::{CallContext, PathBuf};

pub struct Codex;

impl Protocol for Codex {
    /// `cwd` follows a call's `workdir`, but the hook itself runs where the session does.
    fn start_dir(&self, env: &Env, payload: &Payload) -> Option<PathBuf> {
        folder(env, payload.workspace_cwd.as_ref()).or_else(|| Some(env.cwd.clone()))
    }

    fn action(
        &self,
        _: &Env,
        _: &mut PathBuf,
        tool: &str,
        payload: &Payload,
    ) -> Result<Action, String> {
        let command = || payload.input::<ShellInput>()?.text();
        Ok(match tool {
            // Its paths are another machine's, and cannot be resolved here.
            _ if payload.tool_target_is_remote == Some(true) => Action::Opaque,
            "apply_patch" => Action::Patch(command()?, Dialect::Codex),
            "Bash" => Action::Shell(command()?),
            _ => Action::Nothing,
        })
    }

    fn is_own_file(&self, context: &CallContext, path: &Path) -> bool {
        is_in_narrow_folder(context, path, &Host::Codex.config_dir(context.env).join("memories"))
    }

    /// Codex has no channel to its summariser, and rejects plain text.
    fn render(&self, call: &Call, decision: Option<&str>, reply: &Reply) -> Option<String> {
        in_usual_form(call, decision, reply)
            .filter(|_| !matches!(call.event, Event::BeforeCompaction))
    }
}
