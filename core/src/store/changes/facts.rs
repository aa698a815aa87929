//! An assignment's files as sets of facts, which can be compared and put back one by one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::format::document::Document;
use crate::format::document::markdown::flattened;
use crate::model::layout::{ASSIGNMENT, AssignmentDir, DECISIONS, HANDOFF, PLAN};
use crate::model::records::{comments, criteria, logs, plan, progress, questions};
use crate::store::changes::Change;

const TEXT_FIELDS: [&str; 5] = ["status", "assignee", "blockedReason", "title", "priority"];
const LIST_FIELDS: [&str; 2] = ["dependsOn", "tags"];
const WORKSPACE_FIELDS: [&str; 4] = ["repository", "worktreePath", "branch", "parentBranch"];
/// Joins an answer to the name of the agent that wrote it down.
const RELAYED_BY: &str = "\nRelayed by ";
const QUOTED_CHARS: usize = 60;

/// The kinds of fact are declared in the order in which they are put back, so a question precedes
/// its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Field,
    Criterion,
    Tick,
    Question,
    Answer,
    Note,
    Comment,
    Handoff,
    Decision,
    Plan,
}

impl Kind {
    pub(super) fn file(self) -> &'static str {
        match self {
            Self::Handoff => HANDOFF,
            Self::Decision => DECISIONS,
            Self::Plan => PLAN,
            _ => ASSIGNMENT,
        }
    }

    /// Says whether the fact is text that is added, and not a value that changes.
    pub(super) fn is_entry(self) -> bool {
        !matches!(self, Self::Field | Self::Tick)
    }
}

/// What a fact is about. The key is a field's name, or the text of an entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Subject {
    pub kind: Kind,
    pub key: String,
}

impl Subject {
    pub fn describe(&self, value: Option<&str>) -> String {
        let quoted = |text: &str| {
            let line = flattened(text);
            let start: String = line.chars().take(QUOTED_CHARS).collect();
            format!("\"{start}{}\"", if start.len() < line.len() { "…" } else { "" })
        };
        let (key, value) = (&self.key, value.unwrap_or("null"));
        match self.kind {
            Kind::Field => format!("`{key}: {}`", flattened(value)),
            Kind::Criterion => format!("the criterion {}", quoted(key)),
            Kind::Tick => format!("the tick of {}", quoted(key)),
            Kind::Question => format!("the question {}", quoted(key)),
            Kind::Answer => format!("the answer {}", quoted(value)),
            Kind::Note => format!("the progress note {}", quoted(value)),
            Kind::Comment => format!("the comment {}", quoted(value)),
            Kind::Handoff => format!("the entry {} of the handoff log", quoted(value)),
            Kind::Decision => format!("the entry {} of the decision record", quoted(value)),
            Kind::Plan => "the plan".to_owned(),
        }
    }
}

pub struct Facts {
    values: BTreeMap<Subject, String>,
    /// The whole body of plan.md, earlier plans included.
    plans: String,
}

impl Facts {
    pub fn of(document: &Document) -> Self {
        let mut facts = Self { values: BTreeMap::new(), plans: String::new() };
        let (path, body) = (document.path(), document.body());
        if path.ends_with(ASSIGNMENT) {
            facts.add_fields(document);
            facts.add_records(body);
        } else if path.ends_with(PLAN) {
            facts.add(Kind::Plan, "", plan::split(body).0.trim().replace("\r\n", "\n"));
            facts.plans = body.replace("\r\n", "\n");
        }
        for kind in
            [Kind::Handoff, Kind::Decision].into_iter().filter(|it| path.ends_with(it.file()))
        {
            for entry in logs::entries(body) {
                facts.add(
                    kind,
                    &format!("{}\n{}", entry.subject(), entry.text),
                    entry.subject().into(),
                );
            }
        }
        facts
    }

    fn add(&mut self, kind: Kind, key: &str, value: String) {
        self.values.insert(Subject { kind, key: key.to_owned() }, value);
    }

    fn add_fields(&mut self, document: &Document) {
        let Ok(front) = document.frontmatter() else { return };
        let workspace = front.value("workspace").ok();
        let texts = TEXT_FIELDS.map(|key| (key, front.text(key).ok().flatten()));
        let lists = LIST_FIELDS.map(|key| (key, front.list(key).ok().map(|it| it.join("\n"))));
        let nested = |key| Some(workspace.as_ref()?.get(key).as_text()?.to_owned());
        for (key, value) in
            texts.into_iter().chain(lists).chain(WORKSPACE_FIELDS.map(|key| (key, nested(key))))
        {
            if let Some(value) = value {
                self.add(Kind::Field, key, value);
            }
        }
    }

    fn add_records(&mut self, body: &str) {
        for criterion in criteria::list(body) {
            self.add(Kind::Criterion, &criterion.text, String::new());
            if criterion.done {
                self.add(Kind::Tick, &criterion.text, String::new());
            }
        }
        for asked in questions::list(body) {
            self.add(Kind::Question, &asked.question, String::new());
            if let Some(answer) = asked.answer {
                let relay = asked.relayed_by.map(|name| format!("{RELAYED_BY}{name}"));
                self.add(Kind::Answer, &asked.question, answer + &relay.unwrap_or_default());
            }
        }
        for comment in comments::list(body) {
            self.add(Kind::Comment, &comment.written(), comment.text);
        }
        for note in progress::list(body) {
            self.add(Kind::Note, &format!("{}\n{}", note.at, note.signed_text()), note.text);
        }
    }

    pub fn get(&self, subject: &Subject) -> Option<&str> {
        self.values.get(subject).map(String::as_str)
    }

    /// Says whether things are as they were before `change`. A plan that `is_stale` may have been
    /// edited as well, so there it is enough that the new text is nowhere in the file.
    pub fn lacks(&self, change: &Change, is_stale: bool) -> bool {
        match (change.subject.kind, &change.new) {
            (Kind::Plan, Some(text)) if is_stale => !self.plans.contains(text),
            _ => self.get(&change.subject) == change.old.as_deref(),
        }
    }

    /// Lists each subject on which `newer` differs, with its old and its new value.
    pub fn differences(mut self, newer: Self) -> Vec<(Subject, Option<String>, Option<String>)> {
        let mut found = Vec::new();
        for (subject, new) in newer.values {
            let old = self.values.remove(&subject);
            if old.as_ref() != Some(&new) {
                found.push((subject, old, Some(new)));
            }
        }
        found.extend(self.values.into_iter().map(|(subject, old)| (subject, Some(old), None)));
        found
    }
}

/// Makes a change again. Whatever it belongs to may have been deleted, and is then left so.
pub fn put_back(document: &mut Document, dir: &AssignmentDir, change: &Change) -> Result<()> {
    let (key, value) = (change.subject.key.as_str(), change.new.as_deref());
    let (heading, text) = key.split_once('\n').unwrap_or((key, ""));
    match change.subject.kind {
        Kind::Field if WORKSPACE_FIELDS.contains(&key) => {
            document.set_nested("workspace", key, value)
        }
        Kind::Field if LIST_FIELDS.contains(&key) => {
            let items: Vec<_> = value.unwrap_or_default().lines().map(str::to_owned).collect();
            document.set_list(key, &items)
        }
        Kind::Field => document.set_text(key, value),
        Kind::Criterion => criteria::add(document, key),
        Kind::Tick => match criteria::list(document.body()).iter().find(|it| it.text == key) {
            Some(found) => {
                criteria::set_done(document, &found.number.to_string(), value.is_some()).map(drop)
            }
            None => Ok(()),
        },
        Kind::Question => questions::ask_at(document, key, change.updated_to).map(drop),
        Kind::Answer => {
            let asked = questions::list(document.body());
            match asked.iter().find(|it| it.question == key && it.answer.is_none()).zip(value) {
                Some((open, answer)) => {
                    let relayed =
                        answer.rsplit_once(RELAYED_BY).map(|(text, name)| (text, Some(name)));
                    let (answer, relayed_by) = relayed.unwrap_or((answer, None));
                    questions::answer(document, Some(open.number), answer, relayed_by).map(drop)
                }
                None => Ok(()),
            }
        }
        Kind::Comment => comments::append_written(document, key),
        Kind::Note => progress::insert(document, heading, text),
        Kind::Handoff => logs::HANDOFFS.append(document, heading, text).map(drop),
        Kind::Decision => logs::DECISION_RECORD.append(document, heading, text).map(drop),
        Kind::Plan => plan::replace(document, dir, value.unwrap_or_default()).map(drop),
    }
}
