//! The programs that run coding agents. All that this crate knows of one is in its own file.

pub mod adapter_files;
mod claude;
mod codex;
mod cursor;
pub mod instructions;
mod opencode;
pub mod settings_file;
pub mod shell_start;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sys::env::Env;
use crate::sys::files;
use crate::sys::platform::Process;

/// Names the session of an agent whose host has no variable of its own for that.
pub const SESSION_VARIABLE: &str = "SYNTAUR_SESSION_ID";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Codex,
    Cursor,
    OpenCode,
}

/// The facts about one host.
pub struct Profile {
    /// The name of the host's executable, which is also the default name of its agents.
    id: &'static str,
    title: &'static str,
    config_dir: fn(&Env) -> PathBuf,
    /// Finds the process whose end is the end of a session, from that session's hook or shell.
    process: fn(&Env) -> Option<Process>,
    /// The variable in which an agent's shell has the id of its session.
    pub session_variable: Option<&'static str>,
    /// Further variables that are set only in an agent's shell.
    shell_signs: &'static [&'static str],
    /// Whether a hook can have the host put a question to the user.
    pub can_ask: bool,
    /// Whether, on `/clear`, the old session is ended before the new one starts.
    pub announces_clearing: bool,
    /// The file in a mission that has instructions for this host alone.
    pub mission_instructions: Option<&'static str>,
    /// The files in a project that can turn its hooks off.
    pub project_settings: &'static [&'static str],
    /// The file in its configuration folder that can turn its hooks off.
    pub user_settings: Option<&'static str>,
    /// The arguments before the id of a conversation that is to be opened again, if that can be done.
    pub resume_flags: &'static [&'static str],
    /// The flag before a first prompt, unless that is a plain argument.
    pub prompt_flag: Option<&'static str>,
    /// The flags that take no value. A word after any other flag is taken for its value.
    switches: &'static [&'static str],
    /// The `syntaur` command that brings the hook to this host.
    pub setup_command: &'static str,
    /// What the user has to do after that command, before the hook runs.
    pub after_setup: &'static str,
}

impl Host {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Cursor, Self::OpenCode];

    pub fn profile(self) -> &'static Profile {
        match self {
            Self::Claude => &claude::PROFILE,
            Self::Codex => &codex::PROFILE,
            Self::Cursor => &cursor::PROFILE,
            Self::OpenCode => &opencode::PROFILE,
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.id() == id)
    }

    pub fn id(self) -> &'static str {
        self.profile().id
    }

    pub fn title(self) -> &'static str {
        self.profile().title
    }

    pub fn config_dir(self, env: &Env) -> PathBuf {
        (self.profile().config_dir)(env)
    }

    /// Says whether the arguments leave the agent waiting for a first message. A prompt does not, and
    /// nor does a subcommand or a conversation that is opened again.
    pub fn awaits_prompt(self, arguments: &[impl AsRef<OsStr>]) -> bool {
        const OWN_START: [&str; 10] = [
            "-p",
            "--print",
            "--prompt",
            "--resume",
            "-r",
            "--continue",
            "--session",
            "--help",
            "-h",
            "--version",
        ];
        let mut expects_value = false;
        arguments.iter().map(|word| word.as_ref().to_string_lossy()).all(|word| {
            let is_flag = word.starts_with('-') && word != "-";
            let is_expected = std::mem::replace(
                &mut expects_value,
                is_flag && !word.contains('=') && !self.profile().switches.contains(&&*word),
            );
            let name = word.split('=').next().unwrap_or_default();
            if is_flag { !OWN_START.contains(&name) && word != "--" } else { is_expected }
        })
    }

    /// Says whether a new session in a process of this host is the end of the one before it.
    pub fn runs_one_session(self) -> bool {
        match self {
            Self::Claude => true,
            Self::Codex | Self::Cursor | Self::OpenCode => false,
        }
    }

    pub fn process(self, env: &Env) -> Option<Process> {
        (self.profile().process)(env)
    }
}

/// Lists the variables that name a session, each with the host that sets it.
pub fn session_variables() -> impl Iterator<Item = (&'static str, Option<Host>)> {
    let own = |host: Host| Some((host.profile().session_variable?, Some(host)));
    Host::ALL.into_iter().filter_map(own).chain([(SESSION_VARIABLE, None)])
}

/// Says whether an agent is running this process, in a host that names its session or not.
pub fn is_agents_shell(env: &Env) -> bool {
    let signs = Host::ALL.into_iter().flat_map(|host| host.profile().shell_signs).copied();
    session_variables().map(|(name, _)| name).chain(signs).any(|name| env.var(name).is_some())
}

fn process_in(env: &Env, variable: &str) -> Option<Process> {
    env.var(variable)?.parse().ok().map(Process::with_pid)
}

/// Finds the `syntaur` executable, never through the store or `PATH`, where an agent has a say.
pub fn installed_cli(env: &Env) -> PathBuf {
    #[derive(Deserialize)]
    struct Record {
        cli: PathBuf,
    }
    let beside = std::env::current_exe().unwrap_or_default().with_file_name("syntaur");
    let recorded =
        |host: Host| files::read_json::<Record>(&host.config_dir(env).join(INSTALL_RECORD)).ok();
    let recorded = Host::ALL.into_iter().filter_map(recorded).map(|record| record.cli);
    let is_there = |cli: &PathBuf| Path::is_absolute(cli) && cli.is_file();
    [beside.clone()].into_iter().chain(recorded).find(is_there).unwrap_or(beside)
}

/// The name of a file in a host's configuration folder. Its `cli` is the executable that installed
/// the plugin.
pub const INSTALL_RECORD: &str = "syntaur-install.json";
