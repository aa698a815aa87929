//! Changing the fields of an assignment or a mission that the lifecycle does not own.

use crate::error::Result;
use crate::format::document::{Document, markdown, value};
use crate::model::assignment::{Assignment, Workspace};
use crate::model::layout::{AssignmentDir, MISSION, MissionDir};
use crate::model::mission::MissionHead;
use crate::model::records::{self, required};
use crate::model::status::Priority;
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::store::{Store, dependencies, recorded_path};
use crate::sys::time;

/// A change to a list of names: a new list, then additions, then removals.
#[derive(Clone, Debug, Default)]
pub struct ListEdit {
    pub replace: Option<Vec<String>>,
    pub add: Vec<String>,
    pub remove: Vec<String>,
}

impl ListEdit {
    pub fn apply(&self, current: &[String]) -> Vec<String> {
        let mut names = Vec::new();
        for name in self.replace.as_deref().unwrap_or(current).iter().chain(&self.add) {
            let name = name.trim().to_owned();
            if !name.is_empty() && !names.contains(&name) && !self.remove.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}

#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub title: Option<String>,
    pub objective: Option<String>,
    pub priority: Option<Priority>,
    pub tags: ListEdit,
    pub depends_on: ListEdit,
    /// The workspace's fields to set. An empty one is cleared.
    pub workspace: Workspace,
}

pub const ARCHIVING: Effect = Effect::Administer("archives a mission, or brings one back");

impl Edit {
    pub fn effects(&self, store: &Store, dir: &AssignmentDir) -> Vec<Effect> {
        let places = [&self.workspace.worktree_path, &self.workspace.repository].into_iter();
        let places = places.filter_map(|text| recorded_path(&store.env, text.as_deref()));
        let change = if self.objective.is_some() { Effect::Redefine } else { Effect::Record };
        [change(dir.clone())].into_iter().chain(places.map(Effect::Reach)).collect()
    }
}

/// Applies the edit, and returns the assignment as it was before.
pub fn edit(store: &Store, dir: &AssignmentDir, edit: &Edit) -> Result<Assignment> {
    store.edit_assignment(dir, |file| {
        authority::require(store, &edit.effects(store, dir))?;
        let before = file.before.clone();
        if let Some(title) = edit.title.as_ref().filter(|title| **title != before.title) {
            retitle(&mut file.document, &before.title, required(title, "title")?)?;
        }
        if let Some(objective) = &edit.objective {
            store.state.keep_replaced(file.document.path())?;
            records::set_objective(&mut file.document, objective)?;
        }
        if let Some(priority) = edit.priority.filter(|priority| *priority != before.priority) {
            file.document.set("priority", priority.id())?;
        }
        file.document.set_list("tags", &edit.tags.apply(&before.tags))?;
        let depends_on = edit.depends_on.apply(&before.depends_on);
        // Only new links are checked, so that a cycle made by hand can be taken apart.
        let added = depends_on.iter().filter(|slug| !before.depends_on.contains(slug));
        dependencies::check_new(store, dir, &added.cloned().collect::<Vec<_>>())?;
        file.document.set_list("dependsOn", &depends_on)?;
        let merged = |new: &Option<String>, old: &Option<String>| {
            new.clone().or(old.clone()).filter(|text| !text.is_empty())
        };
        file.set_workspace(&Workspace {
            repository: merged(&edit.workspace.repository, &before.workspace.repository),
            worktree_path: merged(&edit.workspace.worktree_path, &before.workspace.worktree_path),
            branch: merged(&edit.workspace.branch, &before.workspace.branch),
            parent_branch: merged(&edit.workspace.parent_branch, &before.workspace.parent_branch),
        })?;
        Ok(before)
    })
}

/// The heading follows the title, unless someone has given it words of its own.
fn retitle(document: &mut Document, old: &str, new: &str) -> Result<()> {
    document.set("title", &value::quoted(new))?;
    let first = markdown::sections(document.body(), 1).into_iter().next();
    match first.filter(|heading| heading.title == markdown::one_line(old)) {
        Some(heading) => {
            let line = heading.start..heading.content.start;
            document.splice_body(line, &format!("# {}\n", markdown::one_line(new)))
        }
        None => Ok(()),
    }
}

/// Archives a mission, or brings it back. Returns whether that changed anything.
pub fn set_archived(
    store: &Store,
    mission: &MissionDir,
    archived: bool,
    reason: Option<&str>,
) -> Result<bool> {
    authority::require(store, &[ARCHIVING])?;
    store.change(mission, || {
        let head = MissionHead::read(mission)?;
        if head.is_archived() == archived && reason.is_none() {
            return Ok(false);
        }
        let mut document = Document::read(&mission.file(MISSION))?;
        let now = time::now();
        document.set("archived", &archived.to_string())?;
        if archived {
            document.set_time("archivedAt", now)?;
        } else {
            document.set_text("archivedAt", None)?;
        }
        document.set_text("archivedReason", reason)?;
        if !archived && head.status_override.as_deref() == Some("archived") {
            document.set_text("statusOverride", None)?;
        }
        document.set_time("updated", now)?;
        store.write(document.path(), document.text())?;
        Ok(true)
    })
}
