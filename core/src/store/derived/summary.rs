//! The derived files that are not tables: the two manifests and `_status.md`.

use super::indexes::{UNREADABLE, link};
use super::{Derived, as_count, mission_key};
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

/// Says whether `_status.md` is the same with either version of an assignment.
pub(super) fn is_same_for(one: &Assignment, other: &Assignment) -> bool {
    (&one.status, &one.assignee, &one.depends_on, one.unanswered)
        == (&other.status, &other.assignee, &other.depends_on, other.unanswered)
}

pub(super) fn status(mission: &Mission) -> Derived {
    let progress = &mission.progress();
    let totals = Totals { head: &mission.head, progress, unanswered: mission.unanswered() };
    status_from(&mission.dir, &totals, &checklist(mission), &graph(mission))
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

/// Writes an assignment as the graph has it. `name` is [`plain`] or [`mermaid_id`].
fn node(slug: &str, status: &str, name: fn(&str) -> String) -> String {
    let label = if name(slug) == slug { String::new() } else { format!("[\"{}\"]", plain(slug)) };
    format!("{}{label}:::{}", name(slug), name(status))
}

/// Changes the status that `graph` gives one assignment, from one built-in status to another.
pub(super) fn with_new_status(graph: &str, before: &Assignment, after: &Assignment) -> String {
    let mut graph = graph.to_owned();
    for name in [plain, mermaid_id] {
        let [old, new] = [before, after].map(|work| node(&work.dir.slug, work.status.id(), name));
        for end in [' ', '\n'] {
            let old = format!(" {old}{end}");
            if graph.contains(&old) {
                graph = graph.replace(&old, &format!(" {new}{end}"));
            }
        }
    }
    graph
}

fn graph(mission: &Mission) -> String {
    let node = |slug: &str, name| {
        node(slug, mission.assignment(slug).map_or("missing", |work| work.status.id()), name)
    };
    let mut edges = String::new();
    for work in &mission.assignments {
        for dependency in &work.depends_on {
            let edge =
                |name| format!("{} --> {}", node(dependency, name), node(&work.dir.slug, name));
            let (documented, drawable) = (edge(plain), edge(mermaid_id));
            // Whatever reads this file as text still finds the edge in its usual form.
            if documented != drawable {
                edges.push_str(&format!("    %% {documented}\n"));
            }
            edges.push_str(&format!("    {drawable}\n"));
        }
    }
    if edges.is_empty() {
        return "No dependencies yet.".to_owned();
    }
    for status in &Status::ALWAYS_LISTED {
        edges.push_str(&format!("    classDef {status} fill:{},color:#fff\n", colour_of(status)));
    }
    format!("```mermaid\ngraph TD\n{edges}```")
}

fn colour_of(status: &Status) -> &'static str {
    match status {
        Status::Pending | Status::Cancelled | Status::Custom(_) => "#64748b",
        Status::InProgress => "#2563eb",
        Status::Blocked => "#b45309",
        Status::Review => "#7c3aed",
        Status::Completed => "#15803d",
        Status::Failed => "#b91c1c",
    }
}

fn plain(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

/// Mermaid takes a name that starts with one of its keywords, such as `end-to-end`, for syntax.
fn mermaid_id(name: &str) -> String {
    const KEYWORDS: [&str; 7] =
        ["end", "graph", "flowchart", "subgraph", "class", "style", "interpolate"];
    let id = plain(name);
    let first_word = id.split('-').next().unwrap_or_default();
    if KEYWORDS.contains(&first_word) || ["click", "call", "href"].contains(&name) {
        format!("_{id}")
    } else {
        id
    }
}
