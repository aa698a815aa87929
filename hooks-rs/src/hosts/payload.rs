//! The envelope that the hosts share, give or take a field. Unknown fields are passed over.

use std::fmt;
use std::ops::Deref;

use bstr::ByteSlice;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};
use serde_json::value::RawValue;

#[derive(Debug, serde::Deserialize)]
pub struct Payload<'a> {
    pub hook_event_name: Text,
    pub session_id: Option<Text>,
    pub cwd: Option<Text>,
    pub workspace_cwd: Option<Text>,
    pub scratchpad_dir: Option<Text>,
    pub source: Option<Text>,
    pub reason: Option<Text>,
    pub prompt: Option<Text>,
    pub tool_name: Option<Text>,
    /// Its shape depends on the tool, and most tools are of no interest.
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow, alias = "tool_output")]
    pub tool_response: Option<&'a RawValue>,
    /// What Claude Code and Cursor send in place of a failed tool's response.
    #[serde(borrow, alias = "error_message")]
    pub error: Option<&'a RawValue>,
    pub tool_use_id: Option<Text>,
    pub tool_target_is_remote: Option<bool>,
    pub transcript_path: Option<Text>,
    pub agent_transcript_path: Option<Text>,
    pub agent_id: Option<Text>,
    pub notification_type: Option<Text>,
    pub message: Option<Text>,
    /// What a message used, from our plugin in OpenCode.
    #[serde(borrow)]
    usage: Option<&'a RawValue>,

    pub cursor_version: Option<Text>,
    pub conversation_id: Option<Text>,
    pub workspace_roots: Option<Vec<Text>>,
    pub command: Option<Text>,
}

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let text = text.trim_start_matches(syntaur_core::sys::files::BOM);
        serde_json::from_str(text).map_err(|error| describe("the payload", &error))
    }

    pub fn input<T: DeserializeOwned>(&self) -> Result<T, String> {
        serde_json::from_str(self.tool_input.map_or("{}", RawValue::get))
            .map_err(|error| describe("the tool's input", &error))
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

/// A JSON string. JavaScript hosts can send half a surrogate pair, which `String` would reject
/// and with it the whole call.
#[derive(Debug, Default)]
pub struct Text(pub String);

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Text;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(bytes.to_str_lossy().into_owned()))
            }
        }
        deserializer.deserialize_bytes(Visitor)
    }
}
