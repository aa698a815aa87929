//! The graph of `dependsOn`: what an assignment waits for, and the cycles that would never start.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::model::assignment::Assignment;
use crate::model::mission::Mission;
use crate::model::status::Status;

/// Lists the dependencies that are not completed, each with its status if it has a readable one.
pub fn unmet(
    assignment: &Assignment,
    status_of: impl Fn(&str) -> Option<Status>,
) -> impl Iterator<Item = (&str, Option<Status>)> {
    let all = assignment.depends_on.iter().map(move |slug| (slug.as_str(), status_of(slug)));
    all.filter(|(_, status)| *status != Some(Status::Completed))
}

/// Finds the cycles that `start` leads into. Each is a list of slugs that ends with its first one,
/// and taking out the last link of each leaves none. What is in `explored` is passed over.
fn cycles_from<'a>(
    start: &'a str,
    links_of: &impl Fn(&str) -> &'a [String],
    explored: &mut HashSet<&'a str>,
) -> Vec<Vec<&'a str>> {
    let mut cycles = Vec::new();
    if !explored.insert(start) {
        return cycles;
    }
    // Each step of the path has the links that are still to be followed from it.
    let mut path = vec![(start, links_of(start).iter())];
    let mut depth_of = HashMap::from([(start, 0)]);
    while let Some((slug, remaining)) = path.last_mut() {
        let Some(next) = remaining.next().map(String::as_str) else {
            depth_of.remove(*slug);
            path.pop();
            continue;
        };
        if let Some(&depth) = depth_of.get(next) {
            cycles.push(path[depth..].iter().map(|(slug, _)| *slug).chain([next]).collect());
        } else if explored.insert(next) {
            depth_of.insert(next, path.len());
            path.push((next, links_of(next).iter()));
        }
    }
    cycles
}

pub(crate) fn cycles_among<'a>(
    slugs: impl Iterator<Item = &'a str>,
    links_of: &impl Fn(&str) -> &'a [String],
) -> Vec<Vec<&'a str>> {
    let mut explored = HashSet::new();
    slugs.flat_map(|slug| cycles_from(slug, links_of, &mut explored)).collect()
}

/// A dependency that is cancelled, or else does not exist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeadEnd {
    pub dependency: String,
    pub is_cancelled: bool,
}

impl fmt::Display for DeadEnd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let fault = if self.is_cancelled { "is cancelled" } else { "does not exist" };
        write!(out, "it depends on {}, which {fault}", self.dependency)
    }
}

impl Mission {
    fn links_of(&self, slug: &str) -> &[String] {
        self.assignment(slug).map_or(&[], |work| &work.depends_on)
    }

    fn lacks(&self, slug: &String) -> bool {
        self.assignment(slug).is_none() && !self.unreadable.contains(slug)
    }

    /// Lists each slug that unfinished work depends on, and that no assignment has.
    pub fn unknown_dependencies(&self) -> impl Iterator<Item = (&Assignment, &str)> {
        let open = self.assignments.iter().filter(|work| !work.status.is_finished());
        open.flat_map(|work| work.depends_on.iter().map(move |slug| (work, slug)))
            .filter(|(_, slug)| self.lacks(slug))
            .map(|(work, slug)| (work, slug.as_str()))
    }

    /// Finds a dependency that pending work would wait on for ever, and says why.
    pub fn dead_end_of(&self, work: &Assignment) -> Option<DeadEnd> {
        if work.status != Status::Pending {
            return None;
        }
        work.depends_on.iter().find_map(|slug| {
            let is_cancelled =
                self.assignment(slug).is_some_and(|it| it.status == Status::Cancelled);
            (is_cancelled || self.lacks(slug))
                .then(|| DeadEnd { dependency: slug.clone(), is_cancelled })
        })
    }

    /// Lists every cycle in the mission.
    pub fn cycles(&self) -> Vec<Vec<&str>> {
        let slugs = self.assignments.iter().map(|work| work.dir.slug.as_str());
        cycles_among(slugs, &|slug| self.links_of(slug))
    }
}

/// Refuses links by which `slug` can be reached from itself.
pub(crate) fn require_acyclic<'a>(
    slug: &'a str,
    links_of: &impl Fn(&str) -> &'a [String],
) -> Result<()> {
    let cycles = cycles_from(slug, links_of, &mut HashSet::new());
    let Some(cycle) = cycles.iter().find(|cycle| cycle[0] == slug) else { return Ok(()) };
    Err(Error::refused(
        format!("the dependencies form a cycle: {}", cycle.join(" -> ")),
        "leave out one of these links, since none of them could ever start",
    ))
}
