use std::path::Path;

use serde_json::json;
use syntaur_core::Result;
use syntaur_core::format::document::Document;
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::model::templates::NewMission;
use syntaur_core::ops::create;
use syntaur_core::ops::create::Planning;
use syntaur_core::store::claims::Roster;
use syntaur_core::store::repositories;
use syntaur_core::sys::files;
use syntaur_core::views::projects::Projects;

use super::list::Summary;
use crate::app::App;
use crate::args;
use crate::commands::PathBuf;
use crate::output::Text;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// What the mission is called
    #[arg(allow_hyphen_values = true, value_parser = args::text, required_unless_present = "from")]
    title: Option<String>,
    /// Make it, with all its assignments, from a plan in markdown; `-` is standard input
    #[arg(long, value_name = "PLAN")]
    from: Option<PathBuf>,
    /// Show what the plan would make, and make nothing
    #[arg(long, requires = "from")]
    dry_run: bool,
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
        title: args.title.as_deref().unwrap_or_default(),
        slug: args.slug.as_deref(),
        workspace: args.workspace.as_deref(),
        overview: args.overview.as_deref(),
    };
    if let Some(path) = &args.from {
        return from_plan(app, path, new, args.dry_run);
    }
    let dir = create::mission(app.store()?, &new)?;
    app.out.report(&json!({"slug": dir.slug, "title": args.title, "path": dir.path()}), || {
        let (title, path) = (flattened(new.title), dir.path());
        format!("Created mission \"{title}\" at {}/\n  Slug: {}", path.display(), dir.slug)
    });
    Ok(())
}

fn from_plan(app: &App, path: &Path, new: NewMission, dry_run: bool) -> Result<()> {
    let store = app.store()?;
    let plan = if path == Path::new("-") {
        Document::parse(Path::new("standard input"), args::piped()?)?
    } else {
        Document::parse(path, files::read(&app.env.absolute(path))?)?
    };
    let repository = repositories::current(store);
    let made = [create::from_plan(
        store,
        &plan,
        &Planning { mission: new, repository: repository.as_deref(), dry_run },
    )?];
    let ([mission], roster, projects) =
        (&made, Roster::load(store), Projects::of(store, &made, false)?);
    let assignments: Vec<_> =
        mission.assignments.iter().map(|work| Summary::new(&roster, mission, work)).collect();
    let (slug, title) = (&mission.dir.slug, &mission.head.title);
    let report = json!({"slug": slug, "title": title, "path": mission.dir.path(), "created": !dry_run, "assignments": assignments});
    app.out.report(&report, || {
        let (verb, count) = (if dry_run { "Would create" } else { "Created" }, assignments.len());
        let plural = if count == 1 { "" } else { "s" };
        let mut text = Text::from(format!(
            "{verb} mission \"{}\" ({slug}) with {count} assignment{plural}:",
            flattened(title)
        ));
        super::status::tree(&mut text, &roster, &projects, mission);
        text
    });
    Ok(())
}
