//! The lines of Claude Code's and Codex's transcripts that count tokens.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::Tokens;
use super::host_sum::{HostSum, ModelSum};
use super::ledger::Item;
use super::prices::FAST;
use crate::format::names;
use crate::sys::platform;
use crate::sys::time::Timestamp;

/// The name that stands for an older Codex's running total, which is counted like one ever-growing
/// message.
pub const RUNNING_TOTAL: &str = "total";

/// Every row of interest has one of these, so the others need not be parsed.
const SIGNS: [&str; 5] = [
    "usage\":",
    "\"modelUsage\":",
    "\"forked_from_id\":",
    "\"turn_context\"",
    "\"thread_settings\":",
];
/// No model writes this much in one message, so a longer line counts no tokens.
const MAX_LINE_BYTES: u64 = 8 << 20;

/// Hands `visit` each such line from `offset` on, and returns how far it got. A line that is still
/// being written is left for later, unless it is already too long to count.
pub fn read(path: &Path, mut offset: u64, mut visit: impl FnMut(Row)) -> u64 {
    let Ok(mut file) = platform::open_without_blocking(path) else { return offset };
    let mut previous = [b'\n'];
    if offset > 0
        && file
            .seek(SeekFrom::Start(offset - 1))
            .and_then(|_| file.read_exact(&mut previous))
            .is_err()
    {
        return offset;
    }
    let signs = SIGNS.map(Finder::new);
    let mut reader = BufReader::with_capacity(64 << 10, file);
    let mut is_within_line = previous != [b'\n'];
    let mut bytes = Vec::new();
    loop {
        if is_within_line {
            offset += reader.skip_until(b'\n').unwrap_or(0) as u64;
        }
        bytes.clear();
        let length = (&mut reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).unwrap_or(0);
        is_within_line = !bytes.ends_with(b"\n");
        if is_within_line && (length as u64) < MAX_LINE_BYTES {
            return offset;
        }
        offset += length as u64;
        if !is_within_line
            && signs.iter().any(|sign| sign.find(&bytes).is_some())
            && let Ok(row) = serde_json::from_slice(&bytes)
        {
            visit(row);
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    #[serde(rename = "type")]
    kind: Option<String>,
    pub timestamp: Option<Timestamp>,
    session_id: Option<String>,
    /// Where a copied message was first sent.
    request_session_id: Option<String>,
    message: Option<Message>,
    #[serde(default)]
    payload: Payload,
    model_usage: Option<BTreeMap<String, Counts>>,
    has_unknown_model_cost: Option<bool>,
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

    /// Returns Claude Code's own sum for the session, which it writes when it exits.
    pub fn host_sum(&self) -> Option<HostSum> {
        // For a model that it does not know, Claude Code guesses a price, and does not say which.
        let is_guess = self.has_unknown_model_cost == Some(true);
        let sums = self.model_usage.as_ref()?.iter().map(|(model, counts)| {
            let dollars = counts.dollars.filter(|_| !is_guess);
            (model.clone(), ModelSum { tokens: counts.into(), dollars })
        });
        Some(HostSum(sums.collect()))
    }

    /// Returns the model with which Codex starts a turn.
    pub fn model_of_turn(&self) -> Option<&str> {
        self.payload.model.as_deref().filter(|_| self.kind.as_deref() == Some("turn_context"))
    }

    /// Says whether Codex is in its fast mode, if this row sets that.
    pub fn sets_fast_mode(&self) -> Option<bool> {
        let tier = self.payload.thread_settings.as_ref()?.service_tier.as_deref();
        Some(matches!(tier, Some("priority" | "fast")))
    }

    /// Describes the `new` tokens of this row, with all that their price depends on. `model` and
    /// `is_fast` are what earlier rows have set.
    pub fn item(&self, at: Timestamp, new: Tokens, model: Option<&str>, is_fast: bool) -> Item {
        let (own_model, counts) = match &self.message {
            Some(message) => (&message.model, Some(&message.usage)),
            None => (&self.payload.model, self.payload.usage.as_ref()),
        };
        let is_fast = is_fast || counts.is_some_and(|it| it.speed.as_deref() == Some("fast"));
        let mode = if is_fast { FAST } else { "" };
        let model = own_model.as_deref().or(model).map(|model| format!("{model}{mode}"));
        let request = counts.map(Tokens::from).or(self.latest_step()).unwrap_or_default();
        let for_an_hour =
            counts.and_then(|it| it.cache_creation.as_ref()?.ephemeral_1h_input_tokens);
        Item {
            cache_write_1h: for_an_hour.unwrap_or(0).min(new.cache_write),
            ..Item::new(at, model.as_deref(), new).in_request(request)
        }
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
    model: Option<String>,
    usage: Counts,
}

#[derive(Default, Deserialize)]
struct Payload {
    forked_from_id: Option<String>,
    info: Option<Info>,
    model: Option<String>,
    response_id: Option<String>,
    thread_settings: Option<ThreadSettings>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct ThreadSettings {
    service_tier: Option<String>,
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
    cache_creation: Option<CacheCreation>,
    speed: Option<String>,
    #[serde(rename = "costUSD")]
    dollars: Option<f64>,
}

#[derive(Deserialize)]
struct CacheCreation {
    ephemeral_1h_input_tokens: Option<u64>,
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
