//! What needs the user, with what a page needs to resolve it in place.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::views::attention::{self, Action, Item, Kind};
use syntaur_core::views::evidence;
use ts_rs::TS;

use super::cards::Listed;
use super::common::{Time, given, href, keep_first};
use super::missions;
use super::problems::Problem;
use crate::call::{Call, Reply, ok};
use crate::index::{Entry, Snapshot};
use crate::markdown;

const SHOWN: usize = 50;
const NOTE_LEN: usize = 400;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AttentionItem<'a> {
    id: String,
    kind: &'static str,
    severity: &'static str,
    mission_slug: &'a str,
    mission_title: &'a str,
    assignment_slug: &'a str,
    assignment_title: &'a str,
    status: &'a str,
    assignee: Option<&'a str>,
    reason: &'a str,
    /// The number of the question, if it is one.
    question: Option<usize>,
    question_html: Option<String>,
    /// The session that is at work on it, if one is.
    session: Option<&'a str>,
    has_branch: bool,
    /// Whether it is the mission's branch that waits to be merged, with this work in it.
    is_of_mission: bool,
    /// Whether a run gave up on it, so that a log tells more.
    has_log: bool,
    /// The folder in which the work was last done.
    workspace: Option<&'a str>,
    updated: Option<Time>,
    href: String,
    stale: bool,
    blocked_reason: Option<&'a str>,
    evidence: Option<Evidence>,
}

/// What it takes to judge work in review, or work that stopped.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    criteria: usize,
    criteria_met: usize,
    open_questions: usize,
    failed_checks: Vec<String>,
    /// The start of the latest handoff or note.
    last_note: Option<String>,
}

impl From<&evidence::Evidence> for Evidence {
    fn from(found: &evidence::Evidence) -> Self {
        let start = |text: &str| flattened(text).chars().take(NOTE_LEN).collect();
        Self {
            criteria: found.criteria,
            criteria_met: found.criteria_met,
            open_questions: found.open_questions,
            failed_checks: found.failed_checks.clone(),
            last_note: found.account.as_ref().map(|account| start(&account.summary)),
        }
    }
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Attention<'a> {
    items: Vec<AttentionItem<'a>>,
    /// Of all that there are, by kind.
    counts: BTreeMap<&'static str, usize>,
    problems: Vec<&'a Problem>,
}

#[derive(Default, Deserialize)]
pub struct Filter {
    pub kind: Option<String>,
    pub limit: Option<usize>,
    /// The most items to show of each kind, so that old failures cannot bury a new question.
    pub each: Option<usize>,
    /// The id of an item to show even if newer ones would push it out, as the user is busy with it.
    pub keep: Option<String>,
}

pub fn list(call: &Call) -> Reply {
    let filter: Filter = call.query()?;
    let snapshot = call.snapshot()?;
    let mut items = most_urgent(&snapshot, &filter);
    if let Some(id) = given(filter.keep.as_ref()).filter(|id| items.iter().all(|it| it.id != *id)) {
        let entry = id.split_once('/').and_then(|(mission, _)| snapshot.get(mission));
        let mut all = entry
            .into_iter()
            .flat_map(|entry| entry.attention.iter().filter_map(move |item| describe(entry, item)));
        items.extend(all.find(|item| item.id == id));
    }
    let to_judge = [Kind::Review, Kind::Failed, Kind::Abandoned].map(Kind::name);
    for item in items.iter_mut().filter(|item| to_judge.contains(&item.kind)) {
        let found =
            snapshot.get(item.mission_slug).and_then(|it| it.evidence_on(item.assignment_slug));
        item.evidence = found.as_deref().map(Evidence::from);
    }
    let mut counts = BTreeMap::new();
    for item in snapshot.entries().flat_map(|entry| &entry.attention) {
        *counts.entry(item.kind.name()).or_default() += 1;
    }
    let problems = snapshot.entries().flat_map(|entry| &entry.problems).collect();
    ok(&Attention { items, counts, problems })
}

/// Answers with the evidence on each assignment of a mission, by its slug.
pub fn evidence_in_mission(call: &Call) -> Reply {
    let snapshot = missions::fresh_snapshot(call)?;
    let entry = missions::entry_in(&snapshot, call)?;
    let slugs = entry.mission.assignments.iter().map(|work| &work.dir.slug);
    let found = slugs.filter_map(|slug| Some((slug, Evidence::from(&*entry.evidence_on(slug)?))));
    ok(&found.collect::<BTreeMap<_, _>>())
}

/// Lists conflicts and unmerged work. That asks git, so pages fetch it apart from everything else.
pub fn of_branches(call: &Call) -> Reply {
    let snapshot = call.snapshot()?;
    let mut all = attention::of_branches(&call.store, snapshot.open().map(|it| &it.mission));
    all.sort_by_key(|item| (item.kind, Reverse(item.updated)));
    let described = all.iter().filter_map(|item| describe(snapshot.get(&item.mission)?, item));
    ok(&described.collect::<Vec<_>>())
}

/// Picks the items to show: the most urgent kind first, and the newest first within a kind.
pub fn most_urgent<'a>(all: &'a Snapshot, filter: &Filter) -> Vec<AttentionItem<'a>> {
    let (kind, limit) = (given(filter.kind.as_ref()), filter.limit.unwrap_or(SHOWN));
    let mut kinds: BTreeMap<Kind, Vec<_>> = BTreeMap::new();
    let items = all.entries().flat_map(|entry| entry.attention.iter().map(move |it| (entry, it)));
    for (at, (entry, item)) in items.enumerate() {
        if kind.is_none_or(|kind| kind == item.kind.name()) {
            kinds.entry(item.kind).or_default().push((at, entry, item));
        }
    }
    let newest = kinds.into_values().flat_map(|mut group| {
        let count = filter.each.unwrap_or(limit);
        keep_first(&mut group, count, |(at, _, item)| (Reverse(item.updated), *at));
        group
    });
    newest.take(limit).filter_map(|(_, entry, item)| describe(entry, item)).collect()
}

pub fn is_stale(item: &Item) -> bool {
    matches!(item.kind, Kind::Quiet | Kind::Abandoned)
}

fn describe<'a>(entry: &'a Entry, item: &'a Item) -> Option<AttentionItem<'a>> {
    let Listed { work, facts, .. } = entry.find(&item.slug)?;
    let question =
        if let Action::Answer { question } = item.action { Some(question) } else { None };
    // An assignment can have several questions, and conflicts with several others.
    let which = match question {
        Some(number) => format!(":{number}"),
        None if item.kind == Kind::Conflict => format!(":{}", item.reason),
        None => String::new(),
    };
    Some(AttentionItem {
        id: format!("{}:{}{which}", work.dir, item.kind.name()),
        kind: item.kind.name(),
        severity: item.severity,
        mission_slug: &item.mission,
        mission_title: &entry.mission.head.title,
        assignment_slug: &item.slug,
        assignment_title: &item.title,
        status: work.status.id(),
        assignee: work.assignee.as_deref(),
        reason: &item.reason,
        question,
        question_html: question.map(|_| markdown::render(&item.reason)),
        session: facts.session.as_deref(),
        is_of_mission: item.action == Action::MergeMission,
        has_log: item.action == Action::Log,
        has_branch: item.action == Action::Merge,
        workspace: work.workspace.worktree_path.as_deref(),
        updated: item.updated.map(Time),
        href: href(&item.mission, Some(&item.slug)),
        stale: is_stale(item),
        blocked_reason: work.blocked_reason.as_deref(),
        evidence: None,
    })
}
