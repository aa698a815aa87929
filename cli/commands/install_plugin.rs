//! `install-plugin` and `install-codex-plugin`.

use std::path::PathBuf;

use syntaur_core::Result;
use syntaur_core::ops::authority::{Effect, Privilege};
use syntaur_install as install;
use syntaur_install::{Options, Place, Plugin};

use crate::app::App;
use crate::installing;

// What every installing command takes.
#[derive(clap::Args, Debug, Default)]
pub struct Consent {
    /// Let the host's agents write to the store without a prompt, in their sandbox too
    #[arg(long)]
    allow_store: bool,
    /// Ask nothing. This does not imply --allow-store
    #[arg(long, short)]
    pub yes: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Consent {
    pub fn options(&self, place: Place, force: bool) -> Options {
        Options {
            place,
            force,
            allow_store: self.allow_store,
            may_ask: !self.yes,
            dry_run: self.dry_run,
        }
    }

    pub fn effect_of_installing(&self) -> Effect {
        match (self.dry_run, self.allow_store) {
            (true, _) => Effect::Read,
            (_, true) => Effect::Privileged(Privilege::WidenHost),
            _ => Effect::Administer("changes a host's settings"),
        }
    }
}

#[derive(clap::Args, Debug)]
pub struct ClaudeArgs {
    /// Put the plugin in this folder, and register that as a marketplace
    #[arg(long, value_name = "DIR")]
    target_dir: Option<PathBuf>,
    /// Replace a Syntaur plugin that no installer put there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub consent: Consent,
}

#[derive(clap::Args, Debug)]
pub struct CodexArgs {
    #[command(flatten)]
    pub common: ClaudeArgs,
    /// List the plugin in this marketplace, which must be ROOT/.agents/plugins/marketplace.json
    #[arg(long, value_name = "FILE")]
    marketplace_path: Option<PathBuf>,
}

pub fn claude(app: &App, args: &ClaudeArgs) -> Result<()> {
    run(app, Plugin::Claude, args, None)
}

pub fn codex(app: &App, args: &CodexArgs) -> Result<()> {
    run(app, Plugin::Codex, &args.common, args.marketplace_path.as_ref())
}

fn run(app: &App, plugin: Plugin, args: &ClaudeArgs, marketplace: Option<&PathBuf>) -> Result<()> {
    let _installing = installing::lock(app)?;
    let place = Place::new(&app.env, args.target_dir.as_ref(), marketplace);
    let outcome = install::install(
        &installing::setup(app)?,
        plugin,
        &args.consent.options(place, args.force),
    )?;
    installing::report(app, &[outcome], args.consent.dry_run, Vec::new());
    Ok(())
}
