//! handoff.md and decision-record.md: numbered entries, oldest first, only ever added to.

use super::{append, edit_record, required};
use crate::document::Document;
use crate::document::markdown::{self, label, one_line, prose};
use crate::error::{Optional, Result};
use crate::layout::{AssignmentDir, DECISIONS, HANDOFF};
use crate::store::Store;
use crate::time;

/// A `##` section of either log, as an agent or 0.1.0's API wrote it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Entry {
    pub title: String,
    pub text: String,
}

impl Entry {
    pub fn field(&self, name: &str) -> Option<&str> {
        markdown::structural_lines(&self.text).find_map(|line| markdown::labelled(line.text, name))
    }

    /// The title without its `Decision 3: `.
    pub fn subject(&self) -> &str {
        let numbered = self.title.strip_prefix("Decision ").and_then(|rest| rest.split_once(": "));
        numbered
            .filter(|(number, _)| number.parse::<usize>().is_ok())
            .map_or(&self.title, |split| split.1)
    }
}

pub fn entries(body: &str) -> Vec<Entry> {
    let entry = |section: markdown::Section| {
        // A rule at the end introduces the next entry.
        let text = body[section.content].trim().replace("\r\n", "\n");
        let text = text.strip_suffix("\n---").unwrap_or(&text).trim_end().to_owned();
        Entry { title: section.title.to_owned(), text }
    };
    markdown::sections(body, 2).into_iter().map(entry).collect()
}

/// The entries of `HANDOFF` or `DECISIONS`; none if the file is missing.
pub fn read(dir: &AssignmentDir, file: &str) -> Result<Vec<Entry>> {
    Ok(Document::read(&dir.file(file))
        .optional()?
        .map(|log| entries(log.body()))
        .unwrap_or_default())
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Handoff<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub reason: Option<&'a str>,
    pub summary: &'a str,
    pub state: Option<&'a str>,
    pub next: Option<&'a str>,
    pub context: Option<&'a str>,
}

/// Returns the entry's number.
pub fn hand_off(store: &Store, dir: &AssignmentDir, handoff: &Handoff) -> Result<usize> {
    let (from, to) = (one_line(handoff.from), one_line(handoff.to));
    let reason = one_line(handoff.reason.unwrap_or("Handoff"));
    let mut text = format!("**From:** {from}\n**To:** {to}\n**Reason:** {reason}");
    for (title, part) in [
        ("Summary", Some(required(handoff.summary, "summary")?)),
        ("Current State", handoff.state),
        ("Next Steps", handoff.next),
        ("Important Context", handoff.context),
    ] {
        text.extend(part.map(|part| format!("\n\n### {title}\n{}", prose(part))));
    }
    edit_record(store, dir, HANDOFF, |log| {
        add(log, "handoffCount", "No handoffs recorded yet.", |number| {
            format!("## Handoff {number}: {}\n\n{text}", time::now())
        })
    })
}

pub const DECISION_STATUSES: [&str; 4] = ["proposed", "accepted", "rejected", "superseded"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Decision<'a> {
    pub title: &'a str,
    pub status: &'a str,
    pub context: Option<&'a str>,
    pub decision: &'a str,
    pub consequences: Option<&'a str>,
}

/// Returns the entry's number.
pub fn decide(store: &Store, dir: &AssignmentDir, decision: &Decision) -> Result<usize> {
    let title = one_line(required(decision.title, "title")?);
    let mut text = format!("**Date:** {}\n{}", time::now(), label("Status", decision.status));
    for (name, part) in [
        ("Context", decision.context),
        ("Decision", Some(required(decision.decision, "decision")?)),
        ("Consequences", decision.consequences),
    ] {
        text.extend(part.map(|part| format!("\n{}", label(name, part))));
    }
    edit_record(store, dir, DECISIONS, |log| {
        add(log, "decisionCount", "No decisions recorded yet.", |number| {
            format!("## Decision {number}: {title}\n\n{text}")
        })
    })
}

/// The entries are counted afresh, since a counter kept by hand may be wrong.
fn add(
    log: &mut Document,
    counter: &str,
    marker: &str,
    entry: impl FnOnce(usize) -> String,
) -> Result<usize> {
    let number = markdown::sections(log.body(), 2).len() + 1;
    append(log, 0..log.body().len(), if number == 1 { marker } else { "" }, &entry(number))?;
    log.set(counter, &number.to_string())?;
    Ok(number)
}
