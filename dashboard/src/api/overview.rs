//! The whole store in a few numbers and short lists.

use std::cmp::Reverse;

use serde::Serialize;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::mission::Mission;
use syntaur_core::model::status::Status;
use ts_rs::TS;

use super::attention::{self, AttentionItem, Filter};
use super::common::{Time, href, keep_first};
use crate::call::{Call, Reply, ok};
use crate::index::Snapshot;

const ITEMS: usize = 6;
const ACTIVITIES: usize = 12;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Overview<'a> {
    stats: Stats,
    attention: Vec<AttentionItem<'a>>,
    /// With the files that cannot be read.
    attention_total: usize,
    recent_activity: Vec<Activity<'a>>,
    /// Why changes to files are not noticed at once, if they are not.
    watch_notice: Option<&'a str>,
    /// The user's home, which pages show as `~`.
    home: Option<&'a str>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Stats {
    active_missions: usize,
    in_progress_assignments: usize,
    blocked_assignments: usize,
    review_assignments: usize,
    failed_assignments: usize,
    stale_assignments: usize,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Activity<'a> {
    id: String,
    r#type: &'static str,
    title: &'a str,
    updated: Option<Time>,
    href: String,
    mission_slug: &'a str,
    mission_title: &'a str,
    assignment_slug: Option<&'a str>,
    status: &'a str,
}

pub fn show(call: &Call) -> Reply {
    let snapshot = call.snapshot()?;
    let count = |status: Status| {
        snapshot.open().filter_map(|entry| entry.summary.progress.get(status.id())).sum()
    };
    let items = snapshot.entries().flat_map(|entry| &entry.attention);
    let problems: usize = snapshot.entries().map(|entry| entry.problems.len()).sum();
    ok(&Overview {
        stats: Stats {
            active_missions: snapshot.open().filter(|it| it.summary.status == "active").count(),
            in_progress_assignments: count(Status::InProgress),
            blocked_assignments: count(Status::Blocked),
            review_assignments: count(Status::Review),
            failed_assignments: count(Status::Failed),
            stale_assignments: items.clone().filter(|item| attention::is_stale(item)).count(),
        },
        attention: attention::most_urgent(
            &snapshot,
            &Filter { limit: Some(ITEMS), ..Filter::default() },
        ),
        attention_total: items.count() + problems,
        recent_activity: recent_activity(&snapshot),
        watch_notice: call.shared.watch_notice.get().map(String::as_str),
        home: call.env().home.to_str(),
    })
}

fn recent_activity(snapshot: &Snapshot) -> Vec<Activity<'_>> {
    // The newest changes can only be in the missions that changed last.
    let mut entries: Vec<_> = snapshot.open().collect();
    keep_first(&mut entries, ACTIVITIES, |it| (Reverse(it.summary.updated), &it.summary.slug));
    let mut all = Vec::new();
    for mission in entries.iter().map(|entry| &entry.mission) {
        all.push((mission.head.updated, mission, None));
        all.extend(mission.assignments.iter().map(|work| (work.updated, mission, Some(work))));
    }
    keep_first(&mut all, ACTIVITIES, |(updated, mission, work)| {
        (Reverse(*updated), &mission.dir.slug, work.map(|work| &work.dir.slug))
    });
    all.into_iter().map(|(_, mission, work)| activity(mission, work)).collect()
}

fn activity<'a>(mission: &'a Mission, work: Option<&'a Assignment>) -> Activity<'a> {
    let slug = work.map(|work| work.dir.slug.as_str());
    let status = work.map_or_else(|| mission.status(), |work| work.status.id());
    let kind = if work.is_some() { "assignment" } else { "mission" };
    Activity {
        id: work.map_or_else(|| mission.dir.slug.clone(), |work| work.dir.to_string()),
        r#type: kind,
        title: work.map_or(&mission.head.title, |work| &work.title),
        updated: work.map_or(mission.head.updated, |work| work.updated).map(Time),
        href: href(&mission.dir.slug, slug),
        mission_slug: &mission.dir.slug,
        mission_title: &mission.head.title,
        assignment_slug: slug,
        status,
    }
}
