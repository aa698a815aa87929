//! What a checkout has, and what it lacks. These only ask, so the hook may use them too.

use std::collections::HashSet;

use super::Checkout;
use super::program::{ask, ask_with};

impl Checkout {
    /// Those of the local `branches` whose work is not in HEAD. A squashed branch is no ancestor of
    /// HEAD, so one counts as merged once every file that it changed has changed here too.
    pub fn lacking(&self, branches: &[&str]) -> Vec<String> {
        let refs: Vec<String> = branches.iter().map(|name| format!("refs/heads/{name}")).collect();
        let query = ["for-each-ref", "--no-merged=HEAD", "--format=%(refname)"].into_iter();
        let unmerged = ask(&self.top, query.chain(refs.iter().map(String::as_str)));
        let has_more = |branch: &str| {
            let base = ask(&self.top, ["merge-base", "HEAD", branch])?;
            let changed =
                |tip| ask(&self.top, ["diff-tree", "-r", "-z", "--name-only", &base, tip]);
            let (theirs, ours) = (changed(branch)?, changed("HEAD")?);
            let ours: HashSet<&str> = ours.split_terminator('\0').collect();
            Some(theirs.split_terminator('\0').any(|file| !ours.contains(file)))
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
