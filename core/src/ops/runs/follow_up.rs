//! Sending a mission's branch back. The work in it is merged, and a line may be of several hands,
//! so what has to change becomes one new assignment that starts from the whole branch.

use super::MissionBranch;
use crate::error::{Error, Result};
use crate::format::document::Document;
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, MISSION, MissionDir};
use crate::model::mission::Mission;
use crate::model::records::comments;
use crate::model::templates::NewAssignment;
use crate::ops::authority::{self, Effect};
use crate::ops::create;
use crate::ops::merge::Setback;
use crate::store::Store;
use crate::store::derived::Shows;

const OF_COMMENTS: &str = "The user has reviewed the mission's branch. Deal with each comment.";

/// Makes an assignment of the user's words and of the open comments on the branch. `seen` is the
/// commit that was shown, from which the next review can count.
pub fn request_changes(
    store: &Store,
    mission: &MissionDir,
    words: &str,
    seen: Option<&str>,
) -> Result<AssignmentDir> {
    let made = follow_up(store, mission, "Address the review", words)?;
    if let Some((branch, seen)) = MissionBranch::existing(store, mission).ok().zip(seen) {
        store.or_warn(MissionBranch::mark_reviewed(&branch, seen));
    }
    Ok(made)
}

/// Makes an assignment to mend what keeps the branch from being merged, unless one is open.
pub fn request_mending(
    store: &Store,
    mission: &MissionDir,
    setback: &Setback,
) -> Result<AssignmentDir> {
    const TITLE: &str = "Make the branch fit to merge";
    let is_on_it = |work: &Assignment| work.title.starts_with(TITLE) && !work.status.is_finished();
    match Mission::load(store, mission).assignments.into_iter().find(is_on_it) {
        Some(open) => Ok(open.dir),
        None => follow_up(store, mission, TITLE, &setback.for_the_agent()),
    }
}

fn follow_up(
    store: &Store,
    mission: &MissionDir,
    name: &str,
    words: &str,
) -> Result<AssignmentDir> {
    authority::require(store, &[Effect::Answer(mission.as_a_whole()), Effect::Create])?;
    // Comments may outlast the branch, and their assignment then starts where any other would.
    let branch = MissionBranch::existing(store, mission).ok();
    store.change_showing(mission, || {
        let mut head = Document::read(&mission.file(MISSION))?;
        let open = comments::open(head.body());
        if open.is_empty() && words.trim().is_empty() {
            return Err(Error::invalid(
                "there is nothing to send back",
                "comment on a line, or say what should change",
            ));
        }
        let (title, dir) = free_name(mission, name)?;
        let objective = Some(if words.trim().is_empty() { OF_COMMENTS } else { words });
        let new = NewAssignment { title: &title, objective, ..NewAssignment::default() };
        // A run that is watching takes the work at once, so it has to appear with its comments.
        create::write_assignment_with(store, &dir, &new, |file| {
            file.set_nested("workspace", "parentBranch", branch.as_ref().map(|it| &*it.name))?;
            open.iter().try_for_each(|comment| comments::add(file, comment))
        })?;
        // They go only now, so that a crash leaves them in both places and not in neither.
        for comment in &open {
            comments::remove(&mut head, &comment.place(), &comment.text)?;
        }
        store.write(head.path(), head.text()).map(|()| (dir.clone(), Shows::InEditedWork(dir)))
    })
}

/// Numbers the title if an earlier round has taken it.
fn free_name(mission: &MissionDir, name: &str) -> Result<(String, AssignmentDir)> {
    let (mut title, mut round) = (name.to_owned(), 1);
    loop {
        let dir = mission.assignment(&names::slug_for(&title, None)?);
        if dir.path().symlink_metadata().is_err() {
            return Ok((title, dir));
        }
        round += 1;
        title = format!("{name}, round {round}");
    }
}
