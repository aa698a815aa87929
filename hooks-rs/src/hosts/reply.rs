//! The smallest output that a host accepts. Hosts drop a whole reply over one `null` or unknown
//! key, and an `allow` would skip the user's own permission prompt.

use serde_json::{Map, Value, json};
use syntaur_core::env::Host;
use syntaur_core::sessions::journal::Verdict;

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
        add_line(&mut self.notice, text);
    }
}

fn add_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}

/// The others take `ask` for no answer, and run the tool.
pub fn can_ask(host: Host) -> bool {
    host == Host::Claude
}

/// `format` is the host that the hook was installed for.
pub fn render(format: Host, call: &Call, reply: &Reply) -> Option<String> {
    let decision = match reply.verdict {
        Verdict::Pass | Verdict::Warn => None,
        Verdict::Ask if can_ask(call.origin.host) => Some("ask"),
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
            Some(decision) => {
                json!({"hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": text})
            }
            None => json!({"hookEventName": event, "additionalContext": text}),
        };
        output.insert("hookSpecificOutput".into(), specific);
    }
    if !reply.notice.is_empty() {
        output.insert("systemMessage".into(), reply.notice.clone().into());
    }
    (!output.is_empty()).then(|| Value::Object(output).to_string())
}

/// It may take empty output for a failure.
fn for_cursor(event: &Event, decision: Option<&str>, reply: &Reply) -> Value {
    match (event, decision) {
        _ if reply.text.is_empty() => json!({}),
        (_, Some(decision)) => {
            json!({"permission": decision, "user_message": reply.text, "agent_message": reply.text})
        }
        (Event::BeforeTool(_), None) => json!({"agent_message": reply.text}),
        (_, None) => json!({"additional_context": reply.text}),
    }
}
