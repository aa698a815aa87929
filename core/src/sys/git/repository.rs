//! A repository as a whole: its branches, and git's list of its worktrees.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::sys::files::{self, Lock, LockWait};
use crate::sys::git::{Checkout, Ref};
use crate::sys::paths;

#[derive(Clone, Debug)]
pub struct Repository {
    /// The main checkout, or the git folder of a bare repository.
    pub root: PathBuf,
    pub(crate) common_dir: PathBuf,
}

impl Repository {
    pub fn of(checkout: &Checkout) -> Self {
        Self { root: checkout.repository().to_owned(), common_dir: checkout.common_dir.clone() }
    }

    /// Opens the repository whose main checkout, or whose bare git folder, is `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let bare = || {
            let is_git_dir = root.join("HEAD").is_file() && root.join("objects").is_dir();
            is_git_dir.then(|| Self { root: root.to_owned(), common_dir: root.to_owned() })
        };
        Checkout::at(root).map(|checkout| Self::of(&checkout)).or_else(bare)
    }

    /// Gives the main checkout. For a bare repository it has no files, but answers about history.
    pub fn main(&self) -> Checkout {
        let (root, common_dir) = (self.root.clone(), self.common_dir.clone());
        Checkout { top: root.clone(), git_dir: common_dir.clone(), common_dir, main: root }
    }

    /// Lists the checkouts that are on the disk, the main one first.
    pub fn checkouts(&self) -> Vec<Checkout> {
        let list = self.common_dir.join("worktrees");
        let linked = |name: String| {
            let dot_git = super::pointer(&list.join(name).join("gitdir"), "")?;
            Checkout::at(dot_git.parent()?).filter(|it| it.common_dir == self.common_dir)
        };
        let names = files::names_in(&list).unwrap_or_default().into_iter();
        Checkout::at(&self.root).into_iter().chain(names.filter_map(linked)).collect()
    }

    /// Gives the commit of the local `branch`, if there is such a branch.
    pub fn tip_of(&self, branch: &str) -> Result<Option<String>> {
        Ok(self.look_up(&[format!("refs/heads/{branch}")])?.pop().map(|found| found.commit))
    }

    /// Git fails if it reads its list of worktrees while another git is adding to it.
    pub(crate) fn lock_worktree_list(&self) -> Result<Lock> {
        Lock::acquire(&self.common_dir, LockWait::Unlimited)
    }

    /// Lists the refs that the name of a branch may mean: the local branch first, then its copies
    /// on remotes. A name such as `origin/main` means that remote branch.
    pub(crate) fn refs_named(&self, name: &str) -> Result<Vec<Ref>> {
        let places = ["refs/heads/", "refs/remotes/", "refs/remotes/*/"];
        self.look_up(&places.map(|place| format!("{place}{name}")))
    }

    /// Finds where the local `branch` is checked out, or is being rebased.
    pub(crate) fn checkout_of(&self, branch: &str) -> Option<Checkout> {
        let name = format!("refs/heads/{branch}");
        let is_rebasing = |checkout: &Checkout| {
            let notes = ["rebase-merge/head-name", "rebase-apply/head-name"];
            let mut notes =
                notes.iter().filter_map(|it| files::read(&checkout.git_dir.join(it)).ok());
            notes.any(|text| text.trim_end() == name)
        };
        let mut all = self.checkouts().into_iter();
        all.find(|it| it.branch().map_or_else(|| is_rebasing(it), |own| own == branch))
    }

    /// Takes the worktree at `path` off git's list, and leaves its files.
    pub(crate) fn forget_worktree(&self, path: &Path) -> Result<()> {
        let _list = self.lock_worktree_list()?;
        for dir in self.registrations_of(path)? {
            // Without this file git passes the folder over, however little of it is left.
            files::remove(&dir.join("gitdir"))?;
            files::remove_tree(&dir)?;
        }
        Ok(())
    }

    /// Lists git's own folders for the worktree at `path`, half-written ones included.
    pub(crate) fn registrations_of(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let list = self.common_dir.join("worktrees");
        let own_name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_for_path = |name: &String| {
            let dir = list.join(name);
            match files::read(&dir.join("gitdir")).unwrap_or_default().trim_end() {
                // Git adds a number to a name that is taken.
                "" => name
                    .strip_prefix(&*own_name)
                    .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit())),
                pointer => {
                    let dot_git = dir.join(pointer);
                    dot_git.parent().and_then(Path::file_name) == path.file_name()
                        && paths::resolve(&dot_git) == path.join(".git")
                }
            }
        };
        let names = files::names_in(&list)?.into_iter();
        Ok(names.filter(is_for_path).map(|name| list.join(name)).collect())
    }
}
