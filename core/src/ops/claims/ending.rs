//! The end of a claim, by `release` or because the work is finished.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, IoContext, Optional, Result};
use crate::model::assignment::Workspace;
use crate::model::layout::AssignmentDir;
use crate::model::mission::Mission;
use crate::ops::authority;
use crate::ops::authority::{Authority, Effect};
use crate::ops::shown::Shown;
use crate::store::claims::{Claim, Locator, Standing, context};
use crate::store::sessions::table::{Agent, Closing, Table};
use crate::store::{AssignmentFile, Store, recorded_path};
use crate::sys::files::{self, Batch};
use crate::sys::paths::{ResolvedPath, Resolver};

/// Drops the claim and clears the assignee. The status stays as it is.
pub fn release(store: &Store, dir: &AssignmentDir) -> Result<()> {
    release_as_shown(store, dir, None)
}

/// Works like [`release`], unless the work is no longer as it was `shown`.
pub fn release_as_shown(store: &Store, dir: &AssignmentDir, shown: Option<Shown>) -> Result<()> {
    let env = &store.env;
    authority::require(store, &[Effect::Release(Some(dir.clone()))])?;
    if Standing::of(dir) == Standing::Gone {
        let claim = store.state.claim(dir).ok().flatten();
        end(store, dir, &Workspace::default(), Closing::Stopped, Batch::default())?;
        let renamed = claim.and_then(|claim| renamed(store, &claim));
        return renamed.map_or(Ok(()), |dir| release(store, &dir));
    }
    store.change_work(dir, || {
        let mut file = AssignmentFile::read(dir)?;
        shown.map_or(Ok(()), |shown| shown.require_current(store, &file.before))?;
        let has_record = !matches!(store.state.claim(dir), Ok(None));
        let is_mirrored =
            || search_path(store).iter().any(|folder| context::names(env, folder, dir));
        if !has_record && file.before.assignee.is_none() && !is_mirrored() {
            let message = format!("nobody holds `{}`", dir.slug);
            return Err(Error::refused(message, "there is nothing to release"));
        }
        file.document.set_text("assignee", None)?;
        let mut batch = Batch::default();
        file.stage(store, &mut batch)?;
        end(store, dir, &file.before.workspace, Closing::Stopped, batch)
    })
}

/// Finds where a claim's assignment is now, if its folder was renamed and it still looks held.
fn renamed(store: &Store, claim: &Claim) -> Option<AssignmentDir> {
    let missions = Mission::load_matching(store, None).ok()?;
    let found = missions.iter().flat_map(|mission| &mission.assignments).find(|work| {
        work.id.is_some()
            && work.id == claim.assignment_id
            && work.assignee.as_ref() == Some(&claim.agent)
            && matches!(store.state.claim(&work.dir), Ok(None))
    });
    found.map(|work| work.dir.clone())
}

/// Ends the claim on work that a direct edit has finished. The caller holds the mission's lock.
pub(crate) fn end_if_finished(store: &Store, dir: &AssignmentDir) -> Result<()> {
    let Some(work) = AssignmentFile::read(dir).ok().map(|file| file.before) else { return Ok(()) };
    if !work.status.is_finished() {
        return Ok(());
    }
    end(store, dir, &work.workspace, Closing::for_work_that_is(&work.status), Batch::default())
}

/// Commits `change`, and with it ends any claim on the assignment: its record, its context and
/// its holder's row. The caller holds the mission's lock.
pub(crate) fn end(
    store: &Store,
    dir: &AssignmentDir,
    recorded: &Workspace,
    closing: Closing,
    change: Batch,
) -> Result<()> {
    let (env, state) = (&store.env, &store.state);
    if !state.root().is_dir() {
        return change.commit();
    }
    let lock = state.lock_claims(store.lock_wait)?;
    let claim = state.claim(dir).ok().flatten();
    let key = state.key_of(dir);
    let (live, ended) = (state.claim_path(&key), state.ended_claim_path(&dir.record_name()));
    state.ensure(ended.parent().unwrap_or(&ended))?;
    change.commit()?;
    fs::rename(&live, &ended).cannot("remove", &live).optional()?;

    // A context that has no record is wherever its agent happened to be.
    let likely = [&recorded.worktree_path, &recorded.repository].into_iter();
    let likely = likely.filter_map(|path| recorded_path(env, path.as_deref()));
    let own = claim.iter().map(|claim| claim.workspace.clone());
    for folder in own.chain(likely).chain(search_path(store)) {
        store.or_warn(context::withdraw(env, state, &folder, dir));
    }
    let holder = claim.and_then(|claim| claim.session_id);
    if let Some(id) = &holder {
        store.or_warn(files::remove(&state.session(id).index().join(&key)));
    }
    drop(lock);
    store.or_warn(close_rows(store, dir, holder.as_deref(), closing));
    Ok(())
}

fn search_path(store: &Store) -> Vec<ResolvedPath> {
    let locator = Locator { env: &store.env, state: &store.state, resolver: &Resolver::default() };
    locator.search_path(&[&store.env.cwd]).collect()
}

/// Settles the holder's row, and those that were only tracked for this assignment.
fn close_rows(
    store: &Store,
    dir: &AssignmentDir,
    holder: Option<&str>,
    closing: Closing,
) -> Result<()> {
    let Some(table) = Table::open_existing(&store.state, store.lock_wait)? else { return Ok(()) };
    table.stop_some_abandoned()?;
    for row in table.active()? {
        let is_about_it = row.assignment_slug.as_ref() == Some(&dir.slug)
            && row.mission_slug.as_ref() == Some(&dir.mission.slug);
        if is_about_it || holder == Some(&row.session_id) {
            settle(store, &table, &row.session_id, closing)?;
        }
    }
    Ok(())
}

/// Closes the row of a session that lost a claim, or points it at one that it still holds.
pub(super) fn settle_row(store: &Store, session_id: &str, closing: Closing) -> Result<()> {
    let table = Table::open(&store.state, store.lock_wait)?;
    settle(store, &table, session_id, closing)?;
    table.stop_some_abandoned()
}

fn settle(store: &Store, table: &Table, session_id: &str, closing: Closing) -> Result<()> {
    let remaining = store.state.session(session_id).claims().into_iter().map(|(claim, _)| claim);
    match remaining.max_by_key(|claim: &Claim| claim.grabbed_at) {
        Some(claim) => table.register(&claim.registration(session_id, Agent::IfNew(&claim.agent))),
        None => table.close(session_id, closing),
    }
}

/// What was left of a claim, and is now gone.
#[derive(Debug)]
pub enum Remnant {
    /// This claim was taken from the actor's session.
    Lost(Box<Claim>),
    /// The actor's session had finished this work, and was still inside its boundary.
    Finished(AssignmentDir),
    /// The actor's session stayed inside this workspace, with no claim that named it.
    Stranded(PathBuf),
    /// The context at this path could not be read, or led to no claim of its folder.
    DamagedContext(PathBuf),
}

/// Lifts a boundary that no longer has a claim of the actor's behind it, if there is one.
pub fn release_remnant(store: &Store) -> Result<Option<Remnant>> {
    authority::require(store, &[Effect::Release(None)])?;
    if let Some(session) = store.actor().session.as_ref().filter(|it| it.claims().is_empty()) {
        let finished = session.lingering().map(|claim| Remnant::Finished(claim.assignment));
        session.stop_lingering()?;
        let lost = session.forget_losses()?.pop().map(|claim| Remnant::Lost(Box::new(claim)));
        let locator =
            Locator { env: &store.env, state: &store.state, resolver: &Resolver::default() };
        let stranded = locator
            .bindings(Some(session), &[])
            .pop()
            .map(|it| Remnant::Stranded(it.workspace.into()));
        session.forget_strandings()?;
        if let Some(remnant) = lost.or(finished).or(stranded) {
            return Ok(Some(remnant));
        }
    }
    Ok(remove_damaged_context(store)?.map(Remnant::DamagedContext))
}

/// Keeps an agent that ends its own claim inside that boundary, until the user next speaks.
pub(crate) fn stage_lingering(store: &Store, dir: &AssignmentDir, batch: &mut Batch) -> Result<()> {
    let own = store.state.claim(dir).ok().flatten().filter(|_| Authority::of(store).is_own(dir));
    let Some(claim) = own else { return Ok(()) };
    let holder = claim.session_id.as_deref().or(store.actor().session_id());
    holder.map_or(Ok(()), |id| store.state.session(id).stage_lingering(&claim, batch))
}

fn remove_damaged_context(store: &Store) -> Result<Option<PathBuf>> {
    let env = &store.env;
    let locator = Locator { env, state: &store.state, resolver: &Resolver::default() };
    let nearest = |folder: ResolvedPath| Some((locator.in_folder(&folder, None)?, folder));
    let Some((binding, folder)) = locator.search_path(&[&env.cwd]).find_map(nearest) else {
        return Ok(None);
    };
    if binding.assignment.is_ok() || binding.record.is_some() {
        return Ok(None);
    }
    // A claim whose workspace is gone was this folder's, before it was renamed.
    let mirror = context::read(env, locator.resolver, &folder).ok().flatten();
    let claim = mirror.and_then(|mirror| store.state.claim(&mirror.assignment).ok().flatten());
    if let Some(claim) = claim.filter(|claim| !claim.workspace.exists()) {
        release(store, &claim.assignment)?;
    }
    vacate_locked(store, &folder)?;
    Ok(Some(context::path(&folder)))
}

fn vacate_locked(store: &Store, folder: &Path) -> Result<()> {
    let _claims = store.state.lock_claims(store.lock_wait).optional()?;
    context::vacate(&store.state, folder)
}
