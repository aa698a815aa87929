//! What a branch has of another's work. These functions only ask git, so the hook may use them too.

use std::collections::HashSet;
use std::path::Path;

use super::program::setting_names;
use super::{Checkout, Git, Inspector, Status, TrialMerge};
use crate::error::Result;

/// How many commits are tried as the one that a branch was squashed into.
const MAX_SQUASH_CANDIDATES: usize = 200;

/// How much of a commit's work a branch has. The variants go from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Containment {
    Lacking,
    /// The changes arrived as other commits, by a squash or a rebase.
    Changes,
    /// The commit itself is in the branch's history.
    Commits,
}

/// A commit of the target that the work's own branch does not have.
struct TargetCommit<'a> {
    id: &'a str,
    tree: &'a str,
    time: u64,
    files: Vec<&'a str>,
}

impl Checkout {
    /// Says whether `target` has, or has once had, all the work of `tip`, going by the patches.
    /// Edits that came after the merge do not change the answer.
    pub(crate) fn likely_containment(&self, tip: &str, target: &str) -> Result<Containment> {
        let ask = || Git::asking(&self.top);
        if self.is_ancestor(tip, target)? {
            return Ok(Containment::Commits);
        }
        let Some(base) = ask().args(["merge-base", tip, target]).answer()? else {
            return Ok(Containment::Lacking);
        };
        let has_changes =
            self.was_rebased(tip, target)? || self.was_squashed(&base, tip, target)?;
        Ok(if has_changes { Containment::Changes } else { Containment::Lacking })
    }

    /// Gives the file at `path` below the top as `commit` has it.
    pub fn file_at(&self, commit: &str, path: &Path) -> Option<Vec<u8>> {
        let name = format!("{commit}:{}", path.display());
        Git::asking(&self.top).args(["cat-file", "blob", &name]).bytes().ok()
    }

    pub fn is_ancestor(&self, commit: &str, of: &str) -> Result<bool> {
        let question = ["merge-base", "--is-ancestor", "--end-of-options", commit, of];
        Ok(Git::asking(&self.top).args(question).answer()?.is_some())
    }

    /// Says whether each commit that only `tip` has stands in `target` as the same patch.
    fn was_rebased(&self, tip: &str, target: &str) -> Result<bool> {
        let unmatched = ["rev-list", "--right-only", "--cherry-pick", "--max-count=1"];
        let range = format!("{target}...{tip}");
        Ok(Git::asking(&self.top).args(unmatched).args([&range, "--"]).text()?.is_empty())
    }

    /// Says whether there is a commit in `target` to which a merge of `tip` would add nothing.
    fn was_squashed(&self, base: &str, tip: &str, target: &str) -> Result<bool> {
        let ask = || Git::asking(&self.top);
        let names = ["--name-only", "-z", "--no-renames"];
        let changed = ask().args(["diff-tree", "-r"]).args(names).args([base, tip]).text()?;
        let changed: HashSet<&str> = changed.split_terminator('\0').collect();
        if changed.is_empty() {
            return Ok(true);
        }
        let log = ["log", "--no-show-signature", "--encoding=UTF-8", "--no-relative"];
        let history = ask()
            .args(log)
            .args(["--topo-order", "--reverse", "--diff-merges=first-parent"])
            .args(names)
            .args(["--format=%x00%x00%H %T %ct", &format!("{tip}..{target}"), "--"])
            .text()?;
        let written = ask().args(log).args(["-1", "--format=%at", tip, "--"]).text()?;
        let candidates = squash_candidates(&history, &changed, written.parse().unwrap_or(0));
        if candidates.is_empty() {
            return Ok(false);
        }
        self.adds_nothing_to_any(tip, &candidates)
    }

    fn adds_nothing_to_any(&self, tip: &str, commits: &[TargetCommit]) -> Result<bool> {
        let inspector = Inspector::leaving_no_trace(self)?;
        // A merge driver may drop one side's changes.
        let drivers = setting_names(Git::asking(&self.top), r"^merge\.(.*\.driver|renormalize)$")?;
        for commit in commits {
            let git = inspector.git().overriding(drivers.iter().map(String::as_str), "false");
            let merged = TrialMerge::by(git, commit.id, tip)?;
            if merged.conflicts.is_empty() && merged.tree == commit.tree {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Lists the names of the files that differ from HEAD, new ones included unless they are
    /// ignored.
    pub fn uncommitted_files(&self) -> Result<Vec<String>> {
        let flags = ["--untracked-files=normal", "--ignore-submodules=dirty"];
        let status = Status::read(Inspector::unattended(self)?.git(), &flags, &[])?;
        Ok(status.uncommitted().map(|path| path.display().to_string()).collect())
    }
}

/// Picks the commits that could hold a squash of the `changed` files, likeliest first. A squash
/// touches one of those files, and by then all of them have been touched.
fn squash_candidates<'a>(
    history: &'a str,
    changed: &HashSet<&str>,
    written: u64,
) -> Vec<TargetCommit<'a>> {
    let parse = |entry: &'a str| {
        let mut fields = entry.split('\0').filter(|field| !field.is_empty());
        let mut header = fields.next()?.split(' ');
        let (id, tree, time) = (header.next()?, header.next()?, header.next()?.parse().ok()?);
        let files = fields.map(|name| name.strip_prefix('\n').unwrap_or(name)).collect();
        Some(TargetCommit { id, tree, time, files })
    };
    let mut commits: Vec<TargetCommit> = history.split("\0\0").filter_map(parse).collect();
    let newest = commits.pop();
    let mut untouched = changed.clone();
    let mut candidates = Vec::new();
    for commit in commits {
        for name in &commit.files {
            untouched.remove(*name);
        }
        if untouched.is_empty() && commit.files.iter().any(|name| changed.contains(*name)) {
            candidates.push(commit);
        }
    }
    // A commit that is older than the work is unlikely to hold it, so those go last.
    candidates.sort_by_key(|commit| commit.time < written);
    candidates.truncate(MAX_SQUASH_CANDIDATES);
    // The newest commit need not touch one of the files itself, since they may have been renamed.
    if let Some(newest) = newest {
        for name in &newest.files {
            untouched.remove(*name);
        }
        if untouched.is_empty() {
            candidates.push(newest);
        }
    }
    candidates
}
