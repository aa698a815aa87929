//! Building the merged commit, away from any checkout.

use std::path::PathBuf;

use super::source::Source;
use crate::error::Result;
use crate::format::document::markdown;
use crate::ops::worktrees::merging::Parent;
use crate::ops::worktrees::squashes;
use crate::sys::git::{self, Containment, Git, Inspector, TrialMerge};
use crate::sys::process::both;

/// The key of the trailer that says whose merge a commit is.
pub(crate) const ASSIGNMENT_TRAILER: &str = "Assignment";
const MAX_SUBJECTS: &str = "--max-count=100";

pub enum Candidate {
    AlreadyMerged,
    Conflict(Vec<PathBuf>),
    Commit(String),
}

impl Candidate {
    pub fn build(source: &Source, parent: &Parent, tip: &str, squash: bool) -> Result<Self> {
        let (base, checkout) = (&*parent.nearest().commit, &source.branch.checkout);
        let top = &checkout.top;
        let trial = || -> Result<_> {
            let ours =
                squashes::as_merges(checkout, [tip, base], || Inspector::unattended(checkout))?;
            Ok((TrialMerge::by(Git::acting(top), &ours, tip), ours))
        };
        let (tried, (base_tree, is_signed)) = both(trial, || {
            let tree = Git::asking(top).args(["rev-parse", &format!("{base}^{{tree}}")]).text();
            (tree, git::setting(top, "commit.gpgSign", Some("bool")))
        });
        let (merged, ours) = tried?;
        let base_tree = base_tree?;
        // A clean merge that adds something is new work, unless a record or a remote says otherwise.
        let is_plainly_new =
            merged.as_ref().is_ok_and(|it| it.conflicts.is_empty() && it.tree != base_tree)
                && source.merged().is_none()
                && parent.is_same_everywhere();
        if !is_plainly_new && source.branch.containment(parent, tip)? != Containment::Lacking {
            return Ok(Self::AlreadyMerged);
        }
        let merged = merged?;
        if !merged.conflicts.is_empty() {
            return Ok(Self::Conflict(merged.conflicts));
        }
        let title = markdown::flattened(&source.title);
        let trailer = match &source.work {
            Some(work) => format!("{ASSIGNMENT_TRAILER}: {}", work.dir),
            None => format!("Mission: {}", source.dir.mission.slug),
        };
        let message = if squash {
            let log = [
                "log",
                "--no-show-signature",
                "--no-merges",
                "--reverse",
                "--format=* %s",
                MAX_SUBJECTS,
            ];
            let subjects =
                Git::asking(top).args(log).args([&format!("{ours}..{tip}"), "--"]).text()?;
            let range = squashes::trailer(checkout, tip, &ours)?;
            format!("{title}\n\n{subjects}\n\n{range}\n{trailer}\n")
        } else {
            format!("Merge: {title}\n\n{trailer}\n")
        };
        let commit = Git::acting(top)
            .args(["commit-tree", &merged.tree, "-p", base])
            .args((!squash).then_some(["-p", tip]).into_iter().flatten())
            .args(is_signed.filter(|value| value == "true").map(|_| "-S"));
        commit.input(message).text().map(Self::Commit)
    }
}
