//! `memory` and `resource`.

use serde_json::json;
use syntaur_core::model::layout::{AssignmentDir, MissionDir};
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::create::{Details, NewNote};
use syntaur_core::store::notes::{CATEGORIES, SCOPES};
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::{self, Owner};

#[derive(clap::Args, Debug)]
pub struct Common {
    /// What it is about, in a few words
    name: String,
    /// The note itself [default: standard input]
    #[arg(allow_hyphen_values = true, value_parser = args::text)]
    text: Option<String>,
    /// Its file's name [default: made from NAME]
    #[arg(long)]
    slug: Option<String>,
    /// Other assignments that it matters to
    #[arg(long, value_name = "SLUGS", value_delimiter = ',')]
    related: Vec<String>,
    #[command(flatten)]
    owner: Owner,
}

#[derive(clap::Args, Debug)]
pub struct MemoryArgs {
    #[command(flatten)]
    pub common: Common,
    /// assignment, mission or global
    #[arg(long, default_value = "mission", value_parser = args::one_of(&SCOPES))]
    scope: String,
    /// Words to find it by
    #[arg(long, value_delimiter = ',')]
    tags: Vec<String>,
}

#[derive(clap::Args, Debug)]
pub struct ResourceArgs {
    #[command(flatten)]
    pub common: Common,
    /// documentation, api, service, config or other
    #[arg(long, default_value = "other", value_parser = args::one_of(&CATEGORIES))]
    category: String,
    /// Where it comes from
    #[arg(long)]
    url: Option<String>,
}

pub fn memory(app: &App, args: MemoryArgs) -> Result<()> {
    create(app, args.common, Details::Memory { scope: &args.scope, tags: &args.tags })
}

pub fn resource(app: &App, args: ResourceArgs) -> Result<()> {
    create(
        app,
        args.common,
        Details::Resource { category: &args.category, url: args.url.as_deref() },
    )
}

impl Common {
    /// A note belongs to its mission, and need not come from an assignment.
    fn source(&self, app: &App) -> Result<(MissionDir, Option<AssignmentDir>)> {
        match (&self.owner.mission, self.owner.find(app)) {
            (_, Ok(dir)) => Ok((dir.mission.clone(), Some(dir))),
            (Some(slug), Err(_)) if self.owner.assignment.is_none() => {
                Ok((app.store()?.mission(slug)?, None))
            }
            (_, Err(error)) => Err(error),
        }
    }

    pub fn effects(&self, app: &App) -> Result<Vec<Effect>> {
        Ok(vec![Effect::SharedNote(self.source(app)?.0)])
    }
}

fn create(app: &App, args: Common, details: Details) -> Result<()> {
    let store = app.store()?;
    let (mission, from) = args.source(app)?;
    let new = NewNote {
        name: &args.name,
        slug: args.slug.as_deref(),
        text: &args::text_or_piped(args.text)?,
        source_assignment: from.as_ref().map(|dir| dir.slug.as_str()),
        related: &args.related,
        details,
    };
    let path = ops::create::note(store, &mission, &new)?;
    app.out.report(&json!({"mission": mission.slug, "path": path}), || {
        format!("Saved {}", path.display())
    });
    Ok(())
}
