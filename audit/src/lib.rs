//! What each host puts in the model's context before the first prompt, and what has rotted there.

mod context;
mod hosts;
mod outline;
mod project;
pub mod report;
mod rot;
mod source;

use std::path::Path;

use syntaur_core::Result;
use syntaur_core::error::Error;
use syntaur_core::hosts::Host;
use syntaur_core::store::Store;
use syntaur_core::store::claims::Locator;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths::Resolver;
use syntaur_core::views::brief::Brief;

use self::context::Context;
pub use self::context::Role;
use self::project::Project;
use self::report::Report;
pub use self::rot::Kind;

/// Audits what an agent that starts in `folder` is sent. `window` is the model's context in tokens.
/// It also returns an error for each file that had to be left out.
pub fn audit(
    env: &Env,
    missions_dir: Option<&Path>,
    folder: &Path,
    hosts: &[Host],
    window: usize,
) -> Result<(Report, Vec<Error>)> {
    let project = Project::open(env, folder)?;
    let mut contexts: Vec<_> = hosts.iter().map(|host| hosts::load(&project, *host)).collect();
    add_briefs(&project, missions_dir, &mut contexts);
    let findings = rot::find(&project, &contexts, window);
    Ok((Report::new(&project, &contexts, findings, window), project.take_errors()))
}

/// The share of the window that the base load should stay under.
pub const TARGET_PERCENT: usize = 30;

/// Where the folder has a claim, our own hook starts each session with the assignment's brief.
fn add_briefs(project: &Project, missions_dir: Option<&Path>, contexts: &mut [Context]) {
    let locator = Locator {
        env: project.env,
        state: &StateDir::new(project.env),
        resolver: &Resolver::default(),
    };
    let bindings = locator.bindings(None, &[&project.dir]);
    for dir in bindings.into_iter().flat_map(|binding| binding.assignment) {
        for context in &mut *contexts {
            let brief = Store::open(project.env, missions_dir)
                .and_then(|store| Brief::of(&store, &dir, Some(context.host)));
            if let Some(brief) = project.noting(&dir.path(), brief) {
                context.add_brief(dir.path(), &brief.text());
            }
        }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Groups the digits in threes, as in `12,345`.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
