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
pub use reply::Reply;
use syntaur_core::hosts::Host;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::ops::claims::Start;
use syntaur_core::store::sessions::journal;
use syntaur_core::store::usage;
use syntaur_core::sys::env::Env;

use self::payload::Payload;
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
    /// A message is complete, and the host says what it used.
    Spent(usage::Message),
    Other,
}

#[derive(Debug)]
pub struct Tool {
    pub name: String,
    /// The id of the call, which is the same before and after it.
    pub id: Option<String>,
    pub action: Action,
    pub output_bytes: usize,
    pub has_failed: bool,
    /// The lines of a command's output that may tell of a refused write.
    pub refusals: Vec<String>,
}

fn filled(text: Option<&String>) -> Option<&str> {
    text.map(String::as_str).filter(|text| !text.is_empty())
}

/// What the hook has to know of one host. The defaults are the ways of Claude Code, which the
/// others have copied in most things.
trait Protocol {
    /// Translates the event's name into Claude Code's.
    fn event_name<'p>(&self, payload: &'p Payload) -> &'p str {
        &payload.hook_event_name
    }

    /// Finds the folder in which the session was started.
    fn start_dir(&self, env: &Env, payload: &Payload) -> Option<PathBuf>;

    /// Finds the folder in which the call runs.
    fn cwd(&self, env: &Env, payload: &Payload) -> Option<PathBuf> {
        folder(env, payload.cwd.as_ref())
    }

    /// Reads a tool's input. A shell tool that has a working directory of its own changes `cwd`.
    fn action(
        &self,
        env: &Env,
        cwd: &mut PathBuf,
        tool: &str,
        payload: &Payload,
    ) -> Result<Action, String>;

    /// Whether the call shows what a command in the background has printed.
    fn shows_background_output(&self, _tool: &str, _: &Payload) -> bool {
        false
    }

    /// Whether `path` is one of the plan or memory files that the host has its agent write.
    fn is_own_file(&self, context: &CallContext, path: &Path) -> bool;

    /// Lists the host's own folders in which the agent's programs work.
    fn scratch_folders(&self, _: &CallContext) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether text in the reply to this event reaches the model, other than as a denial's reason.
    fn passes_context(&self, _: &Event) -> bool {
        true
    }

    /// Words the reply, or returns `None` to print nothing. `decision` is `ask` or `deny`, if there
    /// is one.
    fn render(&self, call: &Call, decision: Option<&str>, reply: &Reply) -> Option<String> {
        reply::in_usual_form(call, decision, reply)
    }

    /// Denies a call whose payload could not be read.
    fn render_denial(&self, reason: &str) -> String {
        reply::usual_denial(reason)
    }
}

fn protocol(host: Host) -> &'static dyn Protocol {
    match host {
        Host::Claude => &claude::Claude,
        Host::Codex => &codex::Codex,
        Host::Cursor => &cursor::Cursor,
        Host::OpenCode => &opencode::OpenCode,
    }
}

fn folder(env: &Env, text: Option<&String>) -> Option<PathBuf> {
    filled(text).map(|dir| env.cwd.join(dir))
}

pub fn read(host: Host, env: &Env, bytes: &[u8]) -> Result<Call, String> {
    let text = payload::without_half_pairs(bytes.to_str_lossy());
    let payload = Payload::parse(&text)?;
    // Cursor runs Claude Code's plugins too, with payloads of its own.
    let host = if payload.cursor_version.is_some() { Host::Cursor } else { host };
    let name = protocol(host).event_name(&payload);
    let mut origin = origin(host, env, &payload);
    let event = match name {
        "PreToolUse" => Event::BeforeTool(tool(env, &mut origin, &payload, false)?),
        "PostToolUse" => Event::AfterTool(tool(env, &mut origin, &payload, false)?),
        "PostToolUseFailure" => Event::AfterTool(tool(env, &mut origin, &payload, true)?),
        "SessionStart" => Event::SessionStart(match payload.source.as_deref() {
            Some("resume") => Start::Resume,
            Some("clear") => Start::Clear,
            Some("fork") => Start::Fork,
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
        "Notification"
            if payload.notification_type.as_deref().is_none_or(claude::means_waiting) =>
        {
            Event::Waiting(
                filled(payload.message.as_ref()).unwrap_or("It needs your attention").into(),
            )
        }
        "PermissionRequest" => Event::Waiting("It needs your permission".into()),
        "Stop" | "SubagentStop" => Event::TurnEnd,
        "Usage" => Event::Spent(payload.usage()?),
        _ => Event::Other,
    };
    Ok(Call { origin, name: name.to_owned(), event })
}

fn origin(host: Host, env: &Env, payload: &Payload) -> Origin {
    let session_id =
        filled(payload.conversation_id.as_ref()).or(filled(payload.session_id.as_ref()));
    let cwd = protocol(host).cwd(env, payload);
    let transcript = payload.agent_transcript_path.as_ref().or(payload.transcript_path.as_ref());
    Origin {
        session_id: session_id.map(str::to_owned),
        start_dir: protocol(host).start_dir(env, payload),
        scratch_dir: payload.scratchpad_dir.as_deref().map(PathBuf::from),
        transcript: folder(env, transcript),
        subagent: payload.agent_id.clone(),
        forked_from: payload.forked_from.clone().unwrap_or_default(),
        ..Origin::new(host, cwd.unwrap_or_else(|| env.cwd.clone()))
    }
}

fn tool(
    env: &Env,
    origin: &mut Origin,
    payload: &Payload,
    has_failed: bool,
) -> Result<Tool, String> {
    let name = payload.tool_name.as_deref().unwrap_or_default();
    let action = protocol(origin.host).action(env, &mut origin.cwd, name, payload);
    Ok(Tool {
        name: name.to_owned(),
        id: filled(payload.tool_use_id.as_ref()).map(str::to_owned),
        refusals: payload
            .tool_response
            .or(payload.error)
            .filter(|_| {
                matches!(action, Ok(Action::Shell(_)))
                    || protocol(origin.host).shows_background_output(name, payload)
            })
            .map(|output| crate::fence::refusals::lines_in(output.get()))
            .unwrap_or_default(),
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
    origin.scratch_dir.as_deref().is_some_and(|dir| is_in_narrow_folder(context, path, dir))
        || protocol(origin.host).is_own_file(context, path)
}

pub fn scratch_folders(context: &CallContext) -> Vec<PathBuf> {
    protocol(context.origin.host).scratch_folders(context)
}

pub fn passes_context(call: &Call) -> bool {
    protocol(call.origin.host).passes_context(&call.event)
}

/// `format` is the host that the hook was installed for.
pub fn render(format: Host, call: &Call, reply: &Reply) -> Option<String> {
    let decision = match reply.verdict {
        Verdict::Pass | Verdict::Warn => None,
        Verdict::Ask if call.origin.host.profile().can_ask => Some("ask"),
        Verdict::Ask | Verdict::Deny => Some("deny"),
    };
    protocol(format).render(call, decision, reply)
}

pub fn render_denial(format: Host, reason: &str) -> String {
    protocol(format).render_denial(reason)
}

/// Whether `path` is in `dir`, which comes from a setting or a variable. A `dir` that holds the
/// home folder does not count, since that would open everything.
pub fn is_in_narrow_folder(context: &CallContext, path: &Path, dir: &Path) -> bool {
    let resolved = dir.is_absolute().then(|| context.resolve(dir));
    resolved.is_some_and(|dir| {
        path.starts_with(&dir) && !context.resolve(&context.env.home).starts_with(&dir)
    })
}
