//! Running `before-complete` on a merged commit, in a worktree that is made for that alone.

use std::path::Path;

use super::queue::Queue;
use super::source::Source;
use crate::PROJECT_DIR;
use crate::error::{Error, Result};
use crate::model::layout::{TRIAL_WORKTREE, worktrees_folder};
use crate::ops::checks::{self, Results};
use crate::ops::worktrees::furnishing;
use crate::ops::worktrees::record::WorktreeRecord;
use crate::policy::{self, Layer, Policy};
use crate::store::Store;
use crate::store::claims::context;
use crate::sys::git::{Checkout, Git, Repository};
use crate::sys::{files, git, paths};

/// Says whether there may be checks, without making the worktree.
pub fn is_needed(store: &Store, repository: &Repository, commit: &str) -> Result<bool> {
    let main = Policy::at(&store.env, &paths::resolve(&repository.root));
    if checks::has_a_say(&main.user) || checks::has_a_say(&main.project) {
        return Ok(true);
    }
    let file = Path::new(PROJECT_DIR).join(policy::FILE);
    let lookup = Git::asking(&repository.root).args(["cat-file", "--batch", "--follow-symlinks"]);
    let found = lookup.input(format!("{commit}:{}\n", file.display())).text()?;
    let (header, text) = found.split_once('\n').unwrap_or((&found, ""));
    Ok(!header.ends_with(" missing") && checks::has_a_say(&Layer::parse(&file, text.to_owned())))
}

pub fn run(store: &Store, queue: &Queue, source: &Source, commit: &str) -> Result<Results> {
    let repository = &queue.repository;
    store.report(&format!("Checking {} as merged, at {}.", source.name(), git::short_id(commit)));
    let check = || {
        let checkout = add_worktree(queue, commit)?;
        WorktreeRecord::create(store, &checkout, &source.dir, false)?;
        let own = Some(source.branch.checkout.clone()).filter(Checkout::is_linked_worktree);
        let sources: Vec<_> = Checkout::at(&repository.root).into_iter().chain(own).collect();
        checks::run_in(store, &checkout, || furnishing::complete(store, &checkout, &sources))
    };
    let results = check();
    store.or_warn(remove_worktree(repository));
    results
}

fn add_worktree(queue: &Queue, commit: &str) -> Result<Checkout> {
    let repository = &queue.repository;
    let path = worktrees_folder(&repository.root).join(TRIAL_WORKTREE);
    context::prepare_project_dir(&repository.root)?;
    let add = queue
        .git(&repository.root)?
        .args(["worktree", "add", "--quiet", "--detach", "--"])
        .arg(&path)
        .arg(commit);
    let made = || Checkout::at(&path).filter(|it| it.common_dir == repository.common_dir);
    add.run_guarded(repository.lock_worktree_list()?, || made().is_some())?;
    made().ok_or_else(|| Error::refused(format!("git made no worktree at {}", path.display()), ""))
}

/// Only the holder of the queue uses this worktree, and all in it can be made again.
pub fn remove_worktree(repository: &Repository) -> Result<()> {
    let path = worktrees_folder(&repository.root).join(TRIAL_WORKTREE);
    repository.forget_worktree(&path)?;
    files::remove_tree(&path)
}
