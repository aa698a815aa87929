//! Removing the worktrees of finished work, and only when nothing can be lost.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::merging::Branch;
use super::{branch_ref, folder, git, on_one_remote};
use crate::assignment::Assignment;
use crate::claims::{Standing, recorded_path};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::git::Checkout;
use crate::mission::Mission;
use crate::names::shell_path;
use crate::paths;
use crate::sessions::Liveness;
use crate::store::Store;
use crate::time::Timestamp;

const UNDER_WAY: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("sequencer", "cherry-pick or revert"),
    ("BISECT_LOG", "bisection"),
];

#[derive(Debug)]
pub struct Worktree {
    pub work: Assignment,
    pub checkout: Checkout,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// Nothing would be lost but these files, which git ignores.
    Removable {
        ignored: Vec<String>,
    },
    Keep(String),
}

/// The worktrees that Syntaur made, for finished and unfinished work alike.
pub fn list(env: &Env, missions: &[Mission]) -> Vec<Worktree> {
    let made_for = |work: &Assignment| {
        let path = recorded_path(env, work.workspace.worktree_path.as_deref())?;
        let checkout = Checkout::at(&path).filter(Checkout::is_linked_worktree)?;
        let is_ours = path.parent() == Some(&folder(checkout.repository()));
        is_ours.then(|| Worktree { work: work.clone(), checkout })
    };
    missions.iter().flat_map(|mission| &mission.assignments).filter_map(made_for).collect()
}

/// The worktree of finished work whose repository was moved, and what makes it known again.
pub fn stranded(env: &Env, work: &Assignment) -> Option<(PathBuf, String)> {
    let old = recorded_path(env, work.workspace.worktree_path.as_deref())?;
    let former = old.ancestors().nth(3).filter(|dir| old.parent() == Some(&folder(dir)))?;
    if former.exists() || !work.status.is_finished() {
        return None;
    }
    let here = Checkout::containing(&env.cwd).map(|git| git.repository().to_owned());
    let found = here.and_then(|here| Some((folder(&here).join(old.file_name()?), here)));
    let (former, args) = (former.display(), work.dir.as_args());
    Some(match found.filter(|(path, _)| path.is_dir()) {
        Some((path, here)) => {
            let (tree, here) = (shell_path(&path), shell_path(&here));
            let advice = format!(
                "its repository was moved from {former}; first run `git -C {here} worktree repair \
                 {tree} && syntaur edit {args} --repository {here} --workspace {tree}`"
            );
            (path, advice)
        }
        None => (
            old.clone(),
            format!(
                "its repository, {former}, is gone; run `syntaur prune` where that is now, or \
                 forget it with `syntaur edit {args} --workspace ''`"
            ),
        ),
    })
}

impl Worktree {
    pub fn path(&self) -> &Path {
        &self.checkout.top
    }

    /// `all` is every worktree, since two assignments may have worked in one.
    pub fn examine(&self, env: &Env, store: &Store, all: &[Self]) -> Result<Finding> {
        let keep = |why: String| Ok(Finding::Keep(why));
        let mut sharers = all.iter().filter(|other| other.path() == self.path());
        if let Some(open) = sharers.find(|other| !other.work.status.is_finished()) {
            return keep(format!("{} is {}", open.work.dir, open.work.status));
        }
        if let Some(user) = self.user(env, store)? {
            return keep(user);
        }
        // A rebase keeps stashed edits, and the commits that are still to come, where status does not look.
        if let Some((_, what)) =
            UNDER_WAY.iter().find(|(sign, _)| self.checkout.git_dir.join(sign).exists())
        {
            return keep(format!("a {what} is under way in it"));
        }
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--ignored",
            "--untracked-files=normal",
            "--ignore-submodules=none",
        ];
        let status = git(self.path(), status)?;
        let entries: Vec<_> = status.split_terminator('\0').collect();
        if entries.iter().any(|entry| !entry.starts_with("!! ")) {
            return keep("it has uncommitted changes".to_owned());
        }
        if let Some(file) = self.hidden_edit()? {
            return keep(format!(
                "it has uncommitted changes to {file}, which git was told not to watch"
            ));
        }
        if !self.is_merged()? {
            let command = Branch::of(env, &self.work).and_then(|branch| branch.merge_command());
            let advice = command.map(|command| format!("; `{command}` merges them"));
            return keep(format!("its commits are not merged{}", advice.unwrap_or_default()));
        }
        if self.checkout.git_dir.join("modules").exists() {
            let command = format!("git worktree remove --force {}", shell_path(self.path()));
            return keep(format!(
                "it has submodules, whose commits may be only there; once they are pushed, run `{command}`"
            ));
        }
        let ignored =
            entries.iter().map(|entry| &entry[3..]).filter(|name| !self.is_bookkeeping(name));
        Ok(Finding::Removable { ignored: ignored.map(str::to_owned).collect() })
    }

    /// A changed file that `git status` passes over, as skip-worktree or assume-unchanged.
    fn hidden_edit(&self) -> Result<Option<String>> {
        let index = git(self.path(), ["ls-files", "-v", "--stage", "-z"])?;
        // An entry is `TAG MODE HASH STAGE<tab>NAME`, and `H` tags an ordinary one.
        let hidden = index.split_terminator('\0').filter(|entry| !entry.starts_with('H'));
        let files: Vec<_> = hidden
            .filter_map(|entry| Some((entry.split(' ').nth(2)?, entry.split_once('\t')?.1)))
            // A sparse checkout leaves such files out; a name that is not UTF-8 cannot be checked.
            .filter(|(_, name)| self.path().join(name).is_file() || name.contains('\u{fffd}'))
            .collect();
        for some in files.chunks(500) {
            let names = some.iter().map(|(_, name)| *name);
            let hashes = git(self.path(), ["hash-object", "--"].into_iter().chain(names))?;
            let changed = some.iter().zip(hashes.lines()).find(|((staged, _), now)| staged != now);
            if let Some(((_, name), _)) = changed {
                return Ok(Some((*name).to_owned()));
            }
        }
        Ok(None)
    }

    /// Who is still in it. A session may go on there after its claim has ended.
    fn user(&self, env: &Env, store: &Store) -> Result<Option<String>> {
        let state = &store.state;
        let is_inside = |dir: &Path| paths::resolve(dir).starts_with(self.path());
        let open_claim = state.claims().into_iter().find(|claim| {
            is_inside(&claim.workspace)
                && matches!(claim.standing(), Standing::Working | Standing::InReview)
        });
        if let Some(claim) = open_claim {
            return Ok(Some(format!("{} is claimed there", claim.assignment)));
        }
        let last_claim = state.claim(&self.work.dir)?.or_else(|| state.ended_claim(&self.work.dir));
        let holder = last_claim.and_then(|claim| Some((claim.session_id?, claim.grabbed_at)));
        let visitors =
            state.presences()?.into_iter().filter(|presence| is_inside(&presence.start_dir));
        let mut sessions =
            holder.into_iter().chain(visitors.map(|found| (found.id, Timestamp::UNIX_EPOCH)));
        let is_there = |(id, since): &(String, Timestamp)| {
            let session = state.session(id);
            let has_ended = session.presence().and_then(|presence| presence.has_ended());
            has_ended.map_or_else(|| session.liveness(*since) == Liveness::Live, |ended| !ended)
        };
        let session =
            sessions.find(is_there).map(|(id, _)| format!("session {id} is still live there"));
        Ok(session.or_else(|| is_inside(&env.cwd).then(|| "you are in it".to_owned())))
    }

    /// Whether its parent branch, or the main checkout, has all its work, if only squashed.
    fn is_merged(&self) -> Result<bool> {
        let repository = self.checkout.repository();
        let head = git(self.path(), ["rev-parse", "HEAD"])?;
        let parent = self.work.workspace.parent_branch.as_ref();
        let parent = parent.filter(|name| self.checkout.branch().as_ref() != Some(name));
        let parent = parent
            .into_iter()
            .flat_map(|name| [branch_ref(repository, name), on_one_remote(repository, name)]);
        let targets = parent.flatten().chain(["HEAD".into()]);
        let has_it_all = |target: &String| {
            let tree = || git(repository, ["rev-parse", &format!("{target}^{{tree}}")]).ok();
            let merged =
                || git(repository, ["merge-tree", "--write-tree", target, head.trim()]).ok();
            git(repository, ["merge-base", "--is-ancestor", head.trim(), target]).is_ok()
                || (self.checkout.branch().is_some()
                    && merged().is_some_and(|merged| Some(merged) == tree()))
        };
        Ok(targets.into_iter().any(|target| has_it_all(&target)))
    }

    /// Whether an ignored entry holds nothing but Syntaur's own files.
    fn is_bookkeeping(&self, name: &str) -> bool {
        let is_own = |file: &OsStr| file == ".gitignore" || file == crate::claims::context::FILE;
        match name.strip_prefix(".syntaur/") {
            Some("") => std::fs::read_dir(self.path().join(name)).is_ok_and(|mut entries| {
                entries.all(|entry| entry.is_ok_and(|e| is_own(&e.file_name())))
            }),
            file => file.is_some_and(|file| is_own(file.as_ref())),
        }
    }

    /// Git itself refuses if the worktree has changed since it was examined. The branch goes too,
    /// if Syntaur named it and git finds it merged; it is then returned.
    pub fn remove(&self, store: &Store) -> Result<Option<String>> {
        let _lock = store.lock(&self.work.dir.mission)?;
        if !Assignment::read_status(&self.work.dir)?.is_finished() {
            return Err(Error::refused("its assignment was reopened meanwhile", ""));
        }
        let (repository, branch) = (self.checkout.repository(), self.checkout.branch());
        git(repository, [OsStr::new("worktree"), "remove".as_ref(), self.path().as_ref()])?;
        let ours = branch.filter(|branch| branch.starts_with("syntaur/"));
        Ok(ours.filter(|branch| git(repository, ["branch", "--delete", branch]).is_ok()))
    }
}
