use std::path::PathBuf;

use syntaur_core::ops::sessions::Tracking;
use syntaur_core::sys::paths;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The agent's name [default: the host's, or else yours]
    #[arg(long, value_name = "NAME", value_parser = args::name)]
    agent: Option<String>,
    /// The mission that the session works on
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
    /// The assignment that the session works on
    #[arg(long, value_name = "SLUG")]
    assignment: Option<String>,
    /// The session's id [default: the host's, or else a new one]
    #[arg(long, value_name = "ID", value_parser = args::name)]
    pub session_id: Option<String>,
    /// Where the session works [default: here]
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// What the session is for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let mission = match (args.mission.as_deref(), args.assignment.as_deref()) {
        (mission, Some(slug)) => Some(app.assignment(Some(slug), mission)?.mission.slug),
        (Some(slug), None) => Some(store.mission(slug)?.slug),
        (None, None) => None,
    };
    let request = Tracking {
        session_id: args.session_id.as_deref(),
        agent: args.agent.as_deref(),
        mission: mission.as_deref(),
        assignment: args.assignment.as_deref(),
        path: &paths::resolve(&app.env.absolute(args.path.as_deref().unwrap_or(&app.env.cwd))),
        description: args.description.as_deref(),
    };
    let row = ops::sessions::track(store, &request)?;
    let id = &row.session_id;
    app.out.report(&row, || match (&row.mission_slug, &row.assignment_slug) {
        (Some(mission), Some(slug)) => {
            format!("Registered agent session {id} for {slug} in {mission}.")
        }
        (Some(mission), None) => format!("Registered agent session {id} in {mission}."),
        (None, _) => format!("Registered standalone agent session {id}."),
    });
    Ok(())
}
