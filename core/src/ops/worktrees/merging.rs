//! Where an assignment's code is: still uncommitted, on its branch, or merged into its parent.

use std::path::Path;

use crate::error::Result;
use crate::format::names::{shell_path, shell_word};
use crate::model::assignment::Assignment;
use crate::model::status::Status;
use crate::store::recorded_path;
use crate::sys::env::Env;
use crate::sys::git::{Checkout, Containment, Git, Ref, Repository};

/// The work of an assignment that has a worktree, and so a branch, of its own.
#[derive(Debug)]
pub struct Branch {
    pub checkout: Checkout,
    pub name: String,
    recorded_parent: Option<String>,
}

/// The branch that work is to be merged into.
#[derive(Debug)]
pub struct Parent {
    /// The name of the local branch, which need not exist yet.
    pub name: String,
    /// The local branch, and its copies on remotes, where a pull request would be merged.
    refs: Vec<Ref>,
}

impl Branch {
    pub fn of(env: &Env, work: &Assignment) -> Option<Self> {
        let path = recorded_path(env, work.workspace.worktree_path.as_deref())?;
        let checkout = Checkout::at(&path).filter(Checkout::is_linked_worktree)?;
        let recorded_parent = work.workspace.parent_branch.clone();
        let current = checkout.branch().filter(|name| Some(name) != recorded_parent.as_ref());
        Some(Self { name: current.or(work.workspace.branch.clone())?, checkout, recorded_parent })
    }

    pub fn parent(&self) -> Result<Option<Parent>> {
        Parent::find(&self.checkout, &self.name, self.recorded_parent.as_deref())
    }

    /// Gives the command that merges the work into its parent, unless the parent has it already.
    pub fn merge_command(&self) -> Result<Option<String>> {
        let Some(parent) = self.parent()? else { return Ok(None) };
        let tip = format!("refs/heads/{}", self.name);
        if parent.containment(&self.checkout, &tip)? != Containment::Lacking {
            return Ok(None);
        }
        self.command_to_merge_into(&parent).map(Some)
    }

    pub(super) fn command_to_merge_into(&self, parent: &Parent) -> Result<String> {
        let branch = shell_word(&self.name);
        if let Some(folder) = Repository::of(&self.checkout).checkout_of(&parent.name)? {
            return Ok(format!("git -C {} merge {branch}", shell_path(&folder)));
        }
        // The parent has no checkout, so the merge is made in the worktree and the parent follows.
        let git = format!("git -C {}", shell_path(&self.checkout.top));
        let newest = shell_word(parent.refs[0].short_name());
        let refspec = format!("HEAD:refs/heads/{}", parent.name);
        Ok(format!("{git} merge --no-edit {newest} && {git} fetch . {}", shell_word(&refspec)))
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
        stand_ins.into_iter().flatten().find_map(|name| named(name).transpose()).transpose()
    }

    fn named(repository: &Repository, name: &str, own_branch: &str) -> Result<Option<Self>> {
        let refs = repository.refs_named(name)?;
        let Some(first) = refs.first() else { return Ok(None) };
        // `origin/main` stands for `main`, wherever that is.
        let names_remote = !first.is_local() && first.short_name() == name;
        let parent = match name.split_once('/').filter(|_| names_remote) {
            Some((_, local)) => Self { name: local.into(), refs: repository.refs_named(local)? },
            None => Self { name: name.to_owned(), refs },
        };
        Ok(Some(parent).filter(|parent| parent.name != own_branch && !parent.refs.is_empty()))
    }

    /// Says how much of the work at `tip` the parent has, here or on a remote.
    pub fn containment(&self, checkout: &Checkout, tip: &str) -> Result<Containment> {
        Ok(self.ref_that_has(checkout, tip)?.map_or(Containment::Lacking, |(_, how)| how))
    }

    fn ref_that_has(&self, checkout: &Checkout, tip: &str) -> Result<Option<(&Ref, Containment)>> {
        for (index, target) in self.refs.iter().enumerate() {
            if self.refs[..index].iter().any(|tried| tried.commit == target.commit) {
                continue;
            }
            match checkout.containment(tip, &target.commit)? {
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
    dependencies.iter().filter(|work| work.status != Status::Failed).filter_map(advice).collect()
}

/// Names the branch from which the checkout can get the work, unless it has it. That is the work's
/// parent once it is merged there, since a squashed branch would conflict with its own squash.
fn source_of_missing(checkout: &Checkout, work: &Assignment) -> Result<Option<String>> {
    // Only a branch that was made for the work has a parent; any other moves on by itself.
    let (Some(branch), Some(parent)) = (&work.workspace.branch, &work.workspace.parent_branch)
    else {
        return Ok(None);
    };
    let unmerged = ["for-each-ref", "--no-merged=HEAD", "--format=%(objectname)"];
    let tip =
        Git::asking(&checkout.top).args(unmerged).arg(format!("refs/heads/{branch}")).text()?;
    if tip.is_empty() || checkout.containment(&tip, "HEAD")? != Containment::Lacking {
        return Ok(None);
    }
    let parent = Parent::find(checkout, branch, Some(parent))?;
    let merged_in = parent.as_ref().map(|it| it.ref_that_has(checkout, &tip)).transpose()?;
    Ok(Some(merged_in.flatten().map_or(&**branch, |(found, _)| found.short_name()).to_owned()))
}
