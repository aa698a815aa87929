//! Creating a mission, an assignment or a playbook from the whole text of its file.

use std::path::{Path, PathBuf};

use super::{Target, rules};
use crate::assignment::Assignment;
use crate::create::{self, NewAssignment, NewMission};
use crate::document::Document;
use crate::error::{Error, Result};
use crate::layout::{ASSIGNMENT, AssignmentDir, MISSION, MissionDir};
use crate::playbooks::{self, NewPlaybook};
use crate::status::Status;
use crate::store::Store;
use crate::{names, time};

pub fn mission_template() -> String {
    let template = include_str!("../../templates/mission.md").replace("{workspace}", "");
    fill(&template, "my-new-mission", "My New Mission")
}

pub fn assignment_template() -> String {
    let template = include_str!("../../templates/assignment.md")
        .replace("{priority}", "medium")
        .replace("{depends_on}", " []")
        .replace("{criteria}", "- [ ] <!-- a result that someone else can check -->");
    fill(&template, "my-new-assignment", "My New Assignment")
}

pub fn playbook_template() -> String {
    let template = include_str!("../../templates/playbook.md")
        .replace("{description}", "\"\"")
        .replace("{when_to_use}", "null");
    fill(&template, "my-new-playbook", "My New Playbook")
}

fn fill(template: &str, slug: &str, title: &str) -> String {
    let (id, now) = (uuid::Uuid::new_v4().to_string(), time::now().to_string());
    let (quoted, prose) = (format!("\"{title}\""), "<!-- Write it here. -->");
    let values: [(&[&str], &str); 6] = [
        (&["{id}"], &id),
        (&["{now}"], &now),
        (&["{slug}"], slug),
        (&["{title}", "{name}"], &quoted),
        (&["{heading}"], title),
        (&["{overview}", "{objective}", "{rules}"], prose),
    ];
    let pairs =
        values.iter().flat_map(|(names, value)| names.iter().map(move |name| (name, value)));
    pairs.fold(template.to_owned(), |text, (name, value)| text.replace(name, value))
}

struct Draft {
    document: Document,
    title: String,
    slug: String,
}

impl Draft {
    fn parse(file: &str, text: &str, title_key: &str) -> Result<Self> {
        let document = Document::parse(Path::new(file), text.to_owned())?;
        let front = document.required_frontmatter()?;
        rules::check_common(&front)?;
        front.timestamp("updated")?;
        let title = front.text(title_key)?.ok_or_else(|| front.invalid(title_key, "is missing"))?;
        let slug = names::slug_for(&title, front.text("slug")?.as_deref())?;
        Ok(Self { document, title, slug })
    }

    /// Puts the text in place of the scaffold's.
    fn write(&self, store: &Store, target: &Target) -> Result<()> {
        target.change(store, || store.write(&target.path(), self.document.text()))
    }
}

pub fn mission(store: &Store, text: &str) -> Result<MissionDir> {
    store.refuse_secrets(text, "")?;
    let draft = Draft::parse(MISSION, text, "title")?;
    let new = NewMission { title: &draft.title, slug: Some(&draft.slug), ..NewMission::default() };
    let dir = create::mission(store, &new)?;
    draft.write(store, &Target::Mission(dir.clone()))?;
    Ok(dir)
}

pub fn assignment(store: &Store, mission: &MissionDir, text: &str) -> Result<AssignmentDir> {
    store.refuse_secrets(text, "")?;
    let draft = Draft::parse(ASSIGNMENT, text, "title")?;
    let work = Assignment::parse(mission.assignment(&draft.slug), &draft.document)?;
    if work.status != Status::Pending {
        return Err(Error::refused(
            format!("a new assignment is pending, not {}", work.status),
            "create it with `status: pending`, then move it with a lifecycle command",
        ));
    }
    let new = NewAssignment {
        title: &draft.title,
        slug: Some(&draft.slug),
        depends_on: &work.depends_on,
        ..NewAssignment::default()
    };
    let dir = create::assignment(store, mission, &new)?;
    draft.write(store, &Target::Assignment(dir.clone()))?;
    Ok(dir)
}

/// Returns the slug and the path.
pub fn playbook(store: &Store, text: &str) -> Result<(String, PathBuf)> {
    store.refuse_secrets(text, "")?;
    let draft = Draft::parse("playbook.md", text, "name")?;
    let new = NewPlaybook { name: &draft.title, slug: Some(&draft.slug), ..NewPlaybook::default() };
    let (slug, path) = playbooks::create(store, &new)?;
    draft.write(store, &Target::Playbook { slug: slug.clone(), path: path.clone() })?;
    Ok((slug, path))
}
