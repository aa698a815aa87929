//! The dependency graph of `_status.md`, in Mermaid.

use std::cmp::Ordering;

use crate::model::assignment::Assignment;
use crate::model::mission::Mission;
use crate::model::status::Status;

const ARROW: &str = " --> ";

pub(super) fn of(mission: &Mission) -> String {
    from_edges(mission.assignments.iter().map(|work| edges_to(mission, work)).collect())
}

/// Changes the status that `graph` gives one assignment. It gives `None` if the assignment is drawn
/// as another may be, or if the change would add or remove a comment.
pub(super) fn with_new_status(
    graph: &str,
    slug: &str,
    old: Option<&Status>,
    new: &Status,
) -> Option<String> {
    let statuses = [class_of(old), new.id()];
    if plain(slug) != slug || statuses.iter().any(|status| plain(status) != mermaid_id(status)) {
        return None;
    }
    let mut graph = graph.to_owned();
    for name in [plain, mermaid_id] {
        for end in [' ', '\n'] {
            let [from, to] = statuses.map(|status| format!(" {}{end}", node(slug, status, name)));
            if graph.contains(&from) {
                graph = graph.replace(&from, &to);
            }
        }
    }
    Some(graph)
}

/// Draws the edges to `work` anew. `around` holds the assignments that it depends on.
pub(super) fn with_new_edges(graph: &str, around: &Mission, work: &Assignment) -> Option<String> {
    let (mut earlier, mut later) = (String::new(), String::new());
    for edge in graph.split_inclusive('\n').filter(|line| line.contains(ARROW)) {
        match slug_at_end(edge)?.cmp(&work.dir.slug) {
            Ordering::Less => earlier.push_str(edge),
            Ordering::Equal => {}
            Ordering::Greater => later.push_str(edge),
        }
    }
    Some(from_edges(earlier + &edges_to(around, work) + &later))
}

/// Reads back the slug of the [`node`] that an edge leads to, unless [`plain`] may have changed it.
fn slug_at_end(edge: &str) -> Option<&str> {
    let (node, _) = edge.rsplit_once(ARROW)?.1.split_once(":::")?;
    match node.split('"').nth(1) {
        Some(label) => (!label.contains('_')).then_some(label),
        None => Some(node),
    }
}

fn from_edges(mut edges: String) -> String {
    if edges.is_empty() {
        return "No dependencies yet.".to_owned();
    }
    for status in &Status::ALWAYS_LISTED {
        edges.push_str(&format!("    classDef {status} fill:{},color:#fff\n", colour_of(status)));
    }
    format!("```mermaid\ngraph TD\n{edges}```")
}

fn edges_to(mission: &Mission, work: &Assignment) -> String {
    let node = |slug: &str, name| {
        node(slug, class_of(mission.assignment(slug).map(|found| &found.status)), name)
    };
    let mut edges = String::new();
    for dependency in &work.depends_on {
        let edge =
            |name| format!("{}{ARROW}{}", node(dependency, name), node(&work.dir.slug, name));
        let (documented, drawable) = (edge(plain), edge(mermaid_id));
        // Whatever reads this file as text still finds the edge in its usual form.
        if documented != drawable {
            edges.push_str(&format!("    %% {documented}\n"));
        }
        edges.push_str(&format!("    {drawable}\n"));
    }
    edges
}

/// Writes an assignment as the graph has it. `name` is [`plain`] or [`mermaid_id`].
fn node(slug: &str, status: &str, name: fn(&str) -> String) -> String {
    let label = if name(slug) == slug { String::new() } else { format!("[\"{}\"]", plain(slug)) };
    format!("{}{label}:::{}", name(slug), name(status))
}

fn class_of(status: Option<&Status>) -> &str {
    status.map_or("missing", Status::id)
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
