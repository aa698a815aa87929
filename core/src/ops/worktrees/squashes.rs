//! What the queue has squashed. Git keeps no link from a squash to its commits, so without these
//! refs a later merge of the same branch would bring all of it in again.

use crate::error::Result;
use crate::model::layout::AssignmentDir;
use crate::sys::git::{self, Checkout, Containment, Git, Inspector};

pub(crate) const TIPS: &str = "refs/syntaur-squashed/";

/// Names the ref that keeps the commits of work which the queue squashed.
pub(crate) fn ref_to_tip(work: &AssignmentDir, tip: &str) -> String {
    format!("{TIPS}{}-{}", work.as_ref_name(), git::short_id(tip))
}

/// Names the ref to the one commit that the queue made of `tip`.
pub(crate) fn ref_to_squash(tip: &str) -> String {
    format!("refs/syntaur-squashes/{tip}")
}

/// Works like [`Checkout::containment`], and also knows a squash that came after an earlier one.
pub(crate) fn containment(checkout: &Checkout, tip: &str, target: &str) -> Result<Containment> {
    // Git fails on a ref that does not exist.
    let has_squash = || checkout.is_ancestor(&ref_to_squash(tip), target).unwrap_or(false);
    Ok(match checkout.containment(tip, target)? {
        Containment::Lacking if has_squash() => Containment::Changes,
        found => found,
    })
}

/// Lists the commits in the history of `tip` up to which `target` has taken it in by a squash.
pub(crate) fn earlier(checkout: &Checkout, tip: &str, target: &str) -> Result<Vec<String>> {
    let filters = ["--format=%(objectname)", "--merged", tip, "--no-merged", target, TIPS];
    let listed = Git::asking(&checkout.top).arg("for-each-ref").args(filters).text()?;
    let mut tips = Vec::new();
    for squashed in listed.lines() {
        if containment(checkout, squashed, target)? != Containment::Lacking {
            tips.push(squashed.to_owned());
        }
    }
    Ok(tips)
}

/// Gives a commit with the files of `target`, in which git sees the `squashed` ones as merged.
pub(crate) fn as_merged(
    inspector: &Inspector,
    target: &str,
    squashed: &[String],
) -> Result<String> {
    let parents: Vec<_> = [target].into_iter().chain(squashed.iter().map(String::as_str)).collect();
    inspector.commit(&format!("{target}^{{tree}}"), &parents, "Count squashes as merges")
}
