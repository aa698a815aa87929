//! The smallest output that a host accepts. Hosts drop a whole reply over one `null` or unknown
//! key, and an `allow` would skip the user's own permission prompt.

use serde_json::{Map, Value, json};
use syntaur_core::hosts::Host;
use syntaur_core::model::verdict::Verdict;

use super::{Call, Event};

/// What the hook has to say. By default, nothing.
#[derive(Debug, Default)]
pub struct Reply {
    pub verdict: Verdict,
    /// For the model: the reason for the verdict, or context.
    pub text: String,
    /// For the user alone.
    pub notice: String,
}

impl Reply {
    pub fn tell_model(&mut self, text: &str) {
        add_line(&mut self.text, text);
    }

    pub fn tell_user(&mut self, text: &str) {
        add_line(&mut self.notice, &syntaur_core::format::names::visible(text));
    }
}

fn add_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}

/// `format` is the host that the hook was installed for.
pub fn render(format: Host, call: &Call, reply: &Reply) -> Option<String> {
    let decision = match reply.verdict {
        Verdict::Pass | Verdict::Warn => None,
        Verdict::Ask if call.origin.host.profile().can_ask => Some("ask"),
        Verdict::Ask | Verdict::Deny => Some("deny"),
    };
    if format == Host::Cursor {
        return Some(for_cursor(&call.event, decision, reply).to_string());
    }
    if matches!(call.event, Event::BeforeCompaction) {
        // Plain text goes to the summariser. Codex has no such channel, and rejects it.
        return Some(reply.text.clone()).filter(|text| !text.is_empty() && format != Host::Codex);
    }
    let mut output = Map::new();
    if !reply.text.is_empty() {
        let (event, text) = (&call.name, &reply.text);
        let specific = match decision {
            Some(decision) => decided(decision, text),
            None => json!({"hookEventName": event, "additionalContext": text}),
        };
        output.insert("hookSpecificOutput".into(), specific);
    }
    if !reply.notice.is_empty() {
        output.insert("systemMessage".into(), reply.notice.clone().into());
    }
    (!output.is_empty()).then(|| Value::Object(output).to_string())
}

/// Denies a call whose payload could not be read.
pub fn render_denial(format: Host, reason: &str) -> String {
    match format {
        Host::Cursor => decided_for_cursor("deny", reason).to_string(),
        _ => json!({"hookSpecificOutput": decided("deny", reason)}).to_string(),
    }
}

fn decided(decision: &str, reason: &str) -> Value {
    json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason})
}

fn decided_for_cursor(decision: &str, reason: &str) -> Value {
    json!({"permission": decision, "user_message": reason, "agent_message": reason})
}

/// It may take empty output for a failure.
fn for_cursor(event: &Event, decision: Option<&str>, reply: &Reply) -> Value {
    match (event, decision) {
        (Event::Prompt, _) => json!({"continue": true}),
        _ if reply.text.is_empty() => json!({}),
        (_, Some(decision)) => decided_for_cursor(decision, &reply.text),
        (Event::BeforeTool(_), None) => json!({"agent_message": reply.text}),
        (_, None) => json!({"additional_context": reply.text}),
    }
}
