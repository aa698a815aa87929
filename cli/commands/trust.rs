use serde_json::json;
use syntaur_core::ops::authority::{Effect, Privilege};
use syntaur_core::policy::{Policy, trust};
use syntaur_core::{Error, Result};

use crate::app::App;
use crate::output::{BOLD, PLAIN, Text, confirm};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Withdraw the trust, from every version of the file
    #[arg(long)]
    revoke: bool,
}

pub fn effect(args: &Args) -> Effect {
    if args.revoke {
        Effect::Administer("withdraws the project's trust")
    } else {
        Effect::Privileged(Privilege::Trust)
    }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let mut policy = app.policy();
    let path = policy.project.path.clone();
    if args.revoke {
        let count = trust::revoke(&policy)?;
        let line = if count == 0 {
            "This project was not trusted."
        } else {
            "This project is no longer trusted."
        };
        app.out.report(&json!({"path": path, "trusted": false}), || line.to_owned());
        return Ok(());
    }
    if let Some(error) = policy.project.error.take() {
        return Err(error);
    }
    if policy.project.text.is_empty() {
        return Err(Error::refused(
            "this project has no .syntaur/hooks.yaml",
            "`syntaur guards init` writes one",
        ));
    }
    let was_trusted = policy.is_trusted();
    if !was_trusted {
        app.out.say(describe(&policy));
        if !args.yes && !confirm("Trust it?", false) {
            return Err(Error::refused(
                "nothing was trusted",
                "answer yes in a terminal, or add --yes",
            ));
        }
        trust::grant(&policy)?;
    }
    app.out.report(&json!({"path": path, "trusted": true, "grants": policy.privileges()}), || {
        let state = if was_trusted { "was already" } else { "is now" };
        format!(
            "{} {state} trusted, in every worktree of this repository, until its text changes.",
            path.display()
        )
    });
    Ok(())
}

fn describe(policy: &Policy) -> Text {
    let privileges = policy.privileges();
    let mut text = Text::default();
    text.push(BOLD, &policy.project.path.display().to_string()).line("");
    if privileges.is_empty() {
        text.indented("only tightens guards, which needs no trust");
    }
    for privilege in &privileges {
        text.push_quoted(PLAIN, &format!("  {}", privilege.replace('\n', "\\n"))).line("");
    }
    if policy.project.settings.runs_commands() {
        text.line(
            "These commands run as you, outside the host's sandbox, and run whatever code the \
             project holds at the time, an agent's edits included.",
        );
    }
    text
}
