//! Making a new worktree ready to use: its included files, its submodules, and `worktree.setup`.

mod included;
mod submodules;

use super::products;
use super::record::{self, WorktreeRecord};
use crate::error::{Error, Result};
use crate::format::secrets;
use crate::policy::automation::Check;
use crate::policy::{Launch, Policy, Settings};
use crate::store::Store;
use crate::sys::git::Checkout;
use crate::sys::{files, paths};

fn setup_in(settings: &Settings) -> &[Check] {
    &settings.worktree.setup
}

/// Refuses if `worktree.setup` is asked for and cannot run, since the worktree would not be ready.
pub fn require_possible(policy: &Policy) -> Result<()> {
    let layers = [&*policy.user, &policy.project];
    let names_setup = |text: &str| {
        text.lines().any(|line| line.trim_start_matches(files::BOM).starts_with("worktree"))
    };
    let fault = layers.iter().filter(|it| names_setup(&it.text)).find_map(|it| it.error.as_ref());
    let fault = fault.map(|error| Error::refused(error.to_string(), "correct that line"));
    match fault.or_else(|| policy.distrust_of(setup_in)) {
        Some(cause) => Err(Error::refused(
            format!("`worktree.setup` cannot run: {cause}"),
            cause.advice().unwrap_or_else(|| "".into()),
        )),
        None => Ok(()),
    }
}

/// Does whatever is still to do. `sources` are the checkouts to take files from, the best first.
pub fn complete(store: &Store, checkout: &Checkout, sources: &[Checkout]) -> Result<()> {
    if WorktreeRecord::of(checkout).is_none_or(|record| record.is_ready) {
        return Ok(());
    }
    let policy = Policy::at(&store.env, &paths::resolve(&checkout.top));
    require_possible(&policy)?;
    submodules::check_out(store, checkout, sources)?;
    if let Some(source) = sources.first() {
        included::copy(store, source, checkout)?;
    }
    let steps: Vec<_> = policy.trusted(setup_in).collect();
    if !steps.is_empty() {
        products::noting(Some(checkout), || run_setup(store, checkout, &steps))?;
    }
    set_ready(checkout, true)
}

pub fn set_ready(checkout: &Checkout, is_ready: bool) -> Result<()> {
    WorktreeRecord::of(checkout)
        .map_or(Ok(()), |it| WorktreeRecord { is_ready, ..it }.save(checkout))
}

fn run_setup(store: &Store, checkout: &Checkout, steps: &[&Check]) -> Result<()> {
    let variables = record::variables(&checkout.top);
    // Only the queue's worktree starts with an agent's code in it.
    let writable = if checkout.top.ends_with(crate::model::layout::TRIAL_WORKTREE) {
        let policy = Policy::at(&store.env, &paths::resolve(&checkout.top));
        crate::ops::checks::fence_for(store, &policy, &checkout.top, None)
    } else {
        Vec::new()
    };
    let launch =
        Launch { variables: &variables, writable: &writable, ..Launch::in_dir(&checkout.top) };
    for (number, step) in (1..).zip(steps) {
        store.report(&format!("Setting up ({number} of {}): {}", steps.len(), step.run.redacted()));
        if let Some(complaint) = store.run_reporting(step, launch).complaint(&step.run) {
            let problem = format!("`worktree.setup` failed: {}", secrets::redacted(&complaint));
            return Err(Error::refused(problem, "fix that, then try again"));
        }
    }
    Ok(())
}
