//! The seven commands that change an assignment's status.

use serde_json::json;
use syntaur_core::Result;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::lifecycle::{self, Moved, Transition};
use syntaur_core::ops::remarks::Remark;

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
    pub common: Args,
    /// The assignee, if there is none yet
    #[arg(long, value_name = "NAME", value_parser = args::name)]
    agent: Option<String>,
}

impl Args {
    fn request<'a>(&'a self, verb: Verb, agent: Option<&'a str>) -> Transition<'a> {
        Transition { verb, reason: self.reason.as_deref(), agent, force: self.force, seen: None }
    }

    pub fn effects(&self, app: &App, verb: Verb) -> Result<Vec<Effect>> {
        self.request(verb, None).effects(app.store()?, &self.subject.find(app)?)
    }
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
    let Moved { from, to, remarks } =
        lifecycle::transition(app.store()?, &dir, &args.request(verb, agent))?;
    app.out.report(
        &json!({"mission": dir.mission.slug, "slug": dir.slug, "from": from, "to": to}),
        || format!("Assignment \"{}\" transitioned: {from} -> {to}", dir.slug),
    );
    for remark in &remarks {
        tell(&dir, remark);
    }
    Ok(())
}

fn tell(dir: &AssignmentDir, remark: &Remark) {
    match remark {
        Remark::WaitsForDependencies => Output::note(&remark.to_string()),
        Remark::Unattended(resumption) => {
            Output::note(&format!("{remark}; `{}` takes it up", resumption.command(dir)));
        }
        Remark::ApprovedWith(_) => {
            Output::note(&format!("{remark}; `syntaur reopen {}` undoes that", dir.as_args()));
        }
        Remark::Uncommitted { .. } => Output::warn(&remark.to_string(), Some("commit them there")),
        Remark::Unmerged { merge_command } => {
            Output::note(&format!("merge it with `{merge_command}`, then run `syntaur prune`"));
        }
        Remark::CodeUnknown(_) => Output::warn(&remark.to_string(), None),
    }
}
