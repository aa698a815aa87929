//! The claim that a command means when it names no assignment.

use crate::error::{Advice, Error, Result};
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::store::Store;
use crate::store::claims::{Binding, Claim, Locator, Standing};
use crate::store::sessions::Session;
use crate::sys::paths::{ResolvedPath, Resolver};

const NAME_IT: &str = "name it with --assignment SLUG, or claim one with `syntaur grab`";

/// Lists the actor's own claims, or else those of the current directory.
fn candidates(store: &Store) -> Result<Vec<Binding>> {
    let (env, actor) = (&store.env, store.actor());
    let held = actor.session.as_ref().map(Session::claims).unwrap_or_default();
    if !held.is_empty() {
        return Ok(held
            .into_iter()
            .map(|(claim, how)| Binding::of_record(claim, how, true))
            .collect());
    }
    if let Some((claim, _)) = actor.session.iter().flat_map(Session::losses).next() {
        return Err(Error::refused(
            format!(
                "this session holds no claim: {} was taken over by {}",
                claim.assignment,
                claim.holder()
            ),
            Advice::terminal(NAME_IT),
        ));
    }
    if let Some(claim) = actor.session.iter().flat_map(Session::shared_claims).next() {
        return Err(held_by_another(&claim));
    }
    let locator = Locator { env, state: &store.state, resolver: &Resolver::default() };
    let claims = store.state.claims_at(&locator.search_path(&[&env.cwd]).collect::<Vec<_>>());
    let in_folder = |folder: ResolvedPath| {
        let recorded = claims.iter().filter(|claim| claim.workspace == folder);
        let recorded =
            recorded.map(|claim| Binding::of_record(claim.clone(), claim.standing(), false));
        let unrecorded = locator.in_folder(&folder, None).filter(|found| found.record.is_none());
        let mut found: Vec<_> =
            recorded.filter(|found| found.standing != Standing::Lapsed).collect();
        found.extend(unrecorded.filter(|other| other.assignment.is_ok() || found.is_empty()));
        Some(found).filter(|found| !found.is_empty())
    };
    let here = locator.search_path(&[&env.cwd]).find_map(in_folder).unwrap_or_default();
    let (anothers, open): (Vec<_>, Vec<_>) = here
        .into_iter()
        .partition(|found| actor.session.is_some() && found.is_anothers(&store.state));
    match anothers.first().and_then(|found| found.record.as_ref()) {
        Some(claim) if open.is_empty() => Err(held_by_another(claim)),
        _ => Ok(open),
    }
}

fn held_by_another(claim: &Claim) -> Error {
    Error::refused(
        format!("this session holds no claim: {} is held by {}", claim.assignment, claim.holder()),
        Advice::terminal(NAME_IT),
    )
}

fn named(binding: &Binding) -> Result<AssignmentDir> {
    // A record outlives its assignment's folder, so that it can still be released.
    let recorded = binding.record.as_ref().map(|claim| claim.assignment.clone());
    recorded.map_or_else(|| binding.assignment.clone(), Ok).map_err(|why| {
        Error::refused(
            format!("the claim on {} is damaged: {why}", binding.workspace.display()),
            Advice::terminal("clear it with `syntaur release`, then grab again"),
        )
    })
}

/// Finds the assignment that is meant. Of several claims, that is the one whose workspace alone
/// contains the current directory.
pub fn current(store: &Store, mission: Option<&str>) -> Result<AssignmentDir> {
    let mut found = candidates(store)?;
    found.retain(|claim| {
        mission.is_none_or(|wanted| named(claim).is_ok_and(|dir| dir.mission.slug == wanted))
    });
    let around: Vec<_> =
        found.iter().filter(|claim| store.env.cwd.starts_with(&claim.workspace)).collect();
    match (found.as_slice(), around.as_slice()) {
        ([], _) => Err(Error::refused(
            "no assignment is named, and none is claimed here",
            Advice::terminal(NAME_IT),
        )),
        ([only], _) | (_, &[only]) => named(only),
        (several, _) => {
            let line = |claim: &Binding| {
                Some(format!("\n  {} in {}", named(claim).ok()?, claim.workspace.display()))
            };
            let lines: String = several.iter().filter_map(line).collect();
            Err(Error::refused(
                format!("several claims could be meant:{lines}"),
                "name the assignment",
            ))
        }
    }
}

/// Finds the mission of the current claim, or of all of them if they share one.
pub fn current_mission(store: &Store) -> Option<MissionDir> {
    let found = candidates(store).ok()?;
    let mut missions = found.iter().filter_map(|claim| Some(named(claim).ok()?.mission));
    let first = missions.next()?;
    if missions.all(|other| other == first) {
        return Some(first);
    }
    Some(current(store, None).ok()?.mission)
}
