use serde::Serialize;
use syntaur_core::Result;
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::format::names::shell_word;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::model::mission::Mission;
use syntaur_core::views::attention::{self, Action, Item, Kind};
use syntaur_core::views::projects::Projects;

use crate::app::App;
use crate::args::Scope;
use crate::output::{BOLD, CYAN, DIM, PLAIN, RED, Text, YELLOW};

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    item: &'a Item,
    project: Option<&'a str>,
    command: String,
}

/// Gives the command that removes one of the work's dependencies.
pub fn unlinking(dir: &AssignmentDir, dependency: &str) -> String {
    format!("syntaur edit {} --remove-dependency {}", dir.as_args(), shell_word(dependency))
}

fn command(Item { action, dir, .. }: &Item) -> String {
    let verb = match action {
        Action::Grab { resumption } => return resumption.command(dir),
        Action::Answer { question } => {
            return format!("syntaur answer {} --question {question} ANSWER", dir.as_flags());
        }
        Action::MergeMission => {
            return format!("syntaur merge --mission {}", shell_word(&dir.mission.slug));
        }
        Action::Unlink { dependency } => return unlinking(dir, dependency),
        Action::Reopen => "reopen",
        Action::Unblock => "unblock",
        Action::Approve => "complete",
        Action::Merge => "merge",
        Action::Inspect => "diff --stat",
        Action::Log => "log",
        Action::Release => "release",
        Action::Restore => "restore",
    };
    format!("syntaur {verb} {}", dir.as_args())
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let missions = Mission::load_matching(store, args.scope.mission.as_deref())?;
    let projects = Projects::of(store, &missions, args.scope.here)?;
    let mut items = attention::collect(store, &missions);
    items.retain(|item| projects.shows(&item.dir));
    let row = |item| Row { item, project: projects.name_of(&item.dir), command: command(item) };
    let rows: Vec<_> = items.iter().map(row).collect();
    app.out.report(&rows, || {
        let mut text = Text::default();
        for Row { item, project, command } in &rows {
            let style = match item.kind {
                Kind::Failed => RED,
                Kind::Dropped
                | Kind::Blocked
                | Kind::Question
                | Kind::Stranded
                | Kind::Abandoned
                | Kind::Conflict => YELLOW,
                Kind::Review | Kind::Unmerged => CYAN,
                Kind::Quiet => PLAIN,
            };
            text.push(style, &format!("{:10}", item.kind.name()));
            text.push(BOLD, &format!("{}/{}", item.mission, item.slug));
            if let Some(name) = project.filter(|_| projects.are_several()) {
                text.push(CYAN, &format!(" in {name}"));
            }
            text.line(&format!(": {}", flattened(&item.reason)));
            text.push(DIM, &format!("{:10}{}", "", command)).line("");
        }
        if items.is_empty() {
            text.line("Nothing needs you.");
        }
        text
    });
    Ok(())
}
