//! Going back to a snapshot.

use super::series::Details;
use super::{Restoring, Snapshot, series};
use crate::error::{Advice, Error, Result};
use crate::format::names::shell_word;
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::ops::authority::{self, Effect};
use crate::ops::{lifecycle, overlap};
use crate::store::claims::Claim;
use crate::store::sessions::Liveness;
use crate::store::{Store, repositories};
use crate::sys::git::{Checkout, Repository};

/// Lists the snapshots, oldest first.
pub fn list(store: &Store, dir: &AssignmentDir) -> Result<Vec<Snapshot>> {
    let work = Assignment::read(dir)?;
    let claimed = repositories::checkout_of(store, &work).map(|it| Repository::of(&it));
    let Some(repository) = claimed.or_else(|| repositories::open_for(&store.env, &work)) else {
        return Ok(Vec::new());
    };
    let all = series::read(&repository.root, dir)?.into_iter().map(|(_, snapshot)| snapshot);
    Ok(all.filter(|snapshot| snapshot.number > 0).collect())
}

/// An undo that nothing stands in the way of.
pub struct Undo {
    dir: AssignmentDir,
    pub checkout: Checkout,
    pub target: Snapshot,
    force: bool,
}

pub fn effects(dir: &AssignmentDir, force: bool) -> Vec<Effect> {
    force.then_some(Effect::Force).into_iter().chain([Effect::Undo(dir.clone())]).collect()
}

impl Undo {
    pub fn plan(store: &Store, dir: &AssignmentDir, number: u64, force: bool) -> Result<Self> {
        authority::require(store, &effects(dir, force))?;
        let target =
            list(store, dir)?.into_iter().find(|it| it.number == number).ok_or_else(|| {
                let hint =
                    format!("`syntaur undo {} --list` shows those that it has", dir.as_args());
                Error::refused(
                    format!("`{}` has no snapshot {number}", dir.slug),
                    Advice::terminal(hint),
                )
            })?;
        let checkout =
            repositories::checkout_of(store, &Assignment::read(dir)?).ok_or_else(|| {
                let hint = format!(
                    "make it again with `syntaur grab {} --worktree`, then undo",
                    dir.as_args()
                );
                Error::refused(
                    format!("the workspace of `{}` is gone", dir.slug),
                    Advice::terminal(hint),
                )
            })?;
        let undo = Self { dir: dir.clone(), checkout, target, force };
        undo.require_reversible()?;
        undo.require_undisturbed(store).map(|()| undo)
    }

    /// The snapshot of the replaced state can bring back only the branch that was checked out.
    fn require_reversible(&self) -> Result<()> {
        let Details { branch: Some(branch), head, .. } = &self.target.details else {
            return Ok(());
        };
        if self.checkout.branch().is_none_or(|current| current == *branch) {
            return Ok(());
        }
        let tip = Repository::of(&self.checkout).tip_of(branch)?;
        if tip.is_none() || tip == *head {
            return Ok(());
        }
        Err(Error::refused(
            format!(
                "snapshot {} would move {branch}, which is not checked out",
                self.target.number
            ),
            format!("first run `git switch {}` there", shell_word(branch)),
        ))
    }

    fn require_undisturbed(&self, store: &Store) -> Result<()> {
        let is_live = |claim: &Claim| {
            (claim.session_id.is_some() || claim.launched)
                && !claim.is_held_by(store.actor().session_id())
                && claim.liveness(&store.state) != Liveness::Ended
        };
        let holder = store
            .state
            .claim(&self.dir)?
            .filter(is_live)
            .map(|it| format!("{} is at work on it", it.holder()));
        let mut sharers = overlap::rivals(store, &self.dir, &self.checkout).into_iter();
        let sharer = sharers.find(|it| it.checkout.top == self.checkout.top);
        let sharer =
            sharer.map(|it| format!("{} shares its folder, and would be undone too", it.work.dir));
        match holder.or(sharer).filter(|_| !self.force) {
            Some(cause) => Err(Error::refused(
                format!("cannot undo `{}`: {cause}", self.dir.slug),
                Advice::terminal("wait until that has ended, or add --force"),
            )),
            None => Ok(()),
        }
    }

    /// Restores the files and the branch. Returns the snapshot of the state that they replaced.
    pub fn run(&self, store: &Store) -> Result<Snapshot> {
        let _turn = store.lock_assignment(&self.dir)?;
        // The user may have taken a while to agree.
        self.require_undisturbed(store)?;
        let before = Restoring::to_snapshot(&self.dir, &self.checkout, &self.target)
            .run(store, &self.checkout)?;
        let (to, kept) = (self.target.number, before.number);
        let text = format!(
            "The workspace was put back to snapshot {to}. Snapshot {kept} has what was there."
        );
        store.or_warn(store.edit_assignment(&self.dir, |file| lifecycle::note(store, file, &text)));
        let holder = store.state.claim(&self.dir).ok().flatten().and_then(|claim| claim.session_id);
        if let Some(id) = holder.filter(|id| Some(&**id) != store.actor().session_id()) {
            let news = format!(
                "Syntaur: the user put the files and the branch of {} back to an earlier state. Read a file again before you edit it.",
                self.dir
            );
            store.or_warn(store.state.session(&id).post(&news));
        }
        Ok(before)
    }
}
