//! `ask` and `answer`.

use serde_json::json;
use syntaur_core::ops::records::Pick;
use syntaur_core::views::brief::news;
use syntaur_core::{Result, ops};

use crate::app::App;
use crate::args::{self, Owner};

#[derive(clap::Args, Debug)]
pub struct AskArgs {
    /// The question [default: standard input]
    #[arg(allow_hyphen_values = true, value_parser = args::text)]
    text: Option<String>,
    #[command(flatten)]
    pub owner: Owner,
}

#[derive(clap::Args, Debug)]
pub struct AnswerArgs {
    /// The answer [default: standard input]
    #[arg(allow_hyphen_values = true, value_parser = args::text)]
    text: Option<String>,
    /// The question's number [default: the only open one]
    #[arg(long, value_name = "N")]
    question: Option<usize>,
    #[command(flatten)]
    pub owner: Owner,
}

pub fn ask(app: &App, args: AskArgs) -> Result<()> {
    let dir = args.owner.find(app)?;
    let text = args::text_or_piped(args.text)?;
    let number = ops::records::ask(app.store()?, &dir, &text)?;
    let data = json!({"mission": dir.mission.slug, "slug": dir.slug, "number": number});
    app.out.report(&data, || {
        format!(
            "Asked question {number} on {dir}. \
             It shows in `syntaur attention` until it is answered."
        )
    });
    Ok(())
}

pub fn answer(app: &App, args: AnswerArgs) -> Result<()> {
    let dir = args.owner.find(app)?;
    let text = args::text_or_piped(args.text)?;
    let pick = Pick { key: args.question, seen: None };
    let answered = ops::records::answer(app.store()?, &dir, pick, &text)?;
    // An agent that records an answer from the chat need not be told it.
    if let Some(session) = &app.actor.session {
        news::mark_heard(session, &dir, &answered);
    }
    app.out.report(&answered, || format!("Answered question {} on {dir}.", answered.number));
    Ok(())
}
