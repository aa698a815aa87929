//! The derived files that are not tables: the two manifests and `_status.md`.

use super::indexes::{UNREADABLE, link};
use super::{Derived, as_count, graph, mission_key};
use crate::error::Result;
use crate::format::document::{markdown, value};
use crate::model::assignment::Assignment;
use crate::model::layout;
use crate::model::layout::{ASSIGNMENT, MissionDir};
use crate::model::mission::{Mission, MissionHead, Progress};
use crate::model::status::Status;
use crate::store::{Store, playbooks};

pub(super) const STATUS: &str = "_status.md";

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

/// What `_status.md` says of the mission as a whole.
pub(super) struct Totals<'a> {
    pub head: &'a MissionHead,
    pub progress: &'a Progress,
    pub unanswered: usize,
}

pub(super) fn status(mission: &Mission) -> Derived {
    let progress = &mission.progress();
    let totals = Totals { head: &mission.head, progress, unanswered: mission.unanswered() };
    status_from(&mission.dir, &totals, &checklist(mission), &graph::of(mission))
}

pub(super) fn status_from(
    mission: &MissionDir,
    &Totals { head, progress, unanswered }: &Totals,
    checklist: &str,
    graph: &str,
) -> Derived {
    use Status::{Blocked, Completed, Failed, InProgress, Pending, Review};
    let (blocked, failed) = (progress.count(&Blocked), progress.count(&Failed));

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
        assignments = checklist.trim_end_matches('\n'),
        graph = graph,
        blocked = blocked,
        failed = failed,
        unanswered = unanswered,
    );
    Derived::of_mission(mission, STATUS, &keys, &body)
}

pub(super) fn unanswered_in(status: &Derived) -> Option<usize> {
    as_count(&status.frontmatter()?["needsAttention"]["unansweredQuestions"])
}

/// Gives back the checklist and the graph that [`status_from`] was given.
pub(super) fn sections_of(status: &Derived) -> Option<(&str, &str)> {
    let (_, rest) = status.body().split_once("\n## Assignments\n\n")?;
    let (rest, _) = rest.rsplit_once("\n\n## Needs Attention\n")?;
    rest.split_once("\n## Dependency Graph\n\n")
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
