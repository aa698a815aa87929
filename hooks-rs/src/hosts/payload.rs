//! The envelope that the hosts share, give or take a field. Unknown fields are passed over.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, IgnoredAny, MapAccess};
use serde_json::value::RawValue;
use syntaur_core::format::scan;

use super::inputs::FileInput;

/// The tools whose input is a file's text in every host that has them.
const FILE_TOOLS: [&str; 3] = ["Write", "Edit", "MultiEdit"];

#[derive(Default)]
pub struct Payload<'a> {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub cwd: Option<String>,
    pub workspace_cwd: Option<String>,
    pub scratchpad_dir: Option<String>,
    pub source: Option<String>,
    pub reason: Option<String>,
    pub prompt: Option<String>,
    pub tool_name: Option<String>,
    /// Its shape depends on the tool, and most tools are of no interest.
    tool_input: Option<&'a RawValue>,
    /// A file tool's input may be long, so it is read where it is met, and not a second time.
    file_input: Cell<Option<FileInput>>,
    pub tool_response: Option<&'a RawValue>,
    /// What Claude Code and Cursor send in place of a failed tool's response.
    pub error: Option<&'a RawValue>,
    pub tool_use_id: Option<String>,
    pub tool_target_is_remote: Option<bool>,
    pub transcript_path: Option<String>,
    pub agent_transcript_path: Option<String>,
    pub agent_id: Option<String>,
    pub notification_type: Option<String>,
    pub message: Option<String>,
    /// What a message used, from our plugin in OpenCode.
    usage: Option<&'a RawValue>,
    /// The sessions of which a new one may be a fork, from the same.
    pub forked_from: Option<Vec<String>>,

    pub cursor_version: Option<String>,
    pub conversation_id: Option<String>,
    pub workspace_roots: Option<Vec<String>>,
    pub command: Option<String>,
}

/// Reads the fields in their order, since how one is read depends on the `tool_name` before it.
impl<'a> de::Visitor<'a> for Payload<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut fields: M) -> Result<Self, M::Error> {
        let mut event = None;
        while let Some(key) = fields.next_key::<String>()? {
            match key.as_str() {
                "hook_event_name" => event = fields.next_value()?,
                "session_id" => self.session_id = fields.next_value()?,
                "cwd" => self.cwd = fields.next_value()?,
                "workspace_cwd" => self.workspace_cwd = fields.next_value()?,
                "scratchpad_dir" => self.scratchpad_dir = fields.next_value()?,
                "source" => self.source = fields.next_value()?,
                "reason" => self.reason = fields.next_value()?,
                "prompt" => self.prompt = fields.next_value()?,
                "tool_name" => self.tool_name = fields.next_value()?,
                "tool_input" if self.is_file_tool() => self.file_input.set(fields.next_value()?),
                "tool_input" => self.tool_input = fields.next_value()?,
                "tool_response" | "tool_output" => self.tool_response = fields.next_value()?,
                "error" | "error_message" => self.error = fields.next_value()?,
                "tool_use_id" => self.tool_use_id = fields.next_value()?,
                "tool_target_is_remote" => self.tool_target_is_remote = fields.next_value()?,
                "transcript_path" => self.transcript_path = fields.next_value()?,
                "agent_transcript_path" => self.agent_transcript_path = fields.next_value()?,
                "agent_id" => self.agent_id = fields.next_value()?,
                "notification_type" => self.notification_type = fields.next_value()?,
                "message" => self.message = fields.next_value()?,
                "usage" => self.usage = fields.next_value()?,
                "forked_from" => self.forked_from = fields.next_value()?,
                "cursor_version" => self.cursor_version = fields.next_value()?,
                "conversation_id" => self.conversation_id = fields.next_value()?,
                "workspace_roots" => self.workspace_roots = fields.next_value()?,
                "command" => self.command = fields.next_value()?,
                _ => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        self.hook_event_name = event.ok_or_else(|| de::Error::missing_field("hook_event_name"))?;
        Ok(self)
    }
}

impl<'a> Deserialize<'a> for Payload<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let text = text.trim_start_matches(syntaur_core::sys::files::BOM);
        serde_json::from_str(text).map_err(|error| describe("the payload", &error))
    }

    fn is_file_tool(&self) -> bool {
        let name = self.tool_name.as_deref().unwrap_or_default();
        FILE_TOOLS.iter().any(|tool| tool.eq_ignore_ascii_case(name))
    }

    pub fn input<T: DeserializeOwned>(&self) -> Result<T, String> {
        serde_json::from_str(self.tool_input.map_or("{}", RawValue::get))
            .map_err(|error| describe("the tool's input", &error))
    }

    /// Hands over the input of a tool that names a file. It can be taken once.
    pub fn take_file_input(&self) -> Result<FileInput, String> {
        self.file_input.take().map_or_else(|| self.input(), Ok)
    }

    pub fn usage<T: DeserializeOwned>(&self) -> Result<T, String> {
        serde_json::from_str(self.usage.map_or("{}", RawValue::get))
            .map_err(|error| describe("the message's usage", &error))
    }
}

/// The parser's own message can quote the payload, which must stay out of the store.
fn describe(what: &str, error: &serde_json::Error) -> String {
    let cause = match error.classify() {
        serde_json::error::Category::Eof => "it ends early",
        serde_json::error::Category::Data => "a field is missing or of the wrong type",
        _ => "it is not JSON",
    };
    format!("cannot read {what}: {cause} (line {}, column {})", error.line(), error.column())
}

/// A JavaScript host can send half of a surrogate pair, for which the parser would refuse the whole
/// call. This puts U+FFFD in its place, as the host does when it uses the text.
pub fn without_half_pairs(mut json: Cow<str>) -> Cow<str> {
    const ESCAPE_BYTES: usize = r"\uD800".len();
    let code_at = |at: usize| {
        let is_escaped =
            json.get(..at)?.bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 1;
        let digits =
            json.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u").filter(|_| !is_escaped)?;
        u16::from_str_radix(digits, 16).ok()
    };
    let is_high = |at| matches!(code_at(at), Some(0xD800..=0xDBFF));
    let is_low = |at| matches!(code_at(at), Some(0xDC00..=0xDFFF));
    let mut halves = scan::occurrences(&json, r"\u");
    halves.retain(|&at| {
        is_high(at) && !is_low(at + ESCAPE_BYTES)
            || is_low(at) && !at.checked_sub(ESCAPE_BYTES).is_some_and(is_high)
    });
    for at in halves {
        json.to_mut().replace_range(at..at + ESCAPE_BYTES, r"\uFFFD");
    }
    json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_tools_input_is_read_whether_its_name_comes_before_or_after() {
        let (name, input) = (r#""tool_name":"Write""#, r#""tool_input":{"content":"a\n"}"#);
        for fields in [[name, input], [input, name]] {
            let text = format!(r#"{{"hook_event_name":"PreToolUse",{}}}"#, fields.join(","));
            assert!(Payload::parse(&text).unwrap().take_file_input().unwrap().has_text());
        }
    }

    #[test]
    fn only_half_a_surrogate_pair_is_replaced() {
        for (sent, read) in [
            (r"\ud83d", "\u{fffd}"),
            (r"é\uDE00\ud83d\ude00\ud83dé", "é\u{fffd}😀\u{fffd}é"),
            (r"\\ud83d\ude00 \\\ud83d", "\\ud83d\u{fffd} \\\u{fffd}"),
            (r"\u00e9\\u", "é\\u"),
        ] {
            let json = without_half_pairs(format!("\"{sent}\"").into());
            assert_eq!(serde_json::from_str::<String>(&json).unwrap(), read);
        }
    }

    #[test]
    fn another_tools_input_may_have_any_shape() {
        let text =
            r#"{"hook_event_name":"x","tool_name":"mcp__a__write","tool_input":{"content":{}}}"#;
        assert_eq!(Payload::parse(text).unwrap().tool_name.as_deref(), Some("mcp__a__write"));
    }
}
