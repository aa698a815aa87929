//! A mission's resources and memories, which all its agents share.

use std::path::PathBuf;

use serde::Serialize;

use crate::error::Thing;
use crate::format::document::Document;
use crate::model::assignment::first_heading;
use crate::model::layout::{MEMORIES, MissionDir, RESOURCES};
use crate::store::{Store, notes_in};
use crate::sys::time::Timestamp;

pub const CATEGORIES: [&str; 5] = ["documentation", "api", "service", "config", "other"];
pub const SCOPES: [&str; 3] = ["assignment", "mission", "global"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    Resource,
    Memory,
}

impl NoteKind {
    pub fn thing(self) -> Thing {
        match self {
            Self::Resource => Thing::Resource,
            Self::Memory => Thing::Memory,
        }
    }

    pub fn folder(self) -> &'static str {
        match self {
            Self::Resource => RESOURCES,
            Self::Memory => MEMORIES,
        }
    }
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub slug: String,
    pub name: String,
    pub path: PathBuf,
    pub source: Option<String>,
    pub source_assignment: Option<String>,
    pub related_assignments: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    pub updated: Option<Timestamp>,
}

/// Lists the notes in slug order. One whose frontmatter cannot be read is still listed, by its
/// slug.
pub fn list(store: &Store, mission: &MissionDir, kind: NoteKind) -> Vec<Note> {
    let read = |bare: &Note| {
        let document = Document::read(&bare.path)?;
        let front = document.frontmatter()?;
        Ok(Note {
            slug: bare.slug.clone(),
            name: front.text("name")?.unwrap_or_else(|| first_heading(&document, &bare.slug)),
            path: bare.path.clone(),
            source: front.text("source")?,
            source_assignment: front.text("sourceAssignment")?,
            related_assignments: front.list("relatedAssignments")?,
            category: front.text("category")?,
            scope: front.text("scope")?,
            updated: front.timestamp("updated")?,
        })
    };
    let found = store.or_warn(notes_in(&mission.file(kind.folder()))).unwrap_or_default();
    let bare = found.into_iter().map(|(slug, path)| Note {
        name: slug.clone(),
        slug,
        path,
        ..Note::default()
    });
    bare.map(|bare| store.or_warn(read(&bare)).unwrap_or(bare)).collect()
}
