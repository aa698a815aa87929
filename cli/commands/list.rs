use serde::Serialize;
use syntaur_core::format::names::{did_you_mean, same_word, short};
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::mission::Mission;
use syntaur_core::model::status::{Priority, Status};
use syntaur_core::store::claims::Roster;
use syntaur_core::store::{Store, repositories};
use syntaur_core::sys::time::Timestamp;
use syntaur_core::views::projects::Projects;
use syntaur_core::{Error, Result};

use crate::app::App;
use crate::args::Scope;
use crate::output::{CYAN, DIM, GREEN, PLAIN, style_of};
use crate::table::Table;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Only those in one of these states
    #[arg(long, value_delimiter = ',')]
    status: Vec<String>,
    /// Only those assigned to this name
    #[arg(long, value_name = "NAME")]
    assignee: Option<String>,
    /// Only those that can be grabbed now
    #[arg(long)]
    ready: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary<'a> {
    project: Option<&'a str>,
    mission: &'a str,
    slug: &'a str,
    title: &'a str,
    status: &'a Status,
    priority: Priority,
    assignee: Option<&'a str>,
    depends_on: &'a [String],
    pub ready: bool,
    pub waiting_on: Vec<&'a str>,
    tags: &'a [String],
    updated: Option<Timestamp>,
}

impl<'a> Summary<'a> {
    pub fn new(roster: &Roster, mission: &Mission, work: &'a Assignment) -> Self {
        Self {
            project: work.workspace.repository.as_deref().map(repositories::name),
            mission: &work.dir.mission.slug,
            slug: &work.dir.slug,
            title: &work.title,
            status: &work.status,
            priority: work.priority,
            assignee: work.assignee.as_deref(),
            depends_on: &work.depends_on,
            ready: roster.is_ready(mission, work),
            waiting_on: mission.waiting_on(work),
            tags: &work.tags,
            updated: work.updated,
        }
    }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let missions = Mission::load_matching(store, args.scope.mission.as_deref())?;
    let projects = Projects::of(store, &missions, args.scope.here)?;
    args.status.iter().try_for_each(|status| check_status(store, &missions, status))?;
    let is_wanted = |work: &&Assignment| {
        (args.status.is_empty()
            || args.status.iter().any(|status| same_word(status, work.status.id())))
            && projects.shows(&work.dir)
            && (args.assignee.is_none() || work.assignee == args.assignee)
    };
    let roster = Roster::load(store);
    let mut found = Vec::new();
    for mission in &missions {
        let summaries = mission.assignments.iter().filter(is_wanted).map(|work| Summary {
            project: projects.name_of(&work.dir),
            ..Summary::new(&roster, mission, work)
        });
        found.extend(summaries.filter(|summary| summary.ready || !args.ready));
    }
    app.out.report(&found, || {
        let mut table = Table::new([
            if projects.are_several() { "PROJECT" } else { "" },
            "MISSION",
            "SLUG",
            "STATUS",
            "PRIORITY",
            "ASSIGNEE",
            "TITLE",
            "",
        ]);
        for work in &found {
            let waiting = format!("waiting on {}", work.waiting_on.join(", "));
            let note = match work.status {
                _ if work.ready => ("ready", GREEN),
                Status::Pending if !work.waiting_on.is_empty() => (waiting.as_str(), DIM),
                _ => ("", PLAIN),
            };
            table.row([
                (if projects.are_several() { work.project.unwrap_or("-") } else { "" }, CYAN),
                (work.mission, DIM),
                (work.slug, PLAIN),
                (work.status.id(), style_of(work.status)),
                (work.priority.id(), PLAIN),
                (work.assignee.unwrap_or("-"), PLAIN),
                (&short(work.title), PLAIN),
                note,
            ]);
        }
        table.or("No assignments match.")
    });
    Ok(())
}

/// A mistyped state would otherwise look like an empty list.
fn check_status(store: &Store, missions: &[Mission], typed: &str) -> Result<()> {
    let mut in_use = missions.iter().flat_map(|mission| &mission.assignments);
    if store.config.defines(&Status::parse(typed))
        || in_use.any(|work| same_word(typed, work.status.id()))
    {
        return Ok(());
    }
    let built_in: Vec<_> = Status::built_in().collect();
    let custom = store.config.custom_statuses.iter().map(String::as_str);
    let known: Vec<_> = built_in.iter().map(Status::id).chain(custom).collect();
    let hint = did_you_mean(typed, known.clone())
        .unwrap_or_else(|| format!("the states are {}", known.join(", ")));
    Err(Error::refused(format!("there is no state `{typed}`"), hint))
}
