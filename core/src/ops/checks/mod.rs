//! `before-complete`: the commands that work must pass before it is handed in, so that "done" comes
//! with evidence in the handoff log. A check that cannot run stops the work as a failure does.

mod own_code;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::own_code::OwnCode;
use crate::error::{Advice, Error, Result};
use crate::format::secrets;
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, repository_of_worktree};
use crate::model::records::SYNTAUR;
use crate::model::records::logs::{Handoff, Tested};
use crate::model::status::Status;
use crate::ops;
use crate::ops::lifecycle::Transition;
use crate::ops::worktrees::record::WorktreeRecord;
use crate::ops::worktrees::{products, record};
use crate::policy::automation::Check;
use crate::policy::{Launch, Layer, Policy, Settings};
use crate::store::claims::{self, Locator};
use crate::store::fence::Fence;
use crate::store::state::StateDir;
use crate::store::{AssignmentFile, Store, recorded_path, repositories};
use crate::sys::env::Env;
use crate::sys::git::{self, Checkout, Git};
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
    let workspace = workspace_of(&store.env, &store.state, dir).map(|path| {
        repository_of_worktree(&path)
            .filter(|_| !path.exists())
            .map_or(path.clone(), paths::resolve)
    });
    Policy::at(&store.env, &workspace.unwrap_or_else(|| paths::resolve(&store.env.cwd)))
}

fn checks_in(settings: &Settings) -> &[Check] {
    &settings.before_complete
}

/// Says whether the file has checks, or may have been meant to.
pub(crate) fn has_a_say(layer: &Layer) -> bool {
    layer.error.is_some() || !checks_in(&layer.settings).is_empty()
}

/// Reads the settings whose checks the workspace has to pass. A branch cannot escape the main
/// checkout's checks by having a hooks.yaml without them.
fn policy_for_checks(store: &Store, workspace: &ResolvedPath) -> Policy {
    let own = Policy::at(&store.env, workspace);
    match Checkout::containing(workspace).filter(Checkout::is_linked_worktree) {
        Some(checkout) if !has_a_say(&own.project) => {
            Policy::at(&store.env, &paths::resolve(checkout.repository()))
        }
        _ => own,
    }
}

/// Says why the settings let no check run, if they do not.
pub(crate) fn fault_in(policy: &Policy) -> Option<Error> {
    let error =
        policy.errors().next().map(|error| Error::refused(error.to_string(), "correct that line"));
    error.or_else(|| policy.distrust_of(checks_in))
}

/// Says why the checks cannot run, unless they can, or there are certainly none.
fn obstacle(policy: &Policy, dir: &AssignmentDir, workspace: &Path) -> Option<Error> {
    if let Some(fault) = fault_in(policy) {
        return Some(fault);
    }
    let repository = repository_of_worktree(workspace).unwrap_or(workspace);
    if !repository.is_dir() {
        return Some(repositories::gone_from(repository));
    }
    (!workspace.is_dir() && policy.trusted(checks_in).next().is_some()).then(|| {
        let name = dir.as_args();
        let hint = if Assignment::read_status(dir).is_ok_and(|it| it == Status::Review) {
            format!("`syntaur merge {name}` checks and approves what is committed on its branch")
        } else {
            format!("make it again with `syntaur grab {name} --worktree`")
        };
        let problem = format!("its worktree, {}, no longer exists", workspace.display());
        Error::refused(problem, Advice::terminal(hint))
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
    let skipped = |lines| Results { lines, ..Results::default() };
    let results = match obstacle {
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
            skipped(vec![format!("- Skipped by --force, and could not run: {obstacle}")])
        }
        None if request.force => {
            let line =
                |check: &&Check| format!("- Skipped: `{}`, by --force", check.run.redacted());
            skipped(checks.iter().map(line).collect())
        }
        None => run_in_turn(
            store,
            &checks,
            &workspace,
            &fence_for(store, &policy, &workspace, Some(dir)),
        )?,
    };
    results.record(store, dir, verb)?;
    results.complaint.map_or(Ok(()), |complaint| {
        Err(Error::refused(
            format!("cannot {verb} `{}`: {complaint}", dir.slug),
            "fix that, then try again",
        ))
    })
}

/// Runs the checks in a checkout that was made for them, once `prepare` has made it ready.
pub(crate) fn run_in(
    store: &Store,
    checkout: &Checkout,
    prepare: impl FnOnce() -> Result<()>,
) -> Result<Results> {
    let workspace = paths::resolve(&checkout.top);
    let policy = policy_for_checks(store, &workspace);
    if let Some(fault) = fault_in(&policy) {
        return Err(Error::refused(
            format!("the checks cannot run: {fault}"),
            fault.advice().unwrap_or_else(|| "".into()),
        ));
    }
    let checks: Vec<_> = policy.trusted(checks_in).collect();
    if checks.is_empty() {
        return Ok(Results::default());
    }
    prepare()?;
    run_in_turn(store, &checks, &workspace, &fence_for(store, &policy, &workspace, None))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Results {
    /// One line for each check.
    pub lines: Vec<String>,
    /// The first failure, with its output.
    pub complaint: Option<String>,
    pub tested: Option<Tested>,
}

impl Results {
    pub fn record(&self, store: &Store, dir: &AssignmentDir, verb: &str) -> Result<()> {
        if self.lines.is_empty() {
            return Ok(());
        }
        let reason = format!("Checks before `{verb}`");
        let summary = secrets::redacted(&self.lines.join("\n"));
        let state = self.tested.as_ref().map(ToString::to_string);
        let handoff = Handoff {
            to: "reviewer",
            reason: Some(&reason),
            summary: &summary,
            state: state.as_deref(),
            ..Handoff::default()
        };
        ops::records::add_handoff(store, dir, SYNTAUR, &handoff).map(drop)
    }
}

fn tested_in(checkout: &Checkout) -> Option<Tested> {
    let status =
        git::Status::read(Git::acting(&checkout.top), &["--untracked-files=normal"], &[]).ok()?;
    let has_uncommitted = status.uncommitted().next().is_some();
    Some(Tested { commit: status.head?, has_uncommitted })
}

/// The checks run an agent's code, so they are fenced unless the user is the one who runs them.
pub(crate) fn fence_for(
    store: &Store,
    policy: &Policy,
    workspace: &Path,
    work: Option<&AssignmentDir>,
) -> Vec<PathBuf> {
    if !store.actor().is_agent && !store.is_unattended {
        return Vec::new();
    }
    let recorded = || Some(WorktreeRecord::of(&Checkout::at(workspace)?)?.assignment);
    let work = work.cloned().or_else(recorded);
    let allowed =
        work.as_ref().and_then(|it| store.state.last_claim(it)).map(|claim| claim.allowed);
    Fence::for_commands(&store.env, policy, workspace, work.as_ref(), &allowed.unwrap_or_default())
}

fn run_in_turn(
    store: &Store,
    checks: &[&Check],
    workspace: &Path,
    writable: &[PathBuf],
) -> Result<Results> {
    let checkout = repositories::checkout_at(store, workspace);
    let mut results =
        Results { tested: checkout.as_ref().and_then(tested_in), ..Results::default() };
    let worktree = checkout.as_ref().filter(|it| it.is_linked_worktree());
    let own_code = worktree.map(|it| OwnCode::arrange(&store.env, it, checks)).transpose()?;
    let mut variables = record::variables(workspace);
    variables.extend(own_code.iter().flat_map(|it| it.variables.clone()));
    let launch = Launch { variables: &variables, writable, ..Launch::in_dir(workspace) };
    let run_all = || {
        for check in checks {
            let command = check.run.redacted();
            if results.complaint.is_some() {
                results.lines.push(format!("- Skipped: `{command}`, after the failure above"));
                continue;
            }
            let outcome = store.run_reporting(check, launch);
            results.complaint = outcome.complaint(&check.run);
            // The output stays out of the store, since it may hold anything.
            results.lines.push(match outcome.failure {
                Some(failure) => format!("- Failed: `{command}` {failure}"),
                None => format!("- Passed: `{command}`, in {:.1} s", outcome.took.as_secs_f32()),
            });
        }
    };
    products::noting(worktree, run_all);
    Ok(results)
}
