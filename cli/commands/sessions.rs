use serde::Serialize;
use syntaur_core::Result;
use syntaur_core::format::names::short;
use syntaur_core::store::sessions::Liveness;
use syntaur_core::store::sessions::table::{Row, Table as Sessions};
use syntaur_core::sys::time::{self, Timestamp};

use crate::app::App;
use crate::output::{DIM, GREEN, PLAIN, YELLOW};
use crate::table::Table;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only this mission's
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
    /// Only those that have not ended
    #[arg(long)]
    active: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Session {
    #[serde(flatten)]
    row: Row,
    liveness: Liveness,
    last_seen: Option<Timestamp>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let mut rows = Vec::new();
    if let Some(table) = Sessions::open_existing(&store.state, store.lock_wait)? {
        store.or_warn(table.stop_abandoned());
        rows = table.all()?;
    }
    rows.retain(|row| {
        (args.mission.is_none() || row.mission_slug == args.mission)
            && (!args.active || row.is_active())
    });
    let with_state = |row: Row| Session {
        liveness: row.liveness(&store.state),
        last_seen: store.state.session(&row.session_id).last_call().map(time::whole_seconds),
        row,
    };
    let sessions: Vec<_> = rows.into_iter().map(with_state).collect();
    app.out.report(&sessions, || {
        let mut table = Table::new(["SESSION", "AGENT", "STATUS", "STARTED", "WORK"]);
        for Session { row, liveness, .. } in &sessions {
            let status = match liveness {
                Liveness::Live => ("active", GREEN),
                Liveness::Quiet => ("active, quiet", YELLOW),
                Liveness::Ended => (row.status.as_str(), DIM),
            };
            let names: Vec<_> =
                [&row.mission_slug, &row.assignment_slug].into_iter().flatten().cloned().collect();
            let work = format!(
                "{} {}",
                names.join("/"),
                short(row.description.as_deref().unwrap_or_default())
            );
            let started = time::parse(&row.started).map(time::ago).unwrap_or_default();
            table.row([
                (&row.session_id, PLAIN),
                (&row.agent, PLAIN),
                status,
                (&started, PLAIN),
                (work.trim(), PLAIN),
            ]);
        }
        table.or(
            "No sessions. One is recorded when it holds a claim, or by `syntaur track-session`.",
        )
    });
    Ok(())
}
