//! plan.md.

use super::{criteria, edit_record, progress};
use crate::document::{Document, markdown};
use crate::error::Result;
use crate::layout::{ASSIGNMENT, AssignmentDir, PLAN};
use crate::names::same_word;
use crate::store::Store;
use crate::{create, time};

pub const STATUSES: [&str; 4] = ["draft", "approved", "in_progress", "completed"];

const EARLIER: &str = "# Earlier plan, replaced ";

pub fn status_of(plan: &Document) -> Result<String> {
    let written = plan.frontmatter()?.text("status")?.unwrap_or_else(|| STATUSES[0].to_owned());
    Ok(STATUSES.into_iter().find(|known| same_word(&written, known)).map_or(written, str::to_owned))
}

/// Replaces the body, the status or both.
pub fn update(
    store: &Store,
    dir: &AssignmentDir,
    body: Option<&str>,
    status: Option<&str>,
) -> Result<()> {
    edit_record(store, dir, PLAN, |plan| {
        body.map_or(Ok(()), |body| replace_body(plan, body))?;
        status.map_or(Ok(()), |status| plan.set_text("status", Some(status)))
    })
}

/// Saves a plan that the user approved in the host. What the file said before stays below it.
pub fn save_approved(store: &Store, dir: &AssignmentDir, text: &str) -> Result<()> {
    [PLAN, ASSIGNMENT].iter().try_for_each(|name| dir.require_own(name))?;
    let is_new = edit_record(store, dir, PLAN, |plan| {
        let body = plan.body().replace("\r\n", "\n");
        let (current, older) = body.split_at(current_length(&body));
        let is_same = said(current, dir) == said(text, dir) && current.contains(text.trim());
        if !is_same {
            let replaced = if said(current, dir).is_empty() {
                String::new()
            } else {
                format!("\n\n{EARLIER}{}\n\n{}", time::now(), current.trim())
            };
            replace_body(plan, &format!("{}{replaced}\n{older}", text.trim()))?;
        }
        let was_approved = status_of(plan)? == STATUSES[1];
        plan.set_text("status", Some(STATUSES[1])).map(|()| !is_same || !was_approved)
    })?;
    if !is_new {
        return Ok(());
    }
    store.edit_assignment(dir, |file| {
        progress::add(&mut file.document, "The plan was approved, and saved to plan.md.")
    })
}

fn current_length(body: &str) -> usize {
    body.find(&format!("\n{EARLIER}")).unwrap_or(body.len())
}

/// The lines that someone wrote: neither the template's nor its title.
fn said<'a>(body: &'a str, dir: &AssignmentDir) -> Vec<&'a str> {
    let blank = create::blank_record(PLAN, dir, "");
    let is_written = |line: &&str| {
        !line.trim().is_empty()
            && !line.starts_with("# Plan: ")
            && !blank.lines().any(|known| known == *line)
    };
    body.lines().filter(is_written).collect()
}

/// The unticked tasks of the current plan, or all of one that has no checkboxes.
pub fn next_steps(body: &str) -> String {
    let current = &body[..current_length(body)];
    let tasks = criteria::checkboxes(current, 0..current.len());
    let open: Vec<_> =
        tasks.iter().filter(|task| !task.done).map(|task| format!("- [ ] {}", task.text)).collect();
    if !tasks.is_empty() {
        return if open.is_empty() { "Every task is ticked.".to_owned() } else { open.join("\n") };
    }
    let is_filler = |line: &&str| {
        ["- [ ] <!--", "| Risk |", "|---"].iter().any(|start| line.starts_with(start))
    };
    markdown::substance(
        &current.lines().filter(|line| !is_filler(line)).collect::<Vec<_>>().join("\n"),
    )
}

fn replace_body(plan: &mut Document, text: &str) -> Result<()> {
    // Someone who edits a copy of the whole file sends its frontmatter along.
    let copy = Document::parse(plan.path(), text.to_owned()).ok().filter(|copy| {
        copy.frontmatter()
            .and_then(|front| front.text("assignment"))
            .is_ok_and(|slug| slug.is_some())
    });
    let text = copy.as_ref().map_or(text, Document::body).trim();
    let has_title =
        text.lines().next().and_then(markdown::heading).is_some_and(|(level, _)| level == 1);
    let title =
        markdown::sections(plan.body(), 1).first().map(|old| format!("# {}\n\n", old.title));
    let title = title.filter(|_| !has_title).unwrap_or_default();
    plan.splice_body(0..plan.body().len(), &format!("\n{title}{text}\n"))
}
