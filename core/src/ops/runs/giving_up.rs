//! The note with which a run leaves work whose attempts are used up. It outlasts the run's record.

use crate::error::Result;
use crate::format::secrets;
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::records::{SYNTAUR, progress};
use crate::model::status::Status;
use crate::store::{AssignmentFile, Store};
use crate::sys::time::{self, SignedDuration};

const OPENING: &str = "The run gave up ";
/// The note and the file's `updated` are stamped one after the other, in whole seconds.
const ROUNDING: SignedDuration = SignedDuration::from_secs(1);

pub fn give_up(store: &Store, dir: &AssignmentDir, attempts: u32, cause: &str) -> Result<()> {
    let plural = if attempts == 1 { "" } else { "s" };
    let cause = secrets::redacted(cause);
    let first_line = cause.lines().next().unwrap_or_default();
    let text = format!("{OPENING}after {attempts} attempt{plural}: {first_line}");
    store.edit_assignment(dir, |file| progress::add(&mut file.document, SYNTAUR, &text))
}

/// Says when and why a run gave up on the work, unless someone has taken it up since.
pub fn why_given_up(store: &Store, work: &Assignment) -> Option<String> {
    let file = AssignmentFile::read(&work.dir).ok()?;
    let mut notes = progress::list(file.document.body()).into_iter();
    let note =
        notes.find(|it| it.by.as_deref() == Some(SYNTAUR) && it.text.starts_with(OPENING))?;
    let at = time::parse(&note.at)?;
    let claim = store.state.last_claim(&work.dir);
    let was_claimed = claim.is_some_and(|it| time::whole_seconds(it.grabbed_at) > at);
    // Pending work that the user has put back or changed is ready again, and needs nobody.
    let was_renewed = work.status == Status::Pending
        && work.updated.is_some_and(|updated| updated.duration_since(at) > ROUNDING);
    (!was_claimed && !was_renewed).then(|| note.text.replacen("The", "the", 1))
}
