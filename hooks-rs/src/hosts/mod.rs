//! The hosts: their payloads, tool names, ways of reading a path, and replies.

mod claude;
mod codex;
mod cursor;
mod inputs;
mod opencode;
mod payload;
mod reply;

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
pub use claude::WORKTREES as CLAUDE_WORKTREES;
pub use reply::{Reply, render, render_denial};
use syntaur_core::hosts::Host;
use syntaur_core::ops::claims::Start;
use syntaur_core::store::sessions::journal;
use syntaur_core::sys::env::Env;

use self::payload::{Payload, Text};
use crate::context::{CallContext, Origin};
use crate::effects::Action;

/// One payload, with nothing of its host's format left in it.
#[derive(Debug)]
pub struct Call {
    pub origin: Origin,
    /// The event's name in Claude Code, which the journal uses for every host.
    pub name: String,
    pub event: Event,
}

#[derive(Debug)]
pub enum Event {
    SessionStart(Start),
    SessionEnd {
        cleared: bool,
    },
    /// The user has sent a message.
    Prompt,
    SubagentStart,
    BeforeCompaction,
    BeforeTool(Tool),
    AfterTool(Tool),
    /// The host is waiting for the user, and says why.
    Waiting(String),
    TurnEnd,
    Other,
}

#[derive(Debug)]
pub struct Tool {
    pub name: String,
    /// The same before and after the call.
    pub id: Option<String>,
    pub action: Action,
    pub output_bytes: usize,
    pub has_failed: bool,
}

fn filled(text: Option<&Text>) -> Option<&str> {
    text.map(|text| &**text).filter(|text| !text.is_empty())
}

pub fn read(host: Host, env: &Env, bytes: &[u8]) -> Result<Call, String> {
    let text = bytes.to_str_lossy();
    let payload = Payload::parse(&text)?;
    // Cursor runs Claude Code's plugins too, with payloads of its own.
    let host = if payload.cursor_version.is_some() { Host::Cursor } else { host };
    let name =
        if host == Host::Cursor { cursor::event_name(&payload) } else { &payload.hook_event_name };
    let mut origin = origin(host, env, &payload);
    let event = match name {
        "PreToolUse" => Event::BeforeTool(tool(env, &mut origin, &payload, false)?),
        "PostToolUse" => Event::AfterTool(tool(env, &mut origin, &payload, false)?),
        "PostToolUseFailure" => Event::AfterTool(tool(env, &mut origin, &payload, true)?),
        "SessionStart" => Event::SessionStart(match payload.source.as_deref() {
            Some("resume") => Start::Resume,
            Some("clear") => Start::Clear,
            Some("compact") => Start::Compact,
            _ => Start::Fresh,
        }),
        "SessionEnd" => Event::SessionEnd { cleared: payload.reason.as_deref() == Some("clear") },
        // Claude Code delivers the end of a background task as if the user had typed it.
        journal::PROMPT if !payload.prompt.as_deref().is_some_and(claude::is_automatic) => {
            Event::Prompt
        }
        "SubagentStart" => Event::SubagentStart,
        "PreCompact" => Event::BeforeCompaction,
        "Notification" if payload.notification_type.as_deref() != Some("auth_success") => {
            Event::Waiting(
                filled(payload.message.as_ref()).unwrap_or("It needs your attention").into(),
            )
        }
        "PermissionRequest" => Event::Waiting("It needs your permission".into()),
        "Stop" | "SubagentStop" => Event::TurnEnd,
        _ => Event::Other,
    };
    Ok(Call { origin, name: name.to_owned(), event })
}

fn origin(host: Host, env: &Env, payload: &Payload) -> Origin {
    let dir = |text: Option<&Text>| filled(text).map(|dir| env.cwd.join(dir));
    let start_dir = match host {
        Host::Claude => env.path("CLAUDE_PROJECT_DIR"),
        // `cwd` follows a call's `workdir`, but the hook itself runs where the session does.
        Host::Codex => dir(payload.workspace_cwd.as_ref()).or_else(|| Some(env.cwd.clone())),
        Host::Cursor => dir(payload.workspace_roots.iter().flatten().next())
            .or_else(|| env.path("CURSOR_PROJECT_DIR")),
        Host::OpenCode => dir(payload.cwd.as_ref()),
    };
    let session_id =
        filled(payload.conversation_id.as_ref()).or(filled(payload.session_id.as_ref()));
    let cwd = dir(payload.cwd.as_ref()).or(start_dir.clone().filter(|_| host == Host::Cursor));
    Origin {
        session_id: session_id.map(str::to_owned),
        start_dir,
        scratch_dir: payload.scratchpad_dir.as_deref().map(PathBuf::from),
        transcript: dir(payload
            .agent_transcript_path
            .as_ref()
            .or(payload.transcript_path.as_ref())),
        subagent: payload.agent_id.as_deref().map(str::to_owned),
        ..Origin::new(host, cwd.unwrap_or_else(|| env.cwd.clone()))
    }
}

/// A shell tool's own working directory becomes the call's.
fn tool(
    env: &Env,
    origin: &mut Origin,
    payload: &Payload,
    has_failed: bool,
) -> Result<Tool, String> {
    let name = payload.tool_name.as_deref().unwrap_or_default();
    let action = match origin.host {
        Host::Claude => claude::action(env, &origin.cwd, name, payload),
        Host::Codex => codex::action(name, payload),
        Host::Cursor => cursor::action(env, &mut origin.cwd, name, payload),
        Host::OpenCode => opencode::action(&mut origin.cwd, name, payload),
    };
    Ok(Tool {
        name: name.to_owned(),
        id: filled(payload.tool_use_id.as_ref()).map(str::to_owned),
        action: action?,
        output_bytes: payload
            .tool_response
            .or(payload.error)
            .map_or(0, |output| output.get().len()),
        has_failed,
    })
}

/// Whether `path` is one of the plan, memory or scratch files that the host has its agent write.
pub fn is_own_file(context: &CallContext, path: &Path) -> bool {
    let origin = context.origin;
    let config = origin.host.config_dir(context.env);
    let is_in = |dir: &Path| is_in_narrow_folder(context, path, dir);
    origin.scratch_dir.as_deref().is_some_and(is_in)
        || match origin.host {
            Host::Claude => claude::is_own_file(context, &config, path),
            Host::Codex => is_in(&config.join("memories")),
            Host::Cursor => is_in(&config.join("plans")),
            Host::OpenCode => is_in(&context.env.home.join(".local/share/opencode/plans")),
        }
}

/// For folders that come from settings or variables: one that holds the home would open everything.
pub fn is_in_narrow_folder(context: &CallContext, path: &Path, dir: &Path) -> bool {
    let resolved = dir.is_absolute().then(|| context.resolve(dir));
    resolved.is_some_and(|dir| {
        path.starts_with(&dir) && !context.resolve(&context.env.home).starts_with(&dir)
    })
}
