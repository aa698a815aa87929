//! What tmux is running.

use std::path::PathBuf;

use crate::error::{Error, Optional, Result};
use crate::format::names;
use crate::sys::env::Env;
use crate::sys::process::Program;

const TIME_TO_ANSWER: std::time::Duration = std::time::Duration::from_secs(5);

/// The separator is printable, because tmux rewrites control characters in its output.
const SEPARATOR: &str = "|~|";
const FIELDS: [&str; 7] = [
    "#{session_name}",
    "#{window_index}",
    "#{window_name}",
    "#{pane_index}",
    "#{pane_pid}",
    "#{pane_current_command}",
    "#{pane_current_path}",
];

#[derive(Debug)]
pub(crate) struct Pane {
    pub session: String,
    pub window: u32,
    pub window_name: String,
    pub index: u32,
    pub pid: u32,
    pub command: String,
    pub cwd: PathBuf,
}

#[derive(Debug, Default)]
pub struct Tmux {
    pub is_installed: bool,
    panes: Vec<Pane>,
}

impl Tmux {
    /// Lists every pane in one call, so no session's name ever becomes an argument.
    pub fn read(env: &Env) -> Result<Self> {
        let args = ["-u", "list-panes", "-a", "-F", &FIELDS.join(SEPARATOR)];
        let Some(answer) =
            Program::on_path(env, "tmux").args(args).run(TIME_TO_ANSWER).optional()?
        else {
            return Ok(Self::default());
        };
        let idle = ["no server running", "error connecting", "no current target", "server exited"];
        if !answer.status.success() && !idle.iter().any(|words| answer.complaint().contains(words))
        {
            let message = format!("tmux cannot list its panes: {}", answer.complaint());
            return Err(Error::refused(message, "check that `tmux list-panes -a` works"));
        }
        Ok(Self { is_installed: true, panes: answer.text().lines().filter_map(parse).collect() })
    }

    pub fn sessions(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.panes.iter().map(|pane| pane.session.as_str()).collect();
        names.dedup();
        names
    }

    /// Finds the running session that a record names. 0.1.0's API recorded the file's name instead.
    pub fn session_for(&self, recorded: &str) -> Option<&str> {
        let sessions = self.sessions();
        let exact = sessions.iter().find(|name| **name == recorded);
        exact.or_else(|| sessions.iter().find(|name| super::file_stem(name) == recorded)).copied()
    }

    pub(crate) fn panes_of(&self, recorded: &str) -> impl Iterator<Item = &Pane> {
        let session = self.session_for(recorded);
        self.panes.iter().filter(move |pane| Some(pane.session.as_str()) == session)
    }

    pub(crate) fn require(&self, name: &str) -> Result<()> {
        let sessions = self.sessions();
        if !self.is_installed {
            return Err(Error::refused("tmux is not installed", "install it, or put it on PATH"));
        } else if sessions.contains(&name) {
            return Ok(());
        }
        let hint = if sessions.is_empty() {
            format!("none is running; start it with `tmux new -s {}`", names::shell_word(name))
        } else {
            format!("the running sessions are: {}", sessions.join(", "))
        };
        Err(Error::invalid(format!("there is no tmux session `{name}`"), hint))
    }
}

fn parse(line: &str) -> Option<Pane> {
    let mut fields = line.splitn(FIELDS.len(), SEPARATOR);
    Some(Pane {
        session: fields.next()?.to_owned(),
        window: fields.next()?.parse().ok()?,
        window_name: fields.next()?.to_owned(),
        index: fields.next()?.parse().ok()?,
        pid: fields.next()?.parse().ok()?,
        command: fields.next()?.to_owned(),
        cwd: fields.next()?.into(),
    })
}
