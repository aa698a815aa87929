//! Cursor's events and tools. Its reference leaves the file tools' input open, so every shape that
//! has been reported is accepted.

use std::path::{Path, PathBuf};

use serde_json::json;
use syntaur_core::hosts::Host;
use syntaur_core::store::claims::Locator;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths::{self, Resolver};

use super::inputs::{FileInput, ShellInput};
use super::payload::Payload;
use super::{Call, Event, Protocol, Reply, Tool, folder, is_in_narrow_folder};
use crate::effects::Action;
use crate::effects::patch::Dialect;
use crate::hosts::CallContext;

pub struct Cursor;

impl Protocol for Cursor {
    fn event_name<'p>(&self, payload: &'p Payload) -> &'p str {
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

    /// Of a window's several roots, the one that is under a claim is the session's.
    fn start_dir(&self, env: &Env, payload: &Payload) -> Option<PathBuf> {
        let roots = roots(env, payload);
        let (state, resolver) = (StateDir::new(env), Resolver::default());
        let locator = Locator { env, state: &state, resolver: &resolver };
        let is_claimed = |root: &&PathBuf| !locator.bindings(None, &[root]).is_empty();
        let claimed = (roots.len() > 1).then(|| roots.iter().find(is_claimed)).flatten();
        claimed.or(roots.first()).cloned()
    }

    fn cwd(&self, env: &Env, payload: &Payload) -> Option<PathBuf> {
        folder(env, payload.cwd.as_ref()).or_else(|| roots(env, payload).into_iter().next())
    }

    fn action(
        &self,
        env: &Env,
        cwd: &mut PathBuf,
        tool: &str,
        payload: &Payload,
    ) -> Result<Action, String> {
        let absolute = |path: &Path| cwd.join(paths::expand_home(path, &env.home));
        if let Some(command) = &payload.command {
            return Ok(Action::Shell(command.clone()));
        }
        let file = payload.take_file_input();
        match tool {
            "Write" | "Edit" | "StrReplace" | "MultiEdit" => file?.write(absolute),
            "Delete" => file?.remove(absolute),
            "ApplyPatch" => {
                let input = payload.input::<serde_json::Value>()?;
                // The patch is one of the input's fields, or the input itself.
                let fields = input.as_object().into_iter().flat_map(|fields| fields.values());
                let mut texts = fields.chain([&input]).filter_map(serde_json::Value::as_str);
                match texts.find(|text| text.contains("*** Begin Patch")) {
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

    fn is_own_file(&self, context: &CallContext, path: &Path) -> bool {
        let config = Host::Cursor.config_dir(context.env);
        let is_canvas = || {
            let inside = path.strip_prefix(context.resolve(&config.join("projects")));
            inside.is_ok_and(|inside| inside.iter().nth(1).is_some_and(|name| name == "canvases"))
        };
        is_in_narrow_folder(context, path, &config.join("plans")) || is_canvas()
    }

    fn passes_context(&self, event: &Event) -> bool {
        matches!(event, Event::SessionStart(_) | Event::AfterTool(Tool { has_failed: false, .. }))
    }

    /// Cursor may take empty output for a failure, so there always is some.
    fn render(&self, call: &Call, decision: Option<&str>, reply: &Reply) -> Option<String> {
        let output = match (&call.event, decision) {
            (Event::Prompt, _) => json!({"continue": true}),
            _ if reply.text.is_empty() => json!({}),
            (_, Some(decision)) => decided(decision, &reply.text),
            (_, None) => json!({"additional_context": reply.text}),
        };
        Some(output.to_string())
    }

    fn render_denial(&self, reason: &str) -> String {
        decided("deny", reason).to_string()
    }
}

fn roots(env: &Env, payload: &Payload) -> Vec<PathBuf> {
    let listed = payload.workspace_roots.iter().flatten();
    let roots: Vec<_> = listed.filter_map(|root| folder(env, Some(root))).collect();
    if roots.is_empty() { env.path("CURSOR_PROJECT_DIR").into_iter().collect() } else { roots }
}

fn decided(decision: &str, reason: &str) -> serde_json::Value {
    json!({"permission": decision, "user_message": reason, "agent_message": reason})
}
