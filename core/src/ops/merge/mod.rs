//! The merge queue. A parent branch only ever moves to a commit that has passed the checks.

mod candidate;
mod checkout;
mod landing;
mod order;
pub mod pull_request;
mod queue;
mod source;
mod trial;

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

pub(crate) use self::candidate::ASSIGNMENT_TRAILER;
use self::candidate::Candidate;
use self::landing::Landing;
pub use self::order::{all_due, in_order};
use self::queue::Queue;
pub(crate) use self::queue::settle;
use self::source::Source;
use crate::error::{Error, Optional, Result};
use crate::format::names::shell_word;
use crate::format::{names, secrets};
use crate::model::assignment::Assignment;
use crate::model::event::Kind;
use crate::model::layout::AssignmentDir;
use crate::model::lifecycle::Verb;
use crate::model::mission::Mission;
use crate::model::status::Status;
use crate::ops::authority::{self, Effect};
use crate::ops::lifecycle::{self, Transition};
use crate::ops::review::Conversation;
use crate::ops::runs::{self, MissionBranch};
use crate::ops::worktrees::prune::{Obstacle, Worktree};
use crate::ops::{notify, overlap, worktrees};
use crate::store::claims::Roster;
use crate::store::{AssignmentFile, Store};
use crate::sys::{files, git};

/// How often a merge is built again because its parent moved meanwhile.
const MAX_ATTEMPTS: usize = 10;

#[derive(Clone, Copy, Debug, Default)]
pub struct MergeRequest<'a> {
    pub squash: bool,
    /// Whether to commit what is uncommitted in the worktree, instead of stopping at it.
    pub commit: bool,
    /// Whether a setback goes to the agent, as a request for changes.
    pub send_back: bool,
    /// The commit that the user saw. If the branch has another by now, nothing is merged.
    pub seen: Option<&'a str>,
}

#[derive(Debug)]
pub struct Landed {
    pub into: String,
    /// This is `None` if the parent had the work already.
    pub commit: Option<String>,
    /// The results of the checks, a line each.
    pub checks: Vec<String>,
    /// What the approval passed over, if the work was in review.
    pub loose_ends: Option<String>,
    pub worktree: Leftover,
    /// The work that depends on this, and can start now.
    pub now_ready: Vec<AssignmentDir>,
}

/// What became of the worktree.
#[derive(Debug)]
pub enum Leftover {
    NoWorktree,
    Removed(PathBuf),
    Kept(Box<Worktree>, Obstacle),
}

/// Why work was not merged, where its agent can mend that.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Setback {
    Uncommitted {
        #[serde(serialize_with = "files::as_names")]
        files: Vec<PathBuf>,
    },
    Conflict {
        into: String,
        #[serde(serialize_with = "files::as_names")]
        files: Vec<PathBuf>,
    },
    FailedCheck {
        into: String,
        output: String,
    },
}

impl fmt::Display for Setback {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Uncommitted { files } => {
                write!(out, "a merge would leave out what is uncommitted: {}", names::listed(files))
            }
            Self::Conflict { into, files } => {
                write!(out, "it conflicts with {into} in {}", names::listed(files))
            }
            Self::FailedCheck { into, output } => {
                write!(out, "merged with {into}, it fails a check: {output}")
            }
        }
    }
}

impl Setback {
    /// Words it as a request to the agent.
    pub fn for_the_agent(&self) -> String {
        let remedy = match self {
            Self::Uncommitted { .. } => "Commit or remove those files".to_owned(),
            Self::Conflict { into, .. } => {
                format!("Run `git merge {}`, resolve the conflicts, commit", shell_word(into))
            }
            Self::FailedCheck { into, .. } => {
                format!("Run `git merge {}`, fix the failure, commit", shell_word(into))
            }
        };
        secrets::redacted(&format!(
            "It could not be merged. {remedy}, and hand it in again. The cause: {self}"
        ))
    }
}

pub fn effects(dir: &AssignmentDir) -> Vec<Effect> {
    let is_in_review = Assignment::read_status(dir).is_ok_and(|status| status == Status::Review);
    let approval = is_in_review.then(|| Effect::Move(dir.clone(), Status::Completed));
    [Effect::Merge(dir.clone())].into_iter().chain(approval).collect()
}

/// Merges the work into its parent, and approves it if it is in review. After a setback or an
/// error, the parent and its checkout are as they were. `dir` may stand for a mission
/// [as a whole](crate::model::layout::MissionDir::as_a_whole).
pub fn merge(
    store: &Store,
    dir: &AssignmentDir,
    request: &MergeRequest,
) -> Result<Result<Landed, Setback>> {
    authority::require(store, &effects(dir))?;
    let queue = Queue::enter(store, Source::find(store, dir)?.branch.repository())?;
    // The wait in the queue may have been long.
    let source = Source::find(store, dir)?;
    let outcome = match source.settled_tip(store, request)? {
        Ok(tip) => {
            let outcome = land(store, &queue, &source, &tip, request.squash)?;
            if outcome.as_ref().is_ok_and(|it| it.commit.is_some() || !request.squash)
                && source.work.is_none()
            {
                store.or_warn(MissionBranch::retire(store, &dir.mission, &source.branch, &tip));
            }
            outcome
        }
        Err(setback) => Err(setback),
    };
    match (&outcome, &source.work) {
        (Err(setback), Some(work)) if request.send_back => send_back(store, work, setback)?,
        (Err(Setback::Uncommitted { .. }), None) => {}
        (Err(setback), None) if request.send_back => {
            runs::request_mending(store, &dir.mission, setback)?;
        }
        (Ok(Landed { into, commit: Some(commit), .. }), Some(_)) => {
            notify::announce(
                store,
                dir,
                Kind::Merged,
                &format!("{into} is at {}", git::short_id(commit)),
            );
        }
        _ => {}
    }
    Ok(outcome)
}

fn land(
    store: &Store,
    queue: &Queue,
    source: &Source,
    tip: &str,
    squash: bool,
) -> Result<Result<Landed, Setback>> {
    let (dir, loose_ends) = (&source.dir, source.loose_ends.clone());
    for _ in 0..MAX_ATTEMPTS {
        let parent = source.parent()?;
        let into = parent.name.clone();
        let (commit, checks, worktree) = match Candidate::build(source, &parent, tip, squash)? {
            Candidate::Conflict(files) => return Ok(Err(Setback::Conflict { into, files })),
            Candidate::AlreadyMerged => {
                source.approve_with(store, |_| Ok(()))?;
                (None, Vec::new(), clear_up(store, dir)?)
            }
            Candidate::Commit(commit) => {
                let mut landing = Landing::new(dir, &parent, tip, commit, squash);
                if trial::is_needed(store, &queue.repository, &landing.merged.commit)? {
                    // Checks take long, and are of no use if the user's files are in the way.
                    landing.require_room(&queue.repository)?;
                    landing.checks = trial::run(store, queue, source, &landing.merged.commit)?;
                }
                if let Some(output) = landing.checks.complaint.take() {
                    return Ok(Err(Setback::FailedCheck { into, output }));
                }
                let Some(worktree) = landing.land(store, queue, source)? else { continue };
                (Some(landing.merged.commit), landing.checks.lines, worktree)
            }
        };
        let now_ready = ready_after(store, dir);
        return Ok(Ok(Landed { into, commit, checks, loose_ends, worktree, now_ready }));
    }
    Err(Error::refused(
        format!("cannot merge `{}`: its parent branch keeps moving", source.name()),
        "try again when it is quieter",
    ))
}

/// Removes the worktree of merged work, unless something would be lost.
fn clear_up(store: &Store, dir: &AssignmentDir) -> Result<Leftover> {
    let file = AssignmentFile::read(dir).optional()?;
    let Some(worktree) = file.and_then(|it| Worktree::of(&store.env, &it.before)) else {
        return Ok(Leftover::NoWorktree);
    };
    let mut sharers = overlap::rivals(store, dir, &worktree.checkout);
    sharers.retain(|other| other.checkout.top == worktree.checkout.top);
    let sharers: Vec<_> =
        sharers.into_iter().map(|it| Worktree { work: it.work, checkout: it.checkout }).collect();
    // The merge stands, whatever becomes of the worktree.
    Ok(match worktree.prune(&store.as_the_user()?, &sharers, |_| false) {
        Ok(Ok(_)) => Leftover::Removed(worktree.checkout.top),
        Ok(Err(obstacle)) => Leftover::Kept(Box::new(worktree), obstacle),
        // A git that was killed in the removal leaves the rest of it to be done.
        Err(_) if !worktree.path().exists() => {
            store.or_warn(worktrees::settle_recorded(store, &worktree.work));
            Leftover::Removed(worktree.checkout.top)
        }
        Err(error) => Leftover::Kept(Box::new(worktree), Obstacle::Failure(error.to_string())),
    })
}

fn ready_after(store: &Store, dir: &AssignmentDir) -> Vec<AssignmentDir> {
    let (mission, roster) = (Mission::load_for_dependants(store, dir), Roster::load(store));
    mission
        .dependants_of(&dir.slug)
        .filter(|work| roster.is_ready(&mission, work))
        .map(|it| it.dir.clone())
        .collect()
}

/// Returns work to its agent, whether it is in review or completed.
pub fn send_back(store: &Store, work: &Assignment, setback: &Setback) -> Result<()> {
    let verb = if work.status == Status::Review { Verb::Start } else { Verb::Reopen };
    let reason = setback.for_the_agent();
    let request =
        Transition { reason: Some(&reason), seen: Some(&work.status), ..Transition::of(verb) };
    lifecycle::transition(store, &work.dir, &request)?;
    let conversation = Conversation::last_on(store, &work.dir).ok();
    conversation.map_or(Ok(()), |it| it.call_back(store, &work.dir, &reason))
}
