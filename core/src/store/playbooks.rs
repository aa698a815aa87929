//! Playbooks: the user's standing rules, which agents read before they work.

use std::path::PathBuf;

use serde::Serialize;

use crate::error::Result;
use crate::format::document::Document;
use crate::model::assignment::first_heading;
use crate::model::layout::MANIFEST;
use crate::store::{Store, notes_in};
use crate::sys::files::Lock;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Playbook {
    pub slug: String,
    pub name: String,
    pub description: Option<String>,
    pub when_to_use: Option<String>,
    pub tags: Vec<String>,
    pub path: PathBuf,
}

pub fn dir(store: &Store) -> PathBuf {
    store.root().join("playbooks")
}

/// Lists every playbook that can be read, sorted by name.
pub fn list(store: &Store) -> Result<Vec<Playbook>> {
    let read = |(slug, path): (String, PathBuf)| {
        let document = Document::read(&path)?;
        let front = document.frontmatter()?;
        Ok(Playbook {
            name: front.text("name")?.unwrap_or_else(|| first_heading(&document, &slug)),
            description: front.text("description")?,
            when_to_use: front.text("when_to_use")?,
            tags: front.list("tags")?,
            slug,
            path,
        })
    };
    let notes = notes_in(&dir(store))?.into_iter().filter(|(_, path)| !path.ends_with(MANIFEST));
    let mut playbooks: Vec<_> = notes.filter_map(|note| store.or_warn(read(note))).collect();
    playbooks.sort_by_cached_key(|playbook| playbook.name.to_lowercase());
    Ok(playbooks)
}

pub(crate) fn lock(store: &Store) -> Result<Lock> {
    Lock::acquire(&dir(store), store.lock_wait)
}
