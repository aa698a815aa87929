//! The journal: a line per hook call, which is also the session's heartbeat.
//!
//! It holds verdicts, program names and paths; never command text, file contents or the
//! environment. Two files of about 512 KiB each are kept per session.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{IoContext, Optional, Result};
use crate::model::verdict::Verdict;
use crate::store::names::clip;
use crate::store::sessions::Session;
use crate::store::state::StateDir;
use crate::sys::time::Timestamp;
use crate::sys::{files, platform};

const ROTATE_AT_BYTES: u64 = 512 << 10;
/// The start of the event's name in the entry of a call that has run, whether or not it failed.
pub const AFTER_TOOL: &str = "PostToolUse";
/// The event of the entry that marks a message from the user.
pub const PROMPT: &str = "UserPromptSubmit";
/// How many names each list of an entry holds at most.
pub const MAX_NAMES: usize = 64;
const RECENT_BYTES: u64 = 8 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub at: Timestamp,
    pub event: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The host's id for the call, where its second half has to find the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// The subagent that made the call, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The `guard/rule` of each finding.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    /// The key of each objection that the host put to the user.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asked: Vec<String>,
    /// The `mission/slug` of each claim that bound the call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The paths that the call was denied for, which may be only some of those that it names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<String>,
    /// Why the command runs outside the fence, if it does under a claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfenced: Option<String>,
    /// Part of the call could not be worked out, and passed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unchecked: bool,
}

impl Entry {
    pub fn new(event: &str) -> Self {
        Self { at: Timestamp::now(), event: clip(event), ..Self::default() }
    }
}

/// Collects names for an [`Entry`], without repeats and cut to a bounded size.
pub fn bounded<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Vec<String> {
    let mut kept = Vec::new();
    for name in names.into_iter().map(|name| clip(name.as_ref())) {
        if kept.len() == MAX_NAMES {
            break;
        } else if !kept.contains(&name) {
            kept.push(name);
        }
    }
    kept
}

impl Session {
    /// Returns the journal's older file, and then its current one.
    pub fn journal_files(&self) -> [PathBuf; 2] {
        let current = self.dir.join("journal.jsonl");
        [rotated(&current), current]
    }

    /// Appends an entry, and returns whether it is the journal's first. Without a store, nothing
    /// happens.
    pub fn journal(&self, entry: &Entry) -> Result<bool> {
        let [_, current] = self.journal_files();
        if let Some(was_empty) = append(&current, entry).optional()? {
            return Ok(was_empty);
        }
        let created = self.state.ensure(&self.dir).and_then(|()| append(&current, entry));
        Ok(created.optional()?.is_some())
    }

    /// Finds the entry of `call`, if it is among the latest.
    pub fn recent_entry(&self, call: &str) -> Option<Entry> {
        let [_, current] = self.journal_files();
        let find = |bytes: u64| {
            let tail = read_tail(&current, bytes)?;
            let at = memchr::memmem::rfind(&tail, format!("\"call\":\"{call}\"").as_bytes())?;
            let start = tail[..at].iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            serde_json::from_slice(tail[start..].split(|byte| *byte == b'\n').next()?).ok()
        };
        [RECENT_BYTES, 16 * RECENT_BYTES].into_iter().find_map(find)
    }

    /// Lists the calls that have begun since their agents' last results, latest first. If none of
    /// them runs outside the fence, it may list none.
    pub fn calls_under_way(&self) -> Vec<Entry> {
        let [_, current] = self.journal_files();
        let tail = read_tail(&current, RECENT_BYTES).unwrap_or_default();
        if !String::from_utf8_lossy(&tail).contains("\"unfenced\"") {
            return Vec::new();
        }
        let (mut calls, mut answered) = (Vec::new(), Vec::new());
        for line in tail.rsplit(|byte| *byte == b'\n') {
            let Ok(entry) = serde_json::from_slice::<Entry>(line) else { continue };
            if entry.event.starts_with(AFTER_TOOL) || entry.event == PROMPT {
                answered.push(entry.agent);
            } else if entry.call.is_some() && !answered.contains(&entry.agent) {
                calls.push(entry);
            }
        }
        calls
    }

    /// Lists the entries of tool calls from `since` on, and one before, oldest first.
    pub fn tool_calls_since(&self, since: Timestamp) -> Vec<Entry> {
        let mut calls = Vec::new();
        self.read_back(|line| {
            let call =
                serde_json::from_str::<Entry>(line).ok().filter(|entry| entry.tool.is_some());
            let goes_on = call.as_ref().is_none_or(|call| call.at >= since);
            calls.extend(call);
            goes_on
        });
        calls.reverse();
        calls
    }

    /// Hands `visit` the lines, latest first, for as long as it returns true.
    pub(crate) fn read_back(&self, mut visit: impl FnMut(&str) -> bool) {
        for file in self.journal_files().iter().rev() {
            for line in files::read(file).unwrap_or_default().lines().rev() {
                if !visit(line) {
                    return;
                }
            }
        }
    }

    pub fn read_journal(&self) -> Vec<Entry> {
        self.journal_files().iter().flat_map(|file| read_lines(file)).collect()
    }
}

/// Something that went wrong inside the hook, where nobody was watching.
#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub at: Timestamp,
    pub step: String,
    pub cause: String,
}

impl StateDir {
    pub fn failures_file(&self) -> PathBuf {
        self.path("failures.jsonl")
    }

    /// Logs a failure. If that fails too, there is nowhere left to report it.
    pub fn record_failure(&self, step: &str, cause: &str) {
        let cause = clip(&crate::format::secrets::redacted(cause));
        let failure = Failure { at: Timestamp::now(), step: step.to_owned(), cause };
        let file = self.failures_file();
        let _ = self.ensure(file.parent().unwrap_or(&file)).and_then(|()| append(&file, &failure));
    }
}

fn read_tail(path: &Path, bytes: u64) -> Option<Vec<u8>> {
    let mut file = platform::open_without_blocking(path).ok()?;
    let length = file.metadata().ok()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(bytes))).ok()?;
    let mut tail = vec![0; usize::try_from(bytes.min(length)).ok()?];
    file.read_exact(&mut tail).ok().map(|()| tail)
}

fn rotated(path: &Path) -> PathBuf {
    path.with_extension("1.jsonl")
}

/// Appends a line in a single write, so that lines from parallel hooks do not mix. Returns whether
/// the file was empty.
fn append(path: &Path, line: &impl Serialize) -> Result<bool> {
    let append = || -> io::Result<bool> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        let mut file = platform::open_private_log(path)?;
        let is_full = |metadata: fs::Metadata| metadata.len() >= ROTATE_AT_BYTES;
        let length = file.metadata()?.len();
        // Of several hooks that find it full, the first rotates; the others then see a new file.
        if length >= ROTATE_AT_BYTES
            && file.try_lock().is_ok()
            && fs::metadata(path).is_ok_and(is_full)
        {
            fs::rename(path, rotated(path))?;
            file = platform::open_private_log(path)?;
        }
        file.write_all(&bytes).map(|()| length == 0)
    };
    append().cannot("write", path)
}

/// Reads a file of JSON lines. A line that a full disk cut short is passed over.
pub fn read_lines<T: serde::de::DeserializeOwned>(path: &Path) -> Vec<T> {
    let text = files::read(path).unwrap_or_default();
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}
