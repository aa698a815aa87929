//! Which branches are still to be merged, and which of them conflict with each other.
//!
//! Every answer follows from the names of commits alone, so each is asked of git once and then kept.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::ops::worktrees::merging::{Branch, Parent};
use crate::store::state::StateDir;
use crate::store::{Store, repositories};
use crate::sys::env::Env;
use crate::sys::files::{self, Batch};
use crate::sys::git::{Checkout, Containment, Git, Inspector, Repository};
use crate::sys::paths;

/// With how many others each branch is compared, for each file that they have in common.
const MAX_PAIRS_EACH: usize = 16;

/// A branch with commits that its parent lacks.
pub struct OpenBranch<'a> {
    pub work: &'a Assignment,
    pub parent: String,
    checkout: Checkout,
    tip: String,
    files: Vec<String>,
}

pub struct Conflict<'a> {
    pub between: [&'a Assignment; 2],
    pub files: Vec<String>,
}

pub fn open<'a>(store: &Store, all: impl Iterator<Item = &'a Assignment>) -> Vec<OpenBranch<'a>> {
    let may_be_open =
        |work: &&Assignment| work.workspace.branch.is_some() && !work.status.is_given_up();
    let mut by_repository: HashMap<_, Vec<_>> = HashMap::new();
    let mut finder = BranchFinder { env: &store.env, repositories: HashMap::new() };
    for (work, branch) in
        all.filter(may_be_open).filter_map(|work| Some((work, finder.find(work)?)))
    {
        by_repository.entry(branch.checkout.common_dir.clone()).or_default().push((work, branch));
    }
    by_repository
        .into_values()
        .filter_map(|branches| store.or_warn(open_among(store, branches)))
        .flatten()
        .collect()
}

/// Most of an old store is work whose worktree is gone, and which shares a few repositories.
struct BranchFinder<'a> {
    env: &'a Env,
    /// The repositories of such work, by the worktree's folder and the recorded repository.
    repositories: HashMap<(PathBuf, Option<String>), Option<Repository>>,
}

impl BranchFinder<'_> {
    fn find(&mut self, work: &Assignment) -> Option<Branch> {
        let recorded = Path::new(work.workspace.worktree_path.as_deref()?);
        let mut path = paths::expand_home(recorded, &self.env.home);
        if !path.is_absolute() || path.symlink_metadata().is_ok() {
            return Branch::of(self.env, work);
        }
        path.pop();
        let known = self.repositories.entry((path, work.workspace.repository.clone()));
        Branch::without_worktree(work, || {
            known.or_insert_with(|| repositories::open_for(self.env, work)).clone()
        })
    }
}

/// `branches` are all of one repository.
fn open_among<'a>(
    store: &Store,
    branches: Vec<(&'a Assignment, Branch)>,
) -> Result<Vec<OpenBranch<'a>>> {
    let Some(checkout) = branches.first().map(|(_, it)| it.repository().main()) else {
        return Ok(Vec::new());
    };
    let format = "--format=%(refname:lstrip=2) %(objectname)";
    let listed = Git::asking(&checkout.top).args(["for-each-ref", format, "refs/heads/"]).text()?;
    let tips: HashMap<_, _> = listed.lines().filter_map(|line| line.split_once(' ')).collect();
    let mut parents: HashMap<_, Option<Parent>> = HashMap::new();
    let mut pending = Vec::new();
    for (work, branch) in branches {
        let Some(tip) = tips
            .get(&*branch.name)
            .filter(|tip| work.merged.as_ref().is_none_or(|it| it.tip != **tip))
        else {
            continue;
        };
        if parents.get(&work.workspace.parent_branch).is_none_or(Option::is_none) {
            parents.insert(&work.workspace.parent_branch, branch.parent()?);
        }
        pending.push((work, branch, *tip));
    }
    let examine = |(work, branch, tip): (&'a Assignment, Branch, &str)| {
        let parent = parents[&work.workspace.parent_branch].as_ref()?;
        let files = remembered(&store.state, &["unmerged", tip, &parent.state()], || {
            if branch.containment(parent, tip)? != Containment::Lacking {
                return Ok(None);
            }
            let diff = [
                "diff",
                "--name-only",
                "-z",
                "--no-renames",
                "--no-relative",
                "--merge-base",
                &parent.commit,
                tip,
                "--",
            ];
            // A branch from another history has no files to compare, and is unmerged all the same.
            let paths = Git::asking(&checkout.top).args(diff).paths().unwrap_or_default();
            Ok(Some(paths.iter().map(|path| path.display().to_string()).collect()))
        });
        let files = store.or_warn(files)??;
        Some(OpenBranch {
            work,
            parent: parent.name.clone(),
            checkout: checkout.clone(),
            tip: tip.to_owned(),
            files,
        })
    };
    Ok(pending.into_par_iter().filter_map(examine).collect())
}

/// Tries a merge of each two branches that have the same parent, and a changed file in common.
pub fn conflicts<'a>(store: &Store, branches: &[OpenBranch<'a>]) -> Vec<Conflict<'a>> {
    let mut changers: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, branch) in branches.iter().enumerate() {
        for file in &branch.files {
            changers
                .entry((&branch.checkout.common_dir, &branch.parent, file))
                .or_default()
                .push(index);
        }
    }
    // A file that every branch changes would otherwise cost a merge for each pair of them.
    let neighbours = |all: &Vec<usize>| {
        let later = |at: usize| {
            all[at + 1..].iter().take(MAX_PAIRS_EACH).map(move |other| (all[at], *other))
        };
        (0..all.len()).flat_map(later).collect::<Vec<_>>()
    };
    let pairs: BTreeSet<_> = changers.values().flat_map(neighbours).collect();
    let conflict = |(one, other): (usize, usize)| {
        let (one, other) = (&branches[one], &branches[other]);
        let files = remembered(&store.state, &["conflicts", &one.tip, &other.tip], || {
            let found =
                Inspector::leaving_no_trace(&one.checkout)?.conflicts(&one.tip, &other.tip)?;
            Ok(found.iter().map(|path| path.display().to_string()).collect::<Vec<_>>())
        });
        // The newer branch has some of the parent's commits, and a conflict with those is not its own.
        let mut files = files.ok()?;
        files.retain(|file| one.files.contains(file) && other.files.contains(file));
        (!files.is_empty()).then_some(Conflict { between: [one.work, other.work], files })
    };
    pairs.into_par_iter().filter_map(conflict).collect()
}

fn remembered<T: Serialize + DeserializeOwned>(
    state: &StateDir,
    question: &[&str],
    ask: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let folder = state.path("git-answers");
    let path = folder.join(names::fingerprint(question.join(" ").as_bytes()));
    files::read_json(&path).or_else(|_| {
        let answer = ask()?;
        let mut batch = Batch::default();
        // A store that cannot be written only makes the next look slower.
        let _ = state
            .ensure(&folder)
            .and_then(|()| batch.json(&path, &answer))
            .and_then(|()| batch.commit());
        Ok(answer)
    })
}
