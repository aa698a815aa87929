use serde_json::json;
use syntaur_core::Result;
use syntaur_core::document::Document;
use syntaur_core::layout::PLAN;
use syntaur_core::records::plan;

use crate::app::App;
use crate::args::{self, Owner};

#[derive(clap::Args, Debug)]
pub struct Args {
    #[arg(long, value_parser = args::one_of(&plan::STATUSES), help = "draft, approved, in_progress or completed")]
    status: Option<String>,
    #[command(flatten)]
    owner: Owner,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let dir = args.owner.find(app)?;
    let body = Some(args::piped()?).filter(|body| !body.trim().is_empty());
    let is_change = body.is_some() || args.status.is_some();
    if is_change {
        plan::update(app.store()?, &dir, body.as_deref(), args.status.as_deref())?;
    }
    let saved = Document::read(&dir.file(PLAN))?;
    let (status, body) = (plan::status_of(&saved)?, saved.body().trim());
    app.out.report(
        &json!({"mission": dir.mission.slug, "slug": dir.slug, "status": status, "body": body}),
        || {
            if is_change { format!("Saved the plan of {dir} ({status}).") } else { body.to_owned() }
        },
    );
    Ok(())
}
