use serde_json::json;
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::model::status::Priority;
use syntaur_core::model::templates::NewAssignment;
use syntaur_core::ops::create;
use syntaur_core::ops::fields::ListEdit;
use syntaur_core::store::{claims, repositories};
use syntaur_core::{Error, Result};

use crate::app::App;
use crate::args;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// What the assignment is called
    #[arg(allow_hyphen_values = true, value_parser = args::text)]
    title: String,
    /// The mission that it belongs to [default: that of the current claim]
    #[arg(long, value_name = "SLUG", conflicts_with = "one_off")]
    mission: Option<String>,
    /// Make a mission of this one assignment
    #[arg(long)]
    one_off: bool,
    /// Its folder's name [default: made from the title]
    #[arg(long)]
    slug: Option<String>,
    /// low, medium, high or critical
    #[arg(long, default_value = "medium", value_parser = args::priority)]
    priority: Priority,
    /// Assignments that must be completed first
    #[arg(long, value_name = "SLUGS", value_delimiter = ',')]
    depends_on: Vec<String>,
    /// The outcome that is wanted, or `-` for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    objective: Option<String>,
    /// An acceptance criterion; repeat for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    criterion: Vec<String>,
}

pub fn run(app: &App, mut args: Args) -> Result<()> {
    args::fill_from_pipe([&mut args.objective])?;
    let store = app.store()?;
    let repository = repositories::current(store);
    let new = NewAssignment {
        repository: repository.as_deref(),
        title: &args.title,
        slug: args.slug.as_deref(),
        priority: args.priority,
        depends_on: &ListEdit::default().apply(&args.depends_on),
        objective: args.objective.as_deref(),
        criteria: &args.criterion,
    };
    let dir = match &args.mission {
        _ if args.one_off => create::one_off(store, &new)?,
        Some(slug) => create::assignment(store, &store.mission(slug)?, &new)?,
        None => {
            let mission = claims::current_mission(store).ok_or_else(|| {
                Error::refused("the assignment needs a mission", "add --mission SLUG, or --one-off")
            })?;
            create::assignment(store, &mission, &new)?
        }
    };
    let (mission, slug, path) = (&dir.mission.slug, &dir.slug, dir.path());
    app.out.report(
        &json!({"mission": mission, "slug": slug, "title": args.title, "path": path}),
        || {
            let (title, path) = (flattened(&args.title), path.display());
            format!(
                "Created assignment \"{title}\" in mission \"{mission}\" at {path}/\n  Slug: {slug}"
            )
        },
    );
    Ok(())
}
