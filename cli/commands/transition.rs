//! The seven commands that change an assignment's status.

use serde_json::json;
use syntaur_core::assignment::{Assignment, AssignmentFile};
use syntaur_core::claims::{self, Hold};
use syntaur_core::git::TimeForQuestions;
use syntaur_core::lifecycle::{self, Moved, Transition, Verb};
use syntaur_core::status::Status;
use syntaur_core::worktrees::merging::Branch;
use syntaur_core::{Result, attention};

use crate::app::App;
use crate::args::{self, Subject};
use crate::output::Output;

#[derive(clap::Args, Debug)]
#[group(id = "transition")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Why, or `-` for standard input; except with `block`, it goes under Progress
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Go on despite unticked criteria, skip the checks, or leave a custom state; it is recorded
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args, Debug)]
pub struct StartArgs {
    #[command(flatten)]
    common: Args,
    /// The assignee, if there is none yet
    #[arg(long, value_name = "NAME", value_parser = args::name)]
    agent: Option<String>,
}

pub fn start(app: &App, args: StartArgs) -> Result<()> {
    apply(app, Verb::Start, args.common, args.agent.as_deref())
}

pub fn run(app: &App, verb: Verb, args: Args) -> Result<()> {
    apply(app, verb, args, None)
}

fn apply(app: &App, verb: Verb, mut args: Args, agent: Option<&str>) -> Result<()> {
    args::fill_from_pipe([&mut args.reason])?;
    let dir = args.subject.find(app)?;
    let request = Transition { verb, reason: args.reason.as_deref(), agent, force: args.force };
    let Moved { from, to } = lifecycle::transition(&app.env, app.store()?, &dir, &request)?;
    app.out.report(
        &json!({"mission": dir.mission.slug, "slug": dir.slug, "from": from, "to": to}),
        || format!("Assignment \"{}\" transitioned: {from} -> {to}", dir.slug),
    );
    if let Ok(file) = AssignmentFile::read(&dir) {
        advise(app, &file, &from)?;
    }
    Ok(())
}

/// What the new status passes over, and what comes next.
fn advise(app: &App, file: &AssignmentFile, from: &Status) -> Result<()> {
    let (work, args) = (&file.before, file.before.dir.as_args());
    match work.status {
        Status::Pending => {
            app.out.say("It waits there until its dependencies are completed.".to_owned());
        }
        Status::InProgress
            if *from != Status::Pending && Hold::of(app.store()?, work).holder().is_none() =>
        {
            let flags = claims::flags_to_resume(&app.env, work);
            Output::note(&format!("no agent is on it; `syntaur grab {args}{flags}` takes it up"));
        }
        Status::Review | Status::Completed => {
            let is_approved = work.status == Status::Completed && *from == Status::Review;
            if let Some(open) = attention::loose_ends(file).filter(|_| is_approved) {
                Output::note(&format!(
                    "it was approved with {open}; `syntaur reopen {args}` undoes that"
                ));
            }
            if let Err(error) = advise_on_code(app, work) {
                let unknown = format!("whether it is committed and merged is unknown: {error}");
                Output::warn(&unknown, None);
            }
        }
        _ => {}
    }
    Ok(())
}

fn advise_on_code(app: &App, work: &Assignment) -> Result<()> {
    let Some(branch) = Branch::of(&app.env, work) else { return Ok(()) };
    let _time = TimeForQuestions::limit_to(TimeForQuestions::BRIEF);
    if !branch.checkout.uncommitted_files()?.is_empty() {
        Output::warn(
            &format!(
                "{} has uncommitted changes, which a merge of {} would leave out",
                branch.checkout.top.display(),
                branch.name
            ),
            Some("commit them there"),
        );
    }
    if work.status == Status::Completed
        && let Some(command) = branch.merge_command()?
    {
        Output::note(&format!("merge it with `{command}`, then run `syntaur prune`"));
    }
    Ok(())
}
