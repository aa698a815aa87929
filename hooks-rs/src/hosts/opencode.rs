//! OpenCode's tools. Our plugin there sends their arguments in Claude Code's envelope.

use std::path::{Path, PathBuf};

use syntaur_core::sys::env::Env;

use super::inputs::{FileInput, ShellInput};
use super::payload::Payload;
use super::{Protocol, is_in_narrow_folder};
use crate::effects::Action;
use crate::effects::patch::Dialect;
use crate::hosts::CallContext;

pub struct OpenCode;

impl Protocol for OpenCode {
    fn start_dir(&self, env: &Env, payload: &Payload) -> Option<PathBuf> {
        self.cwd(env, payload)
    }

    fn action(
        &self,
        _: &Env,
        cwd: &mut PathBuf,
        tool: &str,
        payload: &Payload,
    ) -> Result<Action, String> {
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

    fn is_own_file(&self, context: &CallContext, path: &Path) -> bool {
        is_in_narrow_folder(context, path, &context.env.home.join(".local/share/opencode/plans"))
    }
}
