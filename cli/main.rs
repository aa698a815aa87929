//! The `syntaur` command.

mod agents;
mod app;
mod args;
mod candidates;
mod commands;
mod hints;
mod home;
mod installing;
mod output;
mod pager;
mod table;

use std::process::ExitCode;

use clap::Parser;
use syntaur_core::store::sessions::Actor;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;

use crate::app::App;
use crate::commands::Cli;
use crate::output::Output;

fn main() -> ExitCode {
    candidates::serve();
    let Cli { command, dir, json } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(plain) => return show(&commands::help::message(std::env::args_os()).unwrap_or(plain)),
    };
    let out = Output::new(json);
    match Env::from_process() {
        Ok(env) => {
            let actor = Actor::identify(&env, &StateDir::new(&env));
            // An agent's file tools take only whole paths.
            if !json && !actor.is_agent {
                home::shorten_in_terminal(&env.home);
            }
            let app = App::new(env, out, dir, actor);
            app.finish(commands::run(&app, command))
        }
        Err(error) => {
            Output::error(&error.to_string(), hints::for_error(&error).as_deref());
            ExitCode::FAILURE
        }
    }
}

/// Prints clap's help, version or complaint. Every failure exits 1; clap's own choice would be 2.
fn show(message: &clap::Error) -> ExitCode {
    let out = Output::new(false);
    out.record(message.print());
    match out.take_failure() {
        Ok(()) if !message.use_stderr() => return ExitCode::SUCCESS,
        Ok(()) => {}
        Err(error) => Output::error(&error.to_string(), None),
    }
    ExitCode::FAILURE
}
