//! What a session left behind when it stopped with the work open.

use std::path::Path;

use crate::format::document::markdown::one_line;
use crate::store::claims::Claim;
use crate::store::sessions::{Presence, Session};
use crate::store::state::StateDir;
use crate::sys::git::Checkout;
use crate::sys::time;
use crate::views::activity;

const FILES_NAMED: usize = 15;

/// Words the progress note for a session that is ending, unless it made no call under the claim.
pub fn note(session: &Session, host_title: &str, claim: &Claim) -> Option<String> {
    let touched = listed("Files touched", activity::touched_lately(session, claim)?);
    let id = one_line(session.id());
    Some(format!("The {host_title} session {id} ended with the work open.{touched}"))
}

/// Describes what the holder, or the session before it, left behind if it was killed. Such a
/// session writes no note of its own.
pub(super) fn of_killed_session(state: &StateDir, claim: &Claim) -> Option<String> {
    let was_killed = |known: &Presence| known.ended.is_none() && known.has_ended() == Some(true);
    let mut latest = claim.earlier_sessions.last().into_iter().chain(&claim.session_id).rev();
    let killed = latest.find_map(|id| state.session(id).presence().filter(was_killed))?;
    let session = state.session(&killed.id);
    let touched = activity::touched_lately(&session, claim).unwrap_or_default();
    let uncommitted = Checkout::containing(&claim.workspace).map(|git| git.uncommitted_files());
    Some(format!(
        "The {} session {} was killed or crashed with the work open; its last call was {}.{}{}",
        killed.host.map_or("agent", |host| host.title()),
        one_line(&killed.id),
        time::ago(session.last_call().unwrap_or(claim.grabbed_at)),
        listed("Files touched", touched),
        listed("Not committed", uncommitted.and_then(Result::ok).unwrap_or_default()),
    ))
}

/// Returns a sentence that names the first of the files, or nothing if there are none.
fn listed(label: &str, files: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let quoted = |path: &Path| format!("`{}`", one_line(&path.to_string_lossy()).replace('`', "'"));
    let mut files = files.into_iter();
    let mut names: Vec<_> =
        files.by_ref().take(FILES_NAMED).map(|it| quoted(it.as_ref())).collect();
    if let more @ 1.. = files.count() {
        names.push(format!("and {more} more"));
    }
    if names.is_empty() { String::new() } else { format!(" {label}: {}.", names.join(", ")) }
}
