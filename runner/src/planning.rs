//! Where each piece of a mission's work stands for a run, and which comes first.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::mission::Mission;
use syntaur_core::model::status::Status;
use syntaur_core::ops::worktrees::merging::Branch;
use syntaur_core::store::Store;
use syntaur_core::store::claims::Roster;
use syntaur_core::store::repositories::{self, Here};

use crate::events::{Leftover, Progress, Reason};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Merged,
    Cancelled,
    ToMerge,
    Ready,
    Left(Reason),
}

/// The mission's work, in the order in which it is taken.
#[derive(Default)]
pub struct Survey {
    pub all: Vec<(Assignment, Standing)>,
    unreadable: Vec<String>,
}

/// What is known of completed work that has no record of a merge, so that git is asked once.
#[derive(Default)]
pub struct Settled(HashMap<String, bool>);

impl Settled {
    pub fn insert(&mut self, slug: &str) {
        self.0.insert(slug.to_owned(), true);
    }

    fn has(&mut self, store: &Store, work: &Assignment, target: &str) -> bool {
        let has_nothing_to_merge = || {
            let Some(branch) = Branch::of(&store.env, work) else { return true };
            let has_worktree = branch.checkout.is_linked_worktree();
            // The queue clears up after the run's own work, even if that changed nothing.
            let is_ours = work.workspace.parent_branch.as_deref() == Some(target);
            let is_clean =
                || !is_ours && branch.checkout.uncommitted_files().is_ok_and(|it| it.is_empty());
            (!has_worktree || is_clean()) && branch.is_unmerged().is_ok_and(|it| !it)
        };
        work.merged.is_some()
            || *self.0.entry(work.dir.slug.clone()).or_insert_with(has_nothing_to_merge)
    }
}

impl Survey {
    /// `target` is the mission's branch.
    pub fn of(store: &Store, mission: &Mission, target: &str, settled: &mut Settled) -> Self {
        let (roster, here) = (Roster::load(store), Here::around(store, &store.env.cwd));
        settled.0.retain(|slug, _| {
            mission.assignment(slug).is_some_and(|it| it.status == Status::Completed)
        });
        let completed = mission.assignments.iter().filter(|it| it.status == Status::Completed);
        let merged: HashSet<_> =
            completed.filter(|it| settled.has(store, it, target)).map(|it| &*it.dir.slug).collect();
        let standing = |work: &Assignment, repository: Option<&str>| {
            let elsewhere =
                repository.filter(|name| here.as_ref().is_some_and(|here| !here.is(name)));
            let awaited: Vec<_> = work
                .depends_on
                .iter()
                .filter(|it| !merged.contains(it.as_str()))
                .cloned()
                .collect();
            Standing::Left(match (&work.status, elsewhere) {
                (Status::Cancelled, _) => return Standing::Cancelled,
                _ if merged.contains(&*work.dir.slug) => return Standing::Merged,
                (_, Some(repository)) => Reason::InRepository(repository.to_owned()),
                (Status::Completed, _) => match &work.pull_request {
                    Some(address) => Reason::NotMerged(format!("it is to be merged by {address}")),
                    None => return Standing::ToMerge,
                },
                (Status::Review, _) => Reason::Review,
                (Status::Failed, _) => Reason::Failed,
                (Status::Custom(_), _) => Reason::OtherState(work.status.to_string()),
                (Status::Blocked, _) => {
                    Reason::Blocked(work.blocked_reason.clone().unwrap_or_default())
                }
                _ if !awaited.is_empty() => {
                    mission.dead_end_of(work).map_or(Reason::WaitsFor(awaited), Reason::Stranded)
                }
                (Status::InProgress, _) if work.unanswered > 0 => Reason::Question,
                (Status::Pending | Status::InProgress, _) => match roster.hold(work).holder() {
                    Some(holder) => Reason::HeldBy(holder),
                    None => return Standing::Ready,
                },
            })
        };
        let mut all: Vec<_> = repositories::of_each(mission)
            .map(|(work, it)| (work.clone(), standing(work, it)))
            .collect();
        let chains = chain_lengths(mission);
        all.sort_by_cached_key(|(work, _)| {
            (Reverse(work.priority), Reverse(chains.get(&*work.dir.slug).copied()), work.created)
        });
        Self { all, unreadable: mission.unreadable.clone() }
    }

    pub fn get(&self, slug: &str) -> Option<&(Assignment, Standing)> {
        self.all.iter().find(|(work, _)| work.dir.slug == slug)
    }

    pub fn progress(&self) -> Progress {
        let count = |wanted: &Standing| self.all.iter().filter(|(_, it)| it == wanted).count();
        let total = self.all.len() + self.unreadable.len() - count(&Standing::Cancelled);
        Progress { merged: count(&Standing::Merged), total }
    }

    pub fn leftovers(&self) -> Vec<Leftover> {
        let left = self.all.iter().filter_map(|(work, standing)| match standing {
            Standing::Merged | Standing::Cancelled => None,
            Standing::ToMerge | Standing::Ready => Some((&work.dir.slug, Reason::NotReached)),
            Standing::Left(reason) => Some((&work.dir.slug, reason.clone())),
        });
        let all = left.chain(self.unreadable.iter().map(|slug| (slug, Reason::Unreadable)));
        all.map(|(slug, reason)| Leftover { slug: slug.clone(), reason }).collect()
    }
}

/// Gives, for each piece of work, the length of the longest chain of open work that waits on it.
fn chain_lengths(mission: &Mission) -> HashMap<&str, usize> {
    let open = || mission.assignments.iter().filter(|it| !it.status.is_finished());
    let mut dependants: HashMap<&str, usize> = HashMap::new();
    for slug in open().flat_map(|work| &work.depends_on) {
        *dependants.entry(slug).or_default() += 1;
    }
    // Work is measured once all that waits on it has been, which never happens on a cycle.
    let mut measured: Vec<_> =
        open().filter(|it| !dependants.contains_key(&*it.dir.slug)).collect();
    let mut lengths: HashMap<_, _> = open().map(|it| (&*it.dir.slug, 0)).collect();
    while let Some(work) = measured.pop() {
        let own = lengths[&*work.dir.slug];
        for slug in work.depends_on.iter().map(String::as_str) {
            let Some((length, left)) = lengths.get_mut(slug).zip(dependants.get_mut(slug)) else {
                continue;
            };
            (*length, *left) = ((*length).max(own + 1), *left - 1);
            if *left == 0 {
                measured.extend(mission.assignment(slug));
            }
        }
    }
    lengths
}

/// A piece of work in a rehearsal, in which all work takes equally long.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub slug: String,
    /// The round in which it would start, unless it cannot.
    pub round: Option<usize>,
    pub depends_on: Vec<String>,
    #[serde(flatten)]
    pub obstacle: Option<Reason>,
}

pub fn rehearse(store: &Store, mission: &Mission, target: &str, agents: usize) -> Vec<Step> {
    let mut waiting = Survey::of(store, mission, target, &mut Settled::default()).all;
    let is_done = |standing: &Standing| matches!(standing, Standing::Merged | Standing::ToMerge);
    let mut done: HashSet<_> =
        waiting.iter().filter(|it| is_done(&it.1)).map(|it| it.0.dir.slug.clone()).collect();
    waiting.retain(|(_, standing)| !is_done(standing) && *standing != Standing::Cancelled);
    let step = |work: Assignment, round, obstacle| Step {
        slug: work.dir.slug,
        round,
        depends_on: work.depends_on,
        obstacle,
    };
    let mut steps = Vec::new();
    for round in 1..=waiting.len() {
        let can_start = |(work, standing): &mut (Assignment, Standing)| {
            matches!(standing, Standing::Ready | Standing::Left(Reason::WaitsFor(_)))
                && work.depends_on.iter().all(|it| done.contains(it))
        };
        let starting: Vec<_> = waiting.extract_if(.., can_start).take(agents).collect();
        if starting.is_empty() {
            break;
        }
        done.extend(starting.iter().map(|(work, _)| work.dir.slug.clone()));
        steps.extend(starting.into_iter().map(|(work, _)| step(work, Some(round), None)));
    }
    let obstacle =
        |standing| if let Standing::Left(reason) = standing { Some(reason) } else { None };
    steps
        .into_iter()
        .chain(waiting.into_iter().map(|(work, standing)| step(work, None, obstacle(standing))))
        .collect()
}
