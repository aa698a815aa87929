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
    let is_given = actor.has_consent.load(Relaxed) || use_up_question(session, objection);
    actor.has_consent.store(is_given, Relaxed);
    is_given
}

/// Looks for a question about the objection that a running call has put, and marks it as used, so
/// that it lets only one command through. Returns whether there was one.
fn use_up_question(session: &Session, objection: &Objection) -> bool {
    let key = objection.key();
    for call in running_calls(session) {
        for (index, asked) in call.asked.iter().enumerate() {
            // The rule alone stands for a command whose arguments the hook could not all work out.
            let is_about_it = *asked == key || *asked == objection.rule;
            if is_about_it && session.mark_once(&[&call.at.to_string(), &index.to_string()]) {
                return true;
            }
        }
    }
    false
}

/// Finds the latest call of the session's agent in this turn, and that of each of its subagents.
fn running_calls(session: &Session) -> Vec<Entry> {
    let mut calls: Vec<Entry> = Vec::new();
    let mut seen = 0;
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
