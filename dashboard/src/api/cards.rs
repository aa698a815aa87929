//! An assignment as lists show it, with the moves that it allows.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::lifecycle::{Move, Verb, moves_from};
use syntaur_core::model::status::Status;
use syntaur_core::store::config::StoreConfig;
use ts_rs::TS;

use super::common::{Pulse, Time};
use crate::index::{Entry, Facts};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Card<'a> {
    id: Option<&'a str>,
    slug: &'a str,
    title: &'a str,
    status: &'a str,
    priority: &'a str,
    assignee: Option<&'a str>,
    depends_on: &'a [String],
    updated: Option<Time>,
    mission_slug: &'a str,
    mission_title: &'a str,
    blocked_reason: Option<&'a str>,
    #[ts(as = "Vec<Transition>")]
    available_transitions: Rc<RawValue>,
    ready: bool,
    waiting_on: Vec<&'a str>,
    unanswered: usize,
    /// How the session that claimed it is doing.
    holder: Option<Pulse>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Transition {
    command: &'static str,
    label: &'static str,
    target_status: String,
    disabled: bool,
}

impl Transition {
    fn new(from: &Status, offer: &Move) -> Self {
        let label = match (offer.verb, from) {
            (Verb::Start, Status::Review) => "Send back",
            (Verb::Start, _) => "Start",
            (Verb::Block, _) => "Block",
            (Verb::Unblock, _) => "Unblock",
            (Verb::Review, _) => "Send to review",
            (Verb::Complete, Status::Review) => "Approve",
            (Verb::Complete, _) => "Complete",
            (Verb::Fail, _) => "Mark as failed",
            (Verb::Cancel, _) => "Cancel work",
            (Verb::Reopen, _) => "Reopen",
        };
        Self {
            command: offer.verb.name(),
            label,
            target_status: offer.to.id().to_owned(),
            disabled: offer.must_wait,
        }
    }
}

/// An assignment in the index.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub entry: &'a Entry,
    pub work: &'a Assignment,
    pub facts: Facts,
}

impl Entry {
    pub fn listed(&self) -> impl Iterator<Item = Listed<'_>> {
        let pairs = self.mission.assignments.iter().zip(&self.facts);
        pairs.map(|(work, facts)| Listed { entry: self, work, facts: *facts })
    }
}

/// Makes cards. Their moves are most of their bytes, and few differ, so each list is written once.
pub struct CardBuilder<'a> {
    config: &'a StoreConfig,
    moves: BTreeMap<(&'a Status, bool), Rc<RawValue>>,
}

impl<'a> CardBuilder<'a> {
    pub fn new(config: &'a StoreConfig) -> Self {
        Self { config, moves: BTreeMap::new() }
    }

    pub fn card(&mut self, Listed { entry, work, facts }: Listed<'a>) -> Card<'a> {
        let moves = self.moves.entry((&work.status, facts.is_waiting)).or_insert_with(|| {
            let offers =
                moves_from(&work.status, &self.config.custom_transitions, facts.is_waiting);
            let all: Vec<_> = offers.iter().map(|it| Transition::new(&work.status, it)).collect();
            to_raw_value(&all).unwrap_or_default().into()
        });
        Card {
            id: work.id.as_deref(),
            slug: &work.dir.slug,
            title: &work.title,
            status: work.status.id(),
            priority: work.priority.id(),
            assignee: work.assignee.as_deref(),
            depends_on: &work.depends_on,
            updated: work.updated.map(Time),
            mission_slug: &work.dir.mission.slug,
            mission_title: &entry.mission.head.title,
            blocked_reason: work.blocked_reason.as_deref(),
            available_transitions: moves.clone(),
            ready: facts.is_ready,
            waiting_on: if facts.is_waiting { entry.mission.waiting_on(work) } else { Vec::new() },
            unanswered: work.unanswered,
            holder: facts.holder.map(Pulse::from),
        }
    }
}
