//! What is worth knowing once an assignment has changed its state.

use std::fmt;
use std::path::PathBuf;

use crate::error::Result;
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::mission::Mission;
use crate::model::status::Status;
use crate::ops::claims::Resumption;
use crate::ops::merge::ASSIGNMENT_TRAILER;
use crate::ops::worktrees::merging::Branch;
use crate::store::claims::Hold;
use crate::store::{AssignmentFile, Store, dependencies};
use crate::sys::git::{Git, TimeForQuestions};

/// Each remark reads as a sentence in a terminal and on a web page alike. A terminal adds the
/// command that goes with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    WaitsForDependencies,
    Unattended(Resumption),
    /// This other assignment depends on the one that was cancelled.
    Strands(AssignmentDir),
    /// It was merged as these commits, newest first, before it was cancelled.
    StillMerged {
        into: String,
        commits: Vec<String>,
    },
    /// It was approved with these loose ends.
    ApprovedWith(String),
    Uncommitted {
        worktree: PathBuf,
        branch: String,
    },
    Unmerged,
    /// Git could not say whether the work is committed and merged, for this reason.
    CodeUnknown(String),
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::WaitsForDependencies => {
                out.write_str("it waits there until its dependencies are completed")
            }
            Self::Strands(other) => {
                write!(out, "`{}` depends on it, and waits until it is edited", other.slug)
            }
            Self::StillMerged { into, .. } => {
                write!(out, "cancelling does not take back what was merged into {into}")
            }
            Self::Unattended(_) => out.write_str("no agent is on it"),
            Self::ApprovedWith(loose_ends) => write!(out, "it was approved with {loose_ends}"),
            Self::Uncommitted { worktree, branch } => write!(
                out,
                "{} has uncommitted changes, which a merge of {branch} would leave out",
                worktree.display()
            ),
            Self::Unmerged => out.write_str("its branch is not merged yet"),
            Self::CodeUnknown(cause) => {
                write!(out, "whether it is committed and merged is unknown: {cause}")
            }
        }
    }
}

pub(super) fn after_move(store: &Store, file: &AssignmentFile, from: &Status) -> Vec<Remark> {
    let work = &file.before;
    match work.status {
        Status::Pending if dependencies::unmet_on_disk(work).is_empty() => Vec::new(),
        Status::Pending => vec![Remark::WaitsForDependencies],
        Status::InProgress => {
            let is_unattended =
                *from != Status::Pending && Hold::of(store, work).holder().is_none();
            is_unattended
                .then(|| Remark::Unattended(Resumption::advised(&store.env, work)))
                .into_iter()
                .collect()
        }
        Status::Review | Status::Completed => {
            let is_approved = work.status == Status::Completed && *from == Status::Review;
            let passed_over = file.loose_ends().filter(|_| is_approved).map(Remark::ApprovedWith);
            let on_code = on_code(store, work)
                .unwrap_or_else(|error| vec![Remark::CodeUnknown(error.to_string())]);
            passed_over.into_iter().chain(on_code).collect()
        }
        Status::Cancelled => {
            let mission = Mission::load_for_dependants(store, &work.dir);
            let stranded = mission.dependants_of(&work.dir.slug).map(|it| it.dir.clone());
            let merged = store.or_warn(earlier_merge(store, work)).flatten();
            merged.into_iter().chain(stranded.map(Remark::Strands)).collect()
        }
        Status::Blocked | Status::Failed | Status::Custom(_) => Vec::new(),
    }
}

/// Reopening drops the record of a merge, which leaves the parent's history to tell of it.
fn earlier_merge(store: &Store, work: &Assignment) -> Result<Option<Remark>> {
    let Some(branch) = Branch::of(&store.env, work) else { return Ok(None) };
    let Some(parent) = branch.parent()? else { return Ok(None) };
    let format = format!("--format=%h %(trailers:key={ASSIGNMENT_TRAILER},valueonly)");
    let since = work.created.map(|at| format!("--since={at}"));
    let log = Git::asking(&branch.checkout.top).args(["log", "--no-show-signature", &format]);
    let log = log.args(since).args([&parent.commit, "--"]).text()?;
    let merges = log.lines().filter_map(|line| line.split_once(' '));
    let own = merges.filter(|(_, name)| *name == work.dir.to_string());
    let commits: Vec<_> = own.map(|(commit, _)| commit.to_owned()).collect();
    Ok((!commits.is_empty()).then_some(Remark::StillMerged { into: parent.name, commits }))
}

fn on_code(store: &Store, work: &Assignment) -> Result<Vec<Remark>> {
    let Some(branch) = Branch::of(&store.env, work) else { return Ok(Vec::new()) };
    let _time = TimeForQuestions::limit_to(TimeForQuestions::BRIEF);
    let mut remarks = Vec::new();
    if !branch.checkout.uncommitted_files()?.is_empty() {
        remarks.push(Remark::Uncommitted {
            worktree: branch.checkout.top.clone(),
            branch: branch.name.clone(),
        });
    }
    let is_in_a_run = store.env.var(crate::sys::platform::OWNER_VARIABLE).is_some();
    if work.status == Status::Completed
        && !is_in_a_run
        && work.pull_request.is_none()
        && branch.is_unmerged()?
    {
        remarks.push(Remark::Unmerged);
    }
    Ok(remarks)
}
