use serde_json::json;
use syntaur_core::format::names::short;
use syntaur_core::model::mission::Mission;
use syntaur_core::store::servers::{self, Tmux};
use syntaur_core::views::servers::Server;
use syntaur_core::{Result, ops, views};

use crate::app::App;
use crate::output::{CYAN, DIM, PLAIN, Text, YELLOW};
use crate::table::Table;

#[derive(clap::Args, Debug, Default)]
pub struct Args {
    /// The tmux session
    #[arg(required_unless_present_any = ["refresh", "list"])]
    name: Option<String>,
    /// Scan one tracked session again, or all of them
    #[arg(long, conflicts_with_all = ["remove", "list"])]
    refresh: bool,
    /// Stop tracking the session; it keeps running
    #[arg(long, conflicts_with = "list")]
    remove: bool,
    /// Show every tracked session
    #[arg(long, conflicts_with = "name")]
    list: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    if args.remove
        && let Some(name) = &args.name
    {
        let record = servers::find(store, name)?;
        ops::servers::remove(&record)?;
        app.out.report(&json!({"removed": record.session}), || {
            format!("Stopped tracking \"{}\".", record.session)
        });
        return Ok(());
    }
    let tmux = Tmux::read(&app.env)?;
    let tracked = match (&args.name, args.refresh) {
        (Some(name), false) => vec![ops::servers::track(store, &tmux, name)?],
        (Some(name), true) => ops::servers::refresh(store, &[servers::find(store, name)?])?,
        (None, true) => ops::servers::refresh(store, &servers::list(store)?)?,
        (None, false) => servers::list(store)?,
    };
    let mut found = views::servers::scan(&tmux, &tracked)?;
    if found.iter().any(|server| server.alive) {
        let missions = Mission::load_matching(store, None)?;
        for server in &mut found {
            server.link(&app.env, &missions.iter());
        }
    }
    let data = json!({"sessions": found, "tmuxAvailable": tmux.is_installed});
    app.out.report(&data, || {
        let mut text = describe(&found);
        if !args.refresh
            && let Some(name) = &args.name
        {
            text.line("")
                .line(&format!("Tracking \"{name}\". The dashboard shows it at /servers."));
        }
        text
    });
    Ok(())
}

fn describe(found: &[Server]) -> Text {
    let mut table = Table::new(["SESSION", "PANE", "COMMAND", "ASSIGNMENT", "PORTS"]);
    for server in found {
        let name = (server.name.as_str(), PLAIN);
        if !server.alive {
            table.row([name, ("-", DIM), ("not running", YELLOW), ("", PLAIN), ("", PLAIN)]);
        }
        for window in &server.windows {
            for pane in &window.panes {
                let work = pane.assignment.as_ref();
                let work =
                    work.map_or("-".into(), |work| format!("{}/{}", work.mission, work.slug));
                table.row([
                    name,
                    (&format!("{}:{}", window.index, pane.index), DIM),
                    (&short(&pane.command), PLAIN),
                    (&work, PLAIN),
                    (&pane.urls.join(" "), CYAN),
                ]);
            }
        }
    }
    table.or("No sessions are tracked. Add one with `syntaur track-server NAME`.")
}
