use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Serialize;
use syntaur_core::error::WorkName;
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::format::names::{shell_path, shell_word};
use syntaur_core::hosts::Host;
use syntaur_core::model::layout::{AssignmentDir, HANDOFF};
use syntaur_core::model::records::logs;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::claims::{GrabRequest, Grabbed};
use syntaur_core::ops::worktrees::record;
use syntaur_core::store::claims::Claim;
use syntaur_core::store::claims::context::Context;
use syntaur_core::store::read_log;
use syntaur_core::views::brief::{self, Brief, news};
use syntaur_core::{Error, Result, ops};

use crate::agents;
use crate::app::App;
use crate::args::{self, Subject};
use crate::output::{BOLD, RED, Text, YELLOW};

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Take the ready assignment of highest priority, and among those the oldest
    #[arg(long, conflicts_with_all = ["slug", "assignment", "force"])]
    next: bool,
    /// The assignee's name [default: the host's, or else yours]
    #[arg(long, value_name = "NAME", value_parser = args::name)]
    agent: Option<String>,
    /// The folder to work in [default: the recorded worktree, the git top level, or here]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Work on a branch and in a git worktree of its own
    #[arg(long)]
    worktree: bool,
    /// Start the worktree over from its parent; the old state is kept as a snapshot
    #[arg(long, requires = "worktree", conflicts_with = "next")]
    fresh: bool,
    /// Reserve it for the next session that starts in the workspace
    #[arg(long)]
    unbound: bool,
    /// Take it from a holder that has not ended
    #[arg(long)]
    force: bool,
    /// An agent to start in the workspace
    #[arg(last = true)]
    command: Vec<OsString>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    #[serde(flatten)]
    context: Context,
    agent: String,
    reserved: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    enforced: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port: Option<u16>,
    /// The snapshot that has what `--fresh` replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    snapshot: Option<u64>,
    shares_workspace_with: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_handoff: Option<logs::Entry>,
}

fn request(args: &Args) -> GrabRequest<'_> {
    GrabRequest {
        agent: args.agent.as_deref(),
        workspace: args.workspace.as_deref(),
        worktree: args.worktree,
        fresh: args.fresh,
        unbound: args.unbound,
        force: args.force,
        command: &args.command,
    }
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    let (store, request) = (app.store()?, request(args));
    let dir = if args.next {
        ops::claims::first_ready(store, args.subject.mission.as_deref(), &request)?
    } else {
        Some(subject(app, args)?)
    };
    dir.map_or(Ok(Vec::new()), |dir| request.effects(store, &dir))
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let program =
        args.command.first().map(|name| agents::find(app, Path::new(name))).transpose()?;
    let request = request(args);
    let grabbed = if args.next {
        ops::claims::grab_next(store, args.subject.mission.as_deref(), &request)?
    } else {
        ops::claims::grab(store, &subject(app, args)?, &request)
            .map_err(|error| with_hint(args, error))?
    };

    let claim = &grabbed.claim;
    let handoffs = if grabbed.was_running {
        store.or_warn(read_log(&claim.assignment, HANDOFF))
    } else {
        None
    };
    let report = Report {
        context: claim.into(),
        agent: claim.agent.clone(),
        reserved: claim.session_id.is_none(),
        enforced: app.actor.is_enforced(),
        port: record::port_of(&claim.workspace),
        snapshot: grabbed.set_aside,
        shares_workspace_with: grabbed.shares_with.iter().map(ToString::to_string).collect(),
        last_handoff: handoffs.and_then(|all| logs::last_handoff(&all).cloned()),
    };
    let was_held =
        grabbed.replaced.as_ref().is_some_and(|old| old.is_held_by(app.actor.session_id()));
    // A subagent shares its parent's session, so only a first grab may count as telling the
    // answers.
    if !was_held && let Some(session) = &app.actor.session {
        news::take_unheard(session, &claim.assignment);
    }
    let brief = store.or_warn(super::brief::read(app, &claim.assignment));
    app.out.report(&report, || describe(app, &grabbed, &report, brief, program.is_some()));
    app.out.say(cautions(app, &report));
    program.map_or(Ok(()), |program| start_agent(app, &request, claim, &program))
}

/// Replaces the general hint of an error for which `grab` has a better one.
fn with_hint(args: &Args, error: Error) -> Error {
    let hint = match &error {
        Error::Held { work, is_reservation: true, .. } => format!(
            "start an agent in that folder and it gets the work; or take it back with `{}`",
            forced(args, work)
        ),
        Error::Held { work, .. } => format!(
            "take other work with `syntaur grab --next`; if that agent is gone, `{}` takes over",
            forced(args, work)
        ),
        _ => return error,
    };
    Error::refused(error.to_string(), hint)
}

/// Words the same grab with `--force`.
fn forced(args: &Args, work: &WorkName) -> String {
    let mut words = vec![format!("syntaur grab {} --force", work.as_args())];
    words.extend(args.agent.iter().map(|name| format!("--agent={}", shell_word(name))));
    words.extend(args.workspace.iter().map(|dir| format!("--workspace={}", shell_path(dir))));
    if args.worktree {
        words.push("--worktree".to_owned());
    }
    if args.fresh {
        words.push("--fresh".to_owned());
    }
    if args.unbound {
        words.push("--unbound".to_owned());
    }
    if !args.command.is_empty() {
        words.push("--".to_owned());
    }
    words.extend(args.command.iter().map(|word| shell_path(word.as_ref())));
    words.join(" ")
}

fn subject(app: &App, args: &Args) -> Result<AssignmentDir> {
    let hint = "name one from `syntaur list --ready`, or use `syntaur grab --next`";
    args.subject.find(app).map_err(|error| match error {
        Error::Refused { problem, .. } if args.subject.slug().is_none() => {
            Error::refused(problem, hint)
        }
        other => other,
    })
}

fn describe(
    app: &App,
    grabbed: &Grabbed,
    report: &Report,
    brief: Option<Brief>,
    starts_agent: bool,
) -> Text {
    let claim = &grabbed.claim;
    let mut text = Text::default();
    let (title, dir) = (flattened(&claim.title), &claim.assignment);
    text.push(BOLD, &format!("Grabbed \"{title}\"")).line(&format!(" ({dir}) as {}.", claim.agent));
    text.line(&format!("  Workspace:  {}", claim.workspace.display()));
    text.line(&format!("  Assignment: {}", dir.path().display()));
    if let Some(number) = grabbed.set_aside {
        text.line(&format!(
            "It starts afresh. `syntaur undo {} --to {number}` brings back what was there.",
            dir.as_args()
        ));
    }
    if let Some(old) = &grabbed.replaced {
        if old.is_held_by(app.actor.session_id()) {
            text.line("This session already held it.");
        } else if old.session_id.is_none() {
            text.line("This replaces its reservation.");
        } else {
            text.line(&format!("Taken over from {}.", old.holder()));
        }
    }
    if report.reserved && !starts_agent {
        text.line("It is reserved for the next agent session that starts in the workspace.");
    }
    if !app.env.cwd.starts_with(&claim.workspace) && !starts_agent {
        text.line(&format!("Go there with:\n  cd {}", shell_path(&claim.workspace)));
    }
    if !starts_agent && let Some(brief) = brief {
        text.line("").line(&brief.text());
    }
    text
}

fn cautions(app: &App, report: &Report) -> Text {
    let mut text = Text::default();
    if !report.shares_workspace_with.is_empty() {
        let others = report.shares_workspace_with.join(", ");
        text.push(YELLOW, "Note:").line(&format!(
            " {others} is being worked on in the same folder, so the agents share files. \
             `syntaur grab --worktree` gives each its own."
        ));
    }
    if let Some(notice) = syntaur_install::upgrade_notice(&app.env, app.actor.host) {
        text.push(YELLOW, "Note:").line(&format!(" {notice}"));
    }
    if report.enforced == Some(false) {
        let profile = app.actor.host.map(Host::profile);
        let (command, after) = profile
            .map_or(("setup", "and restart the agent"), |it| (it.setup_command, it.after_setup));
        let fix = format!("run `syntaur {command}` in your own terminal, {after}");
        text.push(RED.bold(), "Boundary NOT enforced:");
        text.line(&format!(" Syntaur's hook has never run in this session. To fix that, {fix}."));
    }
    text
}

fn start_agent(app: &App, request: &GrabRequest, claim: &Claim, program: &Path) -> Result<()> {
    let given = &request.command[1..];
    let host = request.started_host().filter(|host| host.awaits_prompt(given));
    // The prompt goes first, since a flag that takes a list would swallow it.
    let prompt = host.map(|host| {
        let words = host.profile().prompt_flag.map(str::to_owned).into_iter();
        words.chain([brief::first_prompt(&claim.assignment)]).map(OsString::from)
    });
    let dir = ops::claims::starting_folder(&app.env, &claim.workspace);
    let start =
        agents::Start { program, work: &claim.assignment, workspace: &claim.workspace, dir: &dir };
    start.with(app, prompt.into_iter().flatten().chain(given.iter().cloned()))
}
