//! What needs a person, each with the action that resolves it.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;

use super::branches::{self, Conflict};
use crate::format::document::Document;
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::dependencies::DeadEnd;
use crate::model::layout::{ASSIGNMENT, AssignmentDir};
use crate::model::mission::Mission;
use crate::model::records::questions;
use crate::model::status::Status;
use crate::ops::claims::Resumption;
use crate::ops::runs::{self, MissionBranch};
use crate::ops::worktrees::merging::Branch;
use crate::store::changes::Logs;
use crate::store::claims::{Hold, Roster};
use crate::store::runs::RunFolder;
use crate::store::sessions::Liveness;
use crate::store::{AssignmentFile, Store};
use crate::sys::time::{self, SignedDuration, Timestamp};

/// Work that has no claim has no heartbeat either, so only long silence in its file says anything.
const UNCLAIMED_QUIET_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

const DROPPED_NAMED: usize = 6;

const RESERVATION_QUIET_AFTER: SignedDuration = SignedDuration::from_mins(30);

/// The variants go from most to least urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Failed,
    /// A save of an older text has dropped what commands had written since.
    Dropped,
    Blocked,
    Question,
    /// The work waits for a dependency that is cancelled, or does not exist.
    Stranded,
    /// The work is running, but nobody is on it any more.
    Abandoned,
    /// Two open branches cannot both be merged as they are.
    Conflict,
    Review,
    /// The work is completed, and its parent branch does not have it.
    Unmerged,
    Quiet,
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.describe().0
    }

    fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Failed => ("failed", "critical"),
            Self::Dropped => ("dropped", "high"),
            Self::Blocked => ("blocked", "high"),
            Self::Question => ("question", "high"),
            Self::Stranded => ("stranded", "high"),
            Self::Abandoned => ("abandoned", "high"),
            Self::Conflict => ("conflict", "medium"),
            Self::Review => ("review", "medium"),
            Self::Unmerged => ("unmerged", "medium"),
            Self::Quiet => ("quiet", "low"),
        }
    }
}

/// What resolves an item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Action {
    Reopen,
    Unblock,
    Approve,
    Merge,
    /// Merges the branch that a run has made of the work's mission.
    MergeMission,
    /// Looks at the changes.
    Inspect,
    Grab {
        resumption: Resumption,
    },
    /// Reads what the agent of a run that gave up had printed.
    Log,
    Release,
    Restore,
    /// Removes this dependency.
    Unlink {
        dependency: String,
    },
    Answer {
        question: usize,
    },
}

/// An item's kind, its reason and its action.
type Need = (Kind, String, Action);

#[derive(Debug, Serialize)]
pub struct Item {
    pub kind: Kind,
    pub severity: &'static str,
    pub mission: String,
    pub slug: String,
    pub title: String,
    pub reason: String,
    pub action: Action,
    #[serde(skip)]
    pub dir: AssignmentDir,
    pub updated: Option<Timestamp>,
}

/// Lists what needs a person, the most urgent first, and then the newest. Archived missions need
/// nobody.
pub fn collect(store: &Store, missions: &[Mission]) -> Vec<Item> {
    let mut items = of_records(store, missions);
    items.extend(of_branches(store, missions));
    items.sort_by_key(|item| (item.kind, Reverse(item.updated)));
    items
}

fn open_work<'a>(
    missions: impl IntoIterator<Item = &'a Mission>,
) -> impl Iterator<Item = &'a Assignment> {
    missions
        .into_iter()
        .filter(|mission| !mission.head.is_archived())
        .flat_map(|it| &it.assignments)
}

/// Lists what follows from the store alone.
pub fn of_records(store: &Store, missions: &[Mission]) -> Vec<Item> {
    let (roster, logs) = (Roster::load(store), Logs::list(&store.state));
    let mut items = Vec::new();
    for mission in missions {
        let tried = RunFolder::of(&store.state, &mission.dir).tried();
        for work in open_work([mission]) {
            let given_up = tried.contains(&work.dir.slug).then(|| of_run(store, &roster, work));
            let standing = given_up.flatten().or_else(|| of_status(store, &roster, work));
            let standing = mission.dead_end_of(work).map(of_dead_end).or(standing);
            let found = standing.into_iter().chain(of_questions(store, work));
            items.extend(found.chain(of_stale_saves(&logs, work)).map(|it| Item::new(work, it)));
        }
    }
    items
}

/// Lists what follows from git: completed work that is not merged, and branches that conflict.
pub fn of_branches<'a>(
    store: &Store,
    missions: impl IntoIterator<Item = &'a Mission>,
) -> Vec<Item> {
    let missions: Vec<_> = missions.into_iter().collect();
    let open = branches::open(store, open_work(missions.iter().copied()));
    let unmerged = open.iter().filter(|it| it.work.status == Status::Completed).map(|it| {
        let request =
            it.work.pull_request.as_ref().map(|address| format!("; its pull request is {address}"));
        let reason = format!(
            "it is completed, but not merged into {}{}",
            it.parent,
            request.unwrap_or_default()
        );
        let action = if it.work.pull_request.is_some() { Action::Inspect } else { Action::Merge };
        Item::new(it.work, (Kind::Unmerged, reason, action))
    });
    let conflicts = branches::conflicts(store, &open).into_iter().map(
        |Conflict { between: [one, other], files }| {
            let reason = format!("it conflicts with {} in {}", other.dir, names::listed(&files));
            Item::new(one, (Kind::Conflict, reason, Action::Inspect))
        },
    );
    let of_runs: Vec<_> =
        missions.par_iter().filter_map(|mission| of_missions_branch(store, mission)).collect();
    unmerged.chain(conflicts).chain(of_runs).collect()
}

/// Tells of a run's branch that is not merged yet, or was deleted with its work, under the name of the
/// last work that it took in.
fn of_missions_branch(store: &Store, mission: &Mission) -> Option<Item> {
    let name = MissionBranch::name_for(&mission.dir);
    let is_in_it = |work: &&Assignment| work.merged.as_ref().is_some_and(|it| it.into == name);
    let last = open_work([mission]).filter(is_in_it).max_by_key(|work| work.updated)?;
    let is_running =
        RunFolder::of(&store.state, &mission.dir).record().is_some_and(|it| it.is_live());
    let own = MissionBranch::of(store, mission).ok().filter(|_| !is_running)?;
    if let Err(loss) = own.require_nothing_lost(mission) {
        return Some(Item::new(last, (Kind::Unmerged, loss.to_string(), Action::MergeMission)));
    }
    let reason = format!("it is in {name}, which is not merged yet");
    store
        .or_warn(own.as_branch().is_unmerged())?
        .then(|| Item::new(last, (Kind::Unmerged, reason, Action::MergeMission)))
}

impl Item {
    fn new(work: &Assignment, (kind, reason, action): Need) -> Self {
        Self {
            kind,
            severity: kind.describe().1,
            mission: work.dir.mission.slug.clone(),
            slug: work.dir.slug.clone(),
            title: work.title.clone(),
            reason,
            action,
            dir: work.dir.clone(),
            updated: work.updated,
        }
    }
}

/// Work whose worktree could never be set up is still pending when its run gives up.
fn of_run(store: &Store, roster: &Roster, work: &Assignment) -> Option<Need> {
    let is_left = matches!(work.status, Status::Pending | Status::InProgress)
        && roster.hold(work).holder().is_none();
    let reason = is_left.then(|| runs::why_given_up(store, work))??;
    Some((Kind::Abandoned, reason, Action::Log))
}

fn of_dead_end(dead_end: DeadEnd) -> Need {
    (Kind::Stranded, dead_end.to_string(), Action::Unlink { dependency: dead_end.dependency })
}

fn of_status(store: &Store, roster: &Roster, work: &Assignment) -> Option<Need> {
    match work.status {
        Status::Failed => {
            Some((Kind::Failed, "it could not be finished".to_owned(), Action::Reopen))
        }
        Status::Blocked => {
            let reason = work.blocked_reason.as_deref().unwrap_or("no reason was given");
            Some((Kind::Blocked, reason.to_owned(), Action::Unblock))
        }
        Status::Review => {
            let open = AssignmentFile::read(&work.dir).ok().and_then(|file| file.loose_ends());
            let open = open.map(|open| format!(", with {open}")).unwrap_or_default();
            let has_branch = work.pull_request.is_none() && Branch::of(&store.env, work).is_some();
            let action = if has_branch { Action::Merge } else { Action::Approve };
            Some((Kind::Review, format!("it is waiting for approval{open}"), action))
        }
        Status::InProgress => of_running(store, &roster.hold(work), work),
        Status::Pending | Status::Completed | Status::Cancelled | Status::Custom(_) => None,
    }
}

fn of_running(store: &Store, hold: &Hold, work: &Assignment) -> Option<Need> {
    let grab = || Action::Grab { resumption: Resumption::advised(&store.env, work) };
    match hold {
        Hold::Free => Some((Kind::Abandoned, "nobody holds it".to_owned(), grab())),
        Hold::Claimed(claim, Liveness::Ended) => {
            let reason = match claim.session_id {
                _ if claim.provisional => "its grab was interrupted".to_owned(),
                Some(_) => format!("{} has ended", claim.holder()),
                None => "the program that was started for it exited without a session".to_owned(),
            };
            Some((Kind::Abandoned, reason, grab()))
        }
        Hold::Claimed(claim, Liveness::Quiet) => {
            let last = store.state.session(claim.session_id.as_ref()?).last_call();
            let silence = time::ago(last.unwrap_or(claim.grabbed_at));
            Some((
                Kind::Quiet,
                format!("{} was last seen {silence}", claim.holder()),
                Action::Release,
            ))
        }
        Hold::Claimed(claim, Liveness::Live) => {
            let is_old = time::since(claim.grabbed_at) > RESERVATION_QUIET_AFTER;
            (claim.session_id.is_none() && is_old).then(|| {
                let (when, place) = (time::ago(claim.grabbed_at), claim.workspace.display());
                let reason = format!("it was reserved {when}, and no agent has started in {place}");
                (Kind::Quiet, reason, Action::Release)
            })
        }
        Hold::Assigned(name) => {
            let last = work.updated.filter(|at| time::since(*at) > UNCLAIMED_QUIET_AFTER)?;
            Some((
                Kind::Quiet,
                format!("{name} last updated it {}", time::ago(last)),
                Action::Release,
            ))
        }
    }
}

fn of_stale_saves(logs: &Logs, work: &Assignment) -> Option<Need> {
    let mut names = Some(logs.dropped(&work.dir).descriptions()).filter(|all| !all.is_empty())?;
    if names.len() > DROPPED_NAMED {
        let more = format!("and {} more", names.len() - DROPPED_NAMED);
        names.splice(DROPPED_NAMED.., [more]);
    }
    let reason = format!("a save of an older text dropped {}", names.join(", "));
    Some((Kind::Dropped, reason, Action::Restore))
}

fn of_questions(store: &Store, work: &Assignment) -> Vec<Need> {
    if work.unanswered == 0 || matches!(work.status, Status::Completed | Status::Cancelled) {
        return Vec::new();
    }
    let document = store.or_warn(Document::read(&work.dir.file(ASSIGNMENT)));
    let all = document.map(|document| questions::list(document.body())).unwrap_or_default();
    let item = |open: questions::Question| {
        (Kind::Question, open.question, Action::Answer { question: open.number })
    };
    all.into_iter().filter(|question| question.answer.is_none()).map(item).collect()
}
