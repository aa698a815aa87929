//! Looking through a worktree for anything that exists nowhere else.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::PROJECT_DIR;
use crate::error::{IoContext, Result};
use crate::ops::worktrees::prune::Obstacle;
use crate::store::claims;
use crate::sys::git::{self, Checkout, Git, Repository};
use crate::sys::process::both;

const FILES_PER_COMMAND: usize = 500;

/// Returns the files that git ignores, or else the work that only this worktree has. The commits
/// of its own branch are the caller's concern.
pub(super) fn unsaved_work(checkout: &Checkout) -> Result<Result<Vec<String>, Obstacle>> {
    let nested = nested_checkouts(&checkout.top)?;
    if let Some(worktree) = nested.iter().find(|inner| inner.is_linked_worktree()) {
        return Ok(Err(Obstacle::NestedWorktree(worktree.top.clone())));
    }
    let mut ignored = match ignored_if_clean(checkout)? {
        Ok(names) => names,
        Err(obstacle) => return Ok(Err(obstacle)),
    };
    ignored.retain(|name| !is_bookkeeping(&checkout.top, name));
    for inner in &nested {
        let Ok(names) = ignored_if_clean(inner)? else {
            return Ok(Err(Obstacle::NestedWork(inner.top.clone())));
        };
        let place = inner.top.strip_prefix(&checkout.top).unwrap_or(&inner.top);
        if !ignored.iter().any(|name| place.starts_with(name)) {
            ignored.extend(names.iter().map(|name| format!("{}/{name}", place.display())));
        }
    }
    let clones = nested.iter().map(|inner| inner.git_dir.clone());
    let clones = clones.filter(|git_dir| git_dir.starts_with(&checkout.top));
    for git_dir in clones.chain(submodule_git_dirs(&checkout.git_dir)) {
        if has_commits_of_its_own(checkout, &git_dir)? {
            let top = nested.iter().find(|inner| inner.git_dir == git_dir);
            return Ok(Err(Obstacle::NestedWork(top.map_or(git_dir, |inner| inner.top.clone()))));
        }
    }
    Ok(Ok(ignored))
}

/// Finds the submodules, clones and worktrees below `top`, in ignored folders too.
pub(super) fn nested_checkouts(top: &Path) -> Result<Vec<Checkout>> {
    let mut found = Vec::new();
    let mut entries = WalkDir::new(top).min_depth(2).into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(std::io::Error::from).cannot("look through", top)?;
        if entry.file_name() == ".git" {
            let checkout = entry.path().parent().and_then(Checkout::at);
            found.extend(checkout.filter(|inner| inner.git_dir.join("HEAD").is_file()));
            if entry.file_type().is_dir() {
                entries.skip_current_dir();
            }
        }
    }
    Ok(found)
}

fn ignored_if_clean(checkout: &Checkout) -> Result<Result<Vec<String>, Obstacle>> {
    if let Some(what) = checkout.operation_under_way() {
        return Ok(Err(Obstacle::UnderWay(what)));
    }
    let status = Git::acting(&checkout.top)
        .args(["--no-optional-locks", "status", "--porcelain", "-z", "--ignored=matching"])
        .args(["--untracked-files=normal", "--ignore-submodules=none"]);
    let (status, hidden) = both(|| status.text(), || hidden_edit(&checkout.top));
    let status = status?;
    let ignored = status.split_terminator('\0').map(|entry| entry.strip_prefix("!! "));
    let Some(ignored) = ignored.map(|name| name.map(str::to_owned)).collect() else {
        return Ok(Err(Obstacle::Uncommitted));
    };
    Ok(hidden?.map_or(Ok(ignored), |file| Err(Obstacle::HiddenEdit(file))))
}

/// Finds a changed file that `git status` passes over, as skip-worktree or assume-unchanged.
fn hidden_edit(top: &Path) -> Result<Option<String>> {
    let index = Git::acting(top).args(["ls-files", "-v", "--stage", "-z"]).text()?;
    // An entry is `TAG MODE HASH STAGE<tab>NAME`, and `H` tags an ordinary one.
    let hidden = index.split_terminator('\0').filter(|entry| !entry.starts_with('H'));
    let files: Vec<_> = hidden
        .filter_map(|entry| Some((entry.split(' ').nth(2)?, entry.split_once('\t')?.1)))
        // A sparse checkout leaves such files out; a name that is not UTF-8 cannot be checked.
        .filter(|(_, name)| top.join(name).is_file() || name.contains('\u{fffd}'))
        .collect();
    for some in files.chunks(FILES_PER_COMMAND) {
        let names = some.iter().map(|(_, name)| name);
        let hashes = Git::acting(top).args(["hash-object", "--"]).args(names).text()?;
        let changed = some.iter().zip(hashes.lines()).find(|((staged, _), now)| staged != now);
        if let Some(((_, name), _)) = changed {
            return Ok(Some((*name).to_owned()));
        }
    }
    Ok(None)
}

/// Says whether an ignored entry holds nothing but Syntaur's own files.
fn is_bookkeeping(top: &Path, name: &str) -> bool {
    let is_own = |file: &OsStr| file == ".gitignore" || file == claims::context::FILE;
    match name.strip_prefix(PROJECT_DIR).and_then(|rest| rest.strip_prefix('/')) {
        Some("") => std::fs::read_dir(top.join(name)).is_ok_and(|mut entries| {
            entries.all(|entry| entry.is_ok_and(|entry| is_own(&entry.file_name())))
        }),
        file => file.is_some_and(|file| is_own(file.as_ref())),
    }
}

/// Lists the repositories of a worktree's submodules, whether or not they are checked out.
fn submodule_git_dirs(git_dir: &Path) -> impl Iterator<Item = PathBuf> {
    let is_git_dir = |dir: &Path| dir.join("HEAD").is_file() && dir.join("objects").is_dir();
    let may_hold_one = move |entry: &walkdir::DirEntry| {
        let is_internal = entry.depth() > 0 && entry.path().parent().is_some_and(is_git_dir);
        entry.file_type().is_dir() && (!is_internal || entry.file_name() == "modules")
    };
    let folders = WalkDir::new(git_dir.join("modules")).into_iter().filter_entry(may_hold_one);
    folders.flatten().map(walkdir::DirEntry::into_path).filter(move |dir| is_git_dir(dir))
}

/// Says whether a nested repository has commits that neither its remotes nor the main checkout's
/// copy of the same submodule have.
fn has_commits_of_its_own(outer: &Checkout, git_dir: &Path) -> Result<bool> {
    let ask = |dir: &Path| Git::asking(dir).args(["--git-dir=.", "--work-tree=."]);
    let own = ["rev-list", "--ignore-missing", "HEAD", "refs/stash", "--branches"];
    let unpushed = ask(git_dir).args(own).args(["--not", "--remotes", "--"]).text()?;
    if unpushed.is_empty() {
        return Ok(false);
    }
    let twin = git_dir.strip_prefix(&outer.git_dir).map(|inside| outer.common_dir.join(inside));
    let Some(twin) = twin.ok().filter(|twin| twin.is_dir()) else { return Ok(true) };
    let found = ask(&twin).args(["cat-file", "--batch-check"]).input(unpushed + "\n").text()?;
    Ok(found.lines().any(|line| line.ends_with(" missing")))
}

/// Says whether the folder of a half-made worktree holds anything but files of `commit`, whole or
/// cut short.
pub(super) fn holds_more_than(repository: &Repository, path: &Path, commit: &str) -> Result<bool> {
    let scratch = tempfile::tempdir().cannot("look through", path)?;
    let git = || {
        Git::acting(path)
            .env("GIT_DIR", &repository.common_dir)
            .env("GIT_WORK_TREE", path)
            .env("GIT_INDEX_FILE", scratch.path().join("index"))
            .overriding(["core.fsmonitor", "core.splitIndex", "core.sparseCheckout"], "false")
    };
    git().args(["read-tree", commit]).bytes()?;
    if !git().args(["ls-files", "--others"]).bytes()?.is_empty() {
        return Ok(true);
    }
    let changed = git().args(["ls-files", "--modified", "-z"]).paths()?;
    let mut present = changed.iter().filter(|name| path.join(name).symlink_metadata().is_ok());
    Ok(present.any(|name| !git::is_start_of(git(), commit, path, name)))
}
