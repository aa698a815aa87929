//! The commands that change an assignment's status.

use std::path::Path;

use serde_json::json;
use syntaur_core::Result;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::model::status::Status;
use syntaur_core::ops::authority::{Effect, Privilege};
use syntaur_core::ops::lifecycle::{self, Moved, Transition};
use syntaur_core::ops::remarks::Remark;
use syntaur_core::ops::review::Conversation;
use syntaur_core::views::brief;

use crate::agents;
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
    /// Also open the conversation that last worked on it, in its host
    #[arg(long)]
    resume: bool,
}

impl StartArgs {
    pub fn effects(&self, app: &App) -> Result<Vec<Effect>> {
        let mut effects = self.common.effects(app, Verb::Start)?;
        effects.extend(self.resume.then_some(Effect::Privileged(Privilege::RunProgram)));
        Ok(effects)
    }
}

impl Args {
    fn request<'a>(&'a self, verb: Verb, agent: Option<&'a str>) -> Transition<'a> {
        Transition {
            reason: self.reason.as_deref(),
            agent,
            force: self.force,
            ..Transition::of(verb)
        }
    }

    pub fn effects(&self, app: &App, verb: Verb) -> Result<Vec<Effect>> {
        self.request(verb, None).effects(app.store()?, &self.subject.find(app)?)
    }
}

pub fn start(app: &App, args: StartArgs) -> Result<()> {
    if args.resume {
        resume(app, args)
    } else {
        apply(app, Verb::Start, args.common, args.agent.as_deref())
    }
}

fn resume(app: &App, mut args: StartArgs) -> Result<()> {
    args::fill_from_pipe([&mut args.common.reason])?;
    let (store, dir) = (app.store()?, args.common.subject.find(app)?);
    let conversation = Conversation::last_on(store, &dir)?;
    let (host, title) = (conversation.host, conversation.host.title());
    let program =
        (!conversation.is_open).then(|| agents::find(app, Path::new(host.id()))).transpose()?;
    let is_running = Assignment::read_status(&dir)? == Status::InProgress;
    let words =
        args.common.reason.clone().filter(|_| is_running).map(|reason| format!("\n\n{reason}"));
    if !is_running {
        let moved = lifecycle::transition(
            store,
            &dir,
            &args.common.request(Verb::Start, args.agent.as_deref()),
        )?;
        report(app, &dir, &moved);
    }
    let prompt = brief::prompt_to_go_on(&dir) + &words.unwrap_or_default();
    let Some(program) = program else {
        conversation.tell(store, &prompt)?;
        Output::note(&format!(
            "that conversation is still open in {title}, and hears of this at its next call"
        ));
        return Ok(());
    };
    conversation.reserve(store, &dir)?;
    let start = agents::Start {
        program: &program,
        work: &dir,
        workspace: &conversation.workspace,
        dir: &conversation.start_dir,
    };
    start.with(app, conversation.arguments(&prompt))
}

pub fn run(app: &App, verb: Verb, args: Args) -> Result<()> {
    apply(app, verb, args, None)
}

fn apply(app: &App, verb: Verb, mut args: Args, agent: Option<&str>) -> Result<()> {
    args::fill_from_pipe([&mut args.reason])?;
    let dir = args.subject.find(app)?;
    let moved = lifecycle::transition(app.store()?, &dir, &args.request(verb, agent))?;
    report(app, &dir, &moved);
    moved.remarks.iter().for_each(|remark| tell(&dir, remark));
    Ok(())
}

fn report(app: &App, dir: &AssignmentDir, Moved { from, to, .. }: &Moved) {
    app.out.report(
        &json!({"mission": dir.mission.slug, "slug": dir.slug, "from": from, "to": to}),
        || format!("Assignment \"{}\" transitioned: {from} -> {to}", dir.slug),
    );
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
        Remark::Unmerged => {
            Output::note(&format!("merge it with `syntaur merge {}`", dir.as_args()));
        }
        Remark::Strands(other) => {
            Output::note(&format!("{remark}: `{}`", super::attention::unlinking(other, &dir.slug)));
        }
        Remark::StillMerged { commits, .. } => Output::warn(
            &remark.to_string(),
            Some(&format!(
                "to do that, run `git revert -m 1 {}` on that branch",
                commits.join(" ")
            )),
        ),
        Remark::CodeUnknown(_) => Output::warn(&remark.to_string(), None),
    }
}
