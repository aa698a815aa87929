//! The smallest output that a host accepts. Hosts drop a whole reply over one `null` or unknown
//! key, and an `allow` would skip the user's own permission prompt.

use serde_json::{Map, Value, json};
use syntaur_core::model::verdict::Verdict;

use super::{Call, Event};

/// What the hook has to say, which by default is nothing.
#[derive(Debug, Default)]
pub struct Reply {
    pub verdict: Verdict,
    /// The text for the model: the reason for the verdict, or context.
    pub text: String,
    /// The text that only the user sees.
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

pub(super) fn in_usual_form(call: &Call, decision: Option<&str>, reply: &Reply) -> Option<String> {
    if matches!(call.event, Event::BeforeCompaction) {
        // Plain text goes to the summariser.
        return Some(reply.text.clone()).filter(|text| !text.is_empty());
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

pub(super) fn usual_denial(reason: &str) -> String {
    json!({"hookSpecificOutput": decided("deny", reason)}).to_string()
}

fn decided(decision: &str, reason: &str) -> Value {
    json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    })
}
