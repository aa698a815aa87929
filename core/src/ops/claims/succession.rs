//! Finding the session that a new one goes on from, after a clear, a fork or a move to the background.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::Start;
use crate::error::Result;
use crate::hosts::Host;
use crate::store::claims::{Claim, Locator};
use crate::store::sessions::{Presence, Session};
use crate::store::state::StateDir;
use crate::sys::files::Batch;
use crate::sys::git::{Checkout, Repository};
use crate::sys::platform;

/// A fork of a summarised session starts far into its parent's transcript.
const MAX_TRANSCRIPT_BYTES: u64 = 256 << 20;
const TIME_FOR_A_TRANSCRIPT: Duration = Duration::from_secs(2);

/// What the start of a fork's transcript tells of where it comes from.
#[derive(PartialEq)]
enum Opening {
    /// Codex names the parent.
    Parent(String),
    /// Claude Code copies the parent's messages, with their ids.
    Message(String),
}

/// Where a new session comes from.
pub(super) enum Source {
    Nowhere,
    Session(Session),
    /// It is a fork whose transcript has not been written yet.
    NotYetKnown,
    /// It replaces one of several sessions, which hold these claims between them.
    AnyHolderOf(Vec<Claim>),
}

impl From<Option<Session>> for Source {
    fn from(former: Option<Session>) -> Self {
        former.map_or(Self::Nowhere, Self::Session)
    }
}

pub(super) fn source(
    locator: Locator,
    session: &Session,
    new: &Presence,
    start: Start,
    parents: &[String],
) -> Result<Source> {
    let state = locator.state;
    if !matches!(start, Start::Clear | Start::Fork) {
        return Ok(parents
            .iter()
            .map(|id| state.session(id))
            .find(|it| is_bound(locator, it))
            .into());
    }
    let process = new.process.as_ref().filter(|_| new.host.is_some_and(Host::runs_one_session));
    if let Some(former) = process.and_then(|process| locator.last_in_process(session, process)) {
        return Ok(Source::Session(former));
    }
    if start == Start::Clear {
        return unannounced_clearing(locator, new);
    }
    // A fork that Codex does not save has no transcript to name its parent, so that is a guess.
    let Some(transcript) = &new.transcript else {
        let open = open_beside(state, new)?.into_iter().map(|it| state.session(&it.id));
        return Ok(open.max_by_key(Session::last_call).into());
    };
    Ok(match opening_of(transcript) {
        Some(Opening::Parent(id)) => Source::Session(state.session(&id)),
        Some(opening) => original_of(locator, session, transcript, &opening)?.into(),
        None => Source::NotYetKnown,
    })
}

fn is_bound(locator: Locator, session: &Session) -> bool {
    !locator.keys_to_hand_on(session).is_empty()
}

/// Lists the other sessions that are open in the same process and folder.
fn open_beside(state: &StateDir, new: &Presence) -> Result<Vec<Presence>> {
    let mut open = state.presences()?;
    open.retain(|old| {
        (old.host, &old.process, &old.start_dir) == (new.host, &new.process, &new.start_dir)
            && old.process.is_some()
            && old.id != new.id
            && old.ended.is_none()
            && !old.cleared
    });
    Ok(open)
}

/// Finds the session that a `/clear` replaced, and marks it. Codex ends the old session only later,
/// and its terminals share one process. So of several that are open in the folder any may be the
/// one, which does not matter if they are all under the same claims.
fn unannounced_clearing(locator: Locator, new: &Presence) -> Result<Source> {
    let state = locator.state;
    if new.host.is_none_or(|host| host.profile().announces_clearing) {
        return Ok(Source::Nowhere);
    }
    let open = open_beside(state, new)?;
    if let [only] = &open[..] {
        state.session(&only.id).record(&Presence { cleared: true, ..only.clone() })?;
    }
    let mut open: Vec<_> = open.iter().map(|old| state.session(&old.id)).collect();
    if open.iter().map(|it| locator.keys_to_hand_on(it)).collect::<HashSet<_>>().len() == 1 {
        return Ok(open.pop().into());
    }
    Ok(Source::AnyHolderOf(open.iter().flat_map(Session::claims).map(|(claim, _)| claim).collect()))
}

/// Finds the session whose transcript the fork's is a copy of. Other forks have the same early
/// messages, so it is the one that has most of them, and then least besides.
fn original_of(
    locator: Locator,
    fork: &Session,
    transcript: &Path,
    opening: &Opening,
) -> Result<Option<Session>> {
    let state = locator.state;
    let others = state.presences()?.into_iter().filter(|it| it.id != fork.id());
    let (bound, free): (Vec<_>, Vec<_>) = others
        .filter_map(|it| Some((state.session(&it.id), it.transcript?)))
        .partition(|(session, _)| is_bound(locator, session));
    if bound.is_empty() {
        return Ok(None);
    }
    let copied: HashSet<_> = messages_of(transcript).collect();
    // Only a transcript's start is read of the many sessions that have no claim.
    let rivals = free.into_iter().filter(|(_, path)| opening_of(path).as_ref() == Some(opening));
    let likenesses = bound.into_iter().chain(rivals).filter_map(|(session, path)| {
        let (same, besides): (Vec<_>, Vec<_>) =
            messages_of(&path).partition(|id| copied.contains(id));
        (!same.is_empty()).then_some(((same.len(), Reverse(besides.len())), session))
    });
    // Of equals the first is taken, which is one with a boundary.
    Ok(likenesses.min_by_key(|(likeness, _)| Reverse(*likeness)).map(|(_, session)| session))
}

fn messages_of(transcript: &Path) -> impl Iterator<Item = String> + use<> {
    lines_of(transcript).filter_map(|line| line.uuid)
}

/// Waits a moment for a fork's transcript, which its host writes late.
pub fn await_transcript(fork: &Presence) {
    let started = Instant::now();
    let is_missing = || fork.transcript.as_deref().is_some_and(|path| opening_of(path).is_none());
    while is_missing() && started.elapsed() < TIME_FOR_A_TRANSCRIPT {
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn opening_of(transcript: &Path) -> Option<Opening> {
    lines_of(transcript).find_map(|line| {
        let parent = line.payload.and_then(|it| it.forked_from_id).map(Opening::Parent);
        parent.or(line.uuid.map(Opening::Message))
    })
}

#[derive(Deserialize)]
struct Line {
    uuid: Option<String>,
    payload: Option<LinePayload>,
}

#[derive(Deserialize)]
struct LinePayload {
    forked_from_id: Option<String>,
}

fn lines_of(transcript: &Path) -> impl Iterator<Item = Line> + use<> {
    let file = platform::open_without_blocking(transcript).ok().into_iter();
    let lines = file.flat_map(|file| {
        BufReader::new(file.take(MAX_TRANSCRIPT_BYTES)).lines().map_while(Result::ok)
    });
    lines.filter_map(|line| serde_json::from_str(&line).ok())
}

/// Makes a session's index again from the contexts in the repository around `dir`, for when the
/// store has lost it. Returns whether it had any claim.
pub fn recover_index(locator: Locator, session: &Session, dir: &Path) -> Result<bool> {
    let checkouts = Checkout::containing(dir).map(|it| Repository::of(&it).checkouts());
    let mut has_found = false;
    for checkout in checkouts.unwrap_or_default() {
        let found = locator.in_folder(&locator.resolver.resolve(&checkout.top), Some(session.id()));
        let Some(binding) = found.filter(|it| it.is_held && it.record.is_none()) else { continue };
        let Ok(work) = &binding.assignment else { continue };
        let mut batch = Batch::default();
        session.stage_entry(
            &work.record_name(),
            &binding.workspace.to_string_lossy(),
            &mut batch,
        )?;
        batch.commit()?;
        has_found = true;
    }
    Ok(has_found)
}
