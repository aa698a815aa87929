//! How far a transcript has been counted.

use std::collections::VecDeque;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Tokens;
use super::host_sum::HostSum;
use super::ledger::Item;
use super::replay::{Fork, Replay};
use super::rows::{self, RUNNING_TOTAL, Reading, Row};
use crate::sys::time::Timestamp;

/// Claude Code writes a message once for each of its blocks, close together.
const REMEMBERED_MESSAGES: usize = 64;
const REMEMBERED_AT_REST: usize = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    offset: u64,
    /// The time of the latest line that counted.
    latest: Timestamp,
    /// How far each recent message has been counted, as `fingerprint input output read write`.
    counted: VecDeque<String>,
    /// Whether Codex lists each response in this transcript. Its running total, which a fork
    /// inherits, is then of no use.
    is_itemised: bool,
    /// Whether the transcript starts with a copy of another session's messages, whose sum it
    /// inherits.
    is_fork: bool,
    /// This is set until a Codex fork has used a token of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    replaying: Option<Fork>,
    /// Claude Code's own sum for the session, subagents included, as of its last exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_sum: Option<HostSum>,
    /// The model that Codex named at the start of the turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    /// Whether Codex has last been set to its fast mode.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_fast: bool,
}

impl Cursor {
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn latest(&self) -> Timestamp {
        self.latest
    }

    pub fn is_behind(&self, path: &Path) -> bool {
        self.new_length(path).is_some()
    }

    fn new_length(&self, path: &Path) -> Option<u64> {
        let file = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some(file.len()).filter(|length| *length != self.offset)
    }

    /// Forgets the messages that a transcript which has fallen silent will not come back to.
    pub fn at_rest(mut self) -> Self {
        self.counted.drain(..self.counted.len().saturating_sub(REMEMBERED_AT_REST));
        self
    }

    /// Reads the lines that were added since the last call, and returns what they spent.
    pub fn advance(&mut self, path: &Path, session_id: &str) -> Vec<Item> {
        let Some(length) = self.new_length(path) else { return Vec::new() };
        // A file that has shrunk was rewritten, and its old lines are told by their time.
        let (start, counted_until) =
            if length < self.offset { (0, self.latest) } else { (self.offset, Timestamp::MIN) };
        let mut spent = Vec::new();
        let mut replay = None;
        self.offset = rows::read(path, start, |row| {
            let at = row.timestamp.unwrap_or_else(Timestamp::now);
            if row.is_copy_in(session_id) {
                self.is_fork = true;
            } else if let Some(sum) = row.host_sum().filter(|_| !self.is_fork) {
                self.host_sum = Some(sum);
            } else if let Some(model) = row.model_of_turn() {
                self.model = Some(model.to_owned());
            } else if let Some(is_fast) = row.sets_fast_mode() {
                self.is_fast = is_fast;
            } else if let Some(parent_id) = row.forked_from().filter(|_| self.counted.is_empty()) {
                // The parent's own first row is copied too, and may name a fork of its own.
                self.replaying.get_or_insert(Fork { parent_id: parent_id.to_owned(), at });
            } else if let Some(new) = self.own_use(&row, at, path, &mut replay)
                && new.total() > 0
                && at > counted_until
            {
                spent.push(row.item(at, new, self.model.as_deref(), self.is_fast));
            }
        });
        spent
    }

    fn own_use(
        &mut self,
        row: &Row,
        at: Timestamp,
        path: &Path,
        replay: &mut Option<Replay>,
    ) -> Option<Tokens> {
        self.is_itemised |= row.is_itemised();
        let reading =
            row.reading().filter(|it| !(self.is_itemised && it.message == RUNNING_TOTAL))?;
        let new = self.count(&reading);
        self.latest = self.latest.max(at);
        let Some(fork) = &self.replaying else { return Some(new) };
        if replay.get_or_insert_with(|| Replay::of(fork, path)).includes(&reading, at) {
            return None;
        }
        self.replaying = None;
        // A fork inherits the running total even if none of the rows behind it were copied.
        Some(row.latest_step().map_or(new, |step| new.with(step, u64::min)))
    }

    /// Returns how far the reading is above the last one of its message.
    fn count(&mut self, Reading { message, tokens }: &Reading) -> Tokens {
        let position = self.counted.iter().rposition(|counted| counted.starts_with(message));
        let earlier = position.and_then(|at| self.counted.remove(at)).unwrap_or_default();
        let mut numbers = earlier.split(' ').skip(1).map(|number| number.parse().unwrap_or(0));
        let mut next = || numbers.next().unwrap_or(0);
        let earlier =
            Tokens { input: next(), output: next(), cache_read: next(), cache_write: next() };
        let has_started_again = message == RUNNING_TOTAL && tokens.total() < earlier.total();
        let earlier = if has_started_again { Tokens::default() } else { earlier };
        let Tokens { input, output, cache_read, cache_write } = tokens.with(earlier, u64::max);
        self.counted.push_back(format!("{message} {input} {output} {cache_read} {cache_write}"));
        self.counted.drain(..self.counted.len().saturating_sub(REMEMBERED_MESSAGES));
        tokens.less(earlier)
    }
}
