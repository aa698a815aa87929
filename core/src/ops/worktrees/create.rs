//! Making the branch and the worktree for `grab --worktree`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Result};
use crate::format::names::{self, shell_path};
use crate::model::assignment::Assignment;
use crate::model::layout::{WORK_BRANCHES, worktrees_folder};
use crate::model::mission::Mission;
use crate::ops::worktrees::furnishing;
use crate::ops::worktrees::pending::{self, Interrupted, Note, Pending, Stage};
use crate::ops::worktrees::record::WorktreeRecord;
use crate::policy::Policy;
use crate::store::claims::context;
use crate::store::{Store, recorded_path};
use crate::sys::git::{Checkout, Git, Repository};
use crate::sys::paths::ResolvedPath;
use crate::sys::{files, paths};

/// A worktree that is ready to be claimed. The caller either keeps it or takes it back.
pub(crate) struct Worktree {
    pub path: PathBuf,
    /// This is known only if the branch is new.
    pub parent_branch: Option<String>,
    pending: Option<Pending>,
    pub is_new: bool,
}

impl Worktree {
    fn existing(path: PathBuf) -> Self {
        Self { path, parent_branch: None, pending: None, is_new: false }
    }

    fn made(pending: Pending, is_new: bool) -> Self {
        let (path, parent_branch) = (pending.path(), pending.note.parent_branch.clone());
        Self { path, parent_branch, pending: Some(pending), is_new }
    }

    /// Keeps the worktree, once the assignment has it on record.
    pub fn keep(self) -> Result<()> {
        self.pending.map_or(Ok(()), Pending::close)
    }

    /// Removes the worktree if it was made for a claim that was then refused.
    pub fn take_back(self) -> Result<()> {
        let Some(mut pending) = self.pending.filter(|_| self.is_new) else { return Ok(()) };
        pending.advance_to(Stage::Making)?;
        pending.remove_worktree().map(drop)
    }
}

fn is_worktree(path: &Path) -> bool {
    Checkout::at(path).is_some_and(|git| git.is_linked_worktree())
}

/// Gives the worktree that the assignment has on record, if it is still there.
pub(crate) fn recorded(store: &Store, work: &Assignment) -> Option<ResolvedPath> {
    recorded_path(&store.env, work.workspace.worktree_path.as_deref()).filter(|it| is_worktree(it))
}

/// Finds or makes the assignment's worktree. `project` is asked for only if one has to be made.
/// The caller has the assignment's turn, and holds no other lock, since git may take minutes.
pub(crate) fn prepare(
    store: &Store,
    work: &Assignment,
    branch: Option<&str>,
    may_reuse: bool,
    project: impl FnOnce() -> Result<ResolvedPath>,
) -> Result<Worktree> {
    if let Some(path) = recorded(store, work).filter(|_| may_reuse) {
        return Ok(Worktree::existing(path.into()));
    }
    let project = project()?;
    let checkout = Checkout::containing(&project).ok_or_else(|| {
        let message = format!("{} is not in a git repository", project.display());
        Error::refused(message, Advice::terminal("run this inside one, or leave out --worktree"))
    })?;
    let repository = Repository::of(&checkout);
    let earlier_parent = match pending::settle(store, &repository, Some(&work.dir))? {
        Some(Interrupted::Made(made)) if is_worktree(&made.path()) => {
            return Ok(Worktree::made(*made, false));
        }
        Some(Interrupted::Made(deleted)) => deleted.close().map(|()| None)?,
        Some(Interrupted::TakenBack { parent_branch }) => parent_branch,
        None => None,
    };
    let branch =
        branch.map_or_else(|| new_branch_name(store, &repository, work), |it| Ok(it.to_owned()))?;
    let mut start = Start::find(&checkout, work, branch)?;
    start.note.parent_branch = start.note.parent_branch.or(earlier_parent);
    require_writable(&checkout, work)?;
    furnishing::require_possible(&Policy::at(&store.env, &paths::resolve(&checkout.top)))?;
    add(store, &checkout, start)
}

/// Work that was renamed keeps its branch, so the usual name for new work of its old slug is taken.
fn new_branch_name(store: &Store, repository: &Repository, work: &Assignment) -> Result<String> {
    let usual = format!("{WORK_BRANCHES}{}", work.dir);
    if repository.tip_of(&usual)?.is_none() {
        return Ok(usual);
    }
    let others = Mission::load(store, &work.dir.mission).assignments;
    let others = others.into_iter().filter(|other| other.dir != work.dir);
    let taken: HashSet<_> = others.filter_map(|other| other.workspace.branch).collect();
    let (mut name, mut number) = (usual.clone(), 1);
    while taken.contains(&name) {
        number += 1;
        name = format!("{usual}-{number}");
    }
    Ok(name)
}

/// Where a worktree starts.
struct Start {
    branch: String,
    /// The remote branch that a new local one follows.
    upstream: Option<String>,
    note: Note,
}

impl Start {
    fn find(checkout: &Checkout, work: &Assignment, branch: String) -> Result<Self> {
        require_valid_name(checkout, work, &branch)?;
        let repository = Repository::of(checkout);
        let (note, upstream) = match &repository.refs_named(&branch)?[..] {
            [local, ..] if local.is_local() => (Note::new(&work.dir, local.commit.clone()), None),
            [remote] => {
                let note = Note::new(&work.dir, remote.commit.clone());
                (
                    Note { disposable_branch: Some(branch.clone()), ..note },
                    Some(remote.name.clone()),
                )
            }
            _ => {
                let parent = work.workspace.parent_branch.as_deref();
                let note = Note {
                    disposable_branch: Some(branch.clone()),
                    parent_branch: parent.map(str::to_owned).or_else(|| checkout.branch()),
                    ..Note::new(&work.dir, first_commit(checkout, work, parent)?)
                };
                (note, None)
            }
        };
        Ok(Self { branch, upstream, note })
    }
}

fn require_valid_name(checkout: &Checkout, work: &Assignment, branch: &str) -> Result<()> {
    let check = || Git::asking(&checkout.top).args(["check-ref-format", "--branch", branch]).text();
    if branch.split('/').all(names::is_slug) || check().is_ok() {
        return Ok(());
    }
    let hint = format!("change it with `syntaur edit {} --branch NAME`", work.dir.as_args());
    Err(Error::refused(
        format!("`{branch}` is not a valid name for a branch"),
        Advice::terminal(hint),
    ))
}

/// Finds the commit from which a new branch starts: its parent's, or else the checkout's.
fn first_commit(checkout: &Checkout, work: &Assignment, parent: Option<&str>) -> Result<String> {
    let branch = parent.map(str::to_owned).or_else(|| checkout.branch());
    let refs = branch.map(|name| Repository::of(checkout).refs_named(&name)).transpose()?;
    if let Some(found) = refs.into_iter().flatten().find(|it| parent.is_some() || it.is_local()) {
        return Ok(found.commit);
    }
    let revision = format!("{}^{{commit}}", parent.unwrap_or("HEAD"));
    let verify = ["rev-parse", "--verify", "--quiet", "--end-of-options", &revision];
    Git::asking(&checkout.top).args(verify).answer()?.ok_or_else(|| match parent {
        Some(name) => Error::refused(
            format!("{} has no branch `{name}` to start from", checkout.top.display()),
            Advice::terminal(format!(
                "choose one with `syntaur edit {} --parent-branch NAME`",
                work.dir.as_args()
            )),
        ),
        None => Error::refused(
            format!("{} has no commit to branch from", checkout.top.display()),
            "make a first commit",
        ),
    })
}

fn add(store: &Store, checkout: &Checkout, start: Start) -> Result<Worktree> {
    let (repository, dir) = (Repository::of(checkout), &start.note.assignment);
    let names = [dir.slug.clone(), format!("{}--{}", dir.mission.slug, dir.slug)];
    let path_of = |name: &String| worktrees_folder(&repository.root).join(name);
    let is_on_branch = |name: &&String| {
        Checkout::at(&path_of(name)).and_then(|git| git.branch()).as_ref() == Some(&start.branch)
    };
    let known = names.iter().find(is_on_branch);
    if let Some(path) = known.map(path_of) {
        if pending::is_checked_out(&path) {
            return Ok(Worktree::existing(path));
        }
        // Git was killed here, and left no note of ours.
        pending::set_aside_foreign_files(store, &repository, &path, &start.note.commit)?;
        files::remove_tree(&path)?;
    }
    context::prepare_project_dir(&repository.root)?;

    let list = repository.lock_worktree_list()?;
    let is_free = |name: &&String| !path_of(name).exists() && !pending::exists(&repository, name);
    let name = known.or_else(|| names.iter().find(is_free)).ok_or_else(|| {
        let message = format!("{} is in the way of the worktree", path_of(&names[1]).display());
        Error::refused(message, "move that folder away")
    })?;
    let path = path_of(name);
    // Git remembers a worktree that was deleted by hand.
    repository.registrations_of(&path)?.iter().try_for_each(|dir| files::remove_tree(dir))?;
    let mut pending = Pending::begin(&repository, &list, name, Stage::Making, start.note)?;

    let git = pending.git(&checkout.top)?.args(["worktree", "add", "--quiet"]);
    let (branch, commit) = (&start.branch, &pending.note.commit);
    let git = match (&pending.note.disposable_branch, &start.upstream) {
        (None, _) => git.arg("--").arg(&path).arg(branch),
        (_, None) => git.args(["--no-track", "-b", branch, "--"]).arg(&path).arg(commit),
        (_, Some(remote)) => git.args(["--track", "-b", branch, "--"]).arg(&path).arg(remote),
    };
    let is_listed = || Checkout::at(&path).is_some_and(|new| new.common_dir == checkout.common_dir);
    if let Err(error) = git.run_guarded(list, is_listed) {
        let undone = pending.remove_stale_git_locks().and_then(|()| pending.remove_worktree());
        let is_undone = store.or_warn(undone).is_some();
        let hint = if is_undone { "no worktree or branch was left behind" } else { "" };
        return Err(Error::refused(format!("cannot make the worktree: {error}"), hint));
    }
    if let Some(made) = Checkout::at(&path) {
        WorktreeRecord::create(store, &made, &pending.note.assignment, false)?;
    }
    pending.advance_to(Stage::Made)?;
    Ok(Worktree::made(pending, true))
}

/// Sandboxes differ in how they refuse, so the only sure test is to try.
fn require_writable(checkout: &Checkout, work: &Assignment) -> Result<()> {
    let folder = worktrees_folder(checkout.repository());
    let mut needed = [&checkout.common_dir, &folder].into_iter().filter(|dir| dir.exists());
    let Some(closed) = needed.find(|dir| tempfile::tempfile_in(dir).is_err()) else {
        return Ok(());
    };
    Err(Error::refused(
        format!("cannot make a worktree: {} is read-only here, as in a sandbox", closed.display()),
        Advice::terminal(format!(
            "nothing was changed. Run this in your own terminal, then start the agent in the folder \
             that it prints:\n  cd {} && syntaur grab {} --worktree",
            shell_path(&checkout.top),
            work.dir.as_args()
        )),
    ))
}
