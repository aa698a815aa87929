use serde_json::json;
use syntaur_core::Result;
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::model::templates::NewMission;
use syntaur_core::ops::create;

use crate::app::App;
use crate::args;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// What the mission is called
    #[arg(allow_hyphen_values = true, value_parser = args::text)]
    title: String,
    /// Its folder's name [default: made from the title]
    #[arg(long)]
    slug: Option<String>,
    /// A label that groups missions
    #[arg(long, value_name = "LABEL")]
    workspace: Option<String>,
    /// The goal, or `-` for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    overview: Option<String>,
}

pub fn run(app: &App, mut args: Args) -> Result<()> {
    args::fill_from_pipe([&mut args.overview])?;
    let new = NewMission {
        title: &args.title,
        slug: args.slug.as_deref(),
        workspace: args.workspace.as_deref(),
        overview: args.overview.as_deref(),
    };
    let dir = create::mission(app.store()?, &new)?;
    app.out.report(&json!({"slug": dir.slug, "title": args.title, "path": dir.path()}), || {
        let (title, path) = (flattened(&args.title), dir.path());
        format!("Created mission \"{title}\" at {}/\n  Slug: {}", path.display(), dir.slug)
    });
    Ok(())
}
