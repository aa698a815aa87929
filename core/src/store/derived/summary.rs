//! The derived files that are not tables: the two manifests and `_status.md`.

use super::indexes::{UNREADABLE, line_in, link};
use super::{Derived, as_count, graph, is_large, mission_key};
use crate::error::Result;
use crate::format::document::{markdown, value};
use crate::model::assignment::Assignment;
use crate::model::layout;
use crate::model::layout::{ASSIGNMENT, AssignmentDir, MissionDir};
use crate::model::mission::{Mission, MissionHead, Progress};
use crate::model::status::Status;
use crate::store::{Store, playbooks};

pub(super) const STATUS: &str = "_status.md";
const ASKER_LEAD: &str = "  - ";

pub(super) fn manifest(mission: &MissionDir) -> Derived {
    let body = format!(
        include_str!("../../../templates/manifest.md"),
        slug = markdown::cell(&mission.slug)
    );
    let keys = format!("version: \"1.0\"\n{}", mission_key(mission));
    Derived::new(mission.file(layout::MANIFEST), &keys, "", &body)
}

pub(super) fn playbooks(store: &Store) -> Result<Derived> {
    let all = playbooks::list(store)?;
    let mut body = String::from("# Playbooks\n\nStanding rules for agents.\n\n");
    for playbook in &all {
        let file = playbook.path.file_name().unwrap_or_default().to_string_lossy();
        let (name, file) = (markdown::cell(&playbook.name), markdown::link_target(&file));
        body.push_str(&format!("- **[{name}]({file})**"));
        if let Some(description) = &playbook.description {
            body.push_str(&format!(" — {}", markdown::cell(description)));
        }
        if let Some(when) = &playbook.when_to_use {
            body.push_str(&format!("\n  _When to use: {}_", markdown::cell(when)));
        }
        body.push('\n');
    }
    let path = playbooks::dir(store).join(layout::MANIFEST);
    Ok(Derived::new(path, "", &format!("total: {}\n", all.len()), &body))
}

/// The parts of `_status.md` that have lines for single assignments.
pub(super) struct Sections<'a> {
    pub checklist: &'a str,
    pub graph: &'a str,
    /// An [`asker_item`] for each assignment with open questions. Only a large mission shows these.
    pub askers: &'a str,
}

impl<'a> Sections<'a> {
    /// Gives back what [`status_from`] was given, if the file shows all of that.
    pub fn in_file(status: &'a Derived) -> Option<Self> {
        let (_, rest) = status.body().split_once("\n## Assignments\n\n")?;
        let (rest, needs) = rest.rsplit_once("\n\n## Needs Attention\n")?;
        let (checklist, graph) = rest.split_once("\n## Dependency Graph\n\n")?;
        let sections = Self { checklist, graph, askers: needs.split_once("** questions\n")?.1 };
        let unanswered = as_count(&status.frontmatter()?["needsAttention"]["unansweredQuestions"])?;
        (sections.unanswered() == unanswered).then_some(sections)
    }

    fn unanswered(&self) -> usize {
        self.askers.lines().filter_map(|item| item.rsplit_once(' ')?.1.parse::<usize>().ok()).sum()
    }
}

/// Says whether `_status.md` is the same with either version of an assignment.
pub(super) fn is_same_for(one: &Assignment, other: &Assignment) -> bool {
    (&one.status, &one.assignee, &one.depends_on, one.unanswered)
        == (&other.status, &other.assignee, &other.depends_on, other.unanswered)
}

pub(super) fn status(mission: &Mission) -> Derived {
    let askers: String = mission.assignments.iter().filter_map(asker_item).collect();
    let (checklist, graph) = (&checklist(mission), &graph::of(mission));
    let sections = Sections { checklist, graph, askers: &askers };
    status_from(&mission.dir, &mission.head, &mission.progress(), &sections)
}

pub(super) fn status_from(
    mission: &MissionDir,
    head: &MissionHead,
    progress: &Progress,
    sections: &Sections,
) -> Derived {
    use Status::{Blocked, Completed, Failed, InProgress, Pending, Review};
    let (blocked, failed) = (progress.count(&Blocked), progress.count(&Failed));
    let unanswered = sections.unanswered();

    let mut keys = format!("status: {}\n", value::scalar(head.status(progress)));
    keys.push_str(&format!("progress:\n  total: {}\n", progress.total));
    let custom = progress.counts.iter().skip(Status::ALWAYS_LISTED.len()).map(|(status, _)| status);
    for status in [Completed, InProgress, Blocked, Pending, Review, Failed].iter().chain(custom) {
        keys.push_str(&format!("  {}: {}\n", value::scalar(status.id()), progress.count(status)));
    }
    keys.push_str(&format!(
        "needsAttention:\n  blockedCount: {blocked}\n  failedCount: {failed}\n  \
         unansweredQuestions: {unanswered}\n"
    ));
    let body = format!(
        include_str!("../../../templates/status.md"),
        title = markdown::one_line(&head.title),
        status = markdown::cell(head.status(progress)),
        done = progress.count(&Completed),
        total = progress.total,
        assignments = sections.checklist.trim_end_matches('\n'),
        graph = sections.graph,
        blocked = blocked,
        failed = failed,
        unanswered = unanswered,
    );
    let askers = if is_large(progress) { sections.askers } else { "" };
    Derived::of_mission(mission, STATUS, &keys, &(body + askers))
}

pub(super) fn asker_item(work: &Assignment) -> Option<String> {
    let count = Some(work.counted_questions()).filter(|count| *count > 0)?;
    Some(format!("{ASKER_LEAD}{}: {count}\n", link(&work.dir.slug, ASSIGNMENT)))
}

/// Finds the [`asker_item`] that a large mission's file has for the assignment.
pub(super) fn asker_in(dir: &AssignmentDir) -> Result<Option<String>> {
    line_in(STATUS, ASKER_LEAD, dir)
}

pub(super) fn checklist_item(mission: &Mission, work: &Assignment) -> String {
    let waiting = mission.waiting_on(work);
    let note = match (&work.status, &work.assignee) {
        (Status::InProgress, Some(assignee)) => format!(" ({})", markdown::cell(assignee)),
        (Status::Pending, _) if !waiting.is_empty() => {
            format!(" (waiting on: {})", markdown::cell(&waiting.join(", ")))
        }
        _ => String::new(),
    };
    let tick = if work.status == Status::Completed { 'x' } else { ' ' };
    let (link, status) = (link(&work.dir.slug, ASSIGNMENT), markdown::cell(work.status.id()));
    format!("- [{tick}] {link} — {status}{note}\n")
}

fn checklist(mission: &Mission) -> String {
    let readable = mission.assignments.iter().map(|work| checklist_item(mission, work));
    let unreadable = mission.unreadable.iter();
    let unreadable =
        unreadable.map(|slug| format!("- [ ] {} — {UNREADABLE}\n", link(slug, ASSIGNMENT)));
    let items: String = readable.chain(unreadable).collect();
    if items.is_empty() { "No assignments yet.".to_owned() } else { items }
}
