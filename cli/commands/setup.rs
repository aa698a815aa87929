use std::path::PathBuf;

use syntaur_core::ops::create;
use syntaur_core::store::config;
use syntaur_core::{Error, Result};
use syntaur_install as install;
use syntaur_install::{Place, Plugin};

use super::install_plugin::Consent;
use crate::app::App;
use crate::output::{Output, confirm, is_interactive};
use crate::{hints, installing};

#[derive(clap::Args, Debug, Default)]
pub struct Args {
    /// Install for Claude Code, found or not
    #[arg(long)]
    claude: bool,
    /// Install for Codex, found or not
    #[arg(long)]
    codex: bool,
    /// Put the Claude Code plugin in this folder
    #[arg(long, value_name = "DIR")]
    claude_dir: Option<PathBuf>,
    /// Put the Codex plugin in this folder
    #[arg(long, value_name = "DIR")]
    codex_dir: Option<PathBuf>,
    /// List the Codex plugin in this marketplace file
    #[arg(long, value_name = "FILE")]
    codex_marketplace_path: Option<PathBuf>,
    #[command(flatten)]
    pub consent: Consent,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let _installing = installing::lock(app)?;
    let (env, store) = (&app.env, app.store()?);
    let claude_place = Place::new(env, args.claude_dir.as_ref(), None);
    let codex_place =
        Place::new(env, args.codex_dir.as_ref(), args.codex_marketplace_path.as_ref());
    claude_place.require_apart(&codex_place)?;
    let hosts =
        [(Plugin::Claude, args.claude, claude_place), (Plugin::Codex, args.codex, codex_place)];
    let is_chosen = args.claude || args.codex;
    let is_first_run = !store.root().join(config::FILE).exists();
    let may_ask = is_interactive() && !args.consent.yes && !args.consent.dry_run;
    let can_go_on = is_interactive() || args.consent.yes || args.consent.dry_run || is_chosen;
    if is_first_run && !can_go_on {
        return Err(Error::refused(
            "setup has questions, and there is no terminal to ask them in",
            "run `syntaur setup --yes`, with --allow-store to open the store to your agents",
        ));
    }
    if !args.consent.dry_run {
        create::init(store)?;
    }
    let state = if is_first_run && args.consent.dry_run { "would be created" } else { "is" };
    app.out.say(format!("The store {state} at {}.", store.root().display()));

    let (mut outcomes, mut failures) = (Vec::new(), Vec::new());
    for (plugin, is_named, place) in hosts {
        let host = plugin.host();
        let is_found = || {
            install::is_present(env, host)
                && (!may_ask || confirm(&format!("Install the {} plugin?", host.title()), true))
        };
        if is_named || place != Place::default() || (!is_chosen && is_found()) {
            let options = args.consent.options(place, false);
            // One host's broken settings are no reason to leave the other unprotected.
            match install::install(&installing::setup(app)?, plugin, &options) {
                Ok(outcome) => outcomes.push(outcome),
                Err(error) => failures.push(error),
            }
        }
    }
    for upgraded in install::adapters::upgrade_all(&installing::setup(app)?, args.consent.dry_run) {
        match upgraded {
            Ok(line) => app.out.say(line),
            Err(error) => failures.push(error),
        }
    }
    let mut left = Vec::new();
    if outcomes.is_empty() && failures.is_empty() {
        let step = "No plugin was installed. Install Claude Code or Codex, \
                    then run `syntaur setup` again.";
        left.push(step.to_owned());
    }
    if store.missions()?.is_empty() {
        left.push("Create your first mission: `syntaur create-mission --from PLAN.md`.".to_owned());
    }
    installing::report(app, &outcomes, args.consent.dry_run, left);
    // The last failure is returned, and so is printed like any command's error.
    let last = failures.pop();
    for error in failures {
        Output::error(&error.to_string(), hints::for_error(&error).as_deref());
    }
    last.map_or(Ok(()), Err)
}
