//! The branch that collects a mission's work, so that a run never moves one of the user's.

use crate::error::{Advice, Error, Result};
use crate::format::names::shell_word;
use crate::model::layout::{MISSION_BRANCHES, MissionDir};
use crate::model::mission::Mission;
use crate::ops::worktrees::merging::Branch;
use crate::ops::worktrees::squashes;
use crate::store::runs::RunFolder;
use crate::store::{Store, recorded_path, repositories};
use crate::sys::git::{self, Checkout, Git, Repository};

pub struct MissionBranch {
    pub name: String,
    /// The checkout that the user is in, or else the repository's main one.
    pub checkout: Checkout,
}

impl MissionBranch {
    /// Finds where the branch is, or would be. That is the current repository if the mission has any
    /// work there.
    pub fn of(store: &Store, mission: &Mission) -> Result<Self> {
        let named: Vec<_> =
            repositories::of_each(mission).map(|(_, repository)| repository).collect();
        let is_here = |it: &Checkout| {
            let belongs = |name: Option<&str>| {
                name.is_none_or(|name| repositories::is_same(&store.env, name, &it.top))
            };
            named.is_empty() || named.iter().copied().any(belongs)
        };
        let recorded =
            |name: Option<&str>| Some(Repository::at(&recorded_path(&store.env, name)?)?.main());
        let here = repositories::checkout_around(store, &store.env.cwd).filter(is_here);
        let unknown = || match repositories::former_place(&store.env, mission) {
            Some(place) => repositories::gone_from(&place),
            None => Error::refused(
                format!("it is not known which repository `{}` belongs to", mission.dir.slug),
                Advice::terminal("run this inside that repository"),
            ),
        };
        let checkout =
            here.or_else(|| named.iter().copied().find_map(recorded)).ok_or_else(unknown)?;
        Ok(Self { name: Self::name_for(&mission.dir), checkout })
    }

    pub fn name_for(dir: &MissionDir) -> String {
        format!("{MISSION_BRANCHES}{}", dir.slug)
    }

    /// Works like [`Self::of`], for a branch that has to exist.
    pub fn existing(store: &Store, dir: &MissionDir) -> Result<Branch> {
        let mission = Mission::load(store, dir);
        let own = Self::of(store, &mission)?;
        if own.tip()?.is_none() {
            own.require_nothing_lost(&mission)?;
            let slug = shell_word(&dir.slug);
            return Err(Error::refused(
                format!(
                    "`{}` has no branch of its own: no run has made one, or it is merged",
                    dir.slug
                ),
                Advice::terminal(format!(
                    "name an assignment, or start a run with `syntaur run --mission {slug} -- AGENT`"
                )),
            ));
        }
        Ok(own.as_branch())
    }

    /// Refuses to go on if someone deleted the branch, with work in it that counts as merged.
    pub fn require_nothing_lost(&self, mission: &Mission) -> Result<()> {
        let merges = mission.assignments.iter().filter_map(|work| work.merged.as_ref());
        let ours = merges.filter(|it| it.into == self.name);
        let commits: String = ours.flat_map(|it| [&*it.commit, "\n"]).collect();
        let is_expected =
            || git::setting(&self.checkout.top, &in_use_key(&self.name), None).is_some();
        if commits.is_empty() || self.tip()?.is_some() || !is_expected() {
            return Ok(());
        }
        let newest = ["rev-list", "--ignore-missing", "--topo-order", "--max-count=1", "--stdin"];
        let last = Git::asking(&self.checkout.top).args(newest).input(commits).text()?;
        let command = format!("git branch {}", shell_word(&self.name));
        let mut hint = format!(
            "to do that work again, reopen it. If you have it, or can do without, run `{command}`"
        );
        if !last.is_empty() {
            if self.is_kept_elsewhere(&last)? {
                return Ok(());
            }
            hint = format!("`{command} {}` brings it back; {hint}", git::short_id(&last));
        }
        let problem = format!("{} was deleted, and its work is on no other branch", self.name);
        Err(Error::refused(problem, hint))
    }

    fn is_kept_elsewhere(&self, commit: &str) -> Result<bool> {
        let holders =
            ["--count=1", "--contains", commit, "refs/heads/", "refs/remotes/", "refs/tags/"];
        let holder = Git::asking(&self.checkout.top).arg("for-each-ref").args(holders).text()?;
        Ok(!holder.is_empty() || squashes::head_has(&self.checkout, commit)?)
    }

    pub(crate) fn as_branch(&self) -> Branch {
        let parent = git::setting(&self.checkout.top, &Self::parent_key(&self.name), None);
        Branch::named(Repository::of(&self.checkout).main(), self.name.clone(), parent)
    }

    /// Git keeps this with the branch, and drops it with the branch.
    pub(crate) fn parent_key(name: &str) -> String {
        format!("branch.{name}.syntaurParent")
    }

    /// Gives the commit that the user saw when they last sent the branch back.
    pub fn reviewed(branch: &Branch) -> Option<String> {
        git::setting(&branch.checkout.top, &reviewed_key(branch), None)
    }

    pub(super) fn mark_reviewed(branch: &Branch, commit: &str) -> Result<()> {
        let is_id = commit.bytes().all(|it| it.is_ascii_hexdigit());
        if !is_id || !branch.checkout.is_ancestor(commit, &branch.tip()?.unwrap_or_default())? {
            return Err(Error::Stale { what: "the branch".to_owned() });
        }
        Git::acting(&branch.checkout.top).args(["config", &reviewed_key(branch), commit]).run()
    }

    pub fn tip(&self) -> Result<Option<String>> {
        Repository::of(&self.checkout).tip_of(&self.name)
    }

    /// Names the branch that it started from, or would start from.
    pub fn parent(&self) -> Result<String> {
        let recorded = self.tip()?.map(|_| self.as_branch().parent()).transpose()?.flatten();
        let current = || {
            self.checkout.branch().filter(|it| {
                Repository::of(&self.checkout).tip_of(it).is_ok_and(|tip| tip.is_some())
            })
        };
        recorded.map(|it| it.name).or_else(current).ok_or_else(|| {
            Error::refused(
                format!("{} is on no branch that has a commit", self.checkout.top.display()),
                "switch to the branch that the mission is to start from, or make a first commit",
            )
        })
    }

    /// Makes the branch, or moves one that has nothing of its own up to its parent.
    pub fn prepare(&self) -> Result<()> {
        let (repository, parent, tip) =
            (Repository::of(&self.checkout), self.parent()?, self.tip()?);
        let Some(start) = repository.tip_of(&parent)? else { return Ok(()) };
        let git = || Git::acting(&repository.root);
        let reference = format!("refs/heads/{}", self.name);
        if let Some(tip) = &tip {
            if repository.checkout_of(&self.name).is_some()
                || !self.checkout.is_ancestor(tip, &start)?
            {
                return Ok(());
            }
        } else {
            git().args(["config", &Self::parent_key(&self.name), &parent]).run()?;
            git().args(["config", &in_use_key(&self.name), "true"]).run()?;
        }
        // Only a run moves it like this, and the caller has the mission's turn.
        let lock = repository.common_dir.join(&reference).with_added_extension("lock");
        git::remove_unattended_locks([lock])?;
        git()
            .args([
                "update-ref",
                "-m",
                "syntaur run",
                &reference,
                &start,
                tip.as_deref().unwrap_or_default(),
            ])
            .run()
    }

    /// Deletes a branch that its parent has taken in at `tip`, unless work still leads to it.
    pub(crate) fn retire(
        store: &Store,
        dir: &MissionDir,
        branch: &Branch,
        tip: &str,
    ) -> Result<()> {
        let is_running = RunFolder::of(&store.state, dir).record().is_some_and(|it| it.is_live());
        let mission = Mission::load(store, dir);
        let mut followers = mission
            .assignments
            .iter()
            .filter(|it| it.workspace.parent_branch.as_ref() == Some(&branch.name));
        let is_needed = followers.any(|it| {
            !it.status.is_finished()
                || Branch::of(&store.env, it).is_some_and(|own| own.is_unmerged().unwrap_or(true))
        });
        let repository = branch.repository();
        if is_running
            || is_needed
            || branch.tip()?.as_deref() != Some(tip)
            || repository.checkout_of(&branch.name).is_some()
        {
            return Ok(());
        }
        // This fails if the key is not set.
        let _ = Git::acting(&repository.root)
            .args(["config", "--unset", &in_use_key(&branch.name)])
            .run();
        Git::acting(&repository.root).args(["branch", "--quiet", "-D", "--", &branch.name]).run()
    }
}

/// This outlasts the branch, unless that is retired, and so tells of a deletion by hand.
fn in_use_key(branch: &str) -> String {
    format!("syntaur.{branch}.inUse")
}

fn reviewed_key(branch: &Branch) -> String {
    format!("branch.{}.syntaurReviewed", branch.name)
}
