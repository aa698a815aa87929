//! Checking `dependsOn` against the files of the other assignments.

use std::collections::HashMap;

use crate::error::{Advice, Error, Result};
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::dependencies::{self, unmet};
use crate::model::layout::AssignmentDir;
use crate::model::status::Status;
use crate::store::Store;

/// Works like [`unmet`], but reads only the files of the dependencies.
pub fn unmet_on_disk(assignment: &Assignment) -> Vec<(&str, Option<Status>)> {
    let status_of = |slug: &str| {
        let dir = Some(assignment.dir.mission.assignment(slug)).filter(AssignmentDir::exists)?;
        Assignment::read_status(&dir).ok()
    };
    unmet(assignment, status_of).collect()
}

/// Refuses a list of dependencies from which `dir` can be reached again. It reads only the files that
/// the list leads to.
pub fn require_acyclic(dir: &AssignmentDir, depends_on: &[String]) -> Result<()> {
    let mut links = HashMap::from([(dir.slug.clone(), depends_on.to_vec())]);
    let mut unread = depends_on.to_vec();
    while let Some(slug) = unread.pop() {
        links.entry(slug).or_insert_with_key(|slug| {
            let other = Some(dir.mission.assignment(slug)).filter(AssignmentDir::exists);
            let work = other.and_then(|other| Assignment::read(&other).ok());
            let further = work.map(|work| work.depends_on).unwrap_or_default();
            unread.extend_from_slice(&further);
            further
        });
    }
    dependencies::require_acyclic(&dir.slug, &|slug| &links[slug])
}

/// Refuses to `verb` work that has to wait.
pub fn require_met(assignment: &Assignment, verb: &str) -> Result<()> {
    let unmet = unmet_on_disk(assignment);
    // No amount of waiting mends one that is missing or unreadable.
    let worst = unmet.iter().min_by_key(|(_, status)| status.is_some());
    let Some((first, first_status)) = worst else { return Ok(()) };
    let dir = &assignment.dir;
    require_acyclic(dir, &assignment.depends_on)?;
    let describe = |(slug, status): &(&str, Option<Status>)| match status {
        Some(status) => format!("`{slug}` ({status})"),
        None if dir.mission.assignment(slug).exists() => format!("`{slug}` (unreadable)"),
        None => format!("`{slug}` (no such assignment)"),
    };
    let waits: Vec<_> = unmet.iter().map(describe).collect();
    let first_args = dir.mission.assignment(first).as_args();
    Err(Error::refused(
        format!("cannot {verb} `{}`: it depends on {}", dir.slug, waits.join(", ")),
        Advice::terminal(match first_status {
            Some(Status::Review) => {
                format!("once that is approved: `syntaur complete {first_args}`")
            }
            Some(status) if *status != Status::Cancelled => {
                "finish that first, or take other work with `syntaur grab --next`".to_owned()
            }
            None if dir.mission.assignment(first).exists() => {
                format!("`syntaur show {first_args}` says what is wrong with that one")
            }
            _ => format!(
                "{} it, or drop it with `syntaur edit {} --remove-dependency={}`",
                if first_status.is_some() { "reopen" } else { "create" },
                dir.as_args(),
                names::shell_word(first)
            ),
        }),
    ))
}

/// Checks a list that is about to be saved. An unknown slug only warns: it may be created next.
pub fn check_new(store: &Store, dir: &AssignmentDir, depends_on: &[String]) -> Result<()> {
    require_acyclic(dir, depends_on)?;
    for slug in depends_on.iter().filter(|slug| !dir.mission.assignment(slug).exists()) {
        if !names::is_slug(slug) {
            let hint = "name assignments of the same mission by their slugs";
            return Err(Error::invalid(format!("the dependency `{slug}` is not a slug"), hint));
        }
        let others = dir.mission.assignment_candidates()?;
        let known = others.iter().map(|other| other.slug.as_str());
        store.warn(Error::refused(
            format!("the dependency `{slug}` does not exist in mission `{}`", dir.mission.slug),
            Advice::terminal(names::did_you_mean(slug, known).map_or_else(
                || format!("`{}` waits until it is created and completed", dir.slug),
                |near| {
                    format!(
                        "{near} `syntaur edit {} --depends-on SLUG` sets the list anew",
                        dir.as_args()
                    )
                },
            )),
        ));
    }
    Ok(())
}
