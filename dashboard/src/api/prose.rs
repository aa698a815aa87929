//! The part of a file that its page shows as prose. The editor's preview shows all of it.

use syntaur_core::format::document::markdown::{self, Section};
use syntaur_core::model::layout::{DECISIONS, HANDOFF, PLAN, SCRATCHPAD};
use syntaur_core::model::records::{criteria, questions};

use crate::markdown::without_title;

const EMPTY_MARKERS: [&str; 5] = [
    "No questions yet.",
    "No progress yet.",
    "No working notes yet.",
    "No handoffs recorded yet.",
    "No decisions recorded yet.",
];

/// Returns a body without its title, and without the parts of its template that nobody has filled
/// in.
pub fn filled_in(body: &str) -> String {
    rewrite(without_title(body), |_, text| text.to_owned())
}

/// Does what [`filled_in`] does for assignment.md, and also leaves out what its page has better
/// ways to show: the criteria, the questions, the progress notes and the links to its records.
pub fn of_assignment(body: &str) -> String {
    let body = &without_criteria(without_title(body));
    let start_of = |title| markdown::section(body, 2, title).map(|section| section.start);
    let (asked, progress) = (start_of("Questions & Answers"), start_of("Progress"));
    let is_shown_elsewhere = |line: &str| {
        let links_to =
            |name| line.starts_with("- [") && line.trim().ends_with(&format!("(./{name})"));
        [PLAN, SCRATCHPAD, HANDOFF, DECISIONS].into_iter().any(links_to)
    };
    rewrite(body, |start, mut text| {
        let entries = markdown::sections(text, 3);
        let is_progress = progress == Some(start);
        let is_only_questions =
            asked == Some(start) && questions::list(text).len() >= entries.len();
        if is_progress || is_only_questions {
            text = before_first(text, &entries);
        }
        text.split_inclusive('\n').filter(|line| !is_shown_elsewhere(line)).collect()
    })
}

fn without_criteria(body: &str) -> String {
    let mut kept = String::new();
    let mut copied = 0;
    for criterion in criteria::list(body) {
        kept.push_str(&body[copied..criterion.item.start.max(copied)]);
        copied = criterion.item.end.max(copied);
    }
    kept + &body[copied..]
}

/// Passes the start and the text of each `##` section to `keep`, and drops those left blank.
fn rewrite(body: &str, keep: impl Fn(usize, &str) -> String) -> String {
    let sections = markdown::sections(body, 2);
    let mut kept = without_placeholders(before_first(body, &sections));
    for (index, section) in sections.iter().enumerate() {
        let end = sections.get(index + 1).map_or(body.len(), |next| next.start);
        let text = without_placeholders(&keep(section.start, &body[section.content.start..end]));
        let words = markdown::without_comments(&text);
        let is_bare_table = words.lines().count() == 2 && words.ends_with("-|");
        if !words.is_empty() && !is_bare_table {
            kept.push_str(&format!("\n## {}\n{text}", section.title));
        }
    }
    kept
}

fn before_first<'a>(text: &'a str, sections: &[Section]) -> &'a str {
    &text[..sections.first().map_or(text.len(), |first| first.start)]
}

fn without_placeholders(text: &str) -> String {
    let is_placeholder = |line: &str| {
        EMPTY_MARKERS.contains(&line.trim()) || markdown::without_comments(line) == "- [ ]"
    };
    text.split_inclusive('\n').filter(|line| !is_placeholder(line)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_shown_elsewhere_is_left_out() {
        let body = "Intro\n## Acceptance Criteria\nAll of:\n- [x] One\n## Context\n- [ ] Other\n\
                    ## Questions & Answers\n### Background\n## Progress\n### Today\nDone\n\
                    ## Links\n- [Plan](./plan.md)\n";
        let kept = "Intro\n\n## Acceptance Criteria\nAll of:\n\n## Context\n- [ ] Other\n\n\
                    ## Questions & Answers\n### Background\n";
        assert_eq!(of_assignment(body), kept);
    }

    #[test]
    fn an_untouched_template_is_blank() {
        let plan = "# Plan\n## Tasks\n- [ ] <!-- a step -->\n## Risks\n| Risk |\n|---|\n";
        assert_eq!(filled_in(plan), "");
        assert_eq!(filled_in(&format!("{plan}| Rain |")), "\n## Risks\n| Risk |\n|---|\n| Rain |");
    }
}
