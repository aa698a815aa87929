//! What the queue has squashed. Git keeps no link from a squash to its commits, so a later merge of
//! the same branch would bring all of it in again. A trailer is that link, and outlasts a rebase.

use std::collections::HashSet;

use crate::error::Result;
use crate::model::layout::AssignmentDir;
use crate::sys::git::{self, Checkout, Containment, Git, Inspector};

const TRAILER: &str = "Squashed: ";
/// This is how `git revert` names the commit.
const REVERTS: &str = "This reverts commit ";

/// Words the trailer for a squash of `tip` onto `target`. It names the last commit, and with `^` those
/// from which it counts, since the squash may be copied to a branch that lacks them.
pub(crate) fn trailer(checkout: &Checkout, tip: &str, target: &str) -> Result<String> {
    let bases = Git::asking(&checkout.top).args(["merge-base", "--all", tip, target]).text()?;
    Ok(bases.lines().fold(format!("{TRAILER}{tip}"), |line, base| line + " ^" + base))
}

/// Names the ref that keeps the commits of work which the queue squashed.
pub(crate) fn kept_ref(work: &AssignmentDir, tip: &str) -> String {
    format!("refs/syntaur-squashed/{}-{}", work.as_ref_name(), git::short_id(tip))
}

pub(crate) fn head_has(checkout: &Checkout, tip: &str) -> Result<bool> {
    Ok(containment(checkout, tip, "HEAD")? != Containment::Lacking)
}

/// This is the one test of "merged". It guesses at nothing that the queue's squashes bear on.
pub(crate) fn containment(checkout: &Checkout, tip: &str, target: &str) -> Result<Containment> {
    let guess = checkout.likely_containment(tip, target)?;
    if guess == Containment::Commits {
        return Ok(guess);
    }
    let squashed = since_fork(checkout, tip, target)?;
    if squashed.is_empty() {
        return Ok(guess);
    }
    let count_without = |others: &[String]| {
        let count = Git::asking(&checkout.top).args(["rev-list", "--count", tip, "--not", target]);
        count.args(others).arg("--").text()
    };
    let left = count_without(&squashed)?;
    Ok(if left == "0" {
        Containment::Changes
    } else if left == count_without(&[])? {
        guess
    } else {
        Containment::Lacking
    })
}

/// Gives a commit with the files of `target`, against which git sees the squashes since `tip` forked
/// as merges. It is made by `inspector`, and is `target` itself if there are none.
pub(crate) fn as_merges(
    checkout: &Checkout,
    [tip, target]: [&str; 2],
    inspector: impl FnOnce() -> Result<Inspector>,
) -> Result<String> {
    let squashed = since_fork(checkout, tip, target)?;
    if squashed.is_empty() {
        return Ok(target.to_owned());
    }
    let parents: Vec<_> = [target].into_iter().chain(squashed.iter().map(String::as_str)).collect();
    inspector()?.commit(&format!("{target}^{{tree}}"), &parents, "Count squashes as merges")
}

/// Lists the commits of which `target` has taken in all, by squashes since `tip` forked.
fn since_fork(checkout: &Checkout, tip: &str, target: &str) -> Result<Vec<String>> {
    let ask = || Git::asking(&checkout.top);
    let log = ["log", "--no-show-signature", "--ignore-missing", "-z", "--format=%H%n%B"];
    let log = ask().args(log).args(["--topo-order", "--reverse", "--basic-regexp"]);
    let log = log.args([TRAILER, REVERTS].map(|start| format!("--grep=^{start}")));
    let log = log.args([target, "--not", tip, "--"]).text()?;
    let claims = claims_in(&log);
    if claims.is_empty() {
        return Ok(Vec::new());
    }
    // This leaves out a commit that git does not have, as in another clone.
    let tips: String = claims.iter().flat_map(|(tip, _)| [tip, "\n"]).collect();
    let unmerged = ask().args(["rev-list", "--ignore-missing", "--stdin", &format!("^{target}")]);
    let unmerged = unmerged.input(tips).text()?;
    let unmerged: HashSet<_> = unmerged.lines().collect();
    let mut whole: Vec<String> = Vec::new();
    for (tip, bases) in claims.iter().filter(|(tip, _)| unmerged.contains(tip)) {
        let is_taken_in = |base: &&str| {
            let has = |earlier: &String| checkout.is_ancestor(base, earlier).unwrap_or(false);
            !unmerged.contains(base) || whole.iter().rev().any(has)
        };
        if bases.iter().all(is_taken_in) && !whole.iter().any(|it| it == tip) {
            whole.push((*tip).to_owned());
        }
    }
    Ok(whole)
}

/// Reads each [`trailer`] in a log as its last commit and its bases, unless the squash was reverted.
fn claims_in(log: &str) -> Vec<(&str, Vec<&str>)> {
    let reverted = log.lines().filter_map(|line| line.strip_prefix(REVERTS));
    let reverted: HashSet<_> = reverted.map(|id| id.trim_end_matches('.')).collect();
    let commits = log.split('\0').filter_map(|entry| entry.split_once('\n'));
    let messages = commits.filter(|(id, _)| !reverted.contains(id)).map(|(_, message)| message);
    let trailers = messages.flat_map(str::lines).filter_map(|line| line.strip_prefix(TRAILER));
    let is_id = |text: &str| text.len() >= 40 && text.bytes().all(|it| it.is_ascii_hexdigit());
    let ranges = trailers.filter_map(|range| range.split_once(" ^"));
    ranges
        .filter(|(tip, _)| is_id(tip))
        .map(|(tip, bases)| (tip, bases.split(" ^").collect()))
        .collect()
}
