//! `before-complete`: the commands that work must pass before it is handed in, so that "done"
//! comes with evidence in the handoff log.

use std::path::PathBuf;

use crate::assignment::AssignmentFile;
use crate::claims::{self, Locator};
use crate::error::{Error, Result};
use crate::layout::AssignmentDir;
use crate::lifecycle::Transition;
use crate::paths::Resolver;
use crate::policy::automation::Check;
use crate::policy::{Policy, Settings};
use crate::records::logs::{self, Handoff};
use crate::store::Store;
use crate::{paths, process};

/// The claim's, or else that of a context.json here that names it, or else the recorded one.
fn workspace_of(store: &Store, dir: &AssignmentDir) -> Option<PathBuf> {
    let locator = Locator { env: &store.env, state: &store.state, resolver: &Resolver::default() };
    let mirrored = || {
        locator
            .search_path(&[&store.env.cwd])
            .find(|folder| claims::context::names(&store.env, folder, dir))
    };
    let claimed = store.state.claim(dir).ok().flatten().map(|claim| claim.workspace);
    claimed.or_else(mirrored).or_else(|| {
        let recorded = AssignmentFile::read(dir).ok()?.before.workspace;
        let path = recorded.worktree_path.or(recorded.repository);
        Some(paths::resolve(&claims::recorded_path(&store.env, path.as_deref())?))
    })
}

/// For work that has no workspace, that of the current directory.
pub fn policy_of(store: &Store, dir: &AssignmentDir) -> Policy {
    let workspace = workspace_of(store, dir);
    Policy::at(&store.env, &workspace.unwrap_or_else(|| paths::resolve(&store.env.cwd)))
}

fn list(settings: &Settings) -> &[Check] {
    &settings.before_complete
}

/// `is_allowed` is asked first, so that nothing runs for a transition that will be refused.
pub(crate) fn run(
    store: &Store,
    dir: &AssignmentDir,
    request: &Transition,
    is_allowed: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let policy = policy_of(store, dir);
    let mut checks = policy.trusted(list).peekable();
    let mut lines: Vec<String> = policy
        .errors()
        .map(|error| format!("- Skipped: whatever is in a file that cannot be read: {error}"))
        .collect();
    for error in policy.errors() {
        store.warn(Error::refused(
            error.to_string(),
            "its before-complete commands, if it has any, were skipped",
        ));
    }
    if policy.withholds(list) {
        store.warn(Error::refused(policy.distrust_notice(), ""));
        lines.extend(list(&policy.project.settings).iter().map(|check| {
            format!("- Skipped: `{}`, since the project's hooks.yaml is not trusted", check.run)
        }));
    }
    if lines.is_empty() && checks.peek().is_none() {
        return Ok(());
    }
    is_allowed()?;

    let workspace = workspace_of(store, dir).filter(|workspace| workspace.is_dir());
    if workspace.is_none() && checks.peek().is_some() {
        let message =
            format!("the before-complete commands were skipped, since {dir} has no workspace here");
        store.warn(Error::refused(message, "`syntaur grab` records one"));
    }
    let mut complaint = None;
    for check in checks {
        let argv = &check.run;
        lines.push(match &workspace {
            _ if request.force => format!("- Skipped: `{argv}`, by --force"),
            _ if complaint.is_some() => format!("- Skipped: `{argv}`, after the failure above"),
            None => format!("- Skipped: `{argv}`, since the assignment has no workspace here"),
            Some(workspace) => {
                let outcome = process::run(argv, workspace, "", check.timeout());
                complaint = outcome.complaint(argv);
                // The output stays out of the store: it may hold anything.
                match outcome.failure {
                    Some(failure) => format!("- Failed: `{argv}` {failure}"),
                    None => format!("- Passed: `{argv}`, in {:.1} s", outcome.took.as_secs_f32()),
                }
            }
        });
    }
    let verb = request.verb.name();
    let (reason, summary) = (format!("Checks before `{verb}`"), lines.join("\n"));
    logs::hand_off(
        store,
        dir,
        &Handoff {
            from: logs::FROM_CHECKS,
            to: "reviewer",
            reason: Some(&reason),
            summary: &summary,
            ..Handoff::default()
        },
    )?;
    complaint.map_or(Ok(()), |complaint| {
        Err(Error::refused(
            format!("cannot {verb} `{}`: {complaint}", dir.slug),
            "fix that, then run the command again",
        ))
    })
}
