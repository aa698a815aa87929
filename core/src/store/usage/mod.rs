//! Token use, by session and by assignment, read from the hosts' transcripts a little at a time.

mod replay;
mod rows;
mod transcript;

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::transcript::Cursor;
use crate::error::{Optional, Result};
use crate::hosts::Host;
use crate::store::sessions::Session;
use crate::store::state::{FORMAT_VERSION, StateDir};
use crate::sys::files::{self, Batch, Lock, LockWait};
use crate::sys::time::{self, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tokens {
    /// The input tokens, not counting those that came from or went to the cache.
    #[serde(rename = "inputTokens")]
    pub input: u64,
    #[serde(rename = "outputTokens")]
    pub output: u64,
    #[serde(rename = "cacheReadTokens")]
    pub cache_read: u64,
    #[serde(rename = "cacheWriteTokens")]
    pub cache_write: u64,
}

impl Tokens {
    pub fn total(self) -> u64 {
        [self.output, self.cache_read, self.cache_write]
            .into_iter()
            .fold(self.input, u64::saturating_add)
    }

    pub fn less(self, other: Self) -> Self {
        self.with(other, u64::saturating_sub)
    }

    fn with(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            input: combine(self.input, other.input),
            output: combine(self.output, other.output),
            cache_read: combine(self.cache_read, other.cache_read),
            cache_write: combine(self.cache_write, other.cache_write),
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, more: Self) {
        *self = self.with(more, u64::saturating_add);
    }
}

/// One session's use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    version: u32,
    pub session_id: String,
    pub host: Option<Host>,
    pub updated: Timestamp,
    pub tokens: Tokens,
    /// Each assignment's share of the tokens, by its `mission/slug`.
    pub assignments: BTreeMap<String, Tokens>,
    transcripts: BTreeMap<PathBuf, Cursor>,
}

impl Usage {
    /// Counts what was added to the transcripts, and returns whether there was anything new.
    fn catch_up(&mut self, session: &Session, named: Option<&Path>) -> bool {
        for path in named.into_iter().flat_map(transcript::with_subagents) {
            self.follow(path);
        }
        let before: Vec<_> = self.transcripts.values().map(Cursor::offset).collect();
        let mut spent = Vec::new();
        for (path, cursor) in &mut self.transcripts {
            spent.extend(cursor.advance(path, session.id()));
        }
        spent.extend(self.unlisted(&spent));
        let earliest = spent.iter().map(|(at, _)| *at).min();
        let calls = earliest.map(|since| session.tool_calls_since(since)).unwrap_or_default();
        for (at, tokens) in spent {
            self.tokens += tokens;
            self.updated = self.updated.max(at);
            // A message belongs to the call that it made, or if it made none, to the one before.
            let next = calls.partition_point(|call| call.at < at);
            let claims = calls.get(next).or(calls.last()).map_or(&[][..], |call| &call.claims);
            // The claims share the tokens evenly, and the first ones get the remainder.
            let count = claims.len() as u64;
            for (index, claim) in (0..).zip(claims) {
                let share =
                    tokens.with(tokens, |all, _| all / count + u64::from(index < all % count));
                *self.assignments.entry(claim.clone()).or_default() += share;
            }
        }
        self.transcripts.values().map(Cursor::offset).ne(before)
    }

    /// Adds a transcript to those that are counted. Claude Code moves a transcript when its session
    /// enters a worktree; its name stays.
    fn follow(&mut self, path: PathBuf) {
        if self.transcripts.contains_key(&path) {
            return;
        }
        let name = transcript::lasting_name(&path);
        let known = self.transcripts.keys().find(|known| transcript::lasting_name(known) == name);
        let cursor = match known.cloned() {
            Some(known) if time::modified(&known) > time::modified(&path) => return,
            Some(known) => self.transcripts.remove(&known),
            None => None,
        };
        self.transcripts.insert(path, cursor.unwrap_or_default());
    }

    /// Returns the use that no message accounts for. Some requests, such as for a summary, leave no
    /// message and show only in the host's own sum.
    fn unlisted(&self, spent: &[(Timestamp, Tokens)]) -> Option<(Timestamp, Tokens)> {
        let sums = self.transcripts.values().map(|cursor| cursor.reported);
        let reported = sums.max_by_key(|sum| sum.total())?;
        let listed = spent.iter().map(|(_, tokens)| *tokens).chain([self.tokens]);
        let rest = listed.fold(reported, Tokens::less);
        let at = spent.iter().map(|(at, _)| *at).fold(self.updated, Timestamp::max);
        (rest.total() > 0).then_some((at, rest))
    }
}

fn file_of(session: &Session) -> PathBuf {
    session
        .state
        .path("usage")
        .join(session.dir.file_name().unwrap_or_default())
        .with_extension("json")
}

fn saved(session: &Session, host: Option<Host>) -> Usage {
    let blank = || Usage {
        version: FORMAT_VERSION,
        session_id: session.id().to_owned(),
        host,
        ..Usage::default()
    };
    files::read_json(&file_of(session)).unwrap_or_else(|_| blank())
}

/// Adds what is new in the session's transcripts, `transcript` among them, and saves the sum.
pub fn update(session: &Session, host: Host, transcript: Option<&Path>) -> Result<Usage> {
    let Some(_lock) =
        Lock::acquire(&session.dir, LockWait::UpTo(Duration::from_millis(300))).optional()?
    else {
        return Ok(Usage::default());
    };
    let mut usage = saved(session, Some(host));
    if usage.catch_up(session, transcript) {
        save(session, &usage)?;
    }
    Ok(usage)
}

/// Returns the session's use up to this moment, including what the hook has not counted yet. It
/// saves nothing.
pub fn of_session(session: &Session) -> Usage {
    let presence = session.presence();
    let mut usage = saved(session, presence.as_ref().and_then(|known| known.host));
    if let Some(presence) = presence {
        usage.catch_up(session, presence.transcript.as_deref());
    }
    usage
}

/// Lists every session that has used any tokens, oldest first.
pub fn all(state: &StateDir) -> Result<Vec<Usage>> {
    let dir = state.path("usage");
    let saved = files::names_in(&dir)?
        .into_iter()
        .filter_map(|name| files::read_json::<Usage>(&dir.join(name)).ok());
    let mut sessions: BTreeMap<_, _> =
        saved.map(|usage| (usage.session_id.clone(), usage)).collect();
    sessions.extend(
        state
            .presences()?
            .into_iter()
            .map(|known| (known.id.clone(), of_session(&state.session(&known.id)))),
    );
    let mut all: Vec<_> = sessions.into_values().filter(|usage| usage.tokens.total() > 0).collect();
    all.sort_by_key(|usage| usage.updated);
    Ok(all)
}

/// Returns the session's use for one assignment, as it was last saved.
pub fn spent_on(session: &Session, assignment: &str) -> Tokens {
    saved(session, None).assignments.get(assignment).copied().unwrap_or_default()
}

/// When a session is forgotten, its use is kept only if an assignment had a part in it.
pub(crate) fn forget(session: &Session) -> Result<()> {
    let usage = Usage { transcripts: BTreeMap::new(), ..saved(session, None) };
    if usage.assignments.is_empty() {
        return files::remove(&file_of(session));
    }
    save(session, &usage)
}

/// Counts what was spent on the assignment `old` for `new`.
pub(crate) fn follow_rename(state: &StateDir, old: &str, new: &str) -> Result<()> {
    for mut usage in all(state)? {
        if let Some(tokens) = usage.assignments.remove(old) {
            *usage.assignments.entry(new.to_owned()).or_default() += tokens;
            save(&state.session(&usage.session_id), &usage)?;
        }
    }
    Ok(())
}

fn save(session: &Session, usage: &Usage) -> Result<()> {
    session.state.ensure(&session.state.path("usage"))?;
    let mut batch = Batch::default();
    batch.json(&file_of(session), usage)?;
    batch.commit()
}
