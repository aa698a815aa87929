//! plan.md.

use super::edit_record;
use crate::document::{Document, markdown};
use crate::error::Result;
use crate::layout::{AssignmentDir, PLAN};
use crate::names::same_word;
use crate::store::Store;

pub const STATUSES: [&str; 4] = ["draft", "approved", "in_progress", "completed"];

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
