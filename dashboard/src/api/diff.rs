//! What an assignment or a whole mission has changed, for its review.

use serde::{Deserialize, Serialize};
use syntaur_core::Error;
use syntaur_core::ops::merge::Setback;
use syntaur_core::ops::overlap;
use syntaur_core::views::diff::{self, Diff, FilePatch, Fold};
use ts_rs::TS;

use super::common::{href, names};
use super::review::Obstacle;
use crate::call::{Call, Outcome, Reply, ok};
use crate::failure::Failure;
use crate::markdown;

/// A longer patch is not sent even when it is asked for, since a browser would choke on it.
const MAX_PATCH_BYTES: usize = 5 << 20;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    /// This changes whenever the commits or the files do.
    version: String,
    branch: Option<String>,
    parent: Option<String>,
    base: String,
    tip: Option<String>,
    merged_as: Option<String>,
    is_since_review: bool,
    /// The newest comes first.
    commits: Vec<Commit>,
    files: Vec<ChangedFile>,
    /// The uncommitted files that are too large to show.
    left_out: Vec<String>,
    checks: Option<Checks>,
    /// The conflict that a merge would meet.
    conflict: Option<Obstacle>,
    overlaps: Vec<Overlap>,
}

#[derive(Serialize, TS)]
struct Commit {
    id: String,
    author: String,
    subject: String,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct ChangedFile {
    path: String,
    former_path: Option<String>,
    #[ts(type = "'added' | 'changed' | 'renamed' | 'deleted'")]
    kind: diff::Kind,
    added: Option<usize>,
    removed: Option<usize>,
    is_uncommitted: bool,
    #[ts(type = "'binary' | 'renamed' | 'generated' | 'deleted' | 'large' | 'overflow' | null")]
    fold: Option<Fold>,
    /// The hunks, unless the file is folded or only a summary was asked for.
    patch: Option<String>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Checks {
    results: Vec<CheckResult>,
    /// The commit that they ran on.
    commit: Option<String>,
    had_uncommitted: bool,
}

#[derive(Serialize, TS)]
struct CheckResult {
    passed: bool,
    html: String,
}

#[derive(Serialize, TS)]
struct Overlap {
    name: String,
    href: String,
    files: Vec<String>,
    outlook: String,
}

#[derive(Serialize, TS)]
pub struct Patch {
    patch: String,
}

#[derive(Deserialize)]
struct Query {
    /// If this is `review`, only what changed after the work was last sent back is shown.
    since: Option<String>,
    /// If this is given, the patches are left out.
    summary: Option<String>,
    path: Option<String>,
    /// If this is given, the file's unchanged lines are shown too.
    whole: Option<String>,
    /// The version that the page shows, which the file has to belong to.
    version: Option<String>,
}

fn read(call: &Call, query: &Query) -> Outcome<Diff> {
    let since_review = query.since.as_deref() == Some("review");
    if call.param("assignment").is_none() {
        return Ok(Diff::of_mission(&call.store, &call.mission()?, since_review)?);
    }
    Ok(Diff::of(&call.store, &call.assignment()?, since_review)?)
}

pub fn show(call: &Call) -> Reply {
    let query: Query = call.query()?;
    let diff = read(call, &query)?;
    let patches = if query.summary.is_some() { Vec::new() } else { diff.patches()? };
    ok(&describe(diff.version()?, diff, patches))
}

/// Serves one file's patch, for a page that unfolds it.
pub fn file(call: &Call) -> Reply {
    let query: Query = call.query()?;
    let diff = read(call, &query)?;
    if query.version.is_some() && query.version != Some(diff.version()?) {
        return Err(Error::Stale { what: "the work".to_owned() }.into());
    }
    let file = diff.files.iter().find(|file| Some(&file.path) == query.path.as_ref());
    let file = file.ok_or_else(|| Failure::missing("the work has not changed that file"))?;
    let patch = diff.patch_of(file, query.whole.is_some())?;
    if patch.len() > MAX_PATCH_BYTES {
        let problem = format!("it is over {} MiB, too large to show", MAX_PATCH_BYTES >> 20);
        return Err(Error::refused(problem, "").into());
    }
    ok(&Patch { patch })
}

fn describe(version: String, diff: Diff, patches: Vec<FilePatch>) -> Changes {
    let mut patches = patches.into_iter();
    let commit = |diff::Commit { id, author, subject }| Commit { id, author, subject };
    let into = diff.parent.clone().filter(|_| !diff.conflicts.is_empty());
    Changes {
        version,
        conflict: into
            .map(|into| Obstacle::from(Setback::Conflict { into, files: diff.conflicts })),
        branch: diff.branch,
        parent: diff.parent,
        base: diff.base,
        tip: diff.tip,
        merged_as: diff.merged_as,
        is_since_review: diff.is_since_review,
        commits: diff.commits.into_iter().map(commit).collect(),
        files: diff.files.into_iter().map(|file| changed_file(file, patches.next())).collect(),
        left_out: names(&diff.left_out),
        checks: diff.checks.map(checks),
        overlaps: diff.overlaps.iter().map(overlap).collect(),
    }
}

fn changed_file(file: diff::ChangedFile, patch: Option<FilePatch>) -> ChangedFile {
    let (patch, fold) = match patch {
        Some(FilePatch::Shown(hunks)) => (Some(hunks), None),
        Some(FilePatch::Folded(fold)) => (None, Some(fold)),
        None => (None, None),
    };
    let diff::ChangedFile { path, former_path, kind, added, removed, is_uncommitted, .. } = file;
    ChangedFile { path, former_path, kind, added, removed, is_uncommitted, fold, patch }
}

fn checks(diff::Checks { results, tested }: diff::Checks) -> Checks {
    let lines = results.lines().filter_map(|line| line.strip_prefix("- "));
    let result = |line: &str| CheckResult {
        passed: line.starts_with("Passed"),
        html: markdown::render(line),
    };
    Checks {
        results: lines.map(result).collect(),
        had_uncommitted: tested.as_ref().is_some_and(|it| it.has_uncommitted),
        commit: tested.map(|it| it.commit),
    }
}

fn overlap(found: &overlap::Overlap) -> Overlap {
    Overlap {
        name: found.work.to_string(),
        href: href(&found.work.mission.slug, Some(&found.work.slug)),
        files: names(&found.files),
        outlook: found.outlook(),
    }
}
