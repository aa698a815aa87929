use serde_json::json;
use syntaur_core::ops::authority::{Effect, Privilege};
use syntaur_core::{Error, Result};
use syntaur_install as install;
use syntaur_install::{Plugin, data};

use crate::app::App;
use crate::installing;
use crate::output::{Text, confirm, is_interactive};

#[derive(clap::Args, Debug)]
#[command(
    after_help = "With none of --claude, --codex, --data and --all: both plugins, and no data."
)]
pub struct Args {
    /// Remove the Claude Code plugin
    #[arg(long)]
    claude: bool,
    /// Remove the Codex plugin
    #[arg(long)]
    codex: bool,
    /// Delete the store, with all missions in it
    #[arg(long)]
    data: bool,
    /// Both plugins and the store
    #[arg(long)]
    all: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Say what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn effect(args: &Args) -> Effect {
    if args.dry_run { Effect::Read } else { Effect::Privileged(Privilege::RemoveHook) }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let _installing = installing::lock(app)?;
    let is_both = args.all || !(args.claude || args.codex || args.data);
    let mut plans = Vec::new();
    for (plugin, is_named) in [(Plugin::Claude, args.claude), (Plugin::Codex, args.codex)] {
        if is_both || is_named {
            plans.push(install::removal(&app.env, plugin)?);
        }
    }
    if is_both {
        let mut plan = install::Plan::default();
        install::adapters::close_store_to_opencode(&app.env, &mut plan)?;
        plans.push(plan);
    }
    let deletes_data = args.all || args.data;
    if deletes_data {
        plans.push(data::removal(app.store()?)?);
    }
    let steps: Vec<String> = plans.iter().flat_map(install::Plan::describe).collect();
    let mut remaining =
        app.store().map(|store| data::remaining(store, deletes_data)).unwrap_or_default();
    remaining.extend(plans.iter().flat_map(|plan| plan.left.clone()));

    if !args.dry_run && !steps.is_empty() {
        if !args.yes {
            ask(app, &steps, deletes_data)?;
        }
        if deletes_data {
            data::end_claims(app.store()?)?;
        }
        plans.into_iter().try_for_each(install::Plan::apply)?;
    }
    app.out.report(
        &json!({"dryRun": args.dry_run, "changes": steps, "remaining": remaining}),
        || {
            let mut text = Text::default();
            text.line(match (steps.is_empty(), args.dry_run) {
                (true, _) => "There is nothing to remove.",
                (false, true) => "Uninstalling would:",
                (false, false) => "Uninstalled. These steps were taken:",
            });
            text.indented(&steps.join("\n"));
            if !remaining.is_empty() {
                text.heading("Left in place").indented(&remaining.join("\n"));
            }
            text
        },
    );
    Ok(())
}

fn ask(app: &App, steps: &[String], deletes_data: bool) -> Result<()> {
    if !is_interactive() {
        let hint = "add --yes; --dry-run shows what it would remove";
        return Err(Error::refused(
            "uninstall needs confirmation, and there is no terminal to ask in",
            hint,
        ));
    }
    let mut text = Text::from("Uninstalling will:".to_owned());
    text.indented(&steps.join("\n"));
    app.out.say(text);
    let question =
        if deletes_data { "Delete all this, missions included, for good?" } else { "Go ahead?" };
    if confirm(question, false) {
        Ok(())
    } else {
        Err(Error::refused("cancelled; nothing was removed", ""))
    }
}
