//! A question that the host put to the user lets that one call through.
//!
//! The hook notes each question in the call's journal entry. A host runs the call only if the user
//! agrees, so a command that finds its question there has their consent.

use std::sync::atomic::Ordering::Relaxed;

use super::Objection;
use crate::store::sessions::journal::{self, Entry};
use crate::store::sessions::{Actor, Session};

/// Subagents may have made this many calls while the user was deciding.
const MAX_ENTRIES_SEEN: usize = 2000;

pub(super) fn was_given(actor: &Actor, objection: &Objection) -> bool {
    let Some(session) = &actor.session else { return false };
    let key = objection.key();
    let draw_on = |call: &Entry| {
        // The rule alone stands for a command of which the hook could not work out every argument.
        let asked = call.asked.iter().enumerate();
        let mut matching = asked.filter(|(_, it)| **it == key || **it == objection.rule);
        matching.any(|(at, _)| session.is_first_time(&[&call.at.to_string(), &at.to_string()]))
    };
    let is_given = actor.has_consent.load(Relaxed) || running_calls(session).iter().any(draw_on);
    actor.has_consent.store(is_given, Relaxed);
    is_given
}

/// Finds the latest call of the session's agent in this turn, and that of each of its subagents.
fn running_calls(session: &Session) -> Vec<Entry> {
    let (mut calls, mut seen) = (Vec::<Entry>::new(), 0);
    session.read_back(|line| {
        seen += 1;
        let Ok(entry) = serde_json::from_str::<Entry>(line) else { return true };
        if entry.event == journal::PROMPT {
            return false;
        }
        if entry.verdict.is_some() && calls.iter().all(|later| later.agent != entry.agent) {
            calls.push(entry);
        }
        seen < MAX_ENTRIES_SEEN
    });
    calls
}
