//! Where an assignment's code is: still uncommitted, on its branch, or merged into its parent.

use std::path::Path;

use super::squashes;
use crate::error::Result;
use crate::format::names::shell_word;
use crate::model::assignment::{Assignment, Merged, Workspace};
use crate::model::layout::{MISSION_BRANCHES, WORK_BRANCHES};
use crate::store::{recorded_path, repositories};
use crate::sys::env::Env;
use crate::sys::git::{Checkout, Containment, Git, Inspector, Ref, Repository};

/// The work of an assignment that has a branch of its own.
#[derive(Debug)]
pub struct Branch {
    /// Its worktree or, if it has none, the repository's main checkout.
    pub checkout: Checkout,
    pub name: String,
    recorded_parent: Option<String>,
    merged: Option<Merged>,
}

/// The branch that work is to be merged into.
#[derive(Debug)]
pub struct Parent {
    /// The name of the local branch, which need not exist yet.
    pub name: String,
    /// The commit that the recorded name stands for, which may be that of a remote's branch.
    pub commit: String,
    /// The local branch, and its copies on remotes, where a pull request would be merged.
    refs: Vec<Ref>,
    is_stand_in: bool,
}

impl Branch {
    pub fn of(env: &Env, work: &Assignment) -> Option<Self> {
        let path = recorded_path(env, work.workspace.worktree_path.as_deref())?;
        let Some(worktree) = Checkout::at(&path).filter(Checkout::is_linked_worktree) else {
            return Self::without_worktree(work, || repositories::open_for(env, work));
        };
        let Workspace { branch, parent_branch, .. } = &work.workspace;
        let own = worktree.branch().filter(|name| Some(name) != parent_branch.as_ref());
        Some(Self::of_work(work, own.or(branch.clone())?, worktree))
    }

    pub(crate) fn without_worktree(
        work: &Assignment,
        repository: impl FnOnce() -> Option<Repository>,
    ) -> Option<Self> {
        // Only a branch that was made for the work has a parent; any other moves on by itself.
        let parent = work.workspace.parent_branch.as_ref()?;
        let name = work.workspace.branch.clone().filter(|name| name != parent)?;
        Some(Self::of_work(work, name, repository()?.main()))
    }

    fn of_work(work: &Assignment, name: String, checkout: Checkout) -> Self {
        let recorded_parent = work.workspace.parent_branch.clone();
        Self { checkout, name, recorded_parent, merged: work.merged.clone() }
    }

    /// Describes a branch that is no assignment's.
    pub(crate) fn named(checkout: Checkout, name: String, parent: Option<String>) -> Self {
        Self { checkout, name, recorded_parent: parent, merged: None }
    }

    /// Names its recorded parent, if that is gone and `parent` only stands in for it. A branch of
    /// Syntaur's does not count, since those go once they are merged.
    pub fn lost_parent(&self, parent: &Parent) -> Option<&str> {
        let recorded = self.recorded_parent.as_deref().filter(|_| parent.is_stand_in)?;
        let is_ours = [WORK_BRANCHES, MISSION_BRANCHES].iter().any(|it| recorded.starts_with(it));
        (!is_ours).then_some(recorded)
    }

    pub fn repository(&self) -> Repository {
        Repository::of(&self.checkout)
    }

    /// Gives its last commit, unless it has been deleted.
    pub fn tip(&self) -> Result<Option<String>> {
        self.repository().tip_of(&self.name)
    }

    pub fn parent(&self) -> Result<Option<Parent>> {
        Parent::find(&self.checkout, &self.name, self.recorded_parent.as_deref())
    }

    /// Gives the parent with a stand-in for its commit, against which nothing is new that it has
    /// taken in by a squash. That is for comparing, and never for merging into.
    pub fn parent_to_compare(&self, inspector: &Inspector) -> Result<Option<Parent>> {
        let Some(mut parent) = self.parent()? else { return Ok(None) };
        let ends = [&*format!("refs/heads/{}", self.name), &parent.commit];
        let stand_in = squashes::as_merges(&self.checkout, ends, || Ok(inspector.clone()))?;
        if parent.nearest().commit == parent.commit {
            parent.refs[0].commit.clone_from(&stand_in);
        }
        Ok(Some(Parent { commit: stand_in, ..parent }))
    }

    /// Says how much of the work at `tip` the parent has. Only a merge by hand has to be guessed at.
    pub fn containment(&self, parent: &Parent, tip: &str) -> Result<Containment> {
        let Some(record) = self.merged.as_ref().filter(|record| record.tip == tip) else {
            return parent.containment(&self.checkout, tip);
        };
        let has = |commit| self.checkout.is_ancestor(commit, &parent.nearest().commit);
        if has(tip)? {
            return Ok(Containment::Commits);
        }
        // The record's commit is unknown to git if the parent was rewritten long ago.
        if has(&record.commit).unwrap_or(false) {
            Ok(Containment::Changes)
        } else {
            parent.containment(&self.checkout, tip)
        }
    }

    /// Says whether it has commits that its parent lacks.
    pub fn is_unmerged(&self) -> Result<bool> {
        let Some(tip) = self.tip()? else { return Ok(false) };
        let Some(parent) = self.parent()? else { return Ok(false) };
        Ok(self.containment(&parent, &tip)? == Containment::Lacking)
    }
}

impl Parent {
    /// Finds the recorded parent. If none was recorded, or it has been deleted, the repository's
    /// default branch stands in, and last of all the branch of the main checkout.
    pub(super) fn find(
        checkout: &Checkout,
        own_branch: &str,
        recorded: Option<&str>,
    ) -> Result<Option<Self>> {
        let repository = Repository::of(checkout);
        let named = |name: &str| Self::named(&repository, name, own_branch);
        if let Some(parent) = recorded.map(named).transpose()?.flatten() {
            return Ok(Some(parent));
        }
        let target_of = |link: &str| {
            let ask = Git::asking(&repository.root);
            ask.args(["symbolic-ref", "--quiet", "--short", link]).answer()
        };
        let [default, current] = [target_of("refs/remotes/origin/HEAD")?, target_of("HEAD")?];
        let stand_ins = [default.as_deref(), Some("main"), Some("master"), current.as_deref()];
        let found = stand_ins.into_iter().flatten().find_map(|name| named(name).transpose());
        Ok(found.transpose()?.map(|parent| Self { is_stand_in: true, ..parent }))
    }

    fn named(repository: &Repository, name: &str, own_branch: &str) -> Result<Option<Self>> {
        let refs = repository.refs_named(name)?;
        let Some(first) = refs.first() else { return Ok(None) };
        // `origin/main` stands for `main`, wherever that is.
        let names_remote = !first.is_local() && first.short_name() == name;
        let commit = first.commit.clone();
        let (name, refs) = match name.split_once('/').filter(|_| names_remote) {
            Some((_, local)) => (local, repository.refs_named(local)?),
            None => (name, refs),
        };
        let parent = Self { name: name.to_owned(), commit, refs, is_stand_in: false };
        Ok(Some(parent).filter(|parent| parent.name != own_branch && !parent.refs.is_empty()))
    }

    /// Gives the local branch or, until there is one, its copy on a remote.
    pub fn nearest(&self) -> &Ref {
        &self.refs[0]
    }

    pub fn is_same_everywhere(&self) -> bool {
        self.refs.iter().all(|copy| copy.commit == self.nearest().commit)
    }

    /// Names the commits of all its copies. While this stays the same, so does what it contains.
    pub fn state(&self) -> String {
        self.refs.iter().map(|found| &*found.commit).collect()
    }

    /// Says how much of the work at `tip` the parent has, here or on a remote.
    pub(crate) fn containment(&self, checkout: &Checkout, tip: &str) -> Result<Containment> {
        Ok(self.ref_that_has(checkout, tip)?.map_or(Containment::Lacking, |(_, how)| how))
    }

    fn ref_that_has(&self, checkout: &Checkout, tip: &str) -> Result<Option<(&Ref, Containment)>> {
        for (index, target) in self.refs.iter().enumerate() {
            if self.refs[..index].iter().any(|tried| tried.commit == target.commit) {
                continue;
            }
            match squashes::containment(checkout, tip, &target.commit)? {
                Containment::Lacking => {}
                found => return Ok(Some((target, found))),
            }
        }
        Ok(None)
    }
}

/// Tells an agent in `workspace` of the work that it builds on and does not have, a line each.
pub fn missing_dependencies(workspace: &Path, dependencies: &[Assignment]) -> Vec<String> {
    let Some(checkout) = Checkout::containing(workspace) else { return Vec::new() };
    let advice = |work: &Assignment| {
        let slug = &work.dir.slug;
        match source_of_missing(&checkout, work) {
            Ok(source) => Some(format!(
                "The workspace lacks the commits of {slug}. `git merge {}` brings them in.",
                shell_word(&source?)
            )),
            Err(error) => {
                Some(format!("Whether the workspace has the commits of {slug} is unknown: {error}"))
            }
        }
    };
    dependencies.iter().filter(|work| !work.status.is_given_up()).filter_map(advice).collect()
}

/// Names the branch from which the checkout can get the work, unless it has it. That is the work's
/// parent once it is merged there, since a squashed branch would conflict with its own squash.
fn source_of_missing(checkout: &Checkout, work: &Assignment) -> Result<Option<String>> {
    if let Some(merged) = &work.merged {
        let has_it = squashes::head_has(checkout, &merged.commit)?;
        return Ok((!has_it).then(|| merged.into.clone()));
    }
    let (Some(branch), Some(parent)) = (&work.workspace.branch, &work.workspace.parent_branch)
    else {
        return Ok(None);
    };
    let unmerged = ["for-each-ref", "--no-merged=HEAD", "--format=%(objectname)"];
    let tip =
        Git::asking(&checkout.top).args(unmerged).arg(format!("refs/heads/{branch}")).text()?;
    if tip.is_empty() || squashes::head_has(checkout, &tip)? {
        return Ok(None);
    }
    let parent = Parent::find(checkout, branch, Some(parent))?;
    let merged_in = parent.as_ref().map(|it| it.ref_that_has(checkout, &tip)).transpose()?;
    Ok(Some(merged_in.flatten().map_or(&**branch, |(found, _)| found.short_name()).to_owned()))
}
