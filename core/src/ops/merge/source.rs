//! The work that is to be merged, and whether all of it is in its branch.

use std::path::PathBuf;

use super::{MergeRequest, Setback};
use crate::error::{Advice, Error, Result};
use crate::format::document::markdown;
use crate::format::names::shell_word;
use crate::format::{names, secrets};
use crate::model::assignment::{Assignment, Merged};
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::model::mission::Mission;
use crate::model::status::Status;
use crate::ops::lifecycle;
use crate::ops::runs::MissionBranch;
use crate::ops::worktrees::merging::{Branch, Parent};
use crate::ops::worktrees::squashes;
use crate::store::{AssignmentFile, Store};
use crate::sys::git::{Containment, Git};
use crate::sys::{files, git};

pub struct Source {
    pub dir: AssignmentDir,
    pub title: String,
    /// This is `None` for the branch of a whole mission.
    pub work: Option<Assignment>,
    pub branch: Branch,
    /// What approving the work would pass over, if it is in review.
    pub loose_ends: Option<String>,
}

impl Source {
    pub fn find(store: &Store, dir: &AssignmentDir) -> Result<Self> {
        if dir.is_whole_mission() {
            return Self::of_mission(store, &dir.mission);
        }
        let file = AssignmentFile::read(dir)?;
        let work = file.before.clone();
        if !matches!(work.status, Status::Review | Status::Completed) {
            return Err(lifecycle::wrong_state(store, &work, "merge"));
        }
        let is_in_review = work.status == Status::Review;
        if let Some(doubt) = file.document.doubt().filter(|_| is_in_review) {
            return Err(doubt);
        }
        let mut branch = Branch::of(&store.env, &work).ok_or_else(|| {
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
        if !branch.checkout.is_linked_worktree() {
            // A worktree that was moved may still have uncommitted files.
            let moved = branch.repository().checkout_of(&branch.name);
            branch.checkout = moved.filter(|it| it.top.is_dir()).unwrap_or(branch.checkout);
        }
        let loose_ends = file.loose_ends().filter(|_| is_in_review);
        Ok(Self {
            dir: dir.clone(),
            title: work.title.clone(),
            work: Some(work),
            branch,
            loose_ends,
        })
    }

    fn of_mission(store: &Store, dir: &MissionDir) -> Result<Self> {
        let (branch, mission) = (MissionBranch::existing(store, dir)?, Mission::load(store, dir));
        let is_open = |it: &&Assignment| {
            !matches!(it.status, Status::Completed | Status::Cancelled)
                || Branch::of(&store.env, it).is_some_and(|own| {
                    it.status == Status::Completed && own.is_unmerged().unwrap_or(true)
                })
        };
        let open: Vec<_> = mission
            .assignments
            .iter()
            .filter(is_open)
            .map(|it| PathBuf::from(&it.dir.slug))
            .collect();
        let loose_ends = (!open.is_empty())
            .then(|| format!("work that is not in it yet: {}", names::listed(&open)));
        Ok(Self {
            dir: dir.as_a_whole(),
            title: mission.head.title,
            work: None,
            branch,
            loose_ends,
        })
    }

    /// Gives the name by which the user knows it.
    pub fn name(&self) -> String {
        self.work.as_ref().map_or_else(|| self.branch.name.clone(), |it| it.dir.to_string())
    }

    /// Runs `step` along with approving the work, under its mission's lock.
    pub fn approve_with(
        &self,
        store: &Store,
        step: impl FnOnce(Option<&mut AssignmentFile>) -> Result<()>,
    ) -> Result<()> {
        match &self.work {
            Some(work) => {
                lifecycle::approve_with(store, &work.dir, &work.status, |file| step(Some(file)))
            }
            None => step(None),
        }
    }

    pub fn merged(&self) -> Option<&Merged> {
        self.work.as_ref()?.merged.as_ref()
    }

    pub fn parent(&self) -> Result<Parent> {
        let refusal = |problem: String| {
            let command = match &self.work {
                Some(work) => format!("syntaur edit {} --parent-branch", work.dir.as_args()),
                None => format!("git config {}", MissionBranch::parent_key(&self.branch.name)),
            };
            Error::refused(problem, Advice::terminal(format!("name one with `{command} NAME`")))
        };
        let name = self.name();
        let parent = self.branch.parent()?;
        let parent = parent
            .ok_or_else(|| refusal(format!("`{name}` has no parent branch to be merged into")))?;
        // Any other branch would also get whatever the lost one had.
        match self.branch.lost_parent(&parent).filter(|_| self.merged().is_none()) {
            Some(lost) => Err(refusal(format!("the parent branch of `{name}`, {lost}, is gone"))),
            None => Ok(parent),
        }
    }

    /// Names the branch that the work has on record, if its worktree has left commits behind there.
    fn branch_left_behind(&self) -> Result<Option<&str>> {
        let recorded = self.work.as_ref().and_then(|work| work.workspace.branch.as_deref());
        let Some(recorded) = recorded.filter(|name| *name != self.branch.name) else {
            return Ok(None);
        };
        let Some(tip) = self.branch.repository().tip_of(recorded)? else { return Ok(None) };
        let checkout = &self.branch.checkout;
        let is_left = !squashes::head_has(checkout, &tip)?
            && self.parent()?.containment(checkout, &tip)? == Containment::Lacking;
        Ok(is_left.then_some(recorded))
    }

    /// Gives the commit that has all of the work, unless some of it is uncommitted.
    pub fn settled_tip(
        &self,
        store: &Store,
        request: &MergeRequest,
    ) -> Result<Result<String, Setback>> {
        let (slug, name) = (&self.dir.slug, &self.branch.name);
        let refusal = |cause: String, hint: &str| {
            Error::refused(format!("cannot merge `{slug}`: {cause}"), hint)
        };
        let tip = || {
            let merged = self.merged().map(|record| record.tip.clone());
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
        if let Some(left) = self.branch_left_behind()? {
            let choice =
                format!("syntaur edit {} --branch {}", self.dir.as_args(), shell_word(name));
            return Err(refusal(
                format!("its worktree is on {name}, which lacks the commits of {left}"),
                &format!("merge that in or switch back to it, or choose this one with `{choice}`"),
            ));
        }
        let flags = ["--untracked-files=all", "--ignore-submodules=none"];
        let status = git::Status::read(Git::acting(&checkout.top), &flags, &[])?;
        if !is_checked_out && status.head != Some(tip()?) {
            let (name, head) =
                (shell_word(name), git::short_id(status.head.as_deref().unwrap_or_default()));
            return Err(refusal(
                format!("{} is not on its branch, {name}", checkout.top.display()),
                &format!(
                    "`git switch {name} && git merge {head}` there keeps what was committed since"
                ),
            ));
        }
        let files: Vec<_> = status.uncommitted().cloned().collect();
        if files.is_empty() {
            return tip().map(Ok);
        }
        if !request.commit || !is_checked_out {
            return Ok(Err(Setback::Uncommitted { files }));
        }
        if !status.conflicted.is_empty() {
            return Err(refusal(
                format!("conflicts are not resolved in {}", names::listed(&status.conflicted)),
                "resolve them, and mark that with `git add`",
            ));
        }
        self.commit(store, &files)?;
        // Edits inside a submodule, for one, are still not committed.
        self.settled_tip(store, &MergeRequest { commit: false, seen: None, ..*request })
    }

    fn commit(&self, store: &Store, files: &[PathBuf]) -> Result<()> {
        let top = &self.branch.checkout.top;
        for path in files {
            let Ok(text) = files::read(&top.join(path)) else { continue };
            if !secrets::find_all(&text, 0..text.len()).is_empty() {
                let committed = self.branch.checkout.file_at("HEAD", path).unwrap_or_default();
                store.refuse_secrets(&text, &String::from_utf8_lossy(&committed)).map_err(
                    |_| {
                        Error::refused(
                            format!(
                                "{} holds a credential, so nothing was committed",
                                top.join(path).display()
                            ),
                            "take it out, or have git ignore the file",
                        )
                    },
                )?;
            }
        }
        Git::acting(top).args(["add", "--all"]).run()?;
        Git::acting(top)
            .args(["commit", "--quiet", "--message", &markdown::flattened(&self.title)])
            .run()
    }
}
