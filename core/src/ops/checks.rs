//! `before-complete`: the commands that work must pass before it is handed in, so that "done" comes
//! with evidence in the handoff log. A check that cannot run stops the work as a failure does.

use std::path::Path;

use crate::error::{Advice, Error, Result};
use crate::format::names::shell_path;
use crate::format::secrets;
use crate::model::layout::{AssignmentDir, repository_of_worktree};
use crate::model::records::SYNTAUR;
use crate::model::records::logs::Handoff;
use crate::ops;
use crate::ops::lifecycle::Transition;
use crate::policy::automation::Check;
use crate::policy::{Policy, Settings};
use crate::store::claims::{self, Locator};
use crate::store::state::StateDir;
use crate::store::{AssignmentFile, Store, recorded_path};
use crate::sys::env::Env;
use crate::sys::git::Checkout;
use crate::sys::paths::{self, ResolvedPath, Resolver};

/// Finds the folder in which to run the checks. A live claim knows best; the recorded path may be
/// stale, and the folder may be gone.
fn workspace_of(env: &Env, state: &StateDir, dir: &AssignmentDir) -> Option<ResolvedPath> {
    let locator = Locator { env, state, resolver: &Resolver::default() };
    let mirrored =
        || locator.search_path(&[&env.cwd]).find(|folder| claims::context::names(env, folder, dir));
    let claimed = state.claim(dir).ok().flatten().map(|claim| claim.workspace);
    claimed.or_else(mirrored).or_else(|| {
        let recorded = AssignmentFile::read(dir).ok()?.before.workspace;
        let path = recorded.worktree_path.or(recorded.repository);
        recorded_path(env, path.as_deref())
    })
}

/// A branch cannot escape the main checkout's `review: required` by having a hooks.yaml without it.
pub(crate) fn is_review_required(env: &Env, state: &StateDir, dir: &AssignmentDir) -> bool {
    let workspace = workspace_of(env, state, dir).unwrap_or_else(|| paths::resolve(&env.cwd));
    let main = Checkout::containing(&workspace).map(|git| paths::resolve(git.repository()));
    [workspace].iter().chain(&main).any(|folder| Policy::at(env, folder).requires_review())
}

/// Reads the settings that apply to the work. Without a workspace, those of the current directory
/// do.
pub fn policy_of(store: &Store, dir: &AssignmentDir) -> Policy {
    let workspace = workspace_of(&store.env, &store.state, dir);
    Policy::at(&store.env, &workspace.unwrap_or_else(|| paths::resolve(&store.env.cwd)))
}

fn checks_in(settings: &Settings) -> &[Check] {
    &settings.before_complete
}

/// Reads the settings whose checks the workspace has to pass. A branch cannot escape the main
/// checkout's checks by having a hooks.yaml without them.
fn policy_for_checks(store: &Store, workspace: &ResolvedPath) -> Policy {
    let own = Policy::at(&store.env, workspace);
    let has_a_say = own.project.error.is_some() || !checks_in(&own.project.settings).is_empty();
    match Checkout::containing(workspace).filter(Checkout::is_linked_worktree) {
        Some(checkout) if !has_a_say => {
            Policy::at(&store.env, &paths::resolve(checkout.repository()))
        }
        _ => own,
    }
}

/// Says why the checks cannot run, unless they can, or there are certainly none.
fn obstacle(policy: &Policy, dir: &AssignmentDir, workspace: &Path) -> Option<Error> {
    if let Some(error) = policy.errors().next() {
        return Some(Error::refused(error.to_string(), "correct that line"));
    }
    if policy.withholds(checks_in) {
        let file = &policy.project.path;
        let project = shell_path(file.ancestors().nth(2).unwrap_or(file));
        return Some(Error::refused(
            format!("{} is not trusted as it stands", file.display()),
            Advice::terminal(format!(
                "have the user review it with `cd {project} && syntaur trust`"
            )),
        ));
    }
    let repository = repository_of_worktree(workspace).unwrap_or(workspace);
    if !repository.is_dir() {
        return Some(Error::refused(
            format!("{} no longer exists", repository.display()),
            Advice::terminal(format!(
                "if it was moved, run `syntaur relocate {}` in its new place",
                shell_path(repository)
            )),
        ));
    }
    (!workspace.is_dir() && policy.trusted(checks_in).next().is_some()).then(|| {
        Error::refused(
            format!("its worktree, {}, no longer exists", workspace.display()),
            Advice::terminal(format!(
                "make it again with `syntaur grab {} --worktree`",
                dir.as_args()
            )),
        )
    })
}

/// Runs the checks, and writes their results to the handoff log. `is_allowed` is asked first, so
/// that nothing runs for a transition that will be refused.
pub(crate) fn run(
    store: &Store,
    dir: &AssignmentDir,
    request: &Transition,
    is_allowed: impl FnOnce() -> Result<()>,
) -> Result<()> {
    // Work that never had a workspace has no code to check.
    let Some(workspace) = workspace_of(&store.env, &store.state, dir) else { return Ok(()) };
    let policy = policy_for_checks(store, &workspace);
    let checks: Vec<_> = policy.trusted(checks_in).collect();
    let obstacle = obstacle(&policy, dir, &workspace);
    if checks.is_empty() && obstacle.is_none() {
        return Ok(());
    }
    is_allowed()?;

    let verb = request.verb.name();
    let (lines, complaint) = match obstacle {
        Some(obstacle) if !request.force => {
            return Err(Error::refused(
                format!("cannot {verb} `{}`, because its checks cannot run: {obstacle}", dir.slug),
                Advice::terminal(format!(
                    "{}; --force goes on without them",
                    obstacle.advice().map(|it| it.text).unwrap_or_default()
                )),
            ));
        }
        Some(obstacle) => {
            (vec![format!("- Skipped by --force, and could not run: {obstacle}")], None)
        }
        None if request.force => {
            let skipped =
                |check: &&Check| format!("- Skipped: `{}`, by --force", check.run.redacted());
            (checks.iter().map(skipped).collect(), None)
        }
        None => run_in_turn(&checks, &workspace),
    };
    let reason = format!("Checks before `{verb}`");
    let summary = secrets::redacted(&lines.join("\n"));
    let handoff =
        Handoff { to: "reviewer", reason: Some(&reason), summary: &summary, ..Handoff::default() };
    ops::records::add_handoff(store, dir, SYNTAUR, &handoff)?;
    complaint.map_or(Ok(()), |complaint| {
        Err(Error::refused(
            format!("cannot {verb} `{}`: {complaint}", dir.slug),
            "fix that, then try again",
        ))
    })
}

/// Returns a line for each check, and the first failure with its output.
fn run_in_turn(checks: &[&Check], workspace: &Path) -> (Vec<String>, Option<String>) {
    let mut lines = Vec::new();
    let mut complaint = None;
    for check in checks {
        let command = check.run.redacted();
        if complaint.is_some() {
            lines.push(format!("- Skipped: `{command}`, after the failure above"));
            continue;
        }
        let outcome = check.run.run(workspace, "", check.timeout());
        complaint = outcome.complaint(&check.run);
        // The output stays out of the store, since it may hold anything.
        lines.push(match outcome.failure {
            Some(failure) => format!("- Failed: `{command}` {failure}"),
            None => format!("- Passed: `{command}`, in {:.1} s", outcome.took.as_secs_f32()),
        });
    }
    (lines, complaint)
}
