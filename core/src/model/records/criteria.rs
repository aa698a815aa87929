//! `## Acceptance Criteria` in assignment.md: what has to hold before the work is done.

use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;

use crate::error::{Advice, Error, Result};
use crate::format::document::{Document, markdown};
use crate::model::layout::AssignmentDir;
use crate::model::records::{append, ensure_section, required};

const SECTION: &str = "Acceptance Criteria";

#[derive(Clone, Debug, Serialize)]
pub struct Checkbox {
    /// The checkbox's number, counted from 1. The template's placeholders have no number and do not
    /// count.
    pub number: usize,
    pub text: String,
    pub done: bool,
    /// The bytes between the brackets.
    #[serde(skip)]
    mark: Range<usize>,
    /// The whole list item, with any items under it.
    #[serde(skip)]
    pub item: Range<usize>,
}

/// Reads a line that starts with a checkbox. Returns the box's offset, its mark and its label.
fn checkbox_on(line: &str) -> Option<(usize, &str, &str)> {
    let text = line.trim_start_matches([' ', '\t', '>']);
    let numbered = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let bullets: &[char] = if numbered.len() < text.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let rest = numbered.strip_prefix(bullets)?.trim_start().strip_prefix('[')?;
    let (mark, label) = rest.split_once(']')?;
    // A box that is mistyped, as `[]` or `[ x]`, is still a box, and does not show as ticked.
    let is_box = matches!(mark.trim(), "" | "x" | "X" | "-" | "~" | "/" | "?");
    (is_box && !label.starts_with('(')).then_some((line.len() - rest.len(), mark, label))
}

pub(crate) fn has_box(line: &str) -> bool {
    checkbox_on(line).is_some()
}

/// Finds the tasks in a part of `body`, placeholders included: those have no text.
fn checkbox_items(body: &str, part: Range<usize>) -> Vec<Checkbox> {
    let (offset, text) = (part.start, &body[part]);
    let visible: HashSet<_> = markdown::structural_lines(text).map(|line| line.start).collect();
    let items = markdown::list_items(text);
    let mut found: Vec<Checkbox> = Vec::new();
    // These are the indexes in `found` of the items that the current line lies in.
    let mut open: Vec<usize> = Vec::new();
    let mut start = 0;
    for whole_line in text.split_inclusive('\n') {
        let (line, end) = (whole_line.trim_end(), start + whole_line.len());
        open.retain(|index| found[*index].item.end > offset + start + 1);
        if let Some((at, mark, label)) = checkbox_on(line).filter(|_| visible.contains(&start)) {
            // The parser knows no item where a space is missing, as in `-[ ]`.
            let before_box = &items[..items.partition_point(|item| item.start < start + at)];
            let item = before_box.last().filter(|item| item.start >= start);
            let item_end = item.map_or(end, |item| end_of_last_line(text, item).max(end));
            let at = offset + start + at;
            open.push(found.len());
            found.push(Checkbox {
                number: 0,
                text: label.to_owned(),
                done: mark.eq_ignore_ascii_case("x"),
                mark: at..at + mark.len(),
                item: offset + start..offset + item_end,
            });
        } else if let Some(index) = open.last() {
            continue_text(&mut found[*index].text, line, visible.contains(&start));
        }
        start = end;
    }
    let cleaned = |it: Checkbox| Checkbox { text: markdown::without_comments(&it.text), ..it };
    found.into_iter().map(cleaned).collect()
}

fn end_of_last_line(text: &str, item: &Range<usize>) -> usize {
    let filled = item.start + text[item.clone()].trim_end().len();
    text[filled..].find('\n').map_or(text.len(), |at| filled + at + 1)
}

/// A wrapped line runs on, while a point under the task, or a line of code, keeps its own line.
fn continue_text(text: &mut String, line: &str, is_prose: bool) {
    let words = line.trim_start_matches([' ', '\t', '>']);
    let numbered = words.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_point = ["- ", "* ", "+ "].iter().any(|bullet| words.starts_with(bullet))
        || numbered.len() < words.len() && [". ", ") "].iter().any(|it| numbered.starts_with(it));
    match words {
        "" => {}
        _ if is_prose && !is_point => text.extend([" ", words]),
        _ => text.extend(["\n", line]),
    }
}

/// Lists the real tasks in a part of `body`.
pub fn checkboxes(body: &str, part: Range<usize>) -> Vec<Checkbox> {
    numbered(checkbox_items(body, part))
}

fn numbered(lines: impl IntoIterator<Item = Checkbox>) -> Vec<Checkbox> {
    let real = lines.into_iter().filter(|found| !found.text.is_empty());
    real.zip(1..).map(|(found, number)| Checkbox { number, ..found }).collect()
}

pub fn list(body: &str) -> Vec<Checkbox> {
    numbered(sections_in(body).into_iter().flat_map(|section| checkbox_items(body, section)))
}

/// Returns what the section says outside its boxes.
pub fn prose(body: &str) -> String {
    let text = markdown::section_text(body, 2, SECTION);
    let lines: Vec<_> = text.lines().filter(|line| !has_box(line)).collect();
    lines.join("\n").trim().to_owned()
}

/// Finds the sections that hold criteria. Criteria still have to be met under a heading of another
/// level, or one that says more.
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

/// A text that was copied from a list may bring its own bullet or box, which is left out.
pub(crate) fn line(text: &str) -> Result<String> {
    let unbulleted = || ["- ", "* "].iter().find_map(|it| text.trim_start().strip_prefix(it));
    let text = checkbox_on(text).map(|(.., label)| label).or_else(unbulleted).unwrap_or(text);
    Ok(format!("- [ ] {}", markdown::one_line(required(text, "criterion")?)))
}

/// Adds a criterion after the others, and removes the template's placeholders.
pub fn add(document: &mut Document, text: &str) -> Result<()> {
    let new = line(text)?;
    let first = sections_in(document.body()).into_iter().next();
    let section = first.map_or_else(|| ensure_section(document, SECTION), Ok)?;
    let lines = checkbox_items(document.body(), section.clone());
    let Some(at) = lines.iter().map(|found| found.item.end).max() else {
        return append(document, section, "", &new);
    };
    let (mut kept, mut copied) = (String::new(), section.start);
    for (index, found) in lines.iter().enumerate().filter(|(_, found)| found.text.is_empty()) {
        // One that has tasks under it stays, for their sake.
        if lines.get(index + 1).is_none_or(|next| next.item.start >= found.item.end) {
            kept.push_str(&document.body()[copied..found.item.start]);
            copied = found.item.end;
        }
    }
    kept.push_str(&document.body()[copied..at]);
    let separator = if kept.is_empty() || kept.ends_with('\n') { "" } else { "\n" };
    document.splice_body(section.start..at, &format!("{kept}{separator}{new}\n"))
}

/// Finds the criterion that `which` names, by its number or by a part of its text.
fn find(document: &Document, which: &str) -> Result<Checkbox> {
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
                Advice::terminal(format!("add one with `syntaur criteria add TEXT {flags}`")),
            )
        } else {
            let lines = lines.collect::<Vec<_>>().concat();
            Error::invalid(
                format!("`{which}` does not pick out one of these:{lines}"),
                "give its number",
            )
        });
    };
    Ok(criterion.clone())
}

/// Ticks or unticks the criterion that `which` names.
pub fn set_done(document: &mut Document, which: &str, done: bool) -> Result<Checkbox> {
    let criterion = find(document, which)?;
    if criterion.done != done {
        document.splice_body(criterion.mark.clone(), if done { "x" } else { " " })?;
    }
    Ok(Checkbox { done, ..criterion })
}

/// Removes the criteria that are named, each with whatever is listed under it, and returns them.
pub fn remove(document: &mut Document, which: &[String]) -> Result<Vec<Checkbox>> {
    let mut found = which.iter().map(|one| find(document, one)).collect::<Result<Vec<_>>>()?;
    found.sort_by_key(|criterion| criterion.item.start);
    found.dedup_by(|inner, outer| inner.item.start < outer.item.end);
    found
        .iter()
        .rev()
        .try_for_each(|criterion| document.splice_body(criterion.item.clone(), ""))?;
    Ok(found)
}
