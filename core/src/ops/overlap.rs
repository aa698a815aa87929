//! Files that two pieces of open work have both changed.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use crate::error::Result;
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, TRIAL_WORKTREE};
use crate::model::status::Status;
use crate::ops::snapshots::Mark;
use crate::ops::worktrees::merging::Branch;
use crate::ops::worktrees::record::WorktreeRecord;
use crate::policy::{Guard, Level, Policy};
use crate::store::{AssignmentFile, Store, repositories};
use crate::sys::files::Batch;
use crate::sys::git::{Checkout, Inspector, Repository};
use crate::sys::{files, paths};

/// Other open work in the same repository.
pub struct Rival {
    pub work: Assignment,
    pub checkout: Checkout,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overlap {
    #[serde(serialize_with = "as_name")]
    pub work: AssignmentDir,
    #[serde(serialize_with = "files::as_names")]
    pub files: Vec<PathBuf>,
    /// Those of the files in which a merge of the two would conflict.
    #[serde(serialize_with = "files::as_names")]
    pub conflicts: Vec<PathBuf>,
    /// Whether both are done in one folder, and so on one copy of each file.
    pub shares_folder: bool,
}

fn as_name<S: serde::Serializer>(work: &AssignmentDir, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(work)
}

impl Overlap {
    pub fn outlook(&self) -> String {
        if self.shares_folder {
            "The two share one folder, so each can overwrite the other's edits.".to_owned()
        } else if self.conflicts.is_empty() {
            "The two merge cleanly so far.".to_owned()
        } else {
            format!("The two would conflict in {}.", names::listed(&self.conflicts))
        }
    }
}

/// Lists the other work that is claimed in the repository, or has a worktree there and is not merged.
pub fn rivals(store: &Store, dir: &AssignmentDir, checkout: &Checkout) -> Vec<Rival> {
    let claims = store.state.claims().into_iter();
    let claimed = claims
        .filter_map(|it| Some((repositories::checkout_at(store, &it.workspace)?, it.assignment)));
    let worktrees = Repository::of(checkout)
        .checkouts()
        .into_iter()
        .filter(|it| !it.top.ends_with(TRIAL_WORKTREE));
    let recorded =
        worktrees.filter_map(|it| WorktreeRecord::of(&it).map(|record| (it, record.assignment)));
    let mut seen = HashSet::from([dir.clone()]);
    let rival = |(theirs, other): (Checkout, AssignmentDir)| {
        let is_new = theirs.common_dir == checkout.common_dir && seen.insert(other.clone());
        let work = is_new.then(|| AssignmentFile::read(&other).ok())??.before;
        let awaits_merge =
            work.status == Status::Completed && work.merged.is_none() && theirs.top != checkout.top;
        (!work.status.is_finished() || awaits_merge && theirs.is_linked_worktree())
            .then_some(Rival { work, checkout: theirs })
    };
    claimed.chain(recorded).filter_map(rival).collect()
}

/// Finds the commit from which the work's changes count: where its branch left the parent, or else
/// where its claim began. `state` is a commit with the work in it.
pub fn base_of(
    store: &Store,
    work: &Assignment,
    inspector: &Inspector,
    state: &str,
) -> Result<Option<String>> {
    let checkout = &inspector.checkout;
    if !checkout.is_linked_worktree()
        && let Some(start) = Mark::Start.find(checkout, &work.dir)?
    {
        return Ok(Some(start));
    }
    if let Some(parent) = Branch::of(&store.env, work).map(|it| it.parent()).transpose()?.flatten()
    {
        return inspector.fork_point(&parent.commit, state);
    }
    let Some(claim) = store.state.last_claim(&work.dir) else { return Ok(None) };
    let before = format!("--before=@{} +0000", claim.grabbed_at.as_second());
    Ok(Some(inspector.git().args(["rev-list", "-1", &before, state, "--"]).text()?)
        .filter(|id| !id.is_empty()))
}

/// Finds the work that has changed any of `files` too, committed or not. `state` is a commit with
/// this work in it.
pub fn among(
    store: &Store,
    rivals: &[Rival],
    inspector: &Inspector,
    state: &str,
    files: &[PathBuf],
) -> Vec<Overlap> {
    if files.is_empty() {
        return Vec::new();
    }
    // A rival whose checkout cannot be read, as while it is being removed, hides none of the others.
    let found =
        rivals.par_iter().filter_map(|rival| rival.overlap(store, inspector, state, files).ok());
    found.filter(|overlap| !overlap.files.is_empty()).collect()
}

/// Finds the overlaps that a write to the resolved `paths` would make.
pub fn ahead_of(
    store: &Store,
    dir: &AssignmentDir,
    workspace: &Path,
    paths: &[&Path],
) -> Result<Vec<Overlap>> {
    let Some(checkout) = repositories::checkout_at(store, workspace) else { return Ok(Vec::new()) };
    let files: Vec<_> = paths
        .iter()
        .filter_map(|path| Some(path.strip_prefix(&checkout.top).ok()?.to_owned()))
        .collect();
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let inspector = Inspector::leaving_no_trace(&checkout)?;
    let head = inspector.git().args(["rev-parse", "HEAD"]).text()?;
    Ok(among(store, &rivals(store, dir, &checkout), &inspector, &head, &files))
}

impl Rival {
    fn overlap(
        &self,
        store: &Store,
        ours: &Inspector,
        state: &str,
        files: &[PathBuf],
    ) -> Result<Overlap> {
        let shares_folder = self.checkout.top == ours.checkout.top;
        let mut overlap = Overlap {
            work: self.work.dir.clone(),
            files: Vec::new(),
            conflicts: Vec::new(),
            shares_folder,
        };
        if shares_folder {
            let touched = touched_by(&self.checkout, &self.work.dir);
            overlap.files = files
                .iter()
                .filter(|it| touched.contains(&it.display().to_string()))
                .cloned()
                .collect();
            return Ok(overlap);
        }
        let inspector = ours.beside(&self.checkout)?;
        let theirs = inspector.capture(files)?.as_commit(&inspector)?;
        // What this work has already merged of theirs is no longer in the way.
        let Some(shared) = inspector.fork_point(state, &theirs)? else { return Ok(overlap) };
        let unshared = inspector.changed([&shared, &theirs], files)?;
        if unshared.is_empty() || self.was_merged_by_hand(store)? {
            return Ok(overlap);
        }
        let Some(base) = base_of(store, &self.work, &inspector, &theirs)? else {
            return Ok(overlap);
        };
        overlap.files = inspector.changed([&base, &theirs], &unshared)?;
        if !overlap.files.is_empty() {
            overlap.conflicts = ours.conflicts(state, &theirs)?;
            overlap.conflicts.retain(|path| overlap.files.contains(path));
        }
        Ok(overlap)
    }

    fn was_merged_by_hand(&self, store: &Store) -> Result<bool> {
        let finished =
            Branch::of(&store.env, &self.work).filter(|_| self.work.status.is_finished());
        finished.map_or(Ok(false), |branch| Ok(!branch.is_unmerged()?))
    }
}

fn touched_file(checkout: &Checkout, work: &AssignmentDir) -> PathBuf {
    checkout.notes_dir().join(format!("touched-{}", work.record_name()))
}

/// In a shared folder git cannot say who changed what, so each change goes to the call before it.
fn touched_by(checkout: &Checkout, work: &AssignmentDir) -> BTreeSet<String> {
    files::read_json(&touched_file(checkout, work)).unwrap_or_default()
}

/// Tells both agents, once for each file, of the overlaps that the changes from `seen` to `state` made.
pub(crate) fn report(
    store: &Store,
    dir: &AssignmentDir,
    inspector: &Inspector,
    seen: Option<&str>,
    state: &str,
) -> Result<()> {
    let checkout = &inspector.checkout;
    let rivals = rivals(store, dir, checkout);
    if rivals.is_empty() && checkout.is_linked_worktree() {
        return Ok(());
    }
    let Some(base) = base_of(store, &Assignment::read(dir)?, inspector, state)? else {
        return Ok(());
    };
    let recent = seen.and_then(|seen| inspector.changed([seen, state], &[]).ok());
    let mut files = inspector.changed([&base, state], recent.as_deref().unwrap_or_default())?;
    let mut touched = touched_by(checkout, dir);
    touched.extend(files.iter().map(|path| path.display().to_string()));
    let mut batch = Batch::default();
    batch.json(&touched_file(checkout, dir), &touched)?;
    batch.commit()?;

    let policy = Policy::at(&store.env, &paths::resolve(&checkout.top));
    files.retain(|path| {
        policy.level(Guard::Overlap) != Level::Off
            && !policy.excludes(Guard::Overlap, &checkout.top.join(path))
    });
    for overlap in among(store, &rivals, inspector, state, &files) {
        tell(store, &overlap.work, &Overlap { work: dir.clone(), ..overlap.clone() })?;
        tell(store, dir, &overlap)?;
    }
    Ok(())
}

fn tell(store: &Store, whose: &AssignmentDir, overlap: &Overlap) -> Result<()> {
    let Some(id) = store.state.claim(whose)?.and_then(|claim| claim.session_id) else {
        return Ok(());
    };
    let (session, other) = (store.state.session(&id), overlap.work.to_string());
    let mut files = overlap.files.clone();
    files.retain(|path| session.mark_once(&["overlap", &other, &path.to_string_lossy()]));
    if files.is_empty() {
        return Ok(());
    }
    session.post(&format!(
        "Syntaur (overlap/same-file): you have changed {}, and so has {other}. {} {ADVICE}",
        names::listed(&files),
        overlap.outlook()
    ))
}

pub const ADVICE: &str = "Keep your edits there small, and name the overlap in your handoff.";
