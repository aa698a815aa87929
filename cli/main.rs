//! The `syntaur` command.

mod app;
mod args;
mod candidates;
mod commands;
mod install;
mod output;
mod table;

use std::process::ExitCode;

use clap::Parser;
use syntaur_core::env::Env;

use crate::app::App;
use crate::commands::Cli;
use crate::output::Output;

fn main() -> ExitCode {
    candidates::serve();
    let Cli { command, dir, json } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            // Every failure exits 1; clap's own choice would be 2.
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    let out = Output::new(json);
    match Env::from_process() {
        Ok(env) => {
            let app = App::new(env, out, dir);
            app.finish(commands::run(&app, command))
        }
        Err(error) => {
            Output::error(&error.to_string(), error.hint());
            ExitCode::FAILURE
        }
    }
}
