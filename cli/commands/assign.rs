use serde_json::json;
use syntaur_core::Result;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::lifecycle;

use crate::app::App;
use crate::args::{self, Subject};

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The assignee's name
    #[arg(long, value_name = "NAME", value_parser = args::name)]
    agent: String,
    /// Take running work from its holder
    #[arg(long)]
    force: bool,
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    let dir = args.subject.find(app)?;
    Ok(lifecycle::effects_of_assigning(app.store()?, &dir, &args.agent, args.force))
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let dir = args.subject.find(app)?;
    lifecycle::assign(app.store()?, &dir, &args.agent, args.force)?;
    app.out.report(
        &json!({"mission": dir.mission.slug, "slug": dir.slug, "assignee": args.agent}),
        || format!("Assignment \"{}\" assigned to '{}'.", dir.slug, args.agent),
    );
    Ok(())
}
