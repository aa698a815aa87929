//! Missions: their rollups, their assignments and the notes that their agents share.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use syntaur_core::format::document::Document;
use syntaur_core::model::layout::MISSION;
use syntaur_core::model::mission::Mission;
use syntaur_core::model::status::Status;
use syntaur_core::ops::fields;
use syntaur_core::store::notes::{self, NoteKind};
use ts_rs::TS;

use super::cards::{Card, CardBuilder};
use super::common::{Time, given};
use super::documents::{self, Rendered};
use super::problems::Problem;
use super::prose;
use super::review::{ReviewComment, open_comments};
use crate::call::{Call, Outcome, Reply, ok};
use crate::failure::Failure;
use crate::index::{Entry, Facts, Snapshot};
use crate::markdown;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MissionSummary {
    pub slug: String,
    title: String,
    pub status: String,
    archived: bool,
    archived_at: Option<Time>,
    archived_reason: Option<String>,
    created: Option<Time>,
    pub updated: Option<Time>,
    tags: Vec<String>,
    /// `total`, and each state that has any.
    pub progress: BTreeMap<String, usize>,
    needs_attention: NeedsAttention,
    ready: usize,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct NeedsAttention {
    blocked_count: usize,
    failed_count: usize,
    unanswered_questions: usize,
}

impl MissionSummary {
    /// `file` is mission.md, for the fields that only the dashboard shows.
    pub fn new(mission: &Mission, file: Option<&Document>, facts: &[Facts]) -> Self {
        let front = file.and_then(|file| file.frontmatter().ok());
        let text = |key| front.as_ref()?.text(key).ok()?;
        let time = |key| front.as_ref()?.timestamp(key).ok()?.map(Time);
        let progress = mission.progress();
        let used = progress.counts.iter().filter(|(_, count)| *count > 0);
        let used = used.map(|(status, count)| (status.id().to_owned(), *count));
        Self {
            slug: mission.dir.slug.clone(),
            title: mission.head.title.clone(),
            status: mission.status().to_owned(),
            archived: mission.head.is_archived(),
            archived_at: time("archivedAt"),
            archived_reason: text("archivedReason"),
            created: time("created"),
            updated: mission.updated().map(Time),
            tags: front.as_ref().and_then(|front| front.list("tags").ok()).unwrap_or_default(),
            progress: used.chain([("total".to_owned(), progress.total)]).collect(),
            needs_attention: NeedsAttention {
                blocked_count: progress.count(&Status::Blocked),
                failed_count: progress.count(&Status::Failed),
                unanswered_questions: mission.unanswered(),
            },
            ready: facts.iter().filter(|facts| facts.is_ready).count(),
        }
    }
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MissionDetail<'a> {
    #[serde(flatten)]
    summary: &'a MissionSummary,
    html: String,
    /// The comments on its branch that have not been sent back.
    comments: Vec<ReviewComment>,
    assignments: Vec<Card<'a>>,
    resources: Vec<Note>,
    memories: Vec<Note>,
    problems: Vec<Problem>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Note {
    name: String,
    slug: String,
    category: Option<String>,
    scope: Option<String>,
    source: Option<String>,
    source_assignment: Option<String>,
    related_assignments: Vec<String>,
    updated: Option<Time>,
}

impl From<notes::Note> for Note {
    fn from(note: notes::Note) -> Self {
        Self {
            name: note.name,
            slug: note.slug,
            category: note.category,
            scope: note.scope,
            source: note.source,
            source_assignment: note.source_assignment,
            related_assignments: note.related_assignments,
            updated: note.updated.map(Time),
        }
    }
}

pub fn list(call: &Call) -> Reply {
    let snapshot = call.snapshot()?;
    let mut all: Vec<_> = snapshot.entries().map(|entry| &entry.summary).collect();
    all.sort_by_key(|mission| Reverse(mission.updated));
    ok(&all)
}

pub fn show(call: &Call) -> Reply {
    ok(&detail(call)?)
}

/// Takes a snapshot of the index, with the request's mission as it is on disk now.
pub fn fresh_snapshot(call: &Call) -> Outcome<Snapshot> {
    call.mission()?;
    call.note_change();
    call.snapshot()
}

pub fn entry_in<'a>(snapshot: &'a Snapshot, call: &Call) -> Outcome<&'a Entry> {
    let found = snapshot.get(call.param("mission").unwrap_or_default());
    found.ok_or_else(|| Failure::missing("the mission was removed"))
}

pub fn detail(call: &Call) -> Outcome<Value> {
    let snapshot = fresh_snapshot(call)?;
    let entry = entry_in(&snapshot, call)?;
    let dir = &entry.mission.dir;
    let file = Document::read(&dir.file(MISSION)).ok();
    let body = file.as_ref().map_or("", Document::body);
    let notes = |kind| notes::list(&call.store, dir, kind).into_iter().map(Note::from).collect();
    let (resources, memories) = (notes(NoteKind::Resource), notes(NoteKind::Memory));
    let mut listed: Vec<_> = entry.listed().collect();
    listed.sort_by_key(|listed| Reverse(listed.work.updated));
    let mut builder = CardBuilder::new(&call.store.config);
    Ok(json!(MissionDetail {
        summary: &entry.summary,
        html: markdown::render(&prose::of_mission(body)),
        comments: open_comments(body),
        assignments: listed.into_iter().map(|listed| builder.card(listed)).collect(),
        resources,
        memories,
        problems: [entry.problems.clone(), Problem::take_from(&call.store)].concat(),
    }))
}

/// Renders the text of a resource or a memory.
pub fn note(call: &Call) -> Reply {
    let file = Document::read(&documents::target(call)?.path())?;
    let url = file.frontmatter().and_then(|front| front.text("sourceUrl")).ok().flatten();
    let source = url.map(|url| markdown::render(&format!("Source: <{url}>"))).unwrap_or_default();
    ok(&Rendered { html: markdown::render_body(file.body()) + &source })
}

pub fn archive(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        archived: bool,
        reason: Option<String>,
    }
    let Body { archived, reason } = call.body()?;
    fields::set_archived(&call.store, &call.mission()?, archived, given(reason.as_ref()))?;
    ok(&json!({"mission": detail(call)?}))
}
