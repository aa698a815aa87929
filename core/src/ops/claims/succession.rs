//! Finding the session that a new one goes on from, after a clear, a fork or a move to the background.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::error::Result;
use crate::hosts::Host;
use crate::store::claims::Locator;
use crate::store::sessions::{Presence, Session};
use crate::sys::files::Batch;
use crate::sys::git::{Checkout, Repository};
use crate::sys::platform;

/// A fork of a summarised session starts far into its parent's transcript.
const MAX_TRANSCRIPT_BYTES: u64 = 256 << 20;
const TIME_FOR_A_TRANSCRIPT: Duration = Duration::from_secs(2);

/// What the start of a fork's transcript tells of where it comes from.
enum Opening {
    /// Codex names the parent.
    Parent(String),
    /// Claude Code copies the parent's messages, with their ids.
    Message(String),
}

/// Fills in where the session comes from, as far as that can be told yet.
pub(super) fn place(
    locator: Locator,
    session: &Session,
    presence: &Presence,
    is_fork: bool,
) -> Presence {
    let process =
        presence.process.as_ref().filter(|_| presence.host.is_some_and(Host::runs_one_session));
    let in_process = process.and_then(|process| locator.last_in_process(session, process));
    let is_unsaved = is_fork && presence.transcript.is_none();
    let in_process = in_process.or_else(|| is_unsaved.then(|| last_beside(locator, presence))?);
    let seeks_parent = is_fork && in_process.is_none();
    let opening = presence.transcript.as_deref().filter(|_| seeks_parent).and_then(opening_of);
    let former = in_process.or_else(|| match opening.as_ref()? {
        Opening::Parent(id) => Some(locator.state.session(id)),
        Opening::Message(id) => bound_session_with(locator, session, id),
    });
    Presence {
        follows: former.filter(|it| is_bound(locator, it)).map(|it| it.id().to_owned()),
        is_unplaced_fork: seeks_parent && opening.is_none(),
        ..presence.clone()
    }
}

/// A fork that Codex does not save has no transcript to name its parent. That is taken to be the open
/// session that was last at work in the same process and folder.
fn last_beside(locator: Locator, fork: &Presence) -> Option<Session> {
    let place = (Some(fork.process.as_ref()?), &fork.start_dir);
    let all = locator.state.presences().unwrap_or_default().into_iter();
    all.filter(|it| it.id != fork.id && it.ended.is_none())
        .filter(|it| (it.process.as_ref(), &it.start_dir) == place)
        .map(|it| locator.state.session(&it.id))
        .max_by_key(Session::last_call)
}

/// Picks, of the sessions that a host names as a fork's parents, one that is under a boundary.
pub fn first_bound(locator: Locator, ids: &[String]) -> Option<String> {
    ids.iter().find(|id| is_bound(locator, &locator.state.session(id))).cloned()
}

fn is_bound(locator: Locator, session: &Session) -> bool {
    !session.claimed_keys().is_empty() || !locator.inherited(session).is_empty()
}

/// A fork's transcript starts as a copy of its parent's. The parent may have been cleared since.
fn bound_session_with(locator: Locator, fork: &Session, opening: &str) -> Option<Session> {
    let ids = locator.state.claims().into_iter().filter_map(|claim| claim.session_id);
    let holders: Vec<_> = ids.map(|id| locator.state.session(&id)).collect();
    let has_it = |session: &Session| {
        let transcript = session.presence().and_then(|known| known.transcript);
        transcript
            .is_some_and(|path| lines_of(&path).any(|line| line.uuid.as_deref() == Some(opening)))
    };
    let former_holders = holders.iter().flat_map(|holder| locator.earlier(holder));
    holders.iter().cloned().chain(former_holders).filter(|it| it.id() != fork.id()).find(has_it)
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
        locator.state.ensure(&session.index())?;
        let mut batch = Batch::default();
        batch.generated(
            &session.index().join(work.record_name()),
            &binding.workspace.to_string_lossy(),
        )?;
        batch.commit()?;
        has_found = true;
    }
    Ok(has_found)
}
