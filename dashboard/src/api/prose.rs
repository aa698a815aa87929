//! The part of a file that its page shows as prose. The editor's preview shows all of it.

use syntaur_core::format::document::markdown::{self, Section};
use syntaur_core::model::layout::{DECISIONS, HANDOFF, PLAN, SCRATCHPAD};
use syntaur_core::model::records::{comments, criteria, questions};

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

/// Does what [`filled_in`] does for mission.md, and also leaves out the comments on its branch.
pub fn of_mission(body: &str) -> String {
    let body = without_title(body);
    let commented = markdown::section(body, 2, comments::SECTION).map(|section| section.start);
    rewrite(body, |start, text| {
        let entries = markdown::sections(text, 3);
        if commented == Some(start) { before_first(text, &entries) } else { text }.to_owned()
    })
}

/// Does what [`filled_in`] does for assignment.md, and also leaves out what its page has better
/// ways to show: the criteria, the questions, the progress notes, the comments and the links to
/// its records.
pub fn of_assignment(body: &str) -> String {
    let body = &without_criteria(without_title(body));
    let start_of = |title| markdown::section(body, 2, title).map(|section| section.start);
    let (asked, progress) = (start_of("Questions & Answers"), start_of("Progress"));
    let commented = start_of(comments::SECTION);
    let is_shown_elsewhere = |line: &str| {
        let links_to =
            |name| line.starts_with("- [") && line.trim().ends_with(&format!("(./{name})"));
        [PLAN, SCRATCHPAD, HANDOFF, DECISIONS].into_iter().any(links_to)
    };
    rewrite(body, |start, mut text| {
        let entries = markdown::sections(text, 3);
        let is_progress = progress == Some(start);
        let is_comments = commented == Some(start);
        let is_only_questions =
            asked == Some(start) && questions::list(text).len() >= entries.len();
        if is_progress || is_comments || is_only_questions {
            text = before_first(text, &entries);
        }
        text.split_inclusive('\n').filter(|line| !is_shown_elsewhere(line)).collect()
    })
}

/// Returns a handoff from its summary on. Who wrote it, and for whom, is plain on a review's page.
pub fn of_handoff(text: &str) -> &str {
    markdown::section(text, 3, "Summary").map_or(text, |summary| &text[summary.content.start..])
}

/// Gives each `**Label:**` of a log's entry its own block where its value is a list or follows one.
/// Markdown would otherwise read the first item as text, and the next label as part of the last.
pub fn with_labels_apart(text: &str) -> String {
    const LABELS: [&str; 4] = ["Context", "Decision", "Consequences", "By"];
    let (mut spaced, mut copied) = (String::new(), 0);
    for line in markdown::structural_lines(text) {
        let labelled = |name: &'static str| Some((name, markdown::labelled(line.text, name)?));
        let Some((name, value)) = LABELS.into_iter().find_map(labelled) else { continue };
        let opens_list =
            ["- ", "* ", "1. ", "> ", "|"].iter().any(|it| value.trim_start().starts_with(it));
        spaced.extend([&text[copied..line.start], "\n**", name, ":**"]);
        spaced.extend([if opens_list { "\n\n" } else { " " }, value.trim()]);
        copied = line.start + line.text.trim_end().len();
    }
    spaced + &text[copied..]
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
    fn a_list_under_a_label_stays_a_list() {
        let spaced = "\n**Decision:**\n\n- One\n- Two\n\n**By:** ada\n";
        assert_eq!(with_labels_apart("**Decision:** - One\n- Two\n**By:** ada\n"), spaced);
    }

    #[test]
    fn an_untouched_template_is_blank() {
        let plan = "# Plan\n## Tasks\n- [ ] <!-- a step -->\n## Risks\n| Risk |\n|---|\n";
        assert_eq!(filled_in(plan), "");
        assert_eq!(filled_in(&format!("{plan}| Rain |")), "\n## Risks\n| Risk |\n|---|\n| Rain |");
    }
}
