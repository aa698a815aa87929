//! The lines of Claude Code's and Codex's transcripts that count tokens.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::Tokens;
use crate::time::Timestamp;
use crate::{files, names, platform};

/// Claude Code writes a message once for each of its blocks, close together.
const REMEMBERED_MESSAGES: usize = 64;
/// Stands for an older Codex's running total, which is counted like one ever-growing message.
const RUNNING_TOTAL: &str = "total";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    offset: u64,
    /// The time of the latest line that counted.
    latest: Timestamp,
    /// `fingerprint input output read write`, as far as each message has been counted.
    counted: VecDeque<String>,
    /// Codex lists each response here. Its running total, which a fork inherits, is then of no use.
    is_itemised: bool,
    /// It starts with a copy of another session's messages, whose sum it inherits.
    is_fork: bool,
    /// Claude Code's own sum for the session, subagents included, as of its last exit.
    pub reported: Tokens,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    timestamp: Option<Timestamp>,
    session_id: Option<String>,
    /// Where a copied message was first sent.
    request_session_id: Option<String>,
    message: Option<Message>,
    payload: Option<Payload>,
    model_usage: Option<BTreeMap<String, Counts>>,
}

impl Line {
    fn is_copy_in(&self, session_id: &str) -> bool {
        self.request_session_id.iter().chain(&self.session_id).any(|id| id != session_id)
    }
}

#[derive(Deserialize)]
struct Message {
    id: String,
    usage: Counts,
}

#[derive(Deserialize)]
struct Payload {
    info: Option<Info>,
    response_id: Option<String>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Info {
    total_token_usage: Counts,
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

impl From<Counts> for Tokens {
    fn from(counts: Counts) -> Self {
        let (cached, written) = (counts.cached.unwrap_or(0), counts.written.unwrap_or(0));
        Self {
            input: counts.input.unwrap_or(0).saturating_sub(cached).saturating_sub(written),
            output: counts.output.unwrap_or(0),
            cache_read: counts.cache_read.unwrap_or(cached),
            cache_write: counts.cache_write.unwrap_or(written),
        }
    }
}

/// Claude Code keeps its subagents' transcripts in a folder beside the session's.
pub fn with_subagents(path: &Path) -> Vec<PathBuf> {
    let dir = path.with_extension("").join("subagents");
    let beside = files::names_in(&dir).unwrap_or_default().into_iter().map(|name| dir.join(name));
    beside
        .chain([path.to_owned()])
        .filter(|path| path.extension().is_some_and(|kind| kind == "jsonl"))
        .collect()
}

impl Cursor {
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// What has been spent since, and when. A line that is still being written is left for later.
    pub fn advance(&mut self, path: &Path, session_id: &str) -> Vec<(Timestamp, Tokens)> {
        let length = path
            .metadata()
            .ok()
            .filter(std::fs::Metadata::is_file)
            .map_or(self.offset, |found| found.len());
        // A file that has shrunk was rewritten, and its old lines are told by their time.
        let counted_until = if length < self.offset {
            self.offset = 0;
            self.latest
        } else {
            Timestamp::MIN
        };
        let mut spent = Vec::new();
        let file =
            (length > self.offset).then(|| platform::open_without_blocking(path).ok()).flatten();
        let Some(mut file) = file else { return spent };
        if file.seek(SeekFrom::Start(self.offset)).is_err() {
            return spent;
        }
        let (mut reader, mut bytes, signs) = (
            BufReader::with_capacity(64 << 10, file),
            Vec::new(),
            ["usage\":", "\"modelUsage\":"].map(memmem::Finder::new),
        );
        while reader.read_until(b'\n', &mut bytes).is_ok() && bytes.ends_with(b"\n") {
            self.offset += bytes.len() as u64;
            let found = signs.iter().find_map(|sign| sign.find(&bytes));
            let line = found.and_then(|_| serde_json::from_slice::<Line>(&bytes).ok());
            let is_copy = line.as_ref().is_some_and(|line| line.is_copy_in(session_id));
            self.is_fork |= is_copy;
            let line = line.filter(|_| !is_copy);
            spent.extend(
                line.and_then(|line| self.count(line)).filter(|(at, _)| *at > counted_until),
            );
            bytes.clear();
        }
        spent
    }

    fn count(&mut self, line: Line) -> Option<(Timestamp, Tokens)> {
        if let Some(models) = line.model_usage.filter(|_| !self.is_fork) {
            self.reported = Tokens::default();
            for counts in models.into_values() {
                self.reported += counts.into();
            }
            return None;
        }
        let (id, tokens): (_, Tokens) = match (line.message, line.payload) {
            (Some(message), _) => (names::fingerprint(message.id.as_bytes()), message.usage.into()),
            (_, Some(Payload { response_id: Some(id), usage: Some(usage), .. })) => {
                self.is_itemised = true;
                (names::fingerprint(id.as_bytes()), usage.into())
            }
            _ if self.is_itemised => return None,
            (_, payload) => (RUNNING_TOTAL.to_owned(), payload?.info?.total_token_usage.into()),
        };
        let earlier = self
            .counted
            .iter()
            .rposition(|counted| counted.starts_with(&id))
            .and_then(|at| self.counted.remove(at));
        let mut numbers = earlier
            .iter()
            .flat_map(|counted| counted.split(' ').skip(1))
            .map(|number| number.parse().unwrap_or(0));
        let mut next = || numbers.next().unwrap_or(0);
        let earlier =
            Tokens { input: next(), output: next(), cache_read: next(), cache_write: next() };
        // A running total that has fallen has started again.
        let earlier = if id == RUNNING_TOTAL && tokens.total() < earlier.total() {
            Tokens::default()
        } else {
            earlier
        };
        let Tokens { input, output, cache_read, cache_write } = tokens.with(earlier, u64::max);
        self.counted.push_back(format!("{id} {input} {output} {cache_read} {cache_write}"));
        self.counted.drain(..self.counted.len().saturating_sub(REMEMBERED_MESSAGES));
        let at = line.timestamp.unwrap_or_else(Timestamp::now);
        self.latest = self.latest.max(at);
        Some((at, tokens.with(earlier, u64::saturating_sub))).filter(|(_, new)| new.total() > 0)
    }
}
