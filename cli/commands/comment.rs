use std::path::Path;

use syntaur_core::Result;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::records::comments;
use syntaur_core::model::status::Status;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::review;

use crate::app::App;
use crate::args;
use crate::output::Output;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The assignment
    slug: String,
    /// A file as `diff` names it, and a line of it as it is now
    #[arg(value_name = "PATH[:LINE]")]
    place: String,
    /// What you have to say of it [default: standard input]
    #[arg(allow_hyphen_values = true, value_parser = args::text)]
    text: Option<String>,
    /// Its mission, if the slug is not unique
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    Ok(vec![Effect::Answer(app.assignment(Some(&args.slug), args.mission.as_deref())?)])
}

pub fn run(app: &App, args: Args) -> Result<()> {
    let dir = app.assignment(Some(&args.slug), args.mission.as_deref())?;
    let (path, line) = comments::split_place(&args.place);
    let text = &args::text_or_piped(args.text)?;
    let new = review::NewComment { path: Path::new(path), line, seen: None, text };
    let comment = review::comment(app.store()?, &dir, &new)?;
    app.out.report(&comment, || format!("Commented on {comment}"));
    match Assignment::read_status(&dir)? {
        Status::Review => Output::note(&format!(
            "`syntaur start {}` sends the work back, with your comments",
            dir.as_args()
        )),
        Status::Completed => Output::note(&format!(
            "`syntaur reopen {}` sends the work back, with your comments",
            dir.as_args()
        )),
        _ => {}
    }
    Ok(())
}
