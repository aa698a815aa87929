use serde_json::json;
use syntaur_core::model::records::logs::{DECISION_STATUSES, Decision};
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::{self, Owner};

#[derive(clap::Args, Debug)]
#[command(after_help = "Any one TEXT may be `-`, for standard input.")]
pub struct Args {
    /// The decision, in a few words
    #[arg(long, allow_hyphen_values = true)]
    title: String,
    /// What was decided [default: standard input]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    decision: Option<String>,
    /// What made it necessary
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    context: Option<String>,
    /// What follows from it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    consequences: Option<String>,
    /// proposed, accepted, rejected or superseded
    #[arg(long, default_value = "accepted", value_parser = args::one_of(&DECISION_STATUSES))]
    status: String,
    #[command(flatten)]
    pub owner: Owner,
}

pub fn run(app: &App, mut args: Args) -> Result<()> {
    let dir = args.owner.find(app)?;
    args.decision.get_or_insert_with(|| "-".to_owned());
    args::fill_from_pipe([&mut args.decision, &mut args.context, &mut args.consequences])?;
    let decision = Decision {
        title: &args.title,
        status: &args.status,
        context: args.context.as_deref(),
        decision: &args.decision.unwrap_or_default(),
        consequences: args.consequences.as_deref(),
    };
    let number = ops::records::decide(app.store()?, &dir, &decision)?;
    app.out
        .report(&json!({"mission": dir.mission.slug, "slug": dir.slug, "number": number}), || {
            format!("Recorded decision {number} on {dir}.")
        });
    Ok(())
}
