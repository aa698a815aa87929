//! What the records say for and against work that has been handed in, or that stopped.

use crate::error::Result;
use crate::format::document::markdown;
use crate::model::layout::{AssignmentDir, HANDOFF};
use crate::model::records::{criteria, logs, progress};
use crate::model::status::Status;
use crate::store::{AssignmentFile, read_log};
use crate::sys::time;

#[derive(Debug, PartialEq, Eq)]
pub struct Evidence {
    pub criteria: usize,
    pub criteria_met: usize,
    pub open_questions: usize,
    /// The lines of the latest checks that tell of a failure, or of a check that was passed over.
    pub failed_checks: Vec<String>,
    /// The last account of the work since it was sent back, if it ever was.
    pub account: Option<Account>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Account {
    pub summary: String,
    /// The whole text, in markdown.
    pub text: String,
}

impl Evidence {
    pub fn of(dir: &AssignmentDir) -> Result<Self> {
        let file = AssignmentFile::read(dir)?;
        let (body, log) = (file.document.body(), read_log(dir, HANDOFF).unwrap_or_default());
        let (criteria, checks) =
            (criteria::list(body), logs::last_checks(&log).unwrap_or_default());
        let results = checks.lines().filter_map(|line| line.strip_prefix("- "));
        Ok(Self {
            criteria: criteria.len(),
            criteria_met: criteria.iter().filter(|criterion| criterion.done).count(),
            open_questions: file.before.unanswered,
            failed_checks: results.filter(|it| !it.starts_with("Passed")).map(Into::into).collect(),
            account: account(&file.before.status, &progress::list(body), &log),
        })
    }
}

/// Work that is handed in is best told by its handoff, and work that stopped by its last note.
fn account(status: &Status, notes: &[progress::Note], log: &[logs::Entry]) -> Option<Account> {
    let returned = notes.iter().find(|it| it.is_sent_back()).and_then(|it| time::parse(&it.at));
    let is_new =
        |entry: &&logs::Entry| time::parse(entry.subject()).is_none_or(|at| Some(at) >= returned);
    let handoff = logs::last_handoff(log).filter(is_new).map(|entry| {
        let summary = Some(markdown::section_text(&entry.text, 3, "Summary"));
        let summary = summary.filter(|it| !it.is_empty()).unwrap_or_else(|| entry.text.clone());
        Account { summary, text: entry.text.clone() }
    });
    let note = notes.first().filter(|note| !note.is_sent_back());
    let note = note.map(|note| Account { summary: note.text.clone(), text: note.text.clone() });
    if matches!(status, Status::Review | Status::Completed) {
        handoff.or(note)
    } else {
        note.or(handoff)
    }
}
