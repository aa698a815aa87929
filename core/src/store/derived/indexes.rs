//! The tables: one row per assignment, plan, decision record, resource or memory.

use rayon::prelude::*;

use super::Derived;
use crate::error::{Optional, Result};
use crate::format::document::{Document, markdown, value};
use crate::model::assignment::Assignment;
use crate::model::layout::{self, MissionDir};
use crate::model::mission::Mission;
use crate::model::records::logs;
use crate::store::notes::{self, NoteKind};
use crate::store::{FILES_PER_THREAD, Store};
use crate::sys::time::{self, Timestamp};

pub(super) const OF_ASSIGNMENTS: &str = "_index-assignments.md";
pub(super) const UNREADABLE: &str = "unreadable";

fn table(title: &str, columns: &[&str], rows: impl IntoIterator<Item = String>) -> String {
    let rules: Vec<_> = columns.iter().map(|column| "-".repeat(column.len() + 2)).collect();
    let head = format!("# {title}\n\n| {} |\n|{}|\n", columns.join(" | "), rules.join("|"));
    rows.into_iter().fold(head, |table, row| table + &row)
}

fn row(link: &str, cells: &[&str]) -> String {
    let cell =
        |text: &&str| if text.trim().is_empty() { "—".into() } else { markdown::cell(text) };
    format!("| {link} | {} |\n", cells.iter().map(cell).collect::<Vec<_>>().join(" | "))
}

pub(super) fn link(slug: &str, file: &str) -> String {
    format!("[{}](./assignments/{}/{file})", markdown::cell(slug), markdown::link_target(slug))
}

fn stamp(time: Option<Timestamp>) -> String {
    time.map(|time| time::whole_seconds(time).to_string()).unwrap_or_default()
}

pub(super) fn assignment_row(work: &Assignment) -> String {
    let (assignee, updated) = (work.assignee.as_deref().unwrap_or_default(), stamp(work.updated));
    let (status, priority) = (work.status.id(), work.priority.id());
    let cells = [&*work.title, status, priority, assignee, &work.depends_on.join(", "), &updated];
    row(&link(&work.dir.slug, layout::ASSIGNMENT), &cells)
}

pub(super) fn assignments(mission: &Mission) -> Derived {
    let progress = mission.progress();
    let mut keys = format!("total: {}\nby_status:\n", progress.total);
    for (status, count) in &progress.counts {
        keys.push_str(&format!("  {}: {count}\n", value::scalar(status.id())));
    }
    let readable = mission.assignments.iter().map(assignment_row);
    let unreadable = mission.unreadable.iter();
    let unreadable = unreadable
        .map(|slug| row(&link(slug, layout::ASSIGNMENT), &["", UNREADABLE, "", "", "", ""]));
    let columns = ["Slug", "Title", "Status", "Priority", "Assignee", "Dependencies", "Updated"];
    let body = table("Assignments", &columns, readable.chain(unreadable));
    Derived::of_mission(&mission.dir, OF_ASSIGNMENTS, &keys, &body)
}

/// Makes a row for each assignment whose `file` exists and gives cells.
fn record_rows(
    store: &Store,
    mission: &Mission,
    file: &str,
    cells: impl Fn(&Document) -> Result<Option<Vec<String>>> + Sync,
) -> Vec<String> {
    let row_of = |work: &Assignment| {
        let read = || {
            let document = Document::read(&work.dir.file(file))?;
            let updated = stamp(document.frontmatter()?.timestamp("updated")?);
            Ok(cells(&document)?.map(|cells| [cells, vec![updated]].concat()))
        };
        let cells = store.or_warn(read().optional()).map(Option::flatten);
        let cells = cells.unwrap_or_else(|| Some(vec![UNREADABLE.to_owned()]))?;
        Some(row(
            &link(&work.dir.slug, file),
            &cells.iter().map(String::as_str).collect::<Vec<_>>(),
        ))
    };
    mission.assignments.par_iter().with_min_len(FILES_PER_THREAD).filter_map(row_of).collect()
}

pub(super) fn plans(store: &Store, mission: &Mission) -> Derived {
    let rows = record_rows(store, mission, layout::PLAN, |plan| {
        Ok(Some(vec![crate::model::records::plan::status_of(plan)?]))
    });
    let body = table("Plans", &["Assignment", "Plan Status", "Updated"], rows);
    Derived::of_mission(&mission.dir, "_index-plans.md", "", &body)
}

pub(super) fn decisions(store: &Store, mission: &Mission) -> Derived {
    let rows = record_rows(store, mission, layout::DECISIONS, |record| {
        let entries = logs::entries(record.body());
        Ok(entries.last().map(|latest| {
            let status = latest.field("Status").unwrap_or_default();
            vec![entries.len().to_string(), latest.subject().to_owned(), status.to_owned()]
        }))
    });
    let columns = ["Assignment", "Count", "Latest Decision", "Latest Status", "Updated"];
    let body = table("Decision Records", &columns, rows);
    Derived::of_mission(&mission.dir, "_index-decisions.md", "", &body)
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
