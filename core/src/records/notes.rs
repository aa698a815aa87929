//! A mission's resources and memories, which all its agents share.

use std::path::PathBuf;

use serde::Serialize;

use crate::assignment::first_heading;
use crate::create::{require_absent, title_in};
use crate::document::{Document, markdown, value};
use crate::error::Result;
use crate::layout::{MEMORIES, MissionDir, RESOURCES};
use crate::store::Store;
use crate::time::{self, Timestamp};
use crate::{files, names};

pub const CATEGORIES: [&str; 5] = ["documentation", "api", "service", "config", "other"];
pub const SCOPES: [&str; 3] = ["assignment", "mission", "global"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    Resource,
    Memory,
}

impl NoteKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Resource => "resource",
            Self::Memory => "memory",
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

/// In slug order. One whose frontmatter cannot be read is still listed, by its slug.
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
    let found = store.or_warn(files::notes_in(&mission.file(kind.folder()))).unwrap_or_default();
    let bare = found.into_iter().map(|(slug, path)| Note {
        name: slug.clone(),
        slug,
        path,
        ..Note::default()
    });
    bare.map(|bare| store.or_warn(read(&bare)).unwrap_or(bare)).collect()
}

#[derive(Clone, Copy, Debug)]
pub struct NewNote<'a> {
    pub name: &'a str,
    pub slug: Option<&'a str>,
    pub text: &'a str,
    pub source: &'a str,
    pub source_assignment: Option<&'a str>,
    pub related: &'a [String],
    pub details: Details<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Details<'a> {
    Resource { category: &'a str, url: Option<&'a str> },
    Memory { scope: &'a str, tags: &'a [String] },
}

pub fn create(store: &Store, mission: &MissionDir, new: &NewNote) -> Result<PathBuf> {
    let now = time::now();
    let links = format!(
        "sourceAssignment: {}\nrelatedAssignments:{}\n",
        value::optional(new.source_assignment),
        value::list(new.related)
    );
    let times = format!("created: \"{now}\"\nupdated: \"{now}\"\n");
    let (kind, keys) = match new.details {
        Details::Resource { category, url } => {
            let (category, url) = (value::scalar(category), value::optional(url));
            (NoteKind::Resource, format!("category: {category}\nsourceUrl: {url}\n{links}{times}"))
        }
        Details::Memory { scope, tags } => {
            let (scope, tags) = (value::scalar(scope), value::list(tags));
            (NoteKind::Memory, format!("{links}scope: {scope}\n{times}tags:{tags}\n"))
        }
    };
    let (name, source) = (value::scalar(new.name), value::scalar(new.source));
    let body = format!("# {}\n\n{}", markdown::one_line(new.name), new.text.trim());
    let text = format!(
        "---\ntype: {}\nname: {name}\nsource: {source}\n{keys}---\n\n{}\n",
        kind.name(),
        body.trim_end()
    );
    let folder = mission.file(kind.folder());
    let path_of = |slug: &str| folder.join(format!("{slug}.md"));
    store.change(mission, || {
        let slug = names::free_slug(new.name, new.slug, |slug| title_in(&path_of(slug), "name"))?;
        let path = path_of(&slug);
        require_absent(&path, kind.name(), &slug)?;
        files::create_dirs(&folder)?;
        store.write(&path, &text).map(|()| path)
    })
}
