//! How the hook asks the CLI about the `syntaur` commands in a call. Only the CLI knows its own
//! grammar, and the hook stays small by not holding a second one.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Objection;
use crate::error::{Error, Result};
use crate::hosts::{self, Host};
use crate::sys::env::Env;
use crate::sys::files;
use crate::sys::process::Program;

/// The hidden `syntaur` command that answers. It runs none of the commands.
pub const COMMAND: &str = "judge";
const TIME_TO_ANSWER: Duration = Duration::from_secs(5);

#[derive(Debug, Serialize, Deserialize)]
pub struct Inquiry {
    pub host: Host,
    pub session_id: Option<String>,
    pub start_dir: PathBuf,
    /// The commands, in the order in which they would run.
    pub commands: Vec<Invocation>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Invocation {
    pub args: Vec<String>,
    pub dir: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Ruling {
    /// The index of the command that this is about.
    pub command: usize,
    pub objection: Objection,
    /// The same command, as it would be typed in the user's terminal.
    pub for_terminal: String,
}

impl Inquiry {
    pub fn put(&self, env: &Env) -> Result<Vec<Ruling>> {
        let cli = hosts::installed_cli(env);
        let program = Program::new(&cli).arg(COMMAND).input(files::to_json(&cli, self)?);
        let finished = program.run(TIME_TO_ANSWER)?;
        serde_json::from_slice(&finished.stdout).map_err(|_| {
            let problem = format!("{} gave no answer: {}", cli.display(), finished.complaint());
            Error::refused(problem, "")
        })
    }
}
