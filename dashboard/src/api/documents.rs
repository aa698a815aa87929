//! Opening, previewing and saving a whole document.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;
use syntaur_core::format::document::Document;
use syntaur_core::model::layout::{DECISIONS, HANDOFF, PLAN, SCRATCHPAD};
use syntaur_core::ops::editing::{self, Revision, Target};
use syntaur_core::store::notes::NoteKind;
use ts_rs::TS;

use crate::call::{Call, Outcome, Reply, ok};
use crate::failure::Failure;
use crate::markdown;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Editable<'a> {
    document_type: &'a str,
    title: String,
    content: String,
    /// To send back with a save, which is refused if the file no longer has it.
    version: String,
    mission_slug: Option<&'a str>,
    assignment_slug: Option<&'a str>,
    slug: Option<&'a str>,
    /// What is wrong with the file as it is.
    fault: Option<Failure>,
}

#[derive(Serialize, TS)]
pub struct Rendered {
    pub html: String,
}

#[derive(Deserialize)]
struct Draft {
    content: String,
    version: String,
}

/// Returns the file that the path's `{record}` names, if it is one of `allowed`.
pub fn record_name(call: &Call, allowed: &[&'static str]) -> Outcome<&'static str> {
    let wanted = format!("{}.md", call.param("record").unwrap_or_default());
    allowed
        .iter()
        .copied()
        .find(|name| *name == wanted)
        .ok_or_else(|| Failure::missing(format!("there is no such endpoint for {wanted}")))
}

pub fn target(call: &Call) -> Outcome<Target> {
    Ok(if let Some(slug) = call.param("playbook") {
        Target::playbook(&call.store, slug)?
    } else if let Some(slug) = call.param("note") {
        let mut kinds = [NoteKind::Resource, NoteKind::Memory].into_iter();
        let kind = kinds.find(|kind| call.param("kind") == Some(kind.folder()));
        let kind = kind.ok_or_else(|| Failure::missing("there is no such kind of note"))?;
        Target::note(call.mission()?, kind, slug)?
    } else if call.param("record").is_some() {
        let name = record_name(call, &[PLAN, SCRATCHPAD, HANDOFF, DECISIONS])?;
        Target::Record(call.assignment()?, name)
    } else if call.param("assignment").is_some() {
        Target::Assignment(call.assignment()?)
    } else {
        Target::Mission(call.mission()?)
    })
}

pub fn open(call: &Call) -> Reply {
    let target = target(call)?;
    let Revision { text, version } = target.read()?;
    let (document_type, slug) = match &target {
        Target::Mission(dir) => ("mission", &dir.slug),
        Target::Assignment(dir) => ("assignment", &dir.slug),
        Target::Record(dir, name) => (name.trim_end_matches(".md"), &dir.slug),
        Target::Note { slug, .. } => ("note", slug),
        Target::Playbook { slug, .. } => ("playbook", slug),
    };
    ok(&Editable {
        document_type,
        title: format!("Edit {document_type}: {slug}"),
        content: text,
        version,
        mission_slug: call.param("mission"),
        assignment_slug: call.param("assignment"),
        slug: call.param("playbook").or(call.param("note")),
        fault: target.fault(&call.store).map(Failure::from),
    })
}

pub fn save(call: &Call) -> Reply {
    let target = target(call)?;
    let Draft { content, version } = call.body()?;
    if content.trim().is_empty() {
        return Err(Failure::bad_request("`content` is empty"));
    }
    let outcome = target.save(&call.store, &content, &version);
    let Revision { text, version } = match outcome? {
        editing::Outcome::Saved(saved) => saved,
        editing::Outcome::Conflict(current) => return Err(Failure::stale(current)),
    };
    ok(&json!({"content": text, "version": version}))
}

pub fn preview(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        content: String,
    }
    let Body { content } = call.body()?;
    let document = Document::parse(Path::new("the text"), content.clone());
    ok(&Rendered { html: markdown::render(document.as_ref().map_or(&content, Document::body)) })
}
