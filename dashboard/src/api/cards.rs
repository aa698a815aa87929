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

/// The name of the one move that is no lifecycle command.
pub const PUT_BACK: &str = "put-back";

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
    /// The id of that session, unless it has ended.
    session: Option<&'a str>,
    /// Whether it has a branch of its own, so that approving it should also merge it.
    has_branch: bool,
    archived: bool,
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
            (Verb::Start, _) => "Start it myself",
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
    pub facts: &'a Facts,
}

impl Entry {
    pub fn find(&self, slug: &str) -> Option<Listed<'_>> {
        let all = &self.mission.assignments;
        let at = all.binary_search_by(|work| work.dir.slug.as_str().cmp(slug)).ok()?;
        Some(Listed { entry: self, work: &all[at], facts: &self.facts[at] })
    }

    pub fn listed(&self) -> impl Iterator<Item = Listed<'_>> {
        let pairs = self.mission.assignments.iter().zip(&self.facts);
        pairs.map(|(work, facts)| Listed { entry: self, work, facts })
    }
}

/// Makes cards. Their moves are most of their bytes, and few differ, so each list is written once.
pub struct CardBuilder<'a> {
    config: &'a StoreConfig,
    moves: BTreeMap<Standing<'a>, Rc<RawValue>>,
}

/// All that decides which moves a card offers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standing<'a> {
    status: &'a Status,
    is_waiting: bool,
    is_archived: bool,
    has_agent: bool,
}

impl Standing<'_> {
    fn moves(self, config: &StoreConfig) -> Vec<Transition> {
        let mut offers = moves_from(self.status, &config.custom_transitions, self.is_waiting);
        if self.is_archived && *self.status == Status::Pending {
            offers.retain(|offer| offer.verb != Verb::Start);
        }
        let put_back =
            (*self.status == Status::InProgress && !self.has_agent).then(|| Transition {
                command: PUT_BACK,
                label: "Put back",
                target_status: Status::Pending.id().to_owned(),
                disabled: false,
            });
        offers.iter().map(|offer| Transition::new(self.status, offer)).chain(put_back).collect()
    }
}

impl<'a> CardBuilder<'a> {
    pub fn new(config: &'a StoreConfig) -> Self {
        Self { config, moves: BTreeMap::new() }
    }

    pub fn card(&mut self, Listed { entry, work, facts }: Listed<'a>) -> Card<'a> {
        let standing = Standing {
            status: &work.status,
            is_waiting: facts.is_waiting,
            is_archived: entry.mission.head.is_archived(),
            has_agent: facts.session.is_some(),
        };
        let write = || to_raw_value(&standing.moves(self.config)).unwrap_or_default().into();
        let moves = self.moves.entry(standing).or_insert_with(write);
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
            session: facts.session.as_deref(),
            has_branch: facts.has_branch,
            archived: standing.is_archived,
        }
    }
}
