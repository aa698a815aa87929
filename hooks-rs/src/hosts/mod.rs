//! The hosts: their payloads, tool names, ways of reading a path, and replies.

mod claude;
mod codex;
mod payload;

use std::path::{Path, PathBuf};

use serde_json::{Map, json};
use syntaur_core::claims::Start;
use syntaur_core::env::{Env, Host};
use syntaur_core::sessions::journal::Verdict;

use crate::effects::Action;
use crate::scene::{Origin, Scene};

/// One payload, with nothing of its host's format left in it.
#[derive(Debug)]
pub struct Call {
    pub origin: Origin,
    /// The host's name for the event.
    pub name: String,
    pub event: Event,
}

#[derive(Debug)]
pub enum Event {
    SessionStart(Start),
    SessionEnd { cleared: bool },
    BeforeTool(Tool),
    AfterTool(Tool),
    Other,
}

#[derive(Debug)]
pub struct Tool {
    pub name: String,
    pub action: Action,
}

/// What the hook has to say. By default, nothing.
#[derive(Debug, Default)]
pub struct Reply {
    pub verdict: Verdict,
    /// For the model: the reason for the verdict, or context.
    pub text: String,
    /// For the user alone.
    pub notice: String,
}

pub fn read(host: Host, env: &Env, bytes: &[u8]) -> Result<Call, String> {
    let text = String::from_utf8_lossy(bytes);
    let payload = payload::Payload::parse(&text)?;
    let cwd = payload.cwd.as_deref().map_or_else(|| env.cwd.clone(), |cwd| env.cwd.join(cwd));
    let tool = || {
        let name = payload.tool_name.as_deref().unwrap_or_default().to_owned();
        let action = match host {
            Host::Claude => claude::action(env, &cwd, &name, &payload),
            _ => codex::action(&name, &payload),
        };
        action.map(|action| Tool { name, action })
    };
    let event = match &*payload.hook_event_name {
        "PreToolUse" => Event::BeforeTool(tool()?),
        "PostToolUse" | "PostToolUseFailure" => Event::AfterTool(tool()?),
        "SessionStart" => Event::SessionStart(match payload.source.as_deref() {
            Some("resume") => Start::Resume,
            Some("clear") => Start::Clear,
            Some("compact") => Start::Compact,
            _ => Start::Fresh,
        }),
        "SessionEnd" => Event::SessionEnd { cleared: payload.reason.as_deref() == Some("clear") },
        _ => Event::Other,
    };
    let origin = Origin {
        host,
        session_id: payload.session_id.as_deref().filter(|id| !id.is_empty()).map(str::to_owned),
        start_dir: match host {
            Host::Claude => env.path("CLAUDE_PROJECT_DIR"),
            // `cwd` follows a call's `workdir`, but the hook itself runs where the session does.
            _ => Some(
                payload
                    .workspace_cwd
                    .as_deref()
                    .map_or_else(|| env.cwd.clone(), |dir| env.cwd.join(dir)),
            ),
        },
        cwd,
        scratch_dir: payload.scratchpad_dir.as_deref().map(PathBuf::from),
    };
    Ok(Call { origin, name: payload.hook_event_name.to_string(), event })
}

/// The smallest output that the host accepts. Hosts drop a whole reply over one `null` or unknown
/// key, and an `allow` would skip the user's own permission prompt.
pub fn render(host: Host, event: &str, reply: &Reply) -> Option<String> {
    let mut output = Map::new();
    if !reply.text.is_empty() {
        let decision = |decision| json!({"hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reply.text});
        let specific = match reply.verdict {
            Verdict::Pass | Verdict::Warn => {
                json!({"hookEventName": event, "additionalContext": reply.text})
            }
            Verdict::Ask if can_ask(host) => decision("ask"),
            Verdict::Ask | Verdict::Deny => decision("deny"),
        };
        output.insert("hookSpecificOutput".into(), specific);
    }
    if !reply.notice.is_empty() {
        output.insert("systemMessage".into(), reply.notice.clone().into());
    }
    (!output.is_empty()).then(|| serde_json::Value::Object(output).to_string())
}

/// Codex takes `ask` for no answer, and runs the tool.
pub fn can_ask(host: Host) -> bool {
    host == Host::Claude
}

/// Whether `path` is one of the plan, memory or scratch files that the host has its agent write.
pub fn is_own_file(scene: &Scene, path: &Path) -> bool {
    let origin = scene.origin;
    let config = origin.host.config_dir(scene.env);
    let is_in = |dir: &Path| is_in_narrow_folder(scene, path, dir);
    origin.scratch_dir.as_deref().is_some_and(is_in)
        || match origin.host {
            Host::Claude => claude::is_own_file(scene, &config, path),
            _ => is_in(&config.join("memories")),
        }
}

/// For folders that come from settings or variables: one that holds the home would open everything.
pub fn is_in_narrow_folder(scene: &Scene, path: &Path, dir: &Path) -> bool {
    let resolved = dir.is_absolute().then(|| scene.resolve(dir));
    resolved.is_some_and(|dir| {
        path.starts_with(&dir) && !scene.resolve(&scene.env.home).starts_with(&dir)
    })
}
