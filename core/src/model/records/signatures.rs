//! Telling what the user or Syntaur wrote from what an agent did.

use crate::model::layout::ASSIGNMENT;
use crate::model::records::{Document, comments, logs, progress, questions};

/// The author of what Syntaur itself writes down, such as the results of checks.
pub const SYNTAUR: &str = "syntaur";

/// Says whether a reader would take `name` for the user, whose login is `login`.
pub fn is_users_name(name: &str, login: &str) -> bool {
    let name = name.trim().to_lowercase();
    let name = name.strip_prefix("the ").unwrap_or(&name);
    ["human", "user", "you", login].iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Lists the entries of a file that read as the user's word, or as Syntaur's.
fn vouched_entries(document: &Document, login: &str) -> Vec<String> {
    let body = document.body();
    let is_vouched =
        |name: &str| name.trim().eq_ignore_ascii_case(SYNTAUR) || is_users_name(name, login);
    if !document.path().ends_with(ASSIGNMENT) {
        let is_signed =
            |entry: &logs::Entry| entry.field("From").or(entry.field("By")).is_some_and(is_vouched);
        return logs::entries(body)
            .into_iter()
            .filter(is_signed)
            .map(|entry| entry.title)
            .collect();
    }
    let answers = questions::list(body).into_iter().filter(|asked| asked.relayed_by.is_none());
    let answers = answers.filter_map(|asked| asked.answer?.lines().next().map(str::to_owned));
    let notes = progress::list(body)
        .into_iter()
        .filter(|note| note.by.as_deref().map_or(note.is_sent_back(), is_vouched));
    let comments =
        comments::list(body).into_iter().filter(|it| it.by.as_deref().is_none_or(is_vouched));
    answers.chain(notes.map(|note| note.text)).chain(comments.map(|it| it.text)).collect()
}

/// Finds an entry that an agent's edit of a file would pass off as the user's or as Syntaur's.
pub fn forged_entry(before: &Document, after: &Document, login: &str) -> Option<String> {
    let mut known = vouched_entries(before, login);
    for entry in vouched_entries(after, login) {
        // Each earlier entry accounts for only one of the present ones, so a copy is a forgery.
        let Some(at) = known.iter().position(|old| *old == entry) else { return Some(entry) };
        known.swap_remove(at);
    }
    None
}
