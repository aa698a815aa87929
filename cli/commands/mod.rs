//! The commands, a file each, with their arguments.

mod allow;
mod archive;
mod assign;
mod attention;
mod audit_context;
mod brief;
mod check;
mod comment;
mod completions;
mod create_assignment;
mod create_mission;
mod criteria;
mod dashboard;
mod decision;
mod deliver;
mod demo;
mod diff;
mod doctor;
#[cfg(test)]
mod documented;
mod edit;
mod effects;
mod explain;
mod grab;
mod guards;
mod handoff;
pub mod help;
mod init;
mod install_plugin;
mod judge;
mod list;
mod log;
mod merge;
mod notes;
mod plan;
mod playbooks;
mod progress;
mod prune;
mod questions;
mod rebuild;
mod release;
mod relocate;
mod restore;
mod run;
mod search;
mod sessions;
mod setup;
mod setup_adapter;
mod show;
mod status;
mod track_server;
mod track_session;
mod transition;
mod trust;
mod undo;
mod uninstall;
mod usage;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use syntaur_core::Result;
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::ops::authority::Authority;
use syntaur_core::ops::recovery;
use syntaur_core::store::state::StateDir;
use syntaur_core::store::{config, intents};

pub use self::judge::for_terminal;
use crate::app::App;

/// Take a plan to one tested branch, with each coding agent held to its own work
#[derive(Debug, Parser)]
#[command(name = "syntaur", version, max_term_width = 100)]
#[command(after_help = "With no command: `setup` the first time, and `dashboard` after that.\n\
                        `syntaur help COMMAND` shows a command's flags, with examples.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The folder of missions, instead of the one in config.md
    #[arg(long, global = true, help_heading = "Global options")]
    pub dir: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
}

impl Cli {
    /// Gives the parser with every command's arguments, which parsing makes only for the one named.
    pub fn whole_parser() -> clap::Command {
        let mut parser = Self::command();
        parser.build();
        parser
    }
}

// A doc comment on a struct of arguments would replace the description that is given here.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Create the store, and install the plugin in each host that is present
    Setup(setup::Args),
    /// Watch scripted stand-in agents work a small mission, in a throwaway repository
    Demo(demo::Args),
    /// Create a mission, or with --from a whole plan of assignments
    CreateMission(create_mission::Args),
    /// Add an assignment to a mission
    CreateAssignment(create_assignment::Args),
    /// Claim an assignment, which draws the agent's write boundary
    Grab(grab::Args),
    /// Drop a claim and clear the assignee; the status stays
    Release(release::Args),
    /// Let the agent write a path outside its boundary, until the claim ends
    Allow(allow::Args),

    /// Show each mission's progress and dependency tree
    Status(status::Args),
    /// List assignments
    List(list::Args),
    /// Show one assignment
    Show(show::Args),
    /// Print what an agent needs in order to go on with an assignment
    Brief(brief::Args),
    /// List what needs a person, each with the command that resolves it
    Attention(attention::Args),
    /// Find text in missions, assignments and playbooks
    Search(search::Args),
    /// List agent sessions
    Sessions(sessions::Args),
    /// Show how the hook would judge a write or a command, and why
    Explain(explain::Args),
    /// Show the hook's latest verdicts, or what a run's agent printed
    Log(log::Args),
    /// Show tokens and their cost by assignment, session and model
    Usage(usage::Args),

    /// Set the assignee
    Assign(assign::Args),
    /// Start pending work, or send work back from review
    Start(transition::StartArgs),
    /// Hand work in for review
    Review(transition::Args),
    /// Complete work, which ends its claim
    Complete(transition::Args),
    /// Mark work as blocked; needs --reason
    Block(transition::Args),
    /// Resume blocked work
    Unblock(transition::Args),
    /// Give work up as failed, which ends its claim
    Fail(transition::Args),
    /// Drop work that is no longer wanted; needs --reason
    Cancel(transition::Args),
    /// Take up completed, failed or cancelled work again
    Reopen(transition::Args),

    /// Show what an assignment or a run has changed, with checks and conflicts
    ///
    /// With only --mission, it shows the branch that a run has made of that mission.
    Diff(diff::Args),
    /// Comment on a file or a line of an assignment's work
    Comment(comment::Args),
    /// Check work as merged, and then merge it into its parent branch
    ///
    /// With only --mission, it merges the branch that a run has made of that mission.
    Merge(merge::Args),
    /// List the snapshots of a workspace, or go back to one
    Undo(undo::Args),
    /// Have agents work through a mission unattended, into one tested branch
    Run(run::Args),

    /// Add a note under Progress
    Progress(progress::Args),
    /// Print the plan, or with `-` replace it from standard input
    Plan(plan::Args),
    /// List, add, tick and remove acceptance criteria
    Criteria(criteria::Args),
    /// Ask the user a question, without blocking the work
    Ask(questions::AskArgs),
    /// Answer an agent's question
    Answer(questions::AnswerArgs),
    /// Add an entry to the handoff log
    Handoff(handoff::Args),
    /// Record a decision
    Decision(decision::Args),
    /// Share something learned with the mission's other agents
    Memory(notes::MemoryArgs),
    /// Add reference material to the mission
    Resource(notes::ResourceArgs),
    /// Change an assignment's objective, priority, dependencies or other fields
    Edit(edit::Args),
    /// Bring back the records that an editor's save of an older text dropped
    Restore(restore::Args),
    /// Archive a mission
    Archive(archive::ArchiveArgs),
    /// Bring an archived mission back
    Unarchive(archive::UnarchiveArgs),
    /// Add a playbook: standing rules for all agents
    CreatePlaybook(playbooks::CreateArgs),
    /// List playbooks
    ListPlaybooks,

    /// Record an agent session
    TrackSession(track_session::Args),
    /// Make the derived files agree with their sources
    Rebuild(rebuild::Args),
    /// Remove the worktrees of finished work
    Prune(prune::Args),
    /// Follow a repository that was moved, with its worktrees and claims
    Relocate(relocate::Args),
    /// Create the store, and nothing else
    Init(init::Args),
    /// Install the Claude Code plugin
    InstallPlugin(install_plugin::ClaudeArgs),
    /// Install the Codex plugin
    InstallCodexPlugin(install_plugin::CodexArgs),
    /// Open the dashboard in a browser
    Dashboard(dashboard::Args),
    /// Track a tmux session, and report the ports that its panes listen on
    TrackServer(track_server::Args),
    /// Set a project up for Cursor, OpenCode or Codex
    SetupAdapter(setup_adapter::Args),
    /// Check the store and each host's plugin, and say how to fix what is wrong
    Doctor(doctor::Args),
    /// Show what fills each host's context at the start, and what has rotted
    AuditContext(audit_context::Args),
    /// List the guards with their levels, or write a hooks.yaml
    Guards(guards::Args),
    /// Run the content guards over files and commits
    Check(check::Args),
    /// Let this project's hooks.yaml run commands and loosen guards
    Trust(trust::Args),
    /// Send the queued notifications
    #[command(name = syntaur_core::store::outbox::DELIVER, hide = true)]
    Deliver(deliver::Args),
    /// Say which of an agent's commands are the user's to decide; the hook asks this
    #[command(name = syntaur_core::ops::authority::inquiry::COMMAND, hide = true)]
    Judge,
    /// Print the script that completes commands and slugs in a shell
    Completions(completions::Args),
    /// Remove the plugins, and on request the store
    Uninstall(uninstall::Args),
}

/// Gives the command that `syntaur` alone stands for.
fn by_default(app: &App) -> Command {
    if app.env.store_root().join(config::FILE).exists() {
        Command::Dashboard(dashboard::Args::default())
    } else {
        Command::Setup(setup::Args::default())
    }
}

pub fn run(app: &App, command: Option<Command>) -> Result<()> {
    let command = command.unwrap_or_else(|| by_default(app));
    let state = StateDir::new(&app.env);
    // The hook and the shell run these, and must not be kept waiting.
    let is_hurried =
        matches!(command, Command::Judge | Command::Deliver(_) | Command::Completions(_));
    let has_own_store = matches!(command, Command::Demo(_));
    if !is_hurried
        && !has_own_store
        && intents::any(&state)
        && let Ok(store) = app.store()
    {
        recovery::finish_interrupted(store);
    }
    if app.actor.is_agent {
        let authority = Authority::new(&app.env, &state, &app.actor);
        effects::of(app, &command).iter().try_for_each(|effect| authority.require(effect))?;
    }
    match command {
        Command::Judge => judge::run(app),
        Command::Setup(args) => setup::run(app, &args),
        Command::Demo(args) => demo::run(app, &args),
        Command::CreateMission(args) => create_mission::run(app, args),
        Command::CreateAssignment(args) => create_assignment::run(app, args),
        Command::Grab(args) => grab::run(app, &args),
        Command::Release(args) => release::run(app, &args),
        Command::Status(args) => status::run(app, &args),
        Command::List(args) => list::run(app, &args),
        Command::Show(args) => show::run(app, &args),
        Command::Attention(args) => attention::run(app, &args),
        Command::Search(args) => search::run(app, &args),
        Command::Sessions(args) => sessions::run(app, &args),
        Command::Assign(args) => assign::run(app, &args),
        Command::Start(args) => transition::start(app, args),
        Command::Review(args) => transition::run(app, Verb::Review, args),
        Command::Complete(args) => transition::run(app, Verb::Complete, args),
        Command::Block(args) => transition::run(app, Verb::Block, args),
        Command::Unblock(args) => transition::run(app, Verb::Unblock, args),
        Command::Fail(args) => transition::run(app, Verb::Fail, args),
        Command::Reopen(args) => transition::run(app, Verb::Reopen, args),
        Command::Cancel(args) => transition::run(app, Verb::Cancel, args),
        Command::Diff(args) => diff::run(app, &args),
        Command::Comment(args) => comment::run(app, args),
        Command::Merge(args) => merge::run(app, &args),
        Command::Undo(args) => undo::run(app, &args),
        Command::Run(args) => run::run(app, args),
        Command::Progress(args) => progress::run(app, args),
        Command::Plan(args) => plan::run(app, &args),
        Command::Criteria(args) => criteria::run(app, args),
        Command::Ask(args) => questions::ask(app, args),
        Command::Answer(args) => questions::answer(app, args),
        Command::Handoff(args) => handoff::run(app, args),
        Command::Decision(args) => decision::run(app, args),
        Command::Memory(args) => notes::memory(app, args),
        Command::Resource(args) => notes::resource(app, args),
        Command::Edit(args) => edit::run(app, args),
        Command::Archive(args) => archive::archive(app, &args),
        Command::Unarchive(args) => archive::unarchive(app, &args),
        Command::CreatePlaybook(args) => playbooks::create(app, args),
        Command::ListPlaybooks => playbooks::list(app),
        Command::TrackSession(args) => track_session::run(app, &args),
        Command::Rebuild(args) => rebuild::run(app, &args),
        Command::Restore(args) => restore::run(app, &args),
        Command::Relocate(args) => relocate::run(app, &args),
        Command::Prune(args) => prune::run(app, &args),
        Command::Dashboard(args) => dashboard::run(app, &args),
        Command::TrackServer(args) => track_server::run(app, &args),
        Command::SetupAdapter(args) => setup_adapter::run(app, &args),
        Command::Doctor(args) => doctor::run(app, &args),
        Command::Completions(args) => completions::run(app, &args),
        Command::Allow(args) => allow::run(app, &args),
        Command::Explain(args) => explain::run(app, args),
        Command::Log(args) => log::run(app, &args),
        Command::AuditContext(args) => audit_context::run(app, &args),
        Command::Brief(args) => brief::run(app, &args),
        Command::Usage(args) => usage::run(app, &args),
        Command::Guards(args) => guards::run(app, &args),
        Command::Check(args) => check::run(app, &args),
        Command::Trust(args) => trust::run(app, &args),
        Command::Deliver(args) => deliver::run(app, &args),
        Command::Init(args) => init::run(app, &args),
        Command::InstallPlugin(args) => install_plugin::claude(app, &args),
        Command::InstallCodexPlugin(args) => install_plugin::codex(app, &args),
        Command::Uninstall(args) => uninstall::run(app, &args),
    }
}
