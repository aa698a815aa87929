//! plan.md: the current plan, and below it the plans that it replaced.

use std::collections::HashSet;

use crate::error::Result;
use crate::format::document::{Document, markdown};
use crate::format::names::same_word;
use crate::model::layout::{AssignmentDir, PLAN};
use crate::model::records::criteria;
use crate::model::templates;
use crate::sys::time;

pub const STATUSES: [&str; 4] = ["draft", "approved", "in_progress", "completed"];

const EARLIER: &str = "# Earlier plan, replaced ";

pub fn status_of(plan: &Document) -> Result<String> {
    let written = plan.frontmatter()?.text("status")?.unwrap_or_else(|| STATUSES[0].to_owned());
    Ok(STATUSES.into_iter().find(|known| same_word(&written, known)).map_or(written, str::to_owned))
}

/// Makes `text` the plan, and keeps what that replaces below it. Returns whether anything changed.
pub(crate) fn replace(plan: &mut Document, dir: &AssignmentDir, text: &str) -> Result<bool> {
    let body = plan.body().replace("\r\n", "\n");
    let (current, earlier) = split(&body);
    let text = without_frontmatter(plan, text).replace("\r\n", "\n");
    // Someone who edits a copy of the whole file sends the earlier plans along.
    let text = text.trim().strip_suffix(earlier.trim()).unwrap_or(&text).trim();
    if written_lines(current, dir) == written_lines(text, dir) && current.contains(text) {
        return Ok(false);
    }
    let unticked = |line: &str| line.replace("[x]", "[ ]").replace("[X]", "[ ]");
    let new_lines: HashSet<_> = text.lines().map(unticked).collect();
    let is_all_kept =
        written_lines(current, dir).into_iter().all(|line| new_lines.contains(&unticked(line)));
    let replaced = if is_all_kept {
        String::new()
    } else {
        format!("\n\n{EARLIER}{}\n\n{}", time::now(), current.trim())
    };
    let has_title =
        text.lines().next().and_then(markdown::heading).is_some_and(|(level, _)| level == 1);
    let old_title =
        markdown::sections(current, 1).first().map(|old| format!("# {}\n\n", old.title));
    let title = old_title.filter(|_| !has_title).unwrap_or_default();
    let new_body = format!("\n{title}{text}{replaced}\n{earlier}");
    plan.splice_body(0..plan.body().len(), &format!("{}\n", new_body.trim_end())).map(|()| true)
}

/// Someone who edits a copy of the whole file sends its frontmatter along.
fn without_frontmatter(plan: &Document, text: &str) -> String {
    let names_assignment = |copy: &Document| {
        copy.frontmatter().and_then(|front| front.text("assignment")).is_ok_and(|it| it.is_some())
    };
    let copy = Document::parse(plan.path(), text.to_owned()).ok().filter(names_assignment);
    copy.as_ref().map_or(text, Document::body).to_owned()
}

/// Splits the body into the current plan and those that it replaced.
pub fn split(body: &str) -> (&str, &str) {
    body.split_at(body.find(&format!("\n{EARLIER}")).unwrap_or(body.len()))
}

/// Lists the lines that someone wrote, which leaves out the template's lines and the title.
fn written_lines<'a>(body: &'a str, dir: &AssignmentDir) -> Vec<&'a str> {
    let blank = templates::blank_record(PLAN, dir, "");
    let is_written = |line: &&str| {
        !line.trim().is_empty()
            && !line.starts_with("# Plan: ")
            && !blank.lines().any(|known| known == *line)
    };
    body.lines().filter(is_written).collect()
}

/// Returns the unticked tasks of the current plan, or the whole plan if it has no checkboxes.
pub fn next_steps(body: &str) -> String {
    let (current, _) = split(body);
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
