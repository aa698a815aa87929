use serde_json::json;
use syntaur_core::Result;
use syntaur_core::error::Error;
use syntaur_core::format::names;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::snapshots::Snapshot;
use syntaur_core::ops::snapshots::undo::{self, Undo};
use syntaur_core::sys::git::short_id;
use syntaur_core::sys::time;

use crate::app::App;
use crate::args::Subject;
use crate::output::{BOLD, DIM, PLAIN, confirm};
use crate::table::Table;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// List the snapshots (the default)
    #[arg(long, conflicts_with = "to")]
    list: bool,
    /// Restore the files and the branch of this snapshot
    #[arg(long, value_name = "N")]
    to: Option<u64>,
    /// Do not ask first
    #[arg(long, requires = "to")]
    yes: bool,
    /// Go on under a live agent, or in a folder that other work shares
    #[arg(long, requires = "to")]
    force: bool,
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    Ok(if args.to.is_some() {
        undo::effects(&args.subject.find(app)?, args.force)
    } else {
        vec![Effect::Read]
    })
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (store, dir) = (app.store()?, args.subject.find(app)?);
    let Some(number) = args.to else { return undo::list(store, &dir).map(|all| list(app, &all)) };
    let undo = Undo::plan(store, &dir, number, args.force)?;
    let (details, folder) = (&undo.target.details, undo.checkout.top.display());
    let branch = details.branch.as_deref().unwrap_or("HEAD");
    let what = format!(
        "the files in {folder}, and {branch}, back to snapshot {number}, taken {}",
        time::ago(details.at)
    );
    if !args.yes && !confirm(&format!("Put {what}?"), false) {
        return Err(Error::refused("nothing was changed", format!("add --yes to put {what}")));
    }
    let before = undo.run(store)?.number;
    app.out.report(
        &json!({"mission": dir.mission.slug, "slug": dir.slug, "restored": number, "kept": before}),
        || format!("Put {what}.\n`syntaur undo {} --to {before}` takes this back.", dir.as_args()),
    );
    Ok(())
}

fn list(app: &App, snapshots: &[Snapshot]) {
    app.out.report(&snapshots, || {
        let mut table = Table::new(["N", "TAKEN", "AT", "COMMIT", "UNCOMMITTED", "CHANGED"]);
        for Snapshot { number, details, .. } in snapshots {
            let left_out = Some(&details.left_out).filter(|it| !it.is_empty());
            let left_out = left_out.map(|files| format!(" (without {})", names::listed(files)));
            table.row([
                (&number.to_string(), BOLD),
                (&time::ago(details.at), PLAIN),
                (&details.cause, PLAIN),
                (details.head.as_deref().map_or("-", short_id), DIM),
                (&details.uncommitted.to_string(), PLAIN),
                (&(details.changed.clone() + &left_out.unwrap_or_default()), PLAIN),
            ]);
        }
        table.or("It has no snapshots. They are taken as an agent works in a git repository.")
    });
}
