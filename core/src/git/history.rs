//! What a checkout has, and what it lacks. These only ask, so the hook may use them too.

use std::collections::HashSet;

use super::Checkout;
use super::program::{ask, ask_with};

impl Checkout {
    /// Those of the local `branches` whose work is not in HEAD. A squashed branch is no ancestor of
    /// HEAD, so one also counts as merged once each file that it changed has been the same here.
    pub fn lacking(&self, branches: &[&str]) -> Vec<String> {
        let refs: Vec<String> = branches.iter().map(|name| format!("refs/heads/{name}")).collect();
        let query = ["for-each-ref", "--no-merged=HEAD", "--format=%(refname)"].into_iter();
        let unmerged = ask(&self.top, query.chain(refs.iter().map(String::as_str)));
        let has_more = |branch: &str| {
            let base = ask(&self.top, ["merge-base", "HEAD", branch])?;
            let raw = ["--raw", "-r", "-z", "--no-renames", "--no-abbrev"];
            let theirs = ask(&self.top, [&["diff-tree"], &raw[..], &[&base, branch]].concat())?;
            let since = ["--no-show-signature", "--format=", &format!("{base}..HEAD")];
            let ours = ask(&self.top, [&["log"], &raw[..], &since].concat())?;
            Some(!versions(&theirs).is_subset(&versions(&ours)))
        };
        let unmerged = unmerged.iter().flat_map(|names| names.lines());
        unmerged
            .filter(|branch| has_more(branch) == Some(true))
            .filter_map(|branch| Some(branch.strip_prefix("refs/heads/")?.to_owned()))
            .collect()
    }

    /// New files count, unless they are ignored.
    pub fn has_uncommitted_changes(&self) -> bool {
        // Comparing a file would run the repository's filter for it.
        let filters = ["config", "-z", "--name-only", "--get-regexp", r"^filter\."];
        let filters = ask(&self.top, filters).unwrap_or_default();
        let status =
            ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=all"];
        ask_with(&self.top, filters.split_terminator('\0'), status)
            .is_some_and(|changes| !changes.is_empty())
    }
}

/// Each file in a raw diff, with the blob that it became.
fn versions(diff: &str) -> HashSet<(&str, Option<&str>)> {
    let fields: Vec<&str> = diff.split_terminator('\0').collect();
    // Each is `:mode mode blob blob status`, then the path.
    fields.chunks_exact(2).map(|entry| (entry[1], entry[0].split(' ').nth(3))).collect()
}
