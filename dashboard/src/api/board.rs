//! All the assignments: as one list, and as the board's columns.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize, Serializer};
use syntaur_core::model::status::Status;
use ts_rs::TS;

use super::cards::{Card, CardBuilder, Listed};
use super::common::{Problem, given, keep_first};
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
    let text = filter.q.as_deref().unwrap_or_default().to_lowercase();
    let words: Vec<_> = text.split_whitespace().collect();
    let mut assignees = BTreeSet::new();
    let built_in = Status::ALWAYS_LISTED;
    let mut groups: BTreeMap<_, _> = built_in.iter().map(|status| (status, Vec::new())).collect();
    for listed in entries.iter().flat_map(|entry| entry.listed()) {
        assignees.extend(listed.work.assignee.as_deref());
        if filter.accepts(&listed) && mentions(&listed, &words) {
            groups.entry(&listed.work.status).or_default().push(listed);
        }
    }
    let mut builder = CardBuilder::new(&call.store.config);
    let mut columns = Vec::new();
    for (status, mut all) in groups {
        let total = all.len();
        let limit = filter.limit.unwrap_or(CARDS_PER_COLUMN);
        keep_first(&mut all, limit, |Listed { work, facts, .. }| {
            // What to do next comes first. Finished work is ordered only by its last change.
            let rank = (!status.is_finished()).then_some((!facts.is_waiting, work.priority));
            (Reverse((rank, work.updated)), &work.dir.mission.slug, &work.dir.slug)
        });
        let cards = all.into_iter().map(|listed| builder.card(listed)).collect();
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

fn mentions(Listed { entry, work, .. }: &Listed, words: &[&str]) -> bool {
    if words.is_empty() {
        return true;
    }
    let fields = [&work.title, &work.dir.slug, &entry.mission.head.title];
    let fields = fields.into_iter().chain(&work.assignee).chain(&work.tags);
    let text = fields.map(String::as_str).collect::<Vec<_>>().join(" ").to_lowercase();
    words.iter().all(|word| text.contains(word))
}
