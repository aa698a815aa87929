//! The secrets that a commit would take into the history, whichever program wrote them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syntaur_core::Result;
use syntaur_core::format::secrets;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::Guard;
use syntaur_core::sys::git::{Changes, Checkout, FileVersion};
use syntaur_core::sys::paths::ResolvedPath;

use super::{added, findings_in_history};
use crate::context::CallContext;
use crate::effects::{Effects, Staging, StagingScope};
use crate::guards::content::{Draft, Written};
use crate::guards::{Finding, MAX_FINDINGS};

const ADVICE: &str = "Nothing was committed. Take it out of the file and stage that again, or \
    unstage the file in a call of its own. If it is no secret, end the line with the comment \
    `syntaur:allow secrets`.";

#[inline(never)]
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
    let everywhere = Changes::asking(checkout)?;
    let mut versions = if effects.stagings.is_empty() {
        everywhere.staged()?
    } else {
        after_staging(&everywhere, &effects.stagings)?
    };
    // The call changes these first, and that change is judged by itself.
    let changed: BTreeSet<&Path> = effects.files.iter().map(|effect| &*effect.path).collect();
    versions.retain(|version| !changed.contains(&*version.path));
    Ok(versions)
}

fn after_staging(everywhere: &Changes, stagings: &[Staging]) -> Result<Vec<FileVersion>> {
    let roots_of = |kind: StagingScope| {
        let stagings = stagings.iter().filter(|staging| staging.takes >= kind);
        stagings.map(|staging| staging.path.clone()).collect::<Vec<PathBuf>>()
    };
    let [tracked, untracked, ignored] =
        [StagingScope::Tracked, StagingScope::Untracked, StagingScope::Ignored].map(roots_of);
    let status = everywhere.status(!untracked.is_empty())?;
    let (mut added, clean) = everywhere.within(&tracked).unstaged_in(&status, holds_secret)?;
    added.extend(everywhere.within(&untracked).untracked_in(&status));
    if !ignored.is_empty() {
        added.extend(everywhere.within(&ignored).untracked(true)?);
    }
    let mut versions: BTreeMap<_, _> =
        everywhere.staged_in(&status)?.into_iter().map(|it| (it.path.clone(), it)).collect();
    for version in added {
        versions.entry(version.path.clone()).or_insert(version).stored = None;
    }
    // These replace whatever is staged of them.
    for path in &clean {
        versions.remove(path);
    }
    Ok(versions.into_values().collect())
}
