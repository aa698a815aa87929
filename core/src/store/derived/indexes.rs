//! The tables: one row per assignment, plan, decision record, resource or memory.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{Derived, as_count};
use crate::error::{Optional, Result};
use crate::format::document::{Document, markdown, value};
use crate::format::names;
use crate::model::assignment::Assignment;
use crate::model::layout::{self, AssignmentDir, MissionDir};
use crate::model::mission::{Mission, Progress};
use crate::model::records::{logs, plan};
use crate::model::status::Status;
use crate::store::notes::{self, NoteKind};
use crate::store::{FILES_PER_THREAD, Store};
use crate::sys::files;
use crate::sys::time::{self, Timestamp};

pub(super) const OF_ASSIGNMENTS: &str = "_index-assignments.md";
pub(super) const UNREADABLE: &str = "unreadable";
const LINK_START: &str = "](./assignments/";

fn table(title: &str, columns: &[&str], rows: impl IntoIterator<Item = String>) -> String {
    let rules: Vec<_> = columns.iter().map(|column| "-".repeat(column.len() + 2)).collect();
    let head = format!("# {title}\n\n| {} |\n|{}|\n", columns.join(" | "), rules.join("|"));
    rows.into_iter().fold(head, |table, row| table + &row)
}

fn row(link: &str, cells: &[&str]) -> String {
    format!("| {link} | {} |\n", cells.iter().copied().map(cell).collect::<Vec<_>>().join(" | "))
}

fn cell(text: &str) -> String {
    if text.trim().is_empty() { "—".into() } else { markdown::cell(text) }
}

pub(super) fn link(slug: &str, file: &str) -> String {
    format!("[{}{LINK_START}{}/{file})", markdown::cell(slug), markdown::link_target(slug))
}

/// Finds the assignment that the first [`link`] in a line leads to.
pub(super) fn linked_slug(line: &str) -> Option<Cow<'_, str>> {
    let (target, _) = line.split_once(LINK_START)?.1.split_once('/')?;
    Some(percent_encoding::percent_decode_str(target).decode_utf8_lossy())
}

/// Finds the assignment's line in a derived file, where `lead` comes before its link.
pub(super) fn line_in(file: &str, lead: &str, dir: &AssignmentDir) -> Result<Option<String>> {
    let start = format!("{lead}[{}{LINK_START}", markdown::cell(&dir.slug));
    files::line_starting_with(&dir.mission.file(file), &start)
}

pub(super) fn row_in(table: &str, dir: &AssignmentDir) -> Result<Option<String>> {
    line_in(table, "| ", dir)
}

fn stamp(time: Option<Timestamp>) -> String {
    time.map(|time| time::whole_seconds(time).to_string()).unwrap_or_default()
}

pub(super) fn assignment_row(work: &Assignment) -> String {
    let (assignee, updated) = (work.assignee.as_deref().unwrap_or_default(), stamp(work.updated));
    let (status, priority) = (work.status.id(), work.priority.id());
    let cells = [&*work.title, status, priority, assignee, &listed(&work.depends_on), &updated];
    row(&link(&work.dir.slug, layout::ASSIGNMENT), &cells)
}

/// A name that is no slug is quoted, so that no two lists look alike.
fn listed(dependencies: &[String]) -> String {
    let shown =
        |name: &String| if names::is_slug(name) { name.clone() } else { format!("{name:?}") };
    dependencies.iter().map(shown).collect::<Vec<_>>().join(", ")
}

/// The cells of an [`assignment_row`] that also show in other assignments' lines.
pub(super) struct Standing<'a> {
    pub status: &'a str,
    dependencies: &'a str,
}

impl<'a> Standing<'a> {
    pub fn in_row(row: &'a str) -> Option<Self> {
        let cells: Vec<_> = row.split(" | ").collect();
        let [_, _, status, _, _, dependencies, _] = cells[..] else { return None };
        Some(Self { status, dependencies })
    }

    pub fn has_dependencies_of(&self, work: &Assignment) -> bool {
        self.dependencies == cell(&listed(&work.depends_on))
    }
}

/// Lists the assignments whose rows name `slug` among their dependencies.
pub(super) fn dependants_in(table: &str, slug: &str) -> Vec<String> {
    let name = cell(&listed(&[slug.to_owned()]));
    let is_named =
        |row: Standing| format!(", {}, ", row.dependencies).contains(&format!(", {name}, "));
    let rows = table.lines().filter(|row| row.contains(&name));
    let rows = rows.filter(|row| Standing::in_row(row).is_some_and(is_named));
    rows.filter_map(|row| Some(linked_slug(row)?.into_owned())).collect()
}

pub(super) fn assignments(mission: &Mission) -> Derived {
    let readable = mission.assignments.iter().map(assignment_row);
    let unreadable = mission.unreadable.iter();
    let unreadable = unreadable
        .map(|slug| row(&link(slug, layout::ASSIGNMENT), &["", UNREADABLE, "", "", "", ""]));
    let columns = ["Slug", "Title", "Status", "Priority", "Assignee", "Dependencies", "Updated"];
    let body = table("Assignments", &columns, readable.chain(unreadable));
    assignments_from(&mission.dir, &mission.progress(), &body)
}

pub(super) fn assignments_from(mission: &MissionDir, progress: &Progress, body: &str) -> Derived {
    let mut keys = format!("total: {}\nby_status:\n", progress.total);
    for (status, count) in &progress.counts {
        keys.push_str(&format!("  {}: {count}\n", value::scalar(status.id())));
    }
    Derived::of_mission(mission, OF_ASSIGNMENTS, &keys, body)
}

/// Reads back the counts that [`assignments_from`] wrote.
pub(super) fn progress_in(index: &Derived) -> Option<Progress> {
    let front = index.frontmatter()?;
    let count = |(status, count): (&serde_yaml::Value, _)| {
        Some((Status::parse(status.as_str()?), as_count(count)?))
    };
    let counts: Vec<_> =
        front["by_status"].as_mapping()?.iter().map(count).collect::<Option<_>>()?;
    counts.is_sorted().then_some(Progress { total: as_count(&front["total"])?, counts })
}

/// A table with a row for each assignment whose file `source` exists and gives cells.
pub(super) struct RecordTable {
    pub name: &'static str,
    title: &'static str,
    columns: &'static [&'static str],
    source: &'static str,
    cells: fn(&Document) -> Result<Option<Vec<String>>>,
}

pub(super) const OF_RECORDS: [RecordTable; 2] = [
    RecordTable {
        name: "_index-plans.md",
        title: "Plans",
        columns: &["Assignment", "Plan Status", "Updated"],
        source: layout::PLAN,
        cells: |plan| Ok(Some(vec![plan::status_of(plan)?])),
    },
    RecordTable {
        name: "_index-decisions.md",
        title: "Decision Records",
        columns: &["Assignment", "Count", "Latest Decision", "Latest Status", "Updated"],
        source: layout::DECISIONS,
        cells: |record| {
            let entries = logs::entries(record.body());
            Ok(entries.last().map(|latest| {
                let status = latest.field("Status").unwrap_or_default();
                vec![entries.len().to_string(), latest.subject().to_owned(), status.to_owned()]
            }))
        },
    },
];

impl RecordTable {
    pub fn row(&self, store: &Store, dir: &AssignmentDir) -> Option<String> {
        let read = || {
            let document = Document::read(&dir.file(self.source))?;
            let updated = stamp(document.frontmatter()?.timestamp("updated")?);
            Ok((self.cells)(&document)?.map(|cells| [cells, vec![updated]].concat()))
        };
        let cells = store.or_warn(read().optional()).map(Option::flatten);
        let cells = cells.unwrap_or_else(|| Some(vec![UNREADABLE.to_owned()]))?;
        let cells: Vec<_> = cells.iter().map(String::as_str).collect();
        Some(row(&link(&dir.slug, self.source), &cells))
    }

    pub fn of(&self, store: &Store, mission: &Mission) -> Derived {
        let all = mission.assignments.par_iter().with_min_len(FILES_PER_THREAD);
        let rows: Vec<_> = all.filter_map(|work| self.row(store, &work.dir)).collect();
        Derived::of_mission(&mission.dir, self.name, "", &table(self.title, self.columns, rows))
    }
}

pub(super) fn notes(store: &Store, mission: &MissionDir, kind: NoteKind) -> Derived {
    let notes = notes::list(store, mission, kind);
    let (title, columns) = match kind {
        NoteKind::Resource => {
            ("Resources", ["Name", "Category", "Source", "Related Assignments", "Updated"])
        }
        NoteKind::Memory => {
            ("Memories", ["Name", "Source", "Scope", "Source Assignment", "Updated"])
        }
    };
    let rows = notes.iter().map(|note| {
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        let [first, second, third] = match kind {
            NoteKind::Resource => {
                [text(&note.category), text(&note.source), note.related_assignments.join(", ")]
            }
            NoteKind::Memory => [&note.source, &note.scope, &note.source_assignment].map(text),
        };
        let file =
            markdown::link_target(&note.path.file_name().unwrap_or_default().to_string_lossy());
        let link = format!("[{}](./{file})", markdown::cell(&note.slug));
        row(&link, &[&first, &second, &third, &stamp(note.updated)])
    });
    let (name, keys) =
        (format!("{}/_index.md", kind.folder()), format!("total: {}\n", notes.len()));
    Derived::of_mission(mission, &name, &keys, &table(title, &columns, rows))
}
