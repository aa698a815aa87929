//! What needs a person, each with the command that resolves it.

use std::cmp::Reverse;

use serde::Serialize;

use crate::assignment::{Assignment, AssignmentFile};
use crate::changes::Logs;
use crate::claims::{self, Hold, Roster};
use crate::document::Document;
use crate::layout::ASSIGNMENT;
use crate::mission::Mission;
use crate::records::{criteria, questions};
use crate::sessions::Liveness;
use crate::status::Status;
use crate::store::Store;
use crate::time::{self, SignedDuration, Timestamp};

/// Work that has no claim has no heartbeat either, so only long silence in its file says anything.
const UNCLAIMED_QUIET_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

const DROPPED_NAMED: usize = 6;

const RESERVATION_QUIET_AFTER: SignedDuration = SignedDuration::from_mins(30);

/// Declared from most to least urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Failed,
    /// A save of an older text has dropped what commands had written since.
    Dropped,
    Blocked,
    Question,
    /// Running work that nobody is on any more.
    Abandoned,
    Review,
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
            Self::Abandoned => ("abandoned", "high"),
            Self::Review => ("review", "medium"),
            Self::Quiet => ("quiet", "low"),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Item {
    pub kind: Kind,
    pub severity: &'static str,
    pub mission: String,
    pub slug: String,
    pub title: String,
    pub reason: String,
    pub command: String,
    pub updated: Option<Timestamp>,
}

/// Most urgent first, then newest. Archived missions need nobody.
pub fn collect(store: &Store, missions: &[Mission]) -> Vec<Item> {
    let (roster, logs) = (Roster::load(store), Logs::list(&store.state));
    let open = missions.iter().filter(|mission| !mission.head.is_archived());
    let mut items = Vec::new();
    for work in open.flat_map(|mission| &mission.assignments) {
        let found = of_status(store, &roster, work).into_iter().chain(of_questions(store, work));
        let found = found.chain(of_stale_saves(&logs, work));
        items.extend(found.map(|(kind, reason, command)| Item {
            kind,
            severity: kind.describe().1,
            mission: work.dir.mission.slug.clone(),
            slug: work.dir.slug.clone(),
            title: work.title.clone(),
            reason,
            command: format!("syntaur {command}"),
            updated: work.updated,
        }));
    }
    items.sort_by_key(|item| (item.kind, Reverse(item.updated)));
    items
}

fn of_status(store: &Store, roster: &Roster, work: &Assignment) -> Option<(Kind, String, String)> {
    let (kind, reason, verb) = match work.status {
        Status::Failed => (Kind::Failed, "it could not be finished".to_owned(), "reopen"),
        Status::Blocked => {
            let reason = work.blocked_reason.as_deref().unwrap_or("no reason was given");
            (Kind::Blocked, reason.to_owned(), "unblock")
        }
        Status::Review => {
            let open = AssignmentFile::read(&work.dir).ok().and_then(|file| loose_ends(&file));
            let open = open.map(|open| format!(", with {open}")).unwrap_or_default();
            (Kind::Review, format!("it is waiting for approval{open}"), "complete")
        }
        Status::InProgress => of_running(store, &roster.hold(work), work)?,
        _ => return None,
    };
    let flags = (verb == "grab").then(|| claims::flags_to_resume(&store.env, work));
    Some((kind, reason, format!("{verb} {}{}", work.dir.as_args(), flags.unwrap_or_default())))
}

/// What an approval would pass over, in words.
pub fn loose_ends(file: &AssignmentFile) -> Option<String> {
    let all = criteria::list(file.document.body());
    let (unticked, asked) = (all.iter().filter(|it| !it.done).count(), file.before.unanswered);
    let parts = [
        (unticked > 0).then(|| format!("{unticked} of {} criteria unticked", all.len())),
        (asked > 0).then(|| format!("{asked} open question{}", if asked == 1 { "" } else { "s" })),
    ];
    parts.into_iter().flatten().reduce(|first, second| format!("{first} and {second}"))
}

fn of_running(
    store: &Store,
    hold: &Hold,
    work: &Assignment,
) -> Option<(Kind, String, &'static str)> {
    match hold {
        Hold::Free => Some((Kind::Abandoned, "nobody holds it".to_owned(), "grab")),
        Hold::Claimed(claim, Liveness::Ended) => {
            let reason = match claim.session_id {
                _ if claim.provisional => "its grab was interrupted".to_owned(),
                Some(_) => format!("{} has ended", claim.holder()),
                None => "the program that was started for it exited without a session".to_owned(),
            };
            Some((Kind::Abandoned, reason, "grab"))
        }
        Hold::Claimed(claim, Liveness::Quiet) => {
            let last = store.state.session(claim.session_id.as_ref()?).last_call();
            let silence = time::ago(last.unwrap_or(claim.grabbed_at));
            Some((Kind::Quiet, format!("{} was last seen {silence}", claim.holder()), "release"))
        }
        Hold::Claimed(claim, Liveness::Live) => {
            let is_old = time::since(claim.grabbed_at) > RESERVATION_QUIET_AFTER;
            (claim.session_id.is_none() && is_old).then(|| {
                let (when, place) = (time::ago(claim.grabbed_at), claim.workspace.display());
                let reason = format!("it was reserved {when}, and no agent has started in {place}");
                (Kind::Quiet, reason, "release")
            })
        }
        Hold::Assigned(name) => {
            let last = work.updated.filter(|at| time::since(*at) > UNCLAIMED_QUIET_AFTER)?;
            Some((Kind::Quiet, format!("{name} last updated it {}", time::ago(last)), "release"))
        }
    }
}

fn of_stale_saves(logs: &Logs, work: &Assignment) -> Option<(Kind, String, String)> {
    let mut names = Some(logs.dropped(&work.dir).descriptions()).filter(|all| !all.is_empty())?;
    if names.len() > DROPPED_NAMED {
        let more = format!("and {} more", names.len() - DROPPED_NAMED);
        names.splice(DROPPED_NAMED.., [more]);
    }
    let reason = format!("a save of an older text dropped {}", names.join(", "));
    Some((Kind::Dropped, reason, format!("restore {}", work.dir.as_args())))
}

fn of_questions(store: &Store, work: &Assignment) -> Vec<(Kind, String, String)> {
    let is_asking = work.unanswered > 0 && work.status != Status::Completed;
    let document = is_asking.then(|| store.or_warn(Document::read(&work.dir.file(ASSIGNMENT))));
    let all =
        document.flatten().map(|document| questions::list(document.body())).unwrap_or_default();
    let item = |open: questions::Question| {
        let target = format!("{} --question {}", work.dir.as_flags(), open.number);
        (Kind::Question, open.question, format!("answer {target} ANSWER"))
    };
    all.into_iter().filter(|question| question.answer.is_none()).map(item).collect()
}
