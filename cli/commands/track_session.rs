use std::path::PathBuf;

use syntaur_core::sessions::table::{Agent, Registration, Table};
use syntaur_core::{Result, files, sessions};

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
    session_id: Option<String>,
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
    let known = args.session_id.as_deref().or(app.caller.session_id());
    let id = known.map_or_else(sessions::new_id, str::to_owned);
    files::create_dirs(store.root())?;
    if known == app.caller.session_id() {
        app.caller.record_presence(&app.env)?;
    }
    let table = Table::open(&store.state, store.patience)?;
    table.register(&Registration {
        session_id: &id,
        agent: args.agent.as_deref().map_or(Agent::IfNew(&app.caller.name), Agent::Named),
        mission: mission.as_deref(),
        assignment: args.assignment.as_deref(),
        path: &args.path.as_ref().map_or_else(|| app.env.cwd.clone(), |path| path_of(app, path)),
        description: args.description.as_deref(),
    })?;
    let row = table.active()?.into_iter().find(|row| row.session_id == id);
    app.out.report(&row, || {
        match row.as_ref().map(|row| (&row.assignment_slug, &row.mission_slug)) {
            Some((Some(slug), Some(mission))) => {
                format!("Registered agent session {id} for {slug} in {mission}.")
            }
            Some((None, Some(mission))) => format!("Registered agent session {id} in {mission}."),
            _ => format!("Registered standalone agent session {id}."),
        }
    });
    Ok(())
}

fn path_of(app: &App, path: &std::path::Path) -> PathBuf {
    syntaur_core::paths::resolve(&app.env.absolute(path))
}
