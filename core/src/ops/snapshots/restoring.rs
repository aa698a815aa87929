//! Putting a checkout's files and branch into another state, after keeping the one that it has.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Series, Snapshot};
use crate::error::{Error, Result};
use crate::model::layout::AssignmentDir;
use crate::ops::recovery::Step;
use crate::store::Store;
use crate::store::intents::Intent;
use crate::sys::git::{self, Capture, Checkout, Difference, Git, Inspector, Repository};
use crate::sys::time::{SignedDuration, Timestamp};

/// A state to go to. Going there can be repeated, so a kill is mended by doing it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Restoring {
    work: AssignmentDir,
    top: PathBuf,
    /// The commit that has the files.
    files: String,
    head: Option<String>,
    branch: Option<String>,
    /// The files that the state says nothing of, since they were too large for it.
    left_out: Vec<String>,
    cause: String,
    begun: Timestamp,
}

impl Restoring {
    pub fn to_snapshot(work: &AssignmentDir, checkout: &Checkout, snapshot: &Snapshot) -> Self {
        let details = snapshot.details.clone();
        Self {
            head: details.head,
            branch: details.branch,
            left_out: details.left_out,
            cause: format!("before the undo to {}", snapshot.number),
            ..Self::afresh(work, checkout, &snapshot.commit, "")
        }
    }

    /// Starts `branch` over at `commit`, with nothing uncommitted.
    pub fn afresh(work: &AssignmentDir, checkout: &Checkout, commit: &str, branch: &str) -> Self {
        Self {
            work: work.clone(),
            top: checkout.top.clone(),
            files: commit.to_owned(),
            head: Some(commit.to_owned()),
            branch: Some(branch.to_owned()),
            left_out: Vec::new(),
            cause: "before starting afresh".to_owned(),
            // A file's time comes from a coarser clock.
            begun: Timestamp::now() - SignedDuration::from_millis(20),
        }
    }

    /// Returns the snapshot of the state that was replaced.
    pub fn run(&self, store: &Store, checkout: &Checkout) -> Result<Snapshot> {
        let elsewhere =
            self.branch.as_ref().and_then(|name| Repository::of(checkout).checkout_of(name));
        if let Some(other) = elsewhere.filter(|other| other.top != checkout.top) {
            let (branch, place) = (self.branch.as_deref().unwrap_or_default(), other.top.display());
            return Err(Error::refused(
                format!("the branch {branch} is now checked out in {place}"),
                "nothing was changed",
            ));
        }
        if checkout.git_dir.join("index.lock").exists() {
            let problem = format!(
                "another git command is at work in {}, or has left index.lock",
                checkout.top.display()
            );
            return Err(Error::refused(
                problem,
                "nothing was changed; try again when it has ended",
            ));
        }
        let mut series = Series::open(store, &self.work, checkout)?;
        let (capture, before) = self.keep_present_state(&mut series)?;
        let intent = Intent::begin(&store.state, &Step::Restore(self.clone()))?;
        let outcome = self.replace(&series, &capture);
        drop(series);
        // A git that was killed by itself is mended in the same way as a killed command.
        let outcome = outcome.or_else(|error| self.finish(store).map_err(|_| error));
        intent.finish()?;
        outcome.map(|()| before.clone()).map_err(|error| {
            let hint = format!(
                "fix that, then try again; snapshot {} has the state from before",
                before.number
            );
            Error::refused(format!("the workspace is only partly restored: {error}"), hint)
        })
    }

    /// Carries through what a killed command began. Edits that were made since are kept as well.
    pub fn finish(&self, store: &Store) -> Result<()> {
        let Some(checkout) = Checkout::at(&self.top) else { return Ok(()) };
        let mut series = Series::open(store, &self.work, &checkout)?;
        let own =
            ["index.lock", "HEAD.lock", "ORIG_HEAD.lock"].map(|name| checkout.git_dir.join(name));
        let shared = self
            .branch
            .iter()
            .map(|name| format!("refs/heads/{name}.lock"))
            .chain(["packed-refs.lock".into()]);
        git::remove_stale_locks(
            shared.map(|name| checkout.common_dir.join(name)).chain(own),
            self.begun,
        )?;
        let (capture, _) = self.keep_present_state(&mut series)?;
        self.replace(&series, &capture)
    }

    /// Keeps all that could be lost: ignored and large files in the way, what is staged, and the
    /// commits of a branch that is about to move.
    fn keep_present_state(&self, series: &mut Series) -> Result<(Capture, Snapshot)> {
        let inspector = &series.inspector.clone();
        let checkout = &inspector.checkout;
        let usual = inspector.capture(&[])?;
        let mut required: Vec<_> =
            usual.left_out.iter().filter(|it| usual.status.changed.contains(it)).cloned().collect();
        let written =
            Difference::between(inspector.git(), [&usual.tree, &self.files], &[])?.into_iter();
        let written =
            written.filter(|it| it.new_mode.is_some_and(|mode| mode != Difference::SUBMODULE));
        required.extend(written.flat_map(|it| checkout.files_in_the_way_of(&it.path)));
        if let Some(inner) = required.iter().find(|path| path.iter().any(|name| name == ".git")) {
            let problem =
                format!("a repository is in the way, with {}", checkout.top.join(inner).display());
            return Err(Error::refused(problem, "nothing was changed; move it away"));
        }
        let capture = inspector.capture_with(usual.status, &required)?;

        let repository = Repository::of(checkout);
        let tip = self.branch.as_ref().map(|name| repository.tip_of(name)).transpose()?.flatten();
        let mut others: Vec<_> =
            tip.filter(|tip| Some(tip) != capture.status.head.as_ref()).into_iter().collect();
        // An index with conflicts has no tree, and all its versions are in commits.
        if let Ok(staged) = inspector.spare_index()?.git().arg("write-tree").text() {
            others.push(inspector.commit(&staged, &[], "Staged changes")?);
        }
        let snapshot = series.keep(&capture, &self.cause, Some(&others))?;
        Ok((capture, snapshot))
    }

    fn replace(&self, series: &Series, present: &Capture) -> Result<()> {
        let inspector = &series.inspector;
        let mut changes = Difference::between(inspector.git(), [&present.tree, &self.files], &[])?;
        changes.retain(|it| {
            !self.left_out.contains(&it.path.display().to_string())
                && it.new_mode != Some(Difference::SUBMODULE)
        });
        let (written, removed): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|it| it.new_mode.is_some());
        self.write_files(inspector, written.into_iter().map(|it| it.path).collect())?;
        remove_files(&inspector.checkout, removed.into_iter().map(|it| it.path).collect())?;
        self.move_head(&inspector.checkout)
    }

    /// What was uncommitted was captured without the repository's filters, so it comes back without.
    fn write_files(&self, inspector: &Inspector, paths: Vec<PathBuf>) -> Result<()> {
        let index = inspector.spare_index()?;
        index.git().args(["read-tree", "--no-sparse-checkout", &self.files]).run()?;
        let uncommitted = self
            .head
            .as_ref()
            .map(|head| inspector.changed([head, &self.files], &[]))
            .transpose()?;
        let uncommitted = uncommitted.map(HashSet::<PathBuf>::from_iter);
        let (raw, filtered): (Vec<_>, Vec<_>) = paths
            .into_iter()
            .partition(|it| uncommitted.as_ref().is_none_or(|all| all.contains(it)));
        let as_the_user = Git::acting(&self.top).env("GIT_INDEX_FILE", index.path());
        for (git, paths) in [(as_the_user, filtered), (index.git(), raw)] {
            git.args(["checkout-index", "--force", "-z", "--stdin"]).input_paths(paths).run()?;
        }
        Ok(())
    }

    fn move_head(&self, checkout: &Checkout) -> Result<()> {
        let git = || Git::acting(&self.top);
        // This leaves the files alone, and puts any edits that the rebase had set aside in the stash.
        if checkout.operation_under_way() == Some("rebase") {
            git()
                .args(["rebase", "--quit"])
                .run()
                .or_else(|_| git().args(["am", "--quit"]).run())?;
        }
        match (&self.branch, &self.head) {
            (Some(branch), _) => {
                git().args(["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")]).run()?;
            }
            (None, Some(head)) => git().args(["update-ref", "--no-deref", "HEAD", head]).run()?,
            (None, None) => {}
        }
        let Some(head) = &self.head else {
            return git()
                .args(["update-ref", "-d", "HEAD"])
                .run()
                .and_then(|()| git().args(["read-tree", "--empty"]).run());
        };
        git()
            .env("GIT_REFLOG_ACTION", "syntaur")
            .args(["reset", "--quiet", "--no-recurse-submodules", head, "--"])
            .run()
    }
}

/// Spares what the restored rules ignore. Such a file, like `.env`, was there all along, and came
/// into view only because a rule was lost.
fn remove_files(checkout: &Checkout, paths: Vec<PathBuf>) -> Result<()> {
    let (rules, others): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| path.ends_with(".gitignore"));
    for mut group in [rules, others] {
        group.retain(|path| checkout.has_entry(path));
        let ask = Git::acting(&checkout.top).args(["check-ignore", "--no-index", "-z", "--stdin"]);
        // The prefix keeps a name that starts with a colon from being read as an order.
        let ignored =
            ask.input_paths(group.iter().map(|path| Path::new(".").join(path))).paths()?;
        let ignored: HashSet<_> =
            ignored.iter().filter_map(|path| path.strip_prefix(".").ok()).collect();
        group
            .iter()
            .filter(|path| !ignored.contains(path.as_path()))
            .try_for_each(|path| checkout.remove_file(path))?;
    }
    Ok(())
}
