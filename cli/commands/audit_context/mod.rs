//! What each host puts in the model's context before the first prompt, and what has rotted there.

mod chart;
mod context;
mod hosts;
mod outline;
mod project;
mod report;
mod rot;
mod source;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use syntaur_core::brief::Brief;
use syntaur_core::claims::Locator;
use syntaur_core::env::Host;
use syntaur_core::paths::Resolver;
use syntaur_core::state::State;
use syntaur_core::{Error, Result};

use self::context::Context;
use self::project::Project;
use self::report::Report;
use crate::app::App;
use crate::output::Output;

/// The share of the window that the base load should stay under.
const TARGET_PERCENT: usize = 30;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Where the agent starts
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Exit 1 if there is any finding
    #[arg(long)]
    strict: bool,
    /// Only this host: claude, codex, cursor or opencode
    #[arg(long, value_parser = host_named)]
    host: Option<Host>,
    /// The size of the model's context window
    #[arg(long, value_name = "TOKENS", default_value = "200000")]
    window: NonZeroUsize,
}

fn host_named(id: &str) -> Result<Host, &'static str> {
    Host::from_id(id).ok_or("expected claude, codex, cursor or opencode")
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let project = Project::open(&app.env, &args.folder)?;
    let hosts = Host::ALL.into_iter().filter(|host| args.host.is_none_or(|only| only == *host));
    let mut contexts: Vec<_> = hosts.map(|host| hosts::load(&project, host)).collect();
    add_briefs(app, &project, &mut contexts);
    let window = args.window.get();
    let findings = rot::find(&project, &contexts, window);
    let report = Report::new(&project, &contexts, &findings, window);
    app.out.report(&report, || chart::draw(&report));

    let unread = project.take_errors();
    for error in &unread {
        Output::warn(&format!("left out of the audit: {error}"), None);
    }
    if !args.strict || findings.is_empty() && unread.is_empty() {
        Ok(())
    } else if findings.is_empty() {
        Err(Error::refused("the audit could not read every file", ""))
    } else {
        Err(Error::refused(format!("the audit has {}", counted(findings.len(), "finding")), ""))
    }
}

/// Where the folder has a claim, our own hook starts each session with the assignment's brief.
fn add_briefs(app: &App, project: &Project, contexts: &mut [Context]) {
    let locator =
        Locator { env: &app.env, state: &State::new(&app.env), resolver: &Resolver::default() };
    for dir in
        locator.bindings(None, &[&project.dir]).into_iter().flat_map(|claim| claim.assignment)
    {
        for context in &mut *contexts {
            let brief = app.store().and_then(|store| Brief::of(store, &dir, Some(context.host)));
            if let Some(brief) = project.noting(&dir.path(), brief) {
                context.add_brief(dir.path(), &super::brief::text(&brief));
            }
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// 12345 as `12,345`.
fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
