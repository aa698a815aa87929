//! The secrets that a commit would take into the history, whichever program wrote them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use syntaur_core::Result;
use syntaur_core::format::secrets;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::Guard;
use syntaur_core::sys::git::{self, Changes, Checkout, FileVersion};
use syntaur_core::sys::paths::ResolvedPath;

use super::{added, findings_in_history};
use crate::context::CallContext;
use crate::effects::{Effects, StagingScope};
use crate::guards::content::{Draft, Written};
use crate::guards::{Finding, MAX_FINDINGS};

const ADVICE: &str = "Nothing was committed. Take it out of the file and stage that again, or \
    unstage the file in a call of its own. If it is no secret, end the line with the comment \
    `syntaur:allow secrets`.";

pub fn check(context: &CallContext, effects: &Effects) -> Vec<Finding> {
    let dirs: BTreeSet<_> = effects.commits.iter().filter_map(|it| it.dir.as_deref()).collect();
    // What a merge brings in is in the history already.
    let is_own_work = |checkout: &Checkout| !checkout.git_dir.join("MERGE_HEAD").exists();
    let checkouts = dirs.into_iter().filter_map(Checkout::containing).filter(is_own_work);
    // If git cannot list the changes, it will not commit them either.
    let versions = checkouts.flat_map(|checkout| committed(&checkout, effects).unwrap_or_default());
    let judge = |version: FileVersion| {
        let policy = context.policy_for(&ResolvedPath::vouched(&version.path).folder());
        let text = version.text().ok().flatten();
        let text = text.filter(|_| !policy.excludes(Guard::Secrets, &version.path))?;
        let draft = Draft::of_version(&version, &policy, &text);
        let file = Written::new(context.env, &policy, &version.path, &draft);
        Some(findings_in_history(&file, added(&file), ADVICE))
    };
    let findings = versions.filter_map(judge).flatten();
    findings.filter(|found| found.verdict == Verdict::Deny).take(MAX_FINDINGS).collect()
}

fn holds_secret(version: &FileVersion) -> bool {
    let text = version.text().ok().flatten().unwrap_or_default();
    !secrets::find_all(&text, 0..text.len()).is_empty()
}

/// Lists the files as the commit would have them: staged already, or staged by the same call.
fn committed(checkout: &Checkout, effects: &Effects) -> Result<Vec<FileVersion>> {
    let everywhere = Changes::asking(checkout);
    let roots_of = |kind: StagingScope| {
        let stagings = effects.stagings.iter().filter(|staging| staging.takes >= kind);
        stagings.map(|staging| staging.path.clone()).collect::<Vec<PathBuf>>()
    };
    let [tracked, untracked, ignored] =
        [StagingScope::Tracked, StagingScope::Untracked, StagingScope::Ignored].map(roots_of);
    let at = |roots| {
        Some(roots).filter(|it: &&[PathBuf]| !it.is_empty()).map(|it| everywhere.within(it))
    };
    let others = |roots, ignored| at(roots).map_or(Ok(Vec::new()), |it| it.untracked(ignored));
    let ((untracked, staged, ignored), edited) = git::ask_both(
        || (others(&untracked, false), everywhere.staged(), others(&ignored, true)),
        || at(&tracked).map(|changes| changes.unstaged(holds_secret)).transpose(),
    );
    let (edited, clean) = edited?.unwrap_or_default();
    let mut versions: BTreeMap<_, _> =
        staged?.into_iter().map(|it| (it.path.clone(), it)).collect();
    for version in [edited, untracked?, ignored?].into_iter().flatten() {
        versions.entry(version.path.clone()).or_insert(version).stored = None;
    }
    // These replace whatever is staged of them.
    for path in &clean {
        versions.remove(path);
    }
    // The call changes these first, and that change is judged by itself.
    for effect in &effects.files {
        versions.remove(&*effect.path);
    }
    Ok(versions.into_values().collect())
}
