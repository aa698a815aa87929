//! What an assignment has changed, with all that a reviewer has to know of it.

mod files;
mod patches;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::files::{ChangedFile, Kind};
pub use self::patches::{FilePatch, Fold};
use crate::error::{Error, Result};
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, HANDOFF, MissionDir};
use crate::model::mission::Mission;
use crate::model::records::comments::{self, Comment};
use crate::model::records::logs::{self, Tested};
use crate::ops::overlap::{self, Overlap};
use crate::ops::runs::MissionBranch;
use crate::ops::snapshots::Mark;
use crate::ops::worktrees::merging::{Branch, Parent};
use crate::store::{AssignmentFile, Store, read_log, repositories};
use crate::sys::files::as_names;
use crate::sys::git::{self, Inspector};
use crate::sys::process::both;

const MAX_COMMITS: &str = "--max-count=500";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub branch: Option<String>,
    pub parent: Option<String>,
    /// The commit from which the changes count.
    pub base: String,
    /// The last commit of the work.
    pub tip: Option<String>,
    /// The commit by which the queue merged it, if it has.
    pub merged_as: Option<String>,
    pub is_since_review: bool,
    /// The newest comes first.
    pub commits: Vec<Commit>,
    pub files: Vec<ChangedFile>,
    /// The uncommitted files that are too large to show, and the repositories inside this one.
    #[serde(serialize_with = "as_names")]
    pub left_out: Vec<PathBuf>,
    pub checks: Option<Checks>,
    /// The files in which a merge into the parent would conflict.
    #[serde(serialize_with = "as_names")]
    pub conflicts: Vec<PathBuf>,
    pub overlaps: Vec<Overlap>,
    pub comments: Vec<Comment>,
    /// A commit with the uncommitted changes too, which only `inspector` may know.
    #[serde(skip)]
    state: String,
    #[serde(skip)]
    inspector: Inspector,
}

#[derive(Debug, Serialize)]
pub struct Commit {
    pub id: String,
    pub author: String,
    pub subject: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checks {
    /// The results, a line each.
    pub results: String,
    #[serde(flatten)]
    pub tested: Option<Tested>,
}

impl Checks {
    fn latest_in(log: &[logs::Entry]) -> Option<Self> {
        logs::last_checks(log).map(|results| Self { results, tested: logs::last_tested(log) })
    }
}

/// Where the work's code is to be found.
struct Subject {
    inspector: Inspector,
    branch: Option<String>,
    parent: Option<Parent>,
    /// The two ends, if they are known without a look at the checkout.
    base: Option<String>,
    status: git::Status,
    state: String,
    left_out: Vec<PathBuf>,
}

impl Subject {
    fn find(store: &Store, work: &Assignment) -> Result<Self> {
        let branch = Branch::of(&store.env, work);
        let nothing = |cause: &str| {
            Error::refused(format!("`{}` has no changes to show: {cause}", work.dir.slug), "")
        };
        let find_parent = |inspector: &Inspector| {
            let Some(branch) = &branch else { return Ok(None) };
            branch.parent_to_compare(inspector)
        };
        let checkout = repositories::checkout_of(store, work).filter(|_| work.merged.is_none());
        if let Some(checkout) = checkout {
            let inspector = Inspector::for_the_user(&checkout)?;
            let (capture, parent) = both(|| inspector.capture(&[]), || find_parent(&inspector));
            let capture = capture?;
            let state = capture.as_commit(&inspector)?;
            let (status, left_out) = (capture.status, capture.left_out);
            return Ok(Self {
                inspector,
                branch: status.branch.clone(),
                parent: parent?,
                base: None,
                status,
                state,
                left_out,
            });
        }
        let cause = if work.workspace.worktree_path.is_none() {
            "nobody has worked on it"
        } else {
            "its workspace is gone, or is not in git"
        };
        let branch = branch.as_ref().ok_or_else(|| nothing(cause))?;
        let inspector = Inspector::for_the_user(&branch.checkout)?;
        let (state, base, parent) = match &work.merged {
            Some(merged) => (
                merged.tip.clone(),
                inspector.fork_point(&format!("{}^", merged.commit), &merged.tip)?,
                None,
            ),
            None => (
                branch.tip()?.ok_or_else(|| nothing("its branch is gone"))?,
                None,
                find_parent(&inspector)?,
            ),
        };
        let status = git::Status { head: Some(state.clone()), ..git::Status::default() };
        Ok(Self {
            inspector,
            branch: Some(branch.name.clone()),
            parent,
            base,
            status,
            state,
            left_out: Vec::new(),
        })
    }

    fn base(&self, store: &Store, work: &Assignment) -> Result<String> {
        let found = match (&self.base, &self.parent) {
            (Some(base), _) => Some(base.clone()),
            (None, Some(parent)) if self.inspector.checkout.is_linked_worktree() => {
                self.inspector.fork_point(&parent.commit, &self.state)?
            }
            (None, _) => overlap::base_of(store, work, &self.inspector, &self.state)?,
        };
        found.ok_or_else(|| {
            Error::refused(
                format!("it is not known where the work on `{}` began", work.dir.slug),
                "",
            )
        })
    }

    /// What came in from the parent since the review is not the work's, so the reviewed state is
    /// brought up to the same point first.
    fn reviewed(&self, commit: Option<String>, base: &str) -> Result<Option<(String, String)>> {
        let Some(reviewed) = commit else { return Ok(None) };
        let updated = self
            .parent
            .as_ref()
            .map(|_| git::TrialMerge::by(self.inspector.git(), &reviewed, base))
            .transpose()?;
        Ok(Some((updated.map_or(reviewed.clone(), |merged| merged.tree), reviewed)))
    }

    fn commits(&self, excluded: &[&str]) -> Result<Vec<Commit>> {
        let Some(head) = &self.status.head else { return Ok(Vec::new()) };
        let log = [
            "log",
            "--no-show-signature",
            "--encoding=UTF-8",
            "-z",
            "--format=%H%n%an%n%s",
            MAX_COMMITS,
        ];
        let listed =
            self.inspector.git().args(log).args([head, "--not"]).args(excluded).arg("--").text()?;
        let commit = |entry: &str| {
            let mut lines = entry.splitn(3, '\n').map(str::to_owned);
            Some(Commit { id: lines.next()?, author: lines.next()?, subject: lines.next()? })
        };
        Ok(listed.split('\0').filter_map(commit).collect())
    }

    fn conflicts(&self) -> Result<Vec<PathBuf>> {
        self.parent.as_ref().map_or(Ok(Vec::new()), |it| {
            self.inspector.conflicts(&it.nearest().commit, &self.state)
        })
    }
}

impl Diff {
    /// With `since_review`, work that has been sent back shows only what changed after that review.
    pub fn of(store: &Store, dir: &AssignmentDir, since_review: bool) -> Result<Self> {
        let file = AssignmentFile::read(dir)?;
        let work = &file.before;
        let subject = Subject::find(store, work)?;
        let (inspector, state) = (&subject.inspector, &subject.state);
        let changes = || {
            let base = subject.base(store, work)?;
            let mark = since_review.then(|| Mark::Reviewed.find(&inspector.checkout, dir));
            let reviewed = subject.reviewed(mark.transpose()?.flatten(), &base)?;
            let from = reviewed.as_ref().map_or(&base, |(tree, _)| tree);
            let excluded: Vec<_> = [&base]
                .into_iter()
                .chain(reviewed.as_ref().map(|(_, commit)| commit))
                .map(String::as_str)
                .collect();
            let (files, commits) = both(
                || files::changed(inspector, [from, state], &subject.status),
                || subject.commits(&excluded),
            );
            Ok::<_, Error>((from.clone(), reviewed.is_some(), files?, commits?))
        };
        let rivals = || {
            if work.merged.is_some() {
                Vec::new()
            } else {
                overlap::rivals(store, dir, &inspector.checkout)
            }
        };
        let (changes, (rivals, conflicts)) = both(changes, || (rivals(), subject.conflicts()));
        let (base, is_since_review, files, commits) = changes?;
        let paths: Vec<_> = files
            .iter()
            .flat_map(|file| file.former_path.iter().chain([&file.path]))
            .map(PathBuf::from)
            .collect();
        let log = store.or_warn(read_log(dir, HANDOFF)).unwrap_or_default();
        Ok(Self {
            overlaps: overlap::among(store, &rivals, inspector, state, &paths),
            checks: Checks::latest_in(&log),
            comments: comments::open(file.document.body()),
            conflicts: conflicts?,
            parent: subject
                .parent
                .map(|it| it.name)
                .or(work.merged.as_ref().map(|it| it.into.clone())),
            branch: subject.branch,
            tip: subject.status.head,
            merged_as: work.merged.as_ref().map(|it| it.commit.clone()),
            left_out: subject.left_out,
            state: subject.state,
            inspector: subject.inspector,
            base,
            is_since_review,
            files,
            commits,
        })
    }

    /// Shows what the mission's own branch has that its parent lacks.
    pub fn of_mission(store: &Store, dir: &MissionDir, since_review: bool) -> Result<Self> {
        let branch = MissionBranch::existing(store, dir)?;
        let unknown = || Error::refused(format!("it is not known where {} began", branch.name), "");
        let inspector = Inspector::for_the_user(&branch.checkout)?;
        let parent = branch.parent_to_compare(&inspector)?;
        let (state, parent) = branch.tip()?.zip(parent).ok_or_else(unknown)?;
        let base = inspector.fork_point(&parent.commit, &state)?.ok_or_else(unknown)?;
        let status = git::Status { head: Some(state.clone()), ..git::Status::default() };
        let subject = Subject {
            inspector,
            branch: None,
            parent: Some(parent),
            base: None,
            status,
            state,
            left_out: Vec::new(),
        };
        // The queue ran the checks on its tip, and recorded them with the work that it merged last.
        let is_last =
            |work: &Assignment| work.merged.as_ref().is_some_and(|it| it.commit == subject.state);
        let last = Mission::load(store, dir).assignments.into_iter().find(is_last);
        let log = last.and_then(|it| store.or_warn(read_log(&it.dir, HANDOFF))).unwrap_or_default();
        let mark = since_review.then(|| MissionBranch::reviewed(&branch)).flatten();
        let reviewed = subject.reviewed(mark, &base)?;
        let is_since_review = reviewed.is_some();
        let (from, seen) = reviewed.unwrap_or_else(|| (base.clone(), base.clone()));
        Ok(Self {
            files: files::changed(&subject.inspector, [&from, &subject.state], &subject.status)?,
            commits: subject.commits(&[&base, &seen])?,
            conflicts: subject.conflicts()?,
            checks: Checks::latest_in(&log),
            branch: Some(branch.name),
            parent: subject.parent.map(|it| it.name),
            tip: subject.status.head,
            state: subject.state,
            inspector: subject.inspector,
            base: from,
            merged_as: None,
            is_since_review,
            left_out: Vec::new(),
            overlaps: Vec::new(),
            comments: Vec::new(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.inspector.checkout.top
    }

    /// Gives the changes as git shows them, with its `flags`, for the paths in `only` or else for all.
    pub fn patch(&self, flags: &[&str], only: &[PathBuf]) -> Result<Vec<u8>> {
        let diff = self.inspector.git().args([
            "-c",
            "core.quotePath=false",
            "diff",
            "--no-ext-diff",
            "--no-textconv",
            "--find-renames",
            "--no-relative",
        ]);
        diff.args(flags).args([&self.base, &self.state]).about(only).bytes()
    }
}
