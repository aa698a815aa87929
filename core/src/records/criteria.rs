//! `## Acceptance Criteria` in assignment.md: what has to hold before the work is done.

use std::ops::Range;

use serde::Serialize;

use super::{append, ensure_section, required};
use crate::document::{Document, markdown};
use crate::error::{Error, Result};

const SECTION: &str = "Acceptance Criteria";

#[derive(Clone, Debug, Serialize)]
pub struct Checkbox {
    /// From 1. The template's placeholders have no number and do not count.
    pub number: usize,
    pub text: String,
    pub done: bool,
    /// The byte between the brackets.
    #[serde(skip)]
    mark: usize,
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
        let label = rest.strip_prefix([' ', 'x', 'X'])?.strip_prefix(']')?;
        (!label.starts_with('(')).then(|| Checkbox {
            number: 0,
            text: markdown::without_comments(label),
            done: !rest.starts_with(' '),
            mark: offset + line.start + line.text.len() - rest.len(),
            line: offset + line.start..offset + line.end,
        })
    };
    markdown::structural_lines(&body[part]).filter_map(parse).collect()
}

/// The real tasks in a part of `body`.
pub fn checkboxes(body: &str, part: Range<usize>) -> Vec<Checkbox> {
    let real = checkbox_lines(body, part).into_iter().filter(|found| !found.text.is_empty());
    real.zip(1..).map(|(found, number)| Checkbox { number, ..found }).collect()
}

pub fn list(body: &str) -> Vec<Checkbox> {
    section_in(body).map(|section| checkboxes(body, section)).unwrap_or_default()
}

/// Criteria under a heading of the wrong level still have to be met.
fn section_in(body: &str) -> Option<Range<usize>> {
    [2, 3, 1].into_iter().find_map(|level| Some(markdown::section(body, level, SECTION)?.content))
}

pub(crate) fn line(text: &str) -> Result<String> {
    Ok(format!("- [ ] {}", markdown::one_line(required(text, "criterion")?)))
}

/// Adds a criterion after the others, and removes the template's placeholders.
pub fn add(document: &mut Document, text: &str) -> Result<()> {
    let new = line(text)?;
    let section =
        section_in(document.body()).map_or_else(|| ensure_section(document, SECTION), Ok)?;
    let lines = checkbox_lines(document.body(), section.clone());
    let placeholders: Vec<_> = lines.iter().filter(|found| found.text.is_empty()).collect();
    let Some(last) = lines.last() else { return append(document, section, "", &new) };
    // Indented lines under the last criterion belong to it.
    let following = document.body()[last.line.end..section.end].split_inclusive('\n');
    let continued =
        following.take_while(|text| text.starts_with([' ', '\t']) && !text.trim().is_empty());
    let at = last.line.end + continued.map(str::len).sum::<usize>();
    let separator = if document.body()[..at].ends_with('\n') { "" } else { "\n" };
    document.splice_body(at..at, &format!("{separator}{new}\n"))?;
    placeholders.iter().rev().try_for_each(|found| document.splice_body(found.line.clone(), ""))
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
            Error::refused("there are no criteria yet", "add one with `syntaur criteria add TEXT`")
        } else {
            let lines = lines.collect::<Vec<_>>().concat();
            Error::refused(
                format!("`{which}` does not pick out one of these:{lines}"),
                "give its number",
            )
        });
    };
    if criterion.done != done {
        document.splice_body(criterion.mark..criterion.mark + 1, if done { "x" } else { " " })?;
    }
    Ok(Checkbox { done, ..criterion.clone() })
}
