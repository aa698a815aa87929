use std::collections::{HashMap, HashSet};

use serde_json::json;
use syntaur_core::Result;
use syntaur_core::format::names::short;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::mission::Mission;
use syntaur_core::model::status::Status;
use syntaur_core::store::claims::Roster;
use syntaur_core::views::projects::Projects;

use crate::app::App;
use crate::args::Scope;
use crate::output::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, Text, style_of};

const BAR_WIDTH: usize = 24;
/// Deeper than this, a long chain would only run off the screen.
const MAX_INDENT: usize = 16;

#[derive(clap::Args, Debug, Default)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let missions = Mission::load_matching(store, args.scope.mission.as_deref())?;
    let projects = Projects::of(store, &missions, args.scope.here)?;
    let missions: Vec<_> = missions.iter().filter(|it| projects.shows_any_of(it)).collect();
    let summary = |mission: &&Mission| {
        let progress = mission.progress();
        json!({
            "slug": mission.dir.slug,
            "title": mission.head.title,
            "status": mission.status(),
            "projects": projects.names_in(mission),
            "progress": progress,
            "needsAttention": {
                "blockedCount": progress.count(&Status::Blocked),
                "failedCount": progress.count(&Status::Failed),
                "unansweredQuestions": mission.unanswered(),
            },
            "archived": mission.head.is_archived(),
            "updated": mission.updated(),
        })
    };
    app.out.report(&missions.iter().map(summary).collect::<Vec<_>>(), || {
        let mut text = Text::default();
        let roster = Roster::load(store);
        for (index, mission) in missions.iter().enumerate() {
            if index > 0 {
                text.line("");
            }
            headline(&mut text, &projects, mission);
            if args.scope.mission.is_some() || !matches!(mission.status(), "completed" | "archived")
            {
                tree(&mut text, &roster, &projects, mission);
            }
        }
        if missions.is_empty() && args.scope.here {
            text.line("This repository has no work.");
        } else if missions.is_empty() {
            text.line("No missions yet. Start with `syntaur create-mission --from PLAN.md`.");
        }
        text
    });
    Ok(())
}

fn headline(text: &mut Text, projects: &Projects, mission: &Mission) {
    let progress = mission.progress();
    text.push(BOLD, &short(&mission.head.title)).push(DIM, &format!(" ({})", mission.dir.slug));
    let names = Vec::from_iter(projects.names_in(mission));
    if projects.are_several() && !names.is_empty() {
        text.push(CYAN, &format!(" in {}", names.join(", ")));
    }
    text.line(&format!("  {}", mission.status()));
    let (mut counted, mut drawn) = (0, 0);
    for (status, block) in
        [(Status::Completed, "█"), (Status::Review, "▓"), (Status::InProgress, "▒")]
    {
        counted += progress.count(&status);
        let end = counted * BAR_WIDTH / progress.total.max(1);
        text.push(style_of(&status), &block.repeat(end - drawn));
        drawn = end;
    }
    text.push(DIM, &"░".repeat(BAR_WIDTH - drawn));
    text.line(&format!(" {}/{} completed", progress.count(&Status::Completed), progress.total));
}

/// Draws each assignment once, under the last of its dependencies.
pub fn tree(text: &mut Text, roster: &Roster, projects: &Projects, mission: &Mission) {
    let all = || mission.assignments.iter().filter(|work| projects.shows(&work.dir));
    let is_drawn =
        |slug: &&String| mission.assignment(slug).is_some_and(|it| projects.shows(&it.dir));
    let spans_projects = projects.names_in(mission).len() > 1;
    let mut children: HashMap<Option<&str>, Vec<&Assignment>> = HashMap::new();
    for work in all() {
        let parent = work.depends_on.iter().rfind(is_drawn);
        children.entry(parent.map(String::as_str)).or_default().push(work);
    }
    let mut shown = HashSet::new();
    // Work on a cycle has no root above it, so whatever is left at the end becomes one.
    for root in children.remove(&None).unwrap_or_default().into_iter().chain(all()) {
        let mut stack = vec![(root, String::new(), "")];
        while let Some((work, indent, branch)) = stack.pop() {
            if !shown.insert(&work.dir.slug) {
                continue;
            }
            text.push(DIM, &format!("  {indent}{branch}"));
            node(text, roster, mission, work);
            if let Some(name) = projects.name_of(&work.dir).filter(|_| spans_projects) {
                text.push(CYAN, &format!("  in {name}"));
            }
            text.line("");
            let deeper = match branch {
                _ if indent.chars().count() >= 3 * MAX_INDENT => "",
                "├─ " => "│  ",
                "└─ " => "   ",
                _ => "",
            };
            let below = children.remove(&Some(&work.dir.slug)).unwrap_or_default();
            // The last child goes on the stack first, so that it is drawn last.
            for (index, child) in below.into_iter().rev().enumerate() {
                let branch = if index == 0 { "└─ " } else { "├─ " };
                stack.push((child, format!("{indent}{deeper}"), branch));
            }
        }
    }
    for slug in &mission.unreadable {
        text.push(PLAIN, &format!("  {slug}  ")).push(RED, "unreadable").line("");
    }
}

fn node(text: &mut Text, roster: &Roster, mission: &Mission, work: &Assignment) {
    text.push(PLAIN, &format!("{}  ", work.dir.slug))
        .push(style_of(&work.status), work.status.id());
    let waiting = mission.waiting_on(work);
    if let Some(assignee) = work.assignee.as_ref().filter(|_| !work.status.is_finished()) {
        text.push(PLAIN, &format!(" ({})", short(assignee)));
    }
    if let Some(merged) = &work.merged {
        text.push(DIM, &format!("  merged into {}", merged.into));
    } else if roster.is_ready(mission, work) {
        text.push(
            GREEN,
            if work.status == Status::Pending { "  ready" } else { "  ready, with no agent on it" },
        );
    } else if let Some(reason) = &work.blocked_reason {
        text.push(DIM, &format!("  {}", short(reason)));
    } else if work.status == Status::Pending && !waiting.is_empty() {
        text.push(DIM, &format!("  waiting on {}", waiting.join(", ")));
    }
    // The tree shows one dependency only.
    if work.depends_on.len() > 1.max(waiting.len()) {
        text.push(DIM, &format!("  (after {})", work.depends_on.join(", ")));
    }
}
