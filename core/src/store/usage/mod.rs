//! Token use and its cost, by session and by assignment, read from the hosts' transcripts a little at a time.

mod cursor;
mod host_sum;
mod ledger;
mod list_prices;
mod message;
mod prices;
mod replay;
mod rows;
mod spend;
mod tokens;
mod transcripts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::ledger::{Item, start_of_hour};
pub use self::list_prices::DATE as LIST_PRICES_DATE;
pub use self::message::Message;
pub use self::prices::{Prices, UNRECORDED_MODEL};
pub use self::spend::{Spend, Stage, dollars};
pub use self::tokens::Tokens;
use self::transcripts::Transcripts;
use crate::error::{Optional, Result};
use crate::hosts::Host;
pub use crate::policy::prices::{parse_dollars, parse_tokens};
use crate::store::sessions::Session;
use crate::store::state::{FORMAT_VERSION, StateDir};
use crate::sys::files::{self, Batch, Lock, LockWait};
use crate::sys::time::Timestamp;

/// A transcript can be counted at the next call, but a reported message comes only once.
const WAIT_FOR_TRANSCRIPT: Duration = Duration::from_millis(300);
const WAIT_FOR_MESSAGE: Duration = Duration::from_secs(5);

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
    /// The same tokens, by hour, model and assignment.
    pub items: Vec<Item>,
    transcripts: Transcripts,
}

impl Usage {
    pub fn spend(&self, prices: &Prices) -> Spend {
        prices.spend(&self.items)
    }

    /// Returns the part that was spent on the assignment `mission/slug`.
    pub fn spend_on(&self, assignment: &str, prices: &Prices) -> Spend {
        prices.spend(self.items.iter().filter(|it| it.assignment.as_deref() == Some(assignment)))
    }

    /// Reads a record. Earlier releases kept only the sums, which become items with no model.
    fn read(path: &Path) -> Result<Self> {
        let mut usage: Self = files::read_json(path)?;
        let shares = usage.assignments.iter().map(|(name, tokens)| (Some(name), *tokens));
        for (assignment, sum) in shares.chain([(None, usage.tokens)]) {
            let is_part =
                |item: &&Item| assignment.is_none() || item.assignment.as_ref() == assignment;
            let rest = sum.less(usage.items.iter().filter(is_part).map(|item| item.tokens).sum());
            if rest.total() > 0 {
                let item = Item::new(usage.updated, None, rest);
                ledger::enter(&mut usage.items, Item { assignment: assignment.cloned(), ..item });
            }
        }
        Ok(usage)
    }

    /// Counts what was added to the transcripts, and returns whether there was anything new.
    fn catch_up(&mut self, session: &Session, named: Option<&Path>) -> bool {
        self.transcripts.discover(session, named);
        let has_news = self.read_active(session);
        if has_news && let Some(sum) = self.transcripts.host_sum().cloned() {
            self.enter(session, sum.unlisted(&self.items, self.updated));
            sum.price(&mut self.items);
        }
        has_news
    }

    fn read_active(&mut self, session: &Session) -> bool {
        let Some(spent) = self.transcripts.advance(session.id()) else { return false };
        self.enter(session, spent);
        true
    }

    /// Counts what was `spent` for the session, and for the claims that it had at the time.
    fn enter(&mut self, session: &Session, spent: Vec<Item>) {
        let earliest = spent.iter().map(|item| item.at).min();
        let calls = earliest.map(|since| session.tool_calls_since(since)).unwrap_or_default();
        for item in spent {
            self.tokens += item.tokens;
            self.updated = self.updated.max(item.at);
            // A message belongs to the call that it made, or if it made none, to the one before.
            let next = calls.partition_point(|call| call.at < item.at);
            let claims = calls.get(next).or(calls.last()).map_or(&[][..], |call| &call.claims);
            for share in item.shared_among(claims) {
                if let Some(name) = &share.assignment {
                    *self.assignments.entry(name.clone()).or_default() += share.tokens;
                }
                ledger::enter(&mut self.items, share);
            }
        }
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
    Usage::read(&file_of(session)).unwrap_or_else(|_| blank())
}

/// Adds what is new in the session's transcripts, `transcript` among them, and saves the sum.
pub fn update(session: &Session, host: Host, transcript: Option<&Path>) -> Result<Usage> {
    change(session, host, WAIT_FOR_TRANSCRIPT, |usage| usage.catch_up(session, transcript))
}

/// Works like [`update`], but if the caller's transcript is among those that were written to
/// lately, it reads only those.
pub fn update_at_call(
    session: &Session,
    host: Host,
    transcript: &Path,
    subagent: Option<&str>,
) -> Result<Usage> {
    change(session, host, WAIT_FOR_TRANSCRIPT, |usage| {
        if usage.transcripts.is_following(transcript, subagent) {
            usage.read_active(session)
        } else {
            usage.catch_up(session, Some(transcript))
        }
    })
}

/// Counts a message that the host has reported, unless it has done so before.
pub fn record(session: &Session, host: Host, message: &Message) -> Result<()> {
    let item = message.item();
    if item.tokens.total() > 0 && session.mark_once(&["message", &message.id]) {
        change(session, host, WAIT_FOR_MESSAGE, |usage| {
            usage.enter(session, vec![item]);
            true
        })?;
    }
    Ok(())
}

/// Hands `count` the record under the session's lock, and saves it if that returns true.
fn change(
    session: &Session,
    host: Host,
    wait: Duration,
    count: impl FnOnce(&mut Usage) -> bool,
) -> Result<Usage> {
    let Some(_lock) = Lock::acquire(&session.dir, LockWait::UpTo(wait)).optional()? else {
        return Ok(Usage::default());
    };
    let mut usage = saved(session, Some(host));
    if count(&mut usage) {
        save(session, &usage)?;
        if usage.transcripts.is_crowded() {
            usage.transcripts.retire(session)?;
            save(session, &usage)?;
        }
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
    let saved =
        files::names_in(&dir)?.into_iter().filter_map(|name| Usage::read(&dir.join(name)).ok());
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
pub fn spent_on(session: &Session, assignment: &str, prices: &Prices) -> Spend {
    saved(session, None).spend_on(assignment, prices)
}

/// When a session is forgotten, its use is kept only if an assignment had a part in it.
pub(crate) fn forget(session: &Session) -> Result<()> {
    let usage = Usage { transcripts: Transcripts::default(), ..saved(session, None) };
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
            for name in usage.items.iter_mut().filter_map(|item| item.assignment.as_mut()) {
                if name == old {
                    new.clone_into(name);
                }
            }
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
