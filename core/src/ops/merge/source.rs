//! The work that is to be merged, and whether all of it is in its branch.

use std::path::PathBuf;

use super::{MergeRequest, Setback};
use crate::error::{Advice, Error, Result};
use crate::format::document::markdown;
use crate::format::secrets;
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::status::Status;
use crate::ops::lifecycle;
use crate::ops::worktrees::merging::{Branch, Parent};
use crate::store::{AssignmentFile, Store};
use crate::sys::git::Git;
use crate::sys::{files, git};

pub struct Source {
    pub work: Assignment,
    pub branch: Branch,
    /// What approving the work would pass over, if it is in review.
    pub loose_ends: Option<String>,
}

impl Source {
    pub fn find(store: &Store, dir: &AssignmentDir) -> Result<Self> {
        let file = AssignmentFile::read(dir)?;
        let work = file.before.clone();
        if !matches!(work.status, Status::Review | Status::Completed) {
            return Err(lifecycle::wrong_state(store, &work, "merge"));
        }
        let is_in_review = work.status == Status::Review;
        if let Some(doubt) = file.document.doubt().filter(|_| is_in_review) {
            return Err(doubt);
        }
        let branch = Branch::of(&store.env, &work).ok_or_else(|| {
            let approve = format!(
                "its changes are where it was done; approve it with `syntaur complete {}`",
                dir.as_args()
            );
            let hint = if is_in_review { &approve } else { "" };
            Error::refused(
                format!("`{}` has no branch of its own, so there is nothing to merge", dir.slug),
                Advice::terminal(hint),
            )
        })?;
        Ok(Self { work, branch, loose_ends: file.loose_ends().filter(|_| is_in_review) })
    }

    pub fn parent(&self) -> Result<Parent> {
        self.branch.parent()?.ok_or_else(|| {
            let hint = format!(
                "name one with `syntaur edit {} --parent-branch NAME`",
                self.work.dir.as_args()
            );
            Error::refused(
                format!("`{}` has no parent branch to be merged into", self.work.dir.slug),
                Advice::terminal(hint),
            )
        })
    }

    /// Gives the commit that has all of the work, unless some of it is uncommitted.
    pub fn settled_tip(
        &self,
        store: &Store,
        request: &MergeRequest,
    ) -> Result<Result<String, Setback>> {
        let (slug, name) = (&self.work.dir.slug, &self.branch.name);
        let refusal = |cause: String, hint: &str| {
            Error::refused(format!("cannot merge `{slug}`: {cause}"), hint)
        };
        let tip = || {
            let merged = self.work.merged.as_ref().map(|record| record.tip.clone());
            self.branch
                .tip()?
                .or(merged)
                .ok_or_else(|| refusal(format!("its branch, {name}, no longer exists"), ""))
        };
        if request.seen.is_some_and(|seen| tip().is_ok_and(|tip| tip != seen)) {
            return Err(Error::Stale { what: "the branch".to_owned() });
        }
        let checkout = &self.branch.checkout;
        let is_checked_out =
            checkout.branch().as_ref() == Some(name) && git::holds_git(&checkout.top);
        if !is_checked_out && !checkout.is_linked_worktree() {
            return tip().map(Ok);
        }
        if let Some(what) = checkout.operation_under_way() {
            return Err(refusal(
                format!("a {what} is under way in {}", checkout.top.display()),
                "finish or abort it there",
            ));
        }
        let flags = ["--untracked-files=all", "--ignore-submodules=none"];
        let status = git::Status::read(Git::acting(&checkout.top), &flags, &[])?;
        if !is_checked_out && status.head != Some(tip()?) {
            return Err(refusal(
                format!("{} is not on its branch, {name}", checkout.top.display()),
                "switch to that there",
            ));
        }
        let files: Vec<_> = status.uncommitted().cloned().collect();
        if files.is_empty() {
            return tip().map(Ok);
        }
        if !request.commit || !is_checked_out {
            return Ok(Err(Setback::Uncommitted { files }));
        }
        self.commit(store, &files)?;
        // Edits inside a submodule, for one, are still not committed.
        self.settled_tip(store, &MergeRequest { commit: false, seen: None, ..*request })
    }

    fn commit(&self, store: &Store, files: &[PathBuf]) -> Result<()> {
        let top = &self.branch.checkout.top;
        for path in files {
            let Ok(text) = files::read(&top.join(path)) else { continue };
            let committed = || {
                Git::asking(top)
                    .args(["cat-file", "blob", &format!("HEAD:{}", path.display())])
                    .text()
            };
            if !secrets::find_all(&text, 0..text.len()).is_empty() {
                store.refuse_secrets(&text, &committed().unwrap_or_default()).map_err(|_| {
                    Error::refused(
                        format!(
                            "{} holds a credential, so nothing was committed",
                            top.join(path).display()
                        ),
                        "take it out, or have git ignore the file",
                    )
                })?;
            }
        }
        Git::acting(top).args(["add", "--all"]).run()?;
        Git::acting(top)
            .args(["commit", "--quiet", "--message", &markdown::flattened(&self.work.title)])
            .run()
    }
}
