//! What the user has said to a running agent since its brief: answers, comments, and why work was
//! sent back.
//!
//! It is found in assignment.md itself, so it arrives however it was written there.

use crate::format::document::Document;
use crate::format::document::markdown::one_line;
use crate::format::names;
use crate::model::assignment::status_in;
use crate::model::layout::{ASSIGNMENT, AssignmentDir};
use crate::model::records::progress;
use crate::model::records::questions::{self, Question};
use crate::model::status::Status;
use crate::store::sessions::Session;
use crate::sys::files;
use crate::views::brief::comments;

const MAX_QUESTION_BYTES: usize = 200;
const MAX_ITEM_BYTES: usize = 2000;

/// Lists the answers and the reasons that the session has not been told yet, each only once. A
/// session that has just been given the brief calls this to pass over what is in it.
pub fn take_unheard(session: &Session, dir: &AssignmentDir) -> Vec<String> {
    let (path, name) = (dir.file(ASSIGNMENT), dir.to_string());
    let note = format!("heard-{}", names::fingerprint(name.as_bytes()));
    let Some(stamp) =
        files::stamp(&path).filter(|stamp| session.note(&note).as_ref() != Some(stamp))
    else {
        return Vec::new();
    };
    let Ok(document) = dir.require_own(ASSIGNMENT).and_then(|()| Document::read(&path)) else {
        return Vec::new();
    };
    // Where nothing can be remembered, every call would hear it all again.
    if session.set_note(&note, &stamp).is_err() {
        return Vec::new();
    }
    let answers = questions::list(document.body())
        .into_iter()
        .filter_map(|asked| Some((asked.number.to_string(), of_answer(dir, &asked)?)));
    let returns = progress::list(document.body()).into_iter().rev().filter_map(|note| {
        let reason = note.requested_changes()?;
        let whence = if note.is_sent_back() { " from review" } else { "" };
        let reason = if reason.is_empty() { "no reason was given" } else { reason };
        Some((note.at.clone(), format!("{name} was sent back{whence}: {reason}")))
    });
    // Comments on work in review are drafts until it is sent back.
    let status = document.frontmatter().and_then(|front| status_in(&front));
    let is_drafting = status.is_ok_and(|status| status == Status::Review);
    let comments = comments::open(document.body()).into_iter().filter(|_| !is_drafting);
    let comments = comments.map(|it| (String::new(), format!("The user comments on {it}")));
    let mut items = Vec::new();
    for (at, mut text) in answers.chain(returns).chain(comments) {
        if !session.mark_once(&[&at, &text]) {
            continue;
        }
        if text.len() > MAX_ITEM_BYTES {
            text.truncate(text.floor_char_boundary(MAX_ITEM_BYTES));
            text.push_str(&format!(" [more: {}]", path.display()));
        }
        items.push(text);
    }
    items
}

/// Marks an answer as heard, so that [`take_unheard`] does not return it to this session.
pub fn mark_heard(session: &Session, dir: &AssignmentDir, answered: &Question) {
    if let Some(text) = of_answer(dir, answered) {
        session.mark_once(&[&answered.number.to_string(), &text]);
    }
}

fn of_answer(dir: &AssignmentDir, asked: &Question) -> Option<String> {
    let (question, answer) = (one_line(&asked.question), asked.answer.as_ref()?);
    let start = &question[..question.floor_char_boundary(MAX_QUESTION_BYTES)];
    Some(format!("Your question \"{start}\" on {dir} was answered: {answer}"))
}
