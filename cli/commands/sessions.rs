use syntaur_core::Result;
use syntaur_core::format::names::short;
use syntaur_core::store::sessions::Liveness;
use syntaur_core::sys::time;
use syntaur_core::views::sessions::{self, Filter, Listed};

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
    /// Also those that never held a claim
    #[arg(long)]
    all: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let filter = Filter {
        mission: args.mission.as_deref(),
        assignment: None,
        only_running: args.active,
        with_unclaimed: args.all,
    };
    let sessions = sessions::list(app.store()?, &filter)?;
    app.out.report(&sessions, || {
        let mut table = Table::new(["SESSION", "AGENT", "STATUS", "STARTED", "WORK"]);
        for Listed { summary, liveness } in &sessions {
            let status = match liveness {
                Liveness::Live => ("active", GREEN),
                Liveness::Quiet => ("active, quiet", YELLOW),
                Liveness::Ended => (summary.status.as_str(), DIM),
            };
            let slugs = [&summary.mission_slug, &summary.assignment_slug];
            let names: Vec<_> = slugs.into_iter().flatten().cloned().collect();
            let has_moved_on = *liveness != Liveness::Ended && summary.status != "active";
            let work = format!(
                "{} {}{}",
                names.join("/"),
                if has_moved_on { format!("({}) ", summary.status) } else { String::new() },
                short(summary.description.as_deref().unwrap_or_default())
            );
            let started = summary.started.as_deref().and_then(time::parse).map(time::ago);
            table.row([
                (&summary.session_id, PLAIN),
                (&summary.agent, PLAIN),
                status,
                (&started.unwrap_or_default(), PLAIN),
                (work.trim(), PLAIN),
            ]);
        }
        table.or(
            "No sessions. One is recorded when it holds a claim, or by `syntaur track-session`.",
        )
    });
    Ok(())
}
