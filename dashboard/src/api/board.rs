//! All the assignments: as one list, and as the board's columns.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize, Serializer};
use syntaur_core::model::status::Status;
use syntaur_core::views::search::names::{Fit, Query};
use ts_rs::TS;

use super::cards::{Card, CardBuilder, Listed};
use super::common::{given, keep_first};
use super::problems::Problem;
use crate::call::{Call, Reply, ok};
use crate::index::Entry;

const CARDS_PER_COLUMN: usize = 40;

/// Each card is made as it is written, so a large store is never in memory twice.
struct Cards<'a> {
    call: &'a Call,
    listed: Vec<Listed<'a>>,
}

impl Serialize for Cards<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut builder = CardBuilder::new(&self.call.store.config);
        out.collect_seq(self.listed.iter().map(|listed| builder.card(*listed)))
    }
}

pub fn list(call: &Call) -> Reply {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Assignments<'a> {
        assignments: Cards<'a>,
    }
    let snapshot = call.snapshot()?;
    let mut all: Vec<_> = snapshot.entries().flat_map(Entry::listed).collect();
    all.sort_by_cached_key(|listed| Reverse(listed.work.updated));
    ok(&Assignments { assignments: Cards { call, listed: all } })
}

#[derive(Deserialize)]
struct Filter {
    /// Words that the title, slug, assignee, tags or mission must hold.
    q: Option<String>,
    mission: Option<String>,
    priority: Option<String>,
    assignee: Option<String>,
    ready: Option<String>,
    /// The most cards to show in each column.
    limit: Option<usize>,
    /// The `MISSION/SLUG` of a card to show even if it is past the limit.
    keep: Option<String>,
}

#[derive(Serialize, TS)]
pub struct Board<'a> {
    columns: Vec<Column<'a>>,
    assignees: BTreeSet<&'a str>,
    problems: Vec<&'a Problem>,
}

#[derive(Serialize, TS)]
struct Column<'a> {
    status: String,
    total: usize,
    cards: Vec<Card<'a>>,
}

pub fn columns(call: &Call) -> Reply {
    let filter: Filter = call.query()?;
    let snapshot = call.snapshot()?;
    let entries: Vec<_> = match given(filter.mission.as_ref()) {
        Some(slug) => snapshot.get(slug).into_iter().collect(),
        None => snapshot.open().collect(),
    };
    let query = Query::new(filter.q.as_deref().unwrap_or_default());
    let kept = filter.keep.as_deref().and_then(|name| name.split_once('/'));
    let mut assignees = BTreeSet::new();
    let built_in = Status::ALWAYS_LISTED;
    let mut groups: BTreeMap<_, _> = built_in.iter().map(|status| (status, Vec::new())).collect();
    for listed in entries.iter().flat_map(|entry| entry.listed()) {
        assignees.extend(listed.work.assignee.as_deref());
        let fit = query.fit((&listed.entry.mission, Some(listed.work)));
        if let Some(fit) = fit.filter(|_| filter.accepts(&listed)) {
            groups.entry(&listed.work.status).or_default().push((fit, listed));
        }
    }
    let mut builder = CardBuilder::new(&call.store.config);
    let mut columns = Vec::new();
    for (status, mut all) in groups {
        let total = all.len();
        let limit = filter.limit.unwrap_or(CARDS_PER_COLUMN);
        let is_kept = |(_, Listed { work, .. }): &(Fit, Listed)| {
            kept == Some((&work.dir.mission.slug, &work.dir.slug))
        };
        let kept = all.iter().copied().find(is_kept);
        keep_first(&mut all, limit, |(fit, Listed { work, facts, .. })| {
            // What to do next comes first. Finished work is ordered only by its last change.
            let rank = (!status.is_finished()).then_some((!facts.is_waiting, work.priority));
            (*fit, Reverse((rank, work.updated)), &work.dir.mission.slug, &work.dir.slug)
        });
        all.extend(kept.filter(|_| !all.iter().any(is_kept)));
        let cards = all.into_iter().map(|(_, listed)| builder.card(listed)).collect();
        columns.push(Column { status: status.id().to_owned(), total, cards });
    }
    let problems = entries.iter().flat_map(|entry| &entry.problems).collect();
    ok(&Board { columns, assignees, problems })
}

impl Filter {
    fn accepts(&self, Listed { work, facts, .. }: &Listed) -> bool {
        given(self.priority.as_ref()).is_none_or(|wanted| wanted == work.priority.id())
            && given(self.assignee.as_ref()).is_none_or(|who| work.assignee.as_deref() == Some(who))
            && (given(self.ready.as_ref()).is_none() || facts.is_ready)
    }
}
