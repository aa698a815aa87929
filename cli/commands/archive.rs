//! `archive` and `unarchive`.

use serde_json::json;
use syntaur_core::ops::fields;
use syntaur_core::store::claims;
use syntaur_core::{Error, Result};

use crate::app::App;

#[derive(clap::Args, Debug)]
pub struct UnarchiveArgs {
    /// The mission [default: that of the current claim]
    #[arg(value_name = "MISSION", conflicts_with = "mission")]
    slug: Option<String>,
    #[arg(long, hide = true)]
    mission: Option<String>,
}

#[derive(clap::Args, Debug)]
pub struct ArchiveArgs {
    #[command(flatten)]
    which: UnarchiveArgs,
    /// Why it is put away
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

pub fn archive(app: &App, args: &ArchiveArgs) -> Result<()> {
    set_archived(app, &args.which, true, args.reason.as_deref())
}

pub fn unarchive(app: &App, args: &UnarchiveArgs) -> Result<()> {
    set_archived(app, args, false, None)
}

fn set_archived(
    app: &App,
    which: &UnarchiveArgs,
    archived: bool,
    reason: Option<&str>,
) -> Result<()> {
    let store = app.store()?;
    let mission = match which.slug.as_ref().or(which.mission.as_ref()) {
        Some(slug) => store.mission(slug)?,
        None => claims::current_mission(store)
            .ok_or_else(|| Error::refused("no mission is named", "`syntaur status` lists them"))?,
    };
    let changed = fields::set_archived(store, &mission, archived, reason)?;
    app.out.report(&json!({"slug": mission.slug, "archived": archived}), || {
        let state = match (archived, changed) {
            (true, true) => "is now archived",
            (true, false) => "was already archived",
            (false, true) => "is no longer archived",
            (false, false) => "was not archived",
        };
        format!("Mission \"{}\" {state}.", mission.slug)
    });
    Ok(())
}
