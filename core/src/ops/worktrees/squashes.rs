//! What the queue has squashed. Git keeps no link from a squash to its commits, so a later merge of
//! the same branch would bring all of it in again. A trailer is that link, and outlasts a rebase.

use crate::error::Result;
use crate::model::layout::AssignmentDir;
use crate::sys::git::{self, Checkout, Containment, Git, Inspector};

/// The key of the trailer that names the last commit which a squash stands for.
pub(crate) const TRAILER: &str = "Squashed";

/// Names the ref that keeps the commits of work which the queue squashed.
pub(crate) fn kept_ref(work: &AssignmentDir, tip: &str) -> String {
    format!("refs/syntaur-squashed/{}-{}", work.as_ref_name(), git::short_id(tip))
}

/// Works like [`Checkout::containment`], but guesses at nothing that the queue's squashes bear on.
pub(crate) fn containment(checkout: &Checkout, tip: &str, target: &str) -> Result<Containment> {
    let guess = checkout.containment(tip, target)?;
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

/// Lists the commits that were squashed into `target` since `tip` forked, as far as git has them.
fn since_fork(checkout: &Checkout, tip: &str, target: &str) -> Result<Vec<String>> {
    let ask = || Git::asking(&checkout.top);
    let format = format!("--format=%(trailers:key={TRAILER},valueonly)");
    let log = ask().args(["log", "--no-show-signature", "--ignore-missing", &format]);
    let named = log.args([target, "--not", tip, "--"]).text()?;
    let is_id = |text: &&str| text.len() >= 40 && text.bytes().all(|it| it.is_ascii_hexdigit());
    let ids: String = named.lines().filter(is_id).flat_map(|id| [id, "\n"]).collect();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let known = ask().args(["rev-list", "--no-walk", "--ignore-missing", "--stdin"]).input(ids);
    Ok(known.text()?.lines().map(str::to_owned).collect())
}
