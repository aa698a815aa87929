//! OpenCode's tools, in versions 1 and 2. Our plugin there sends their arguments in Claude Code's
//! envelope.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths;

use super::inputs::ShellInput;
use super::payload::Payload;
use super::{Protocol, is_in_narrow_folder};
use crate::effects::patch::Dialect;
use crate::effects::{Action, Operation};
use crate::hosts::CallContext;

pub struct OpenCode;

#[derive(Deserialize)]
struct WorktreeInput {
    directory: String,
}

impl Protocol for OpenCode {
    fn start_dir(&self, env: &Env, payload: &Payload) -> Option<PathBuf> {
        self.cwd(env, payload)
    }

    /// To version 1, `~` is a name like any other. To version 2, it is the home.
    fn action(
        &self,
        env: &Env,
        cwd: &mut PathBuf,
        tool: &str,
        payload: &Payload,
    ) -> Result<Action, String> {
        let expanded = |path: &Path| cwd.join(paths::expand_home(path, &env.home));
        match tool {
            "write" | "edit" | "multiedit" => match payload.take_file_input()? {
                of_version_2 if of_version_2.has_plain_path() => of_version_2.write(expanded),
                of_version_1 => of_version_1.write(|path| cwd.join(path)),
            },
            "apply_patch" => {
                Ok(Action::Patch(payload.input::<ShellInput>()?.text()?, Dialect::OpenCode))
            }
            "patch" => {
                let text = payload.input::<ShellInput>()?.text()?;
                Ok(Action::Patch(with_literal_paths(&text, &env.home), Dialect::Codex))
            }
            "bash" => payload.input::<ShellInput>()?.run_in(cwd),
            "shell" => {
                let input = payload.input::<ShellInput>()?;
                if let Some(dir) = input.workdir.as_deref() {
                    *cwd = path_clean::clean(expanded(Path::new(dir)));
                }
                input.text().map(Action::Shell)
            }
            "opencode_worktree_remove" => {
                let WorktreeInput { directory } = payload.input()?;
                let readings = vec![path_clean::clean(expanded(Path::new(&*directory)))];
                Ok(Action::File { readings, operation: Operation::Remove })
            }
            _ => Ok(Action::Nothing),
        }
    }

    fn is_own_file(&self, context: &CallContext, path: &Path) -> bool {
        let mut plans = [".local/share/opencode/plans", ".opencode/plan"].into_iter();
        plans.any(|dir| is_in_narrow_folder(context, path, &context.env.home.join(dir)))
    }
}

/// Version 2 reads a patch as Codex does, except that it trims each path and expands its `~`.
fn with_literal_paths(text: &str, home: &Path) -> String {
    let rewrite = |line: &str| match line.split_once(": ") {
        Some((header, path)) if header.trim_start().starts_with("*** ") => {
            format!("{header}: {}\n", paths::expand_home(Path::new(path.trim()), home).display())
        }
        _ => format!("{line}\n"),
    };
    text.lines().map(rewrite).collect()
}
