//! Moving the parent branch to a commit that has passed.
//!
//! The parent's checkout gets the new files first, and then the branch moves. Until it has, a kill
//! or a failure takes the files back. From then on, the rest is carried through.

use serde::{Deserialize, Serialize};

use super::checkout::Update;
use super::queue::Queue;
use super::source::Source;
use super::{Leftover, clear_up};
use crate::error::{Error, Optional, Result};
use crate::model::assignment::Merged;
use crate::model::layout::{AssignmentDir, HANDOFF};
use crate::model::records::logs;
use crate::model::status::Status;
use crate::ops::checks::Results;
use crate::ops::worktrees::merging::Parent;
use crate::ops::worktrees::squashes;
use crate::ops::{self, lifecycle, worktrees};
use crate::store::state::FORMAT_VERSION;
use crate::store::{AssignmentFile, Store, read_log};
use crate::sys::git::Repository;
use crate::sys::{files, git, time};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Landing {
    version: u32,
    work: AssignmentDir,
    pub merged: Merged,
    /// Where the parent was, unless it existed only on a remote.
    old: Option<String>,
    is_squash: bool,
    pub checks: Results,
}

impl Landing {
    pub fn new(
        work: &AssignmentDir,
        parent: &Parent,
        tip: &str,
        commit: String,
        is_squash: bool,
    ) -> Self {
        Self {
            version: FORMAT_VERSION,
            work: work.clone(),
            merged: Merged { into: parent.name.clone(), commit, tip: tip.to_owned() },
            old: Some(parent.nearest()).filter(|it| it.is_local()).map(|it| it.commit.clone()),
            is_squash,
            checks: Results::default(),
        }
    }

    /// Gives the change to the parent's checkout, if it has one.
    fn update(&self, repository: &Repository) -> Result<Option<Update>> {
        let checkout = repository.checkout_of(&self.merged.into).zip(self.old.as_deref());
        checkout.map(|(checkout, old)| Update::of(checkout, old, &self.merged.commit)).transpose()
    }

    pub fn require_room(&self, repository: &Repository) -> Result<()> {
        self.update(repository)?.map_or(Ok(()), |update| update.require_room())
    }

    /// Returns `None` if the parent has moved, so that the merge has to be built again.
    pub fn land(&self, store: &Store, queue: &Queue, source: &Source) -> Result<Option<Leftover>> {
        let has_parent_moved =
            || Ok::<_, Error>(queue.repository.tip_of(&self.merged.into)? != self.old);
        if has_parent_moved()? {
            return Ok(None);
        }
        let update = self.update(&queue.repository)?;
        update.as_ref().map_or(Ok(()), Update::require_room)?;
        files::write(&queue.note(), &files::to_json(&queue.note(), self)?)?;
        let steps = || {
            update.as_ref().map_or(Ok(()), |update| update.apply(queue))?;
            source.approve_with(store, |file| {
                if source.branch.tip()?.is_some_and(|tip| tip != self.merged.tip) {
                    return Err(Error::Stale { what: "the branch".to_owned() });
                }
                file.map_or(Ok(()), |file| self.merged.write(&mut file.document))?;
                self.move_parent(queue)
            })
        };
        let Err(error) = steps() else { return self.finish(store, queue).map(Some) };
        match self.recover(store, queue)? {
            None if !has_parent_moved()? => Err(error),
            outcome => Ok(outcome),
        }
    }

    fn move_parent(&self, queue: &Queue) -> Result<()> {
        let Merged { into, commit, tip } = &self.merged;
        let update_ref = || Ok::<_, Error>(queue.git(&queue.repository.root)?.arg("update-ref"));
        if self.is_squash {
            update_ref()?.args([&squashes::kept_ref(&self.work, tip), tip]).run()?;
        }
        let (reason, name) = (format!("syntaur merge {}", self.work), format!("refs/heads/{into}"));
        update_ref()?
            .args(["-m", &reason, &name, commit, self.old.as_deref().unwrap_or_default()])
            .run()
    }

    fn finish(&self, store: &Store, queue: &Queue) -> Result<Leftover> {
        let recorded = logs::last_tested(&read_log(&self.work, HANDOFF).unwrap_or_default());
        if recorded != self.checks.tested && self.work.exists() {
            store.or_warn(self.checks.record(store, &self.work, "merge"));
        }
        let leftover = clear_up(store, &self.work)?;
        files::remove(&queue.note()).map(|()| leftover)
    }

    /// Settles a landing that was cut short. Returns `None` if it is taken back.
    pub fn recover(&self, store: &Store, queue: &Queue) -> Result<Option<Leftover>> {
        let repository = &queue.repository;
        let Merged { into, commit, tip } = &self.merged;
        let shared = [
            format!("refs/heads/{into}"),
            squashes::kept_ref(&self.work, tip),
            "reftable/tables.list".into(),
            "HEAD".into(),
        ];
        let own = repository
            .checkout_of(into)
            .into_iter()
            .flat_map(|it| ["index", "HEAD"].map(|name| it.git_dir.join(name)));
        let locks = shared.iter().map(|name| repository.common_dir.join(name)).chain(own);
        git::remove_stale_locks(
            locks.map(|path| path.with_added_extension("lock")),
            time::modified(&queue.note()).unwrap_or_default(),
        )?;

        let now = repository.tip_of(into)?;
        if !now.map_or(Ok(false), |now| repository.main().is_ancestor(commit, &now))? {
            self.update(repository)?.map_or(Ok(()), |update| update.take_back(queue))?;
            return files::remove(&queue.note()).map(|()| None);
        }
        let Some(work) = AssignmentFile::read(&self.work).optional()?.map(|file| file.before)
        else {
            return files::remove(&queue.note()).map(|()| Some(Leftover::NoWorktree));
        };
        if matches!(work.status, Status::Review | Status::Completed) {
            lifecycle::approve_with(store, &self.work, &work.status, |file| {
                self.merged.write(&mut file.document)
            })?;
        }
        // The kill may have come between the new status and the end of the claim, or in the removal.
        store.change_work(&self.work, || ops::claims::end_if_finished(store, &self.work))?;
        worktrees::settle_recorded(store, &work)?;
        self.finish(store, queue).map(Some)
    }
}
