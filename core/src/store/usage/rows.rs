//! The lines of Claude Code's and Codex's transcripts that count tokens.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::Tokens;
use crate::format::names;
use crate::sys::platform;
use crate::sys::time::Timestamp;

/// The name that stands for an older Codex's running total, which is counted like one ever-growing
/// message.
pub const RUNNING_TOTAL: &str = "total";

/// Hands `visit` each such line from `offset` on, and returns the offset after the last whole
/// line. A line that is still being written is left for later.
pub fn read(path: &Path, mut offset: u64, mut visit: impl FnMut(Row)) -> u64 {
    let Ok(mut file) = platform::open_without_blocking(path) else { return offset };
    if file.seek(SeekFrom::Start(offset)).is_err() {
        return offset;
    }
    let signs = ["usage\":", "\"modelUsage\":", "\"forked_from_id\":"].map(Finder::new);
    let mut reader = BufReader::with_capacity(64 << 10, file);
    let mut bytes = Vec::new();
    while reader.read_until(b'\n', &mut bytes).is_ok() && bytes.ends_with(b"\n") {
        offset += bytes.len() as u64;
        if signs.iter().any(|sign| sign.find(&bytes).is_some())
            && let Ok(row) = serde_json::from_slice(&bytes)
        {
            visit(row);
        }
        bytes.clear();
    }
    offset
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub timestamp: Option<Timestamp>,
    session_id: Option<String>,
    /// Where a copied message was first sent.
    request_session_id: Option<String>,
    message: Option<Message>,
    #[serde(default)]
    payload: Payload,
    model_usage: Option<BTreeMap<String, Counts>>,
}

/// What one message has used so far.
#[derive(PartialEq, Eq, Hash)]
pub struct Reading {
    pub message: String,
    pub tokens: Tokens,
}

impl Row {
    pub fn is_copy_in(&self, session_id: &str) -> bool {
        self.request_session_id.iter().chain(&self.session_id).any(|id| id != session_id)
    }

    /// Returns claude Code's own sum for the session, which it writes when it exits.
    pub fn reported_sum(&self) -> Option<Tokens> {
        let mut sum = Tokens::default();
        for counts in self.model_usage.as_ref()?.values() {
            sum += counts.into();
        }
        Some(sum)
    }

    /// Returns the Codex session that this one is a fork of.
    pub fn forked_from(&self) -> Option<&str> {
        self.payload.forked_from_id.as_deref()
    }

    /// Says whether it is one of the rows in which a newer Codex lists each response.
    pub fn is_itemised(&self) -> bool {
        self.payload.response_id.is_some() && self.payload.usage.is_some()
    }

    /// Returns what the latest response added to a running total.
    pub fn latest_step(&self) -> Option<Tokens> {
        self.payload.info.as_ref()?.last_token_usage.as_ref().map(Tokens::from)
    }

    pub fn reading(&self) -> Option<Reading> {
        let named = |id: &str| names::fingerprint(id.as_bytes());
        let (message, counts) = match (&self.message, &self.payload) {
            (Some(message), _) => (named(&message.id), &message.usage),
            (_, Payload { response_id: Some(id), usage: Some(usage), .. }) => (named(id), usage),
            (_, payload) => (RUNNING_TOTAL.to_owned(), &payload.info.as_ref()?.total_token_usage),
        };
        Some(Reading { message, tokens: counts.into() })
    }
}

#[derive(Deserialize)]
struct Message {
    id: String,
    usage: Counts,
}

#[derive(Default, Deserialize)]
struct Payload {
    forked_from_id: Option<String>,
    info: Option<Info>,
    response_id: Option<String>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Info {
    total_token_usage: Counts,
    last_token_usage: Option<Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(rename = "input_tokens", alias = "inputTokens")]
    input: Option<u64>,
    #[serde(rename = "output_tokens", alias = "outputTokens")]
    output: Option<u64>,
    #[serde(rename = "cache_read_input_tokens", alias = "cacheReadInputTokens")]
    cache_read: Option<u64>,
    #[serde(rename = "cache_creation_input_tokens", alias = "cacheCreationInputTokens")]
    cache_write: Option<u64>,
    /// Codex counts this and the next within `input`.
    #[serde(rename = "cached_input_tokens")]
    cached: Option<u64>,
    #[serde(rename = "cache_write_input_tokens")]
    written: Option<u64>,
}

impl From<&Counts> for Tokens {
    fn from(counts: &Counts) -> Self {
        let (cached, written) = (counts.cached.unwrap_or(0), counts.written.unwrap_or(0));
        Self {
            input: counts.input.unwrap_or(0).saturating_sub(cached).saturating_sub(written),
            output: counts.output.unwrap_or(0),
            cache_read: counts.cache_read.unwrap_or(cached),
            cache_write: counts.cache_write.unwrap_or(written),
        }
    }
}
