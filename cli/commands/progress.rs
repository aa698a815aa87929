use serde_json::json;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::{self, Owner};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// What is now true [default: standard input]
    #[arg(allow_hyphen_values = true, value_parser = args::text)]
    text: Option<String>,
    #[command(flatten)]
    pub owner: Owner,
}

pub fn run(app: &App, args: Args) -> Result<()> {
    let dir = args.owner.find(app)?;
    let text = args::text_or_piped(args.text)?;
    ops::records::add_progress(app.store()?, &dir, &text)?;
    app.out.report(&json!({"mission": dir.mission.slug, "slug": dir.slug}), || {
        format!("Noted progress on {dir}.")
    });
    Ok(())
}
