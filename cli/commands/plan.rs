use serde_json::json;
use syntaur_core::format::document::Document;
use syntaur_core::model::layout::PLAN;
use syntaur_core::model::records::plan;
use syntaur_core::ops::authority::Effect;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::{self, Owner};
use crate::output::{Output, Text};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Read the new plan from standard input; the earlier one stays below it in plan.md
    #[arg(value_name = "-", value_parser = ["-"], hide_possible_values = true)]
    from_input: Option<String>,
    #[arg(
        long,
        value_parser = args::one_of(&plan::STATUSES),
        help = "draft, approved, in_progress or completed"
    )]
    status: Option<String>,
    #[command(flatten)]
    owner: Owner,
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    if args.from_input.is_none() && args.status.is_none() {
        return Ok(vec![Effect::Read]);
    }
    args.owner.recording(app)
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let dir = args.owner.find(app)?;
    let text = args.from_input.as_ref().map(|_| args::piped()).transpose()?;
    if text.is_some() || args.status.is_some() {
        ops::records::update_plan(app.store()?, &dir, text.as_deref(), args.status.as_deref())?;
    } else if args::has_waiting_input() {
        Output::note("standard input was not read; `syntaur plan -` saves it as the plan");
    }
    let saved = Document::read(&dir.file(PLAN))?;
    let status = plan::status_of(&saved)?;
    let (current, earlier) = plan::split(saved.body());
    let data = json!({
        "mission": dir.mission.slug,
        "slug": dir.slug,
        "status": status,
        "body": current.trim(),
        "earlier": earlier.trim(),
    });
    app.out.report(&data, || match (&text, &args.status) {
        (Some(_), _) => format!("Saved the plan of {dir} ({status}).").into(),
        (None, Some(_)) => format!(
            "The plan of {dir} is now {status}. Its text is unchanged; \
             `syntaur plan -` reads a new one."
        )
        .into(),
        (None, None) => Text::quoted(current.trim()),
    });
    Ok(())
}
