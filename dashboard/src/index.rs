//! Every mission, kept in memory and read again only after it changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use syntaur_core::Result;
use syntaur_core::format::document::Document;
use syntaur_core::model::layout::{AssignmentDir, MISSION, MissionDir};
use syntaur_core::model::mission::Mission;
use syntaur_core::store::Store;
use syntaur_core::store::claims::{Hold, Roster};
use syntaur_core::store::sessions::Liveness;
use syntaur_core::views::attention::{self, Action, Item};
use syntaur_core::views::evidence::Evidence;

use crate::Shared;
use crate::api::{MissionSummary, Problem};
use crate::live::Event;

/// How long the holders are cached. No event tells that a holder's process died, or that it went
/// quiet.
const HOLDERS_TRUSTED_FOR: Duration = Duration::from_secs(1);
/// How long a mission is cached. A linked file can change unseen, and old work goes quiet.
const TRUSTED_FOR: Duration = Duration::from_hours(1);
/// How long a mission with claims is cached, since its attention items depend on the time.
const CLAIMED_TRUSTED_FOR: Duration = Duration::from_mins(1);
const UNWATCHED_TRUSTED_FOR: Duration = Duration::from_secs(4);

pub struct Entry {
    pub mission: Mission,
    pub summary: MissionSummary,
    /// The facts about each of the mission's assignments, in the same order.
    pub facts: Vec<Facts>,
    pub attention: Vec<Item>,
    pub problems: Vec<Problem>,
    /// The evidence on each assignment that a page has asked for, by its slug.
    evidence: Mutex<HashMap<String, Option<Arc<Evidence>>>>,
    expires: Instant,
}

impl Entry {
    /// This reads two files, so it is done only for what a page shows, and only once.
    pub fn evidence_on(&self, slug: &str) -> Option<Arc<Evidence>> {
        let read = || Evidence::of(&self.mission.dir.assignment(slug)).ok().map(Arc::new);
        locked(&self.evidence).entry(slug.to_owned()).or_insert_with(read).clone()
    }
}

pub struct Facts {
    pub is_ready: bool,
    pub is_waiting: bool,
    pub holder: Option<Liveness>,
    /// The session that is at work on it.
    pub session: Option<Box<str>>,
    /// This is only worked out for work in review, since it has to look at the disk.
    pub has_branch: bool,
}

/// The missions at one moment, in slug order.
pub struct Snapshot(pub Vec<Arc<Entry>>);

impl Snapshot {
    pub fn get(&self, slug: &str) -> Option<&Entry> {
        let found = self.0.binary_search_by(|entry| entry.mission.dir.slug.as_str().cmp(slug));
        found.ok().map(|index| &*self.0[index])
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.0.iter().map(|entry| &**entry)
    }

    /// Lists the missions that are not archived.
    pub fn open(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries().filter(|entry| !entry.mission.head.is_archived())
    }
}

#[derive(Default)]
pub struct Index {
    /// The changes have a lock of their own, so that the watcher never waits for a reader.
    changes: Mutex<Changes>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Changes {
    everything: bool,
    holders: bool,
    missions: BTreeSet<String>,
}

#[derive(Default)]
struct Cache {
    entries: BTreeMap<String, Arc<Entry>>,
    listed: Option<Instant>,
    holders: HashMap<AssignmentDir, (Option<String>, Liveness)>,
    holders_read: Option<Instant>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Index {
    pub fn forget(&self, mission: &str) {
        locked(&self.changes).missions.insert(mission.to_owned());
    }

    pub fn forget_holders(&self) {
        locked(&self.changes).holders = true;
    }

    pub fn forget_all(&self) {
        locked(&self.changes).everything = true;
    }

    pub fn snapshot(&self, shared: &Shared) -> Result<Snapshot> {
        let store = shared.store()?;
        let mut cache = locked(&self.cache);
        let mut changes = std::mem::take(&mut *locked(&self.changes));
        let is_older = |time: Option<Instant>, age| time.is_none_or(|at| at.elapsed() > age);
        let is_watched = shared.watch_notice.get().is_none();
        let trusted_for = if is_watched { TRUSTED_FOR } else { UNWATCHED_TRUSTED_FOR };

        if changes.everything || is_older(cache.listed, trusted_for) {
            cache.listed = None;
            changes.missions = store.missions()?.into_iter().map(|dir| dir.slug).collect();
            cache.entries.clear();
        }
        if changes.holders || is_older(cache.holders_read, HOLDERS_TRUSTED_FOR) {
            for mission_slug in cache.follow_holders(&store) {
                changes.missions.insert(mission_slug.clone());
                let _ = shared.events.send(Event::MissionUpdated { mission_slug });
            }
        }
        let now = Instant::now();
        let expired = cache.entries.iter().filter(|(_, entry)| entry.expires < now);
        changes.missions.extend(expired.map(|(slug, _)| slug.clone()));
        if !changes.missions.is_empty() {
            cache.entries.retain(|slug, _| !changes.missions.contains(slug));
            cache.entries.extend(load(&store, &changes.missions));
        }
        cache.listed.get_or_insert_with(Instant::now);
        Ok(Snapshot(cache.entries.values().cloned().collect()))
    }
}

impl Cache {
    /// Returns the missions in which a holder came, went or changed.
    fn follow_holders(&mut self, store: &Store) -> BTreeSet<String> {
        let claims = store.state.claims().into_iter().map(|claim| {
            let liveness = claim.liveness(&store.state);
            (claim.assignment, (claim.session_id, liveness))
        });
        let old = std::mem::replace(&mut self.holders, claims.collect());
        self.holders_read = Some(Instant::now());
        let all = old.keys().chain(self.holders.keys());
        let changed = all.filter(|dir| old.get(dir) != self.holders.get(dir));
        changed.map(|dir| dir.mission.slug.clone()).collect()
    }
}

fn load(store: &Store, slugs: &BTreeSet<String>) -> Vec<(String, Arc<Entry>)> {
    store.take_warnings();
    let dirs = slugs.par_iter().map(|slug| store.mission_dir(slug)).filter(MissionDir::exists);
    let missions: Vec<_> = dirs.map(|dir| Mission::load(store, &dir)).collect();
    let mut problems = by_mission(Problem::take_from(store), |found| found.mission_slug.clone());
    let mut items =
        by_mission(attention::of_records(store, &missions), |i| Some(i.mission.clone()));
    let roster = Roster::load(store);
    let entry = |mission: Mission| {
        let slug = mission.dir.slug.clone();
        let attention = items.remove(&slug).unwrap_or_default();
        let to_merge = attention.iter().filter(|item| item.action == Action::Merge);
        let to_merge: BTreeSet<_> = to_merge.map(|item| &item.slug).collect();
        let facts = mission.assignments.iter().map(|work| {
            let hold = roster.hold(work);
            Facts {
                is_ready: roster.is_ready(&mission, work),
                is_waiting: !mission.waiting_on(work).is_empty(),
                holder: match hold {
                    Hold::Claimed(_, liveness) => Some(liveness),
                    Hold::Free | Hold::Assigned(_) => None,
                },
                session: hold.working_session().map(Box::from),
                has_branch: to_merge.contains(&work.dir.slug),
            }
        });
        let facts: Vec<_> = facts.collect();
        let has_claims = facts.iter().any(|facts| facts.holder.is_some());
        let head = Document::read(&mission.dir.file(MISSION)).ok();
        let entry = Entry {
            summary: MissionSummary::new(&mission, head.as_ref(), &facts),
            problems: [
                problems.remove(&slug).unwrap_or_default(),
                Problem::of_dependencies(&mission),
            ]
            .concat(),
            expires: Instant::now() + if has_claims { CLAIMED_TRUSTED_FOR } else { TRUSTED_FOR },
            evidence: Mutex::default(),
            mission,
            facts,
            attention,
        };
        (slug, Arc::new(entry))
    };
    missions.into_iter().map(entry).collect()
}

fn by_mission<T>(all: Vec<T>, slug: impl Fn(&T) -> Option<String>) -> HashMap<String, Vec<T>> {
    let mut groups: HashMap<String, Vec<T>> = HashMap::new();
    for item in all {
        if let Some(slug) = slug(&item) {
            groups.entry(slug).or_default().push(item);
        }
    }
    groups
}
