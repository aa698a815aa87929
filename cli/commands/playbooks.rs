//! `create-playbook` and `list-playbooks`.

use serde_json::json;
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::format::names::short;
use syntaur_core::model::templates::NewPlaybook;
use syntaur_core::store::playbooks;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args;
use crate::output::PLAIN;
use crate::table::Table;

#[derive(clap::Args, Debug)]
pub struct CreateArgs {
    /// What the playbook is called
    name: String,
    /// Its file's name [default: made from NAME]
    #[arg(long)]
    slug: Option<String>,
    /// What it is for, in a line
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    description: Option<String>,
    /// When agents should apply it
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    when: Option<String>,
    /// The rules, or `-` for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    rules: Option<String>,
}

pub fn create(app: &App, mut args: CreateArgs) -> Result<()> {
    args::fill_from_pipe([&mut args.rules])?;
    let new = NewPlaybook {
        name: &args.name,
        slug: args.slug.as_deref(),
        description: args.description.as_deref(),
        when_to_use: args.when.as_deref(),
        rules: args.rules.as_deref(),
    };
    let (slug, path) = ops::playbooks::create(app.store()?, &new)?;
    app.out.report(&json!({"slug": slug, "path": path}), || {
        format!(
            "Created playbook \"{}\" at {}\n  Slug: {slug}",
            flattened(&args.name),
            path.display()
        )
    });
    Ok(())
}

pub fn list(app: &App) -> Result<()> {
    let all = playbooks::list(app.store()?)?;
    app.out.report(&all, || {
        let mut table = Table::new(["SLUG", "NAME", "DESCRIPTION"]);
        for playbook in &all {
            let description = playbook.description.as_deref().unwrap_or_default();
            table.row([
                (&playbook.slug, PLAIN),
                (&short(&playbook.name), PLAIN),
                (description, PLAIN),
            ]);
        }
        table.or("No playbooks. `syntaur init` adds six to start from.")
    });
    Ok(())
}
