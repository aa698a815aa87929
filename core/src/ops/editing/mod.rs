//! Replacing a whole document, as an editor does. A save is refused if the file changed after it
//! was read, and it cannot do what only the lifecycle may.

mod mending;
mod rules;

use std::path::PathBuf;

use crate::error::{Error, Result, Thing};
use crate::format::document::Document;
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::layout::{ASSIGNMENT, AssignmentDir, MISSION, MissionDir};
use crate::model::{layout, templates};
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::store::derived::Shows;
use crate::store::notes::NoteKind;
use crate::store::{Store, notes_in, playbooks};
use crate::sys::{files, time};

/// A document that can be replaced whole.
#[derive(Clone, Debug)]
pub enum Target {
    Mission(MissionDir),
    Assignment(AssignmentDir),
    /// One of the files beside assignment.md, by its name.
    Record(AssignmentDir, &'static str),
    /// One of a mission's resources or memories.
    Note {
        mission: MissionDir,
        slug: String,
        path: PathBuf,
    },
    Playbook {
        slug: String,
        path: PathBuf,
    },
}

/// A document's text, and a version that changes whenever the text does.
#[derive(Clone, Debug)]
pub struct Revision {
    pub text: String,
    pub version: String,
}

#[derive(Debug)]
pub enum Outcome {
    Saved(Revision),
    /// Nothing was written, because the file now holds this.
    Conflict(Revision),
}

impl Revision {
    fn of(text: String) -> Self {
        Self { version: names::fingerprint(text.as_bytes()), text }
    }
}

impl Target {
    /// Finds a playbook, even one whose frontmatter needs mending.
    pub fn playbook(store: &Store, slug: &str) -> Result<Self> {
        let mut all = notes_in(&playbooks::dir(store))?;
        all.retain(|(_, path)| !path.ends_with(layout::MANIFEST));
        let found = all.iter().find(|(name, _)| name == slug).cloned();
        found.map(|(slug, path)| Self::Playbook { slug, path }).ok_or_else(|| Error::NotFound {
            kind: Thing::Playbook,
            name: slug.to_owned(),
            place: String::new(),
            similar: names::similar(slug, all.iter().map(|(name, _)| name.as_str())),
        })
    }

    /// Finds a resource or a memory, even one whose frontmatter needs mending.
    pub fn note(mission: MissionDir, kind: NoteKind, slug: &str) -> Result<Self> {
        let all = notes_in(&mission.file(kind.folder()))?;
        let found = all.into_iter().find(|(name, _)| name == slug);
        found.map(|(slug, path)| Self::Note { mission, slug, path }).ok_or_else(|| {
            Error::NotFound {
                kind: kind.thing(),
                name: slug.to_owned(),
                place: String::new(),
                similar: Vec::new(),
            }
        })
    }

    pub fn path(&self) -> PathBuf {
        match self {
            Self::Mission(dir) => dir.file(MISSION),
            Self::Assignment(dir) => dir.file(ASSIGNMENT),
            Self::Record(dir, name) => dir.file(name),
            Self::Note { path, .. } | Self::Playbook { path, .. } => path.clone(),
        }
    }

    /// A record that is missing reads as a blank one, with the version of an empty file.
    pub fn read(&self) -> Result<Revision> {
        let found = files::read_bytes(&self.path());
        match self {
            Self::Record(dir, name) if found.as_ref().is_err_and(Error::is_not_found) => {
                let text = templates::blank_record(name, dir, &Assignment::read(dir)?.title);
                Ok(Revision { text, ..Revision::of(String::new()) })
            }
            _ => found.map(|bytes| Revision {
                version: names::fingerprint(&bytes),
                text: mending::decoded(&bytes),
            }),
        }
    }

    /// Saves `text` with a new `updated`, unless the file is no longer at `version`.
    pub fn save(&self, store: &Store, text: &str, version: &str) -> Result<Outcome> {
        authority::require(store, &[Effect::Administer("replaces a whole file of the store")])?;
        self.change(store, || {
            let (path, current) = (self.path(), self.read()?);
            // Browsers turn every line ending into LF.
            let text = text.replace("\r\n", "\n").replace('\n', files::newline_of(&current.text));
            let mut new = Document::parse(&path, text)?;
            if path.exists() && version != current.version {
                return Ok(Outcome::Conflict(current));
            }
            let old = Document::parse(&path, current.text.clone()).ok();
            rules::check(store, self, old.as_ref(), &new)?;
            if names::fingerprint(new.text().as_bytes()) != current.version {
                rules::follow_heading(self, old.as_ref(), &mut new)?;
                new.set_time("updated", time::now())?;
                store.state.keep_replaced(&path)?;
                store.write(&path, new.text())?;
            }
            Ok(Outcome::Saved(Revision::of(new.text().to_owned())))
        })
    }

    /// Runs `change` under the right lock, then brings the derived files up to date.
    fn change<T>(&self, store: &Store, change: impl FnOnce() -> Result<T>) -> Result<T> {
        match self {
            Self::Mission(mission) => store.change(mission, change),
            Self::Note { mission, .. } => {
                store.change_showing(mission, || Ok((change()?, Shows::InNotes)))
            }
            Self::Assignment(dir) => store.change_work(dir, change),
            Self::Record(dir, _) => {
                store.change_showing(&dir.mission, || Ok((change()?, Shows::of_file(&self.path()))))
            }
            Self::Playbook { .. } => super::playbooks::change(store, change),
        }
    }
}
