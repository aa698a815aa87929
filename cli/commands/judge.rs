//! Tells the hook which of the `syntaur` commands in a call are the user's to decide.

use clap::parser::ValueSource;
use clap::{CommandFactory, Parser};
use syntaur_core::Result;
use syntaur_core::error::Error;
use syntaur_core::format::names::{shell_path, shell_word};
use syntaur_core::ops::authority::inquiry::{Inquiry, Invocation, Ruling};
use syntaur_core::ops::authority::{Authority, Effect};
use syntaur_core::store::sessions::Actor;
use syntaur_core::store::state::StateDir;

use super::{Cli, by_default, effects};
use crate::{App, Output, args};

pub fn run(app: &App) -> Result<()> {
    let inquiry: Inquiry = serde_json::from_str(&args::piped()?)
        .map_err(|_| Error::invalid("only the hook runs this", "try `syntaur explain`"))?;
    let state = StateDir::new(&app.env);
    let session = inquiry.session_id.as_deref().map(|id| state.session(id));
    let actor = Actor::agent(session, Some(inquiry.host));
    let mut earlier = Vec::<Effect>::new();
    let mut rulings = Vec::new();
    for (index, Invocation { args, dir }) in inquiry.commands.iter().enumerate() {
        // What does not parse, or only asks for help, does nothing.
        let Ok(cli) = Cli::try_parse_from(with_program(args)) else { continue };
        let app = App::new(app.env.in_dir(dir.clone()), Output::new(false), cli.dir, actor.clone());
        let effects = effects::of(&app, &cli.command.unwrap_or_else(|| by_default(&app)));
        let mut authority = Authority::new(&app.env, &state, &actor);
        authority.start_dir = Some(&inquiry.start_dir);
        authority.earlier = &earlier;
        let objections = effects.iter().filter_map(|effect| authority.objection(effect));
        rulings.extend(objections.map(|objection| Ruling {
            command: index,
            objection,
            for_terminal: for_terminal(&app, args),
        }));
        earlier.extend(effects);
    }
    app.out.json(&rulings);
    Ok(())
}

fn with_program(args: &[String]) -> Vec<&str> {
    ["syntaur"].into_iter().chain(args.iter().map(String::as_str)).collect()
}

/// Words a command for the user's terminal, which has neither the session's folder nor its claim.
pub fn for_terminal(app: &App, args: &[String]) -> String {
    let mut words = with_program(args);
    let claimed = if relies_on_claim(&words) { app.assignment(None, None).ok() } else { None };
    if let Some(dir) = &claimed {
        let at = words.iter().position(|word| *word == "--").unwrap_or(words.len());
        words.splice(at..at, ["--assignment", &dir.slug, "--mission", &dir.mission.slug]);
    }
    let words: Vec<_> = words.into_iter().map(shell_word).collect();
    format!("cd {} && {}", shell_path(&app.env.cwd), words.join(" "))
}

/// Tells whether the command is about an assignment, and leaves it to the claim to say which.
fn relies_on_claim(words: &[&str]) -> bool {
    let Ok(matches) = Cli::command().try_get_matches_from(words) else { return false };
    matches.subcommand().is_some_and(|(name, given)| {
        let is_given = |id: &str| {
            given.ids().any(|known| known == id)
                && given.value_source(id) == Some(ValueSource::CommandLine)
        };
        let takes_one = Cli::whole_parser()
            .find_subcommand(name)
            .is_some_and(|command| command.get_arguments().any(|it| it.get_id() == "assignment"));
        takes_one
            && name != "setup-adapter"
            && !["slug", "assignment", "mission", "next"].into_iter().any(is_given)
    })
}
