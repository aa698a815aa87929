//! `## Acceptance Criteria` in assignment.md: what has to hold before the work is done.

use std::ops::Range;

use serde::Serialize;

use super::{append, ensure_section, required};
use crate::document::{Document, markdown};
use crate::error::{Error, Result};
use crate::layout::AssignmentDir;

const SECTION: &str = "Acceptance Criteria";

#[derive(Clone, Debug, Serialize)]
pub struct Checkbox {
    /// From 1. The template's placeholders have no number and do not count.
    pub number: usize,
    pub text: String,
    pub done: bool,
    /// What is between the brackets.
    #[serde(skip)]
    mark: Range<usize>,
    #[serde(skip)]
    line: Range<usize>,
}

/// The task-list lines of a part of `body`, placeholders included: those have no text.
fn checkbox_lines(body: &str, part: Range<usize>) -> Vec<Checkbox> {
    let offset = part.start;
    let parse = |line: markdown::Line| {
        let text = line.text.trim_start();
        let numbered = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let bullets: &[char] =
            if numbered.len() < text.len() { &['.', ')'] } else { &['-', '*', '+'] };
        let rest = numbered.strip_prefix(bullets)?.trim_start().strip_prefix('[')?;
        let (mark, label) = rest.split_once(']')?;
        // A box that is mistyped, as `[]` or `[ x]`, is still a box, and does not show as ticked.
        let is_box = matches!(mark.trim(), "" | "x" | "X" | "-" | "~" | "/" | "?");
        let at = offset + line.start + line.text.len() - rest.len();
        (is_box && !label.starts_with('(')).then(|| Checkbox {
            number: 0,
            text: markdown::without_comments(label),
            done: mark.eq_ignore_ascii_case("x"),
            mark: at..at + mark.len(),
            line: offset + line.start..offset + line.end,
        })
    };
    markdown::structural_lines(&body[part]).filter_map(parse).collect()
}

/// The real tasks in a part of `body`.
pub fn checkboxes(body: &str, part: Range<usize>) -> Vec<Checkbox> {
    numbered(checkbox_lines(body, part))
}

fn numbered(lines: impl IntoIterator<Item = Checkbox>) -> Vec<Checkbox> {
    let real = lines.into_iter().filter(|found| !found.text.is_empty());
    real.zip(1..).map(|(found, number)| Checkbox { number, ..found }).collect()
}

pub fn list(body: &str) -> Vec<Checkbox> {
    numbered(sections_in(body).into_iter().flat_map(|section| checkbox_lines(body, section)))
}

/// Criteria still have to be met under a heading of another level, or one that says more.
fn sections_in(body: &str) -> Vec<Range<usize>> {
    let wanted = markdown::letters_of(SECTION);
    let mut found: Vec<Range<usize>> = Vec::new();
    for (level, section) in markdown::headings(body) {
        let title = markdown::letters_of(section.title);
        // The first level is the assignment's own title, which may well speak of criteria.
        let is_meant = if level == 1 { title == wanted } else { title.contains(&wanted) };
        let is_question = section.title.starts_with("Q:");
        if is_meant && !is_question && found.last().is_none_or(|last| last.end <= section.start) {
            found.push(section.content);
        }
    }
    found
}

pub(crate) fn line(text: &str) -> Result<String> {
    Ok(format!("- [ ] {}", markdown::one_line(required(text, "criterion")?)))
}

/// Adds a criterion after the others, and removes the template's placeholders.
pub fn add(document: &mut Document, text: &str) -> Result<()> {
    let new = line(text)?;
    let first = sections_in(document.body()).into_iter().next();
    let section = first.map_or_else(|| ensure_section(document, SECTION), Ok)?;
    let lines = checkbox_lines(document.body(), section.clone());
    let Some(last) = lines.last() else { return append(document, section, "", &new) };
    // Indented lines under the last criterion belong to it.
    let following = document.body()[last.line.end..section.end].split_inclusive('\n');
    let continued =
        following.take_while(|text| text.starts_with([' ', '\t']) && !text.trim().is_empty());
    let at = last.line.end + continued.map(str::len).sum::<usize>();
    let (mut kept, mut copied) = (String::new(), section.start);
    for placeholder in lines.iter().filter(|found| found.text.is_empty()) {
        kept.push_str(&document.body()[copied..placeholder.line.start]);
        copied = placeholder.line.end;
    }
    kept.push_str(&document.body()[copied..at]);
    let separator = if kept.is_empty() || kept.ends_with('\n') { "" } else { "\n" };
    document.splice_body(section.start..at, &format!("{kept}{separator}{new}\n"))
}

/// Ticks or unticks the criterion that `which` names, by its number or by a part of its text.
pub fn set_done(document: &mut Document, which: &str, done: bool) -> Result<Checkbox> {
    let all = list(document.body());
    let is_meant = |criterion: &&Checkbox| match which.parse::<usize>() {
        Ok(number) => criterion.number == number,
        Err(_) => criterion.text.to_lowercase().contains(&which.to_lowercase()),
    };
    let exact =
        all.iter().filter(|criterion| criterion.text == which && which.parse::<usize>().is_err());
    let mut found: Vec<_> = exact.collect();
    if found.is_empty() {
        found = all.iter().filter(is_meant).collect();
    }
    let [criterion] = found[..] else {
        let lines =
            all.iter().map(|criterion| format!("\n  {}. {}", criterion.number, criterion.text));
        return Err(if all.is_empty() {
            let owner = document.path().parent().and_then(AssignmentDir::from_path);
            let flags = owner.map(|dir| dir.as_flags()).unwrap_or_default();
            Error::refused(
                "there are no criteria yet",
                format!("add one with `syntaur criteria add TEXT {flags}`"),
            )
        } else {
            let lines = lines.collect::<Vec<_>>().concat();
            Error::refused(
                format!("`{which}` does not pick out one of these:{lines}"),
                "give its number",
            )
        });
    };
    if criterion.done != done {
        document.splice_body(criterion.mark.clone(), if done { "x" } else { " " })?;
    }
    Ok(Checkbox { done, ..criterion.clone() })
}
