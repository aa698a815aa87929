//! Removing the worktrees of finished work, and only when nothing can be lost.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, WORK_BRANCHES, repository_of_worktree};
use crate::model::mission::Mission;
use crate::model::status::Status;
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::ops::worktrees::merging::Branch;
use crate::ops::worktrees::pending::{self, Note, Pending, Stage};
use crate::ops::worktrees::squashes;
use crate::ops::worktrees::{inspection, products};
use crate::store::claims::{Claim, Standing};
use crate::store::sessions::Liveness;
use crate::store::{Store, recorded_path};
use crate::sys::env::Env;
use crate::sys::git::{Checkout, Containment, Git, Repository, TimeForQuestions};
use crate::sys::paths;
use crate::sys::time::Timestamp;

pub const PRUNING: Effect = Effect::Administer("removes worktrees and branches");
/// Looking for a squash in a long history takes many questions.
const TIME_TO_EXAMINE: Duration = Duration::from_mins(1);

#[derive(Debug)]
pub struct Worktree {
    pub work: Assignment,
    pub checkout: Checkout,
}

/// Why a worktree is kept.
#[derive(Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// An assignment that works in it is not finished.
    OpenWork(AssignmentDir, Status),
    /// Someone is in it; the text says who.
    InUse(String),
    /// It was locked with `git worktree lock`.
    Locked,
    /// Another worktree lies inside it.
    NestedWorktree(PathBuf),
    /// A submodule or a clone inside it has edits or commits that exist nowhere else.
    NestedWork(PathBuf),
    /// A rebase, a merge or the like has been begun in it.
    UnderWay(&'static str),
    Uncommitted,
    /// This file has changed, and git was told not to watch it.
    HiddenEdit(String),
    /// Its commits are not merged. Work that has failed, or that has no parent, cannot be.
    Unmerged {
        parent: Option<String>,
        can_be_merged: bool,
    },
    /// It holds files that git ignores, and nobody has agreed to lose them.
    IgnoredFiles(Vec<String>),
    /// It could not be examined or removed, for this reason.
    Failure(String),
}

impl Obstacle {
    /// Says whether the obstacle is only this work's own changes, which the user may choose to
    /// discard.
    pub fn is_own_work(&self) -> bool {
        !matches!(
            self,
            Self::OpenWork(..)
                | Self::InUse(_)
                | Self::Locked
                | Self::NestedWorktree(_)
                | Self::Failure(_)
        )
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OpenWork(work, status) => write!(out, "{work} is {status}"),
            Self::InUse(text) | Self::Failure(text) => out.write_str(text),
            Self::Locked => out.write_str("it is locked"),
            Self::NestedWorktree(path) => write!(out, "it holds the worktree {}", path.display()),
            Self::NestedWork(path) => {
                write!(out, "{} has edits or commits that are only there", path.display())
            }
            Self::UnderWay(what) => write!(out, "a {what} is under way in it"),
            Self::Uncommitted => out.write_str("it has uncommitted changes"),
            Self::HiddenEdit(file) => {
                write!(out, "it has uncommitted changes to {file}, which git was told not to watch")
            }
            Self::Unmerged { parent: Some(parent), .. } => {
                write!(out, "its commits are not merged into {parent}")
            }
            Self::Unmerged { parent: None, .. } => {
                out.write_str("its commits are not merged, and it has no parent branch")
            }
            Self::IgnoredFiles(files) => {
                write!(out, "it holds ignored files ({})", names::listed(files))
            }
        }
    }
}

/// What goes, or went, with a worktree.
#[derive(Debug, PartialEq, Eq)]
pub struct Removal {
    /// The commit that was checked out.
    pub commit: String,
    pub ignored: Vec<String>,
    pub deleted_branch: Option<String>,
    /// A branch of ours that stays, because its parent has its changes but not its commits.
    pub kept_branch: Option<String>,
}

/// Lists the worktrees that Syntaur made, for finished and unfinished work alike.
pub fn list(env: &Env, missions: &[Mission]) -> Vec<Worktree> {
    let all = missions.iter().flat_map(|mission| &mission.assignments);
    all.filter_map(|work| Worktree::of(env, work)).collect()
}

/// Finishes the removals that killed commands began, in every repository that the missions use.
pub fn finish_interrupted(store: &Store, missions: &[Mission]) {
    let all = missions.iter().flat_map(|mission| &mission.assignments);
    let recorded = all.filter_map(|work| work.workspace.worktree_path.as_deref());
    let roots: BTreeSet<_> =
        recorded.filter_map(|path| repository_of_worktree(path.as_ref())).collect();
    for root in roots.into_iter().filter_map(|root| recorded_path(&store.env, root.to_str())) {
        if let Some(repository) = Repository::at(&root) {
            store.or_warn(pending::settle(store, &repository, None));
        }
    }
}

/// Finds the worktree of finished work whose repository is no longer where it was.
pub fn stranded(env: &Env, work: &Assignment) -> Option<PathBuf> {
    let path = recorded_path(env, work.workspace.worktree_path.as_deref())?;
    let is_stranded = work.status.is_finished() && !repository_of_worktree(&path)?.exists();
    is_stranded.then(|| path.into())
}

impl Worktree {
    pub fn of(env: &Env, work: &Assignment) -> Option<Self> {
        let path = recorded_path(env, work.workspace.worktree_path.as_deref())?;
        let checkout = Checkout::at(&path).filter(Checkout::is_linked_worktree)?;
        let is_ours = repository_of_worktree(&path) == Some(checkout.repository());
        is_ours.then(|| Self { work: work.clone(), checkout })
    }

    pub fn path(&self) -> &Path {
        &self.checkout.top
    }

    /// Says what removing it would take along, or why it has to stay. `all` is every worktree,
    /// since two assignments may have worked in one.
    pub fn examine(&self, store: &Store, all: &[Self]) -> Result<Result<Removal, Obstacle>> {
        let _time = TimeForQuestions::limit_to(TIME_TO_EXAMINE);
        if let Some(obstacle) = self.use_by_others(store, all)? {
            return Ok(Err(obstacle));
        }
        match inspection::unsaved_work(&self.checkout)? {
            Ok(ignored) => {
                let with_ignored = |it| Removal {
                    ignored: products::not_expendable(&self.checkout, ignored),
                    ..it
                };
                Ok(self.merged(store)?.map(with_ignored))
            }
            Err(obstacle) => Ok(Err(obstacle)),
        }
    }

    /// Removes it if nothing can be lost but ignored files to which `agrees` says yes.
    pub fn prune(
        &self,
        store: &Store,
        all: &[Self],
        agrees: impl FnOnce(&[String]) -> bool,
    ) -> Result<Result<Removal, Obstacle>> {
        authority::require(store, &[PRUNING])?;
        let _turn = store.lock_assignment(&self.work.dir)?;
        let mut found = self.examine(store, all)?;
        if let Some(asked) = found.as_ref().ok().map(|it| it.ignored.clone())
            && !asked.is_empty()
        {
            if !agrees(&asked) {
                return Ok(Err(Obstacle::IgnoredFiles(asked)));
            }
            // Anything may have changed while the user was deciding.
            found = self.examine(store, all)?.and_then(|now| {
                if now.ignored == asked {
                    Ok(now)
                } else {
                    Err(Obstacle::IgnoredFiles(now.ignored))
                }
            });
        }
        found.map_or_else(|obstacle| Ok(Err(obstacle)), |it| self.remove(it).map(Ok))
    }

    /// Removes it with its own unmerged and uncommitted work, and with its branch if we named it.
    pub fn discard(&self, store: &Store, all: &[Self]) -> Result<Result<Removal, Obstacle>> {
        authority::require(store, &[PRUNING])?;
        let _turn = store.lock_assignment(&self.work.dir)?;
        let mut nested = inspection::nested_checkouts(self.path())?.into_iter();
        let nested = nested.find(Checkout::is_linked_worktree);
        let obstacle = self.use_by_others(store, all)?;
        if let Some(obstacle) = obstacle.or(nested.map(|it| Obstacle::NestedWorktree(it.top))) {
            return Ok(Err(obstacle));
        }
        let removal = Removal {
            commit: self.head()?,
            ignored: Vec::new(),
            deleted_branch: self.checkout.branch().filter(|name| is_named_by_us(name)),
            kept_branch: None,
        };
        self.remove(removal).map(Ok)
    }

    fn remove(&self, removal: Removal) -> Result<Removal> {
        if !Assignment::read_status(&self.work.dir)?.is_finished() {
            return Err(Error::refused("its assignment was reopened meanwhile", ""));
        }
        let repository = Repository::of(&self.checkout);
        let name = self.path().file_name().unwrap_or_default().to_string_lossy();
        let note = Note {
            disposable_branch: removal.deleted_branch.clone(),
            ..Note::new(&self.work.dir, removal.commit.clone())
        };
        let list = repository.lock_worktree_list()?;
        let pending = Pending::begin(&repository, &list, &name, Stage::Removing, note)?;
        drop(list);
        Ok(Removal { deleted_branch: pending.remove_worktree()?, ..removal })
    }

    fn use_by_others(&self, store: &Store, all: &[Self]) -> Result<Option<Obstacle>> {
        let mut sharers = all.iter().filter(|other| other.path() == self.path());
        if let Some(open) = sharers.find(|other| !other.work.status.is_finished()) {
            return Ok(Some(Obstacle::OpenWork(open.work.dir.clone(), open.work.status.clone())));
        }
        let locked = self.checkout.git_dir.join("locked").exists().then_some(Obstacle::Locked);
        Ok(self.user(store)?.map(Obstacle::InUse).or(locked))
    }

    /// Says who is still in it. A session may go on there after its claim has ended.
    fn user(&self, store: &Store) -> Result<Option<String>> {
        let state = &store.state;
        let is_inside = |dir: &Path| paths::resolve(dir).starts_with(self.path());
        let is_open =
            |claim: &Claim| matches!(claim.standing(), Standing::Working | Standing::InReview);
        let open_claim = state.claims_within(self.path()).into_iter().find(is_open);
        if let Some(claim) = open_claim {
            return Ok(Some(format!("{} is claimed there", claim.assignment)));
        }
        let last_claim = state.claim(&self.work.dir)?.or_else(|| state.ended_claim(&self.work.dir));
        let holder = last_claim.and_then(|claim| Some((claim.session_id?, claim.grabbed_at)));
        let visitors = store.sessions_started_in(self.path())?.into_iter();
        let mut sessions = holder.into_iter().chain(visitors.map(|id| (id, Timestamp::UNIX_EPOCH)));
        let is_there = |(id, since): &(String, Timestamp)| {
            let session = state.session(id);
            let has_ended = session.presence().and_then(|presence| presence.has_ended());
            has_ended.map_or_else(|| session.liveness(*since) == Liveness::Live, |ended| !ended)
        };
        let session =
            sessions.find(is_there).map(|(id, _)| format!("session {id} is still live there"));
        Ok(session.or_else(|| is_inside(&store.env.cwd).then(|| "you are in it".to_owned())))
    }

    fn head(&self) -> Result<String> {
        let repository = Repository::of(&self.checkout);
        let tip =
            self.checkout.branch().map(|name| repository.tip_of(&name)).transpose()?.flatten();
        tip.map_or_else(|| Git::asking(self.path()).args(["rev-parse", "HEAD"]).text(), Ok)
    }

    fn is_kept_after_squash(&self, commit: &str) -> Result<bool> {
        let kept =
            ["rev-parse", "--verify", "--quiet", &squashes::kept_ref(&self.work.dir, commit)];
        Ok(Git::asking(self.path()).args(kept).answer()?.as_deref() == Some(commit))
    }

    /// Checks that the parent branch has the work of what is checked out.
    fn merged(&self, store: &Store) -> Result<Result<Removal, Obstacle>> {
        let branch = Branch::of(&store.env, &self.work);
        let parent = branch.as_ref().map(Branch::parent).transpose()?.flatten();
        let Some((branch, parent)) = branch.zip(parent) else {
            return Ok(Err(Obstacle::Unmerged { parent: None, can_be_merged: false }));
        };
        let (commit, current) = (self.head()?, self.checkout.branch());
        let containment = branch.containment(&parent, &commit)?;
        // Only a branch keeps commits that arrived in the parent as other commits.
        let enough = if current.is_some() { Containment::Changes } else { Containment::Commits };
        if containment < enough {
            let can_be_merged = self.work.status == Status::Completed && current.is_some();
            return Ok(Err(Obstacle::Unmerged { parent: Some(parent.name), can_be_merged }));
        }
        let ours = current.filter(|name| is_named_by_us(name) && *name != parent.name);
        let is_kept = containment == Containment::Commits || self.is_kept_after_squash(&commit)?;
        let (deleted_branch, kept_branch) = if is_kept { (ours, None) } else { (None, ours) };
        Ok(Ok(Removal { commit, ignored: Vec::new(), deleted_branch, kept_branch }))
    }
}

fn is_named_by_us(branch: &str) -> bool {
    branch.starts_with(WORK_BRANCHES)
}
