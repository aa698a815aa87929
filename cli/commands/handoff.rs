use serde_json::json;
use syntaur_core::model::records::logs::Handoff;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::{self, Owner};

#[derive(clap::Args, Debug)]
#[command(after_help = "Any one TEXT may be `-`, for standard input.")]
pub struct Args {
    /// What was done, for a reader who saw none of it [default: standard input]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: Option<String>,
    /// What works and what does not
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    state: Option<String>,
    /// What to do next
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    next: Option<String>,
    /// What would be easy to miss
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    context: Option<String>,
    /// Why the work changes hands, in a line
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Who hands it off [default: the holder, or else you]
    #[arg(long, value_name = "NAME", value_parser = args::name)]
    from: Option<String>,
    /// Who it is for
    #[arg(long, value_name = "NAME", default_value = "human", value_parser = args::name)]
    to: String,
    #[command(flatten)]
    pub owner: Owner,
}

pub fn run(app: &App, mut args: Args) -> Result<()> {
    let dir = args.owner.find(app)?;
    args.summary.get_or_insert_with(|| "-".to_owned());
    args::fill_from_pipe([&mut args.summary, &mut args.state, &mut args.next, &mut args.context])?;
    let handoff = Handoff {
        to: &args.to,
        reason: args.reason.as_deref(),
        summary: &args.summary.unwrap_or_default(),
        state: args.state.as_deref(),
        next: args.next.as_deref(),
        context: args.context.as_deref(),
    };
    let number = ops::records::hand_off(app.store()?, &dir, args.from.as_deref(), &handoff)?;
    app.out
        .report(&json!({"mission": dir.mission.slug, "slug": dir.slug, "number": number}), || {
            format!("Recorded handoff {number} on {dir}.")
        });
    Ok(())
}
