//! handoff.md and decision-record.md: numbered entries, oldest first, only ever added to.

use crate::error::Result;
use crate::format::document::Document;
use crate::format::document::markdown::{self, label, one_line, prose};
use crate::model::records::{SYNTAUR, append, required};
use crate::sys::time;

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

    /// Returns the title without its `Decision 3: ` or `Handoff 3: `.
    pub fn subject(&self) -> &str {
        let numbered = self.title.split_once(": ").filter(|(start, _)| number_in(start).is_some());
        numbered.map_or(&self.title, |(_, subject)| subject)
    }
}

/// Returns the number in `Handoff 3` or `Decision 3: ...`.
fn number_in(title: &str) -> Option<usize> {
    let (kind, rest) = title.split_once(' ')?;
    let digits = rest.trim_start_matches([' ', '#']).split(|c: char| !c.is_ascii_digit()).next()?;
    let is_ours = ["Handoff", "Decision"].iter().any(|word| kind.eq_ignore_ascii_case(word));
    digits.parse::<u32>().ok().filter(|_| is_ours).map(|number| number as usize)
}

/// Splits a log into its entries. After an entry in one of the protocol's shapes, any other `##`
/// heading is part of its text.
pub fn entries(body: &str) -> Vec<Entry> {
    let is_shaped = |section: &markdown::Section| {
        let first = body[section.content.clone()].trim_start().lines().next().unwrap_or_default();
        let labels = ["Recorded", "From", "Date", "Status"];
        number_in(section.title).is_some()
            || labels.iter().any(|label| markdown::labelled(first, label).is_some())
    };
    let mut found: Vec<(bool, markdown::Section)> = Vec::new();
    for section in markdown::sections(body, 2) {
        let shaped = is_shaped(&section);
        let follows_rule = body[..section.start].trim_end().ends_with("\n---");
        match found.last_mut() {
            Some((true, open)) if !shaped && !follows_rule => {
                open.content.end = section.content.end;
            }
            _ => found.push((shaped, section)),
        }
    }
    let entry = |(_, section): (bool, markdown::Section)| {
        // A rule at the end introduces the next entry.
        let text = body[section.content].trim().replace("\r\n", "\n");
        let text = text.strip_suffix("\n---").unwrap_or(&text).trim_end().to_owned();
        Entry { title: section.title.to_owned(), text }
    };
    found.into_iter().map(entry).collect()
}

/// Finds the last entry that someone wrote for whoever comes next. A record of checks does not
/// count.
pub fn last_handoff(entries: &[Entry]) -> Option<&Entry> {
    entries.iter().rfind(|entry| entry.field("From") != Some(SYNTAUR))
}

/// The code that checks ran on.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tested {
    pub commit: String,
    pub has_uncommitted: bool,
}

impl std::fmt::Display for Tested {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let more = if self.has_uncommitted { ", with uncommitted changes" } else { "" };
        write!(out, "They ran on commit `{}`{more}.", self.commit)
    }
}

/// Gives the results of the latest `before-complete` checks, a line each.
pub fn last_checks(entries: &[Entry]) -> Option<String> {
    Some(markdown::section_text(&last_entry_of_checks(entries)?.text, 3, "Summary"))
}

/// Gives the code that the latest checks ran on, if that was recorded.
pub fn last_tested(entries: &[Entry]) -> Option<Tested> {
    let state = markdown::section_text(&last_entry_of_checks(entries)?.text, 3, "Current State");
    let commit = state.split('`').nth(1)?.to_owned();
    Some(Tested { commit, has_uncommitted: state.contains("uncommitted") })
}

fn last_entry_of_checks(entries: &[Entry]) -> Option<&Entry> {
    entries.iter().rfind(|entry| entry.field("From") == Some(SYNTAUR))
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Handoff<'a> {
    pub to: &'a str,
    pub reason: Option<&'a str>,
    pub summary: &'a str,
    pub state: Option<&'a str>,
    pub next: Option<&'a str>,
    pub context: Option<&'a str>,
}

/// Adds the entry to the handoff log, and returns its number.
pub fn add_handoff(log: &mut Document, from: &str, handoff: &Handoff) -> Result<usize> {
    let (from, to) = (one_line(from), one_line(handoff.to));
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
    HANDOFFS.append(log, &time::now().to_string(), &text)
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

/// Adds the entry to the decision record, and returns its number.
pub fn add_decision(log: &mut Document, by: &str, decision: &Decision) -> Result<usize> {
    let title = one_line(required(decision.title, "title")?);
    let mut text = format!("**Date:** {}\n{}", time::now(), label("Status", decision.status));
    for (name, part) in [
        ("Context", decision.context),
        ("Decision", Some(required(decision.decision, "decision")?)),
        ("Consequences", decision.consequences),
    ] {
        text.extend(part.map(|part| format!("\n{}", label(name, part))));
    }
    DECISION_RECORD.append(log, &title, &format!("{text}\n**By:** {}", one_line(by)))
}

/// How one of the two logs words its parts.
pub(crate) struct Log {
    noun: &'static str,
    counter: &'static str,
    empty_marker: &'static str,
}

pub(crate) const HANDOFFS: Log =
    Log { noun: "Handoff", counter: "handoffCount", empty_marker: "No handoffs recorded yet." };
pub(crate) const DECISION_RECORD: Log =
    Log { noun: "Decision", counter: "decisionCount", empty_marker: "No decisions recorded yet." };

impl Log {
    /// Adds an entry, and returns its number. The entries are counted afresh, since a counter that
    /// is kept by hand may be wrong.
    pub(crate) fn append(&self, log: &mut Document, subject: &str, text: &str) -> Result<usize> {
        let all = entries(log.body());
        let number =
            all.iter().filter_map(|entry| number_in(&entry.title)).fold(all.len(), usize::max) + 1;
        let entry = format!("## {} {number}: {subject}\n\n{text}", self.noun);
        append(log, 0..log.body().len(), if number == 1 { self.empty_marker } else { "" }, &entry)?;
        log.set(self.counter, &(all.len() + 1).to_string())?;
        Ok(number)
    }
}
