//! The program that does the work: how it is started, and how its output is read.

mod claude;
mod codex;
mod opencode;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use syntaur_core::error::Advice;
use syntaur_core::hosts::Host;
use syntaur_core::policy::Policy;
use syntaur_core::store::usage::Prices;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::process::Program;
use syntaur_core::sys::time::Timestamp;
use syntaur_core::sys::{paths, platform};
use syntaur_core::{Error, Result};

use crate::Options;

/// What keeps the agents' commands inside their worktrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Confinement {
    Fence,
    HostsSandbox,
}

/// What a host is told about one attempt.
pub struct Briefing<'a> {
    pub env: &'a Env,
    pub workspace: &'a Path,
    /// The folders that the work needs besides its workspace and git's.
    pub writable: &'a [PathBuf],
    pub prompt: &'a str,
    /// The id of the conversation to go on with.
    pub resume: Option<&'a str>,
    pub users_arguments: &'a [OsString],
    pub confinement: Confinement,
}

/// What one line of a host's output shows.
#[derive(Debug, Default)]
pub struct Sighting {
    /// The line as people would read it, which may be nothing.
    pub text: String,
    /// The tool call that it tells of.
    pub action: Option<String>,
    /// Whether it shows that the session has begun, so that the hook must have run.
    pub is_under_way: bool,
    pub is_from_model: bool,
    pub is_complaint: bool,
    pub limit_resets_at: Option<Timestamp>,
}

impl Sighting {
    fn words(text: &str) -> Self {
        Self { text: text.to_owned(), is_under_way: true, is_from_model: true, ..Self::default() }
    }

    fn call(tool: &str, subject: &str) -> Self {
        let action = format!("{tool} {subject}");
        Self { action: Some(action.clone()), ..Self::words(&format!("> {action}")) }
    }

    /// Picks the part of a tool's input that says most about the call.
    fn call_with(tool: &Value, input: &Value) -> Self {
        let keys = ["command", "file_path", "filePath", "path", "pattern", "description"];
        Self::call(text(tool), keys.iter().find_map(|key| input[key].as_str()).unwrap_or_default())
    }

    fn complaint(text: &str) -> Self {
        Self { text: text.to_owned(), is_complaint: true, ..Self::default() }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub trait Headless: Send + Sync {
    /// Adds the host's own flags, then the user's, and gives it the prompt.
    fn command(&self, program: Program, briefing: &Briefing) -> Program;
    fn read(&self, line: &Value) -> Sighting;
}

pub struct Agent {
    pub path: PathBuf,
    pub arguments: Vec<OsString>,
    /// This is `None` for a program that is no host.
    pub host: Option<(Host, std::sync::Arc<dyn Headless>)>,
    pub confinement: Confinement,
}

impl Agent {
    /// Refuses a program that is missing, cannot be confined, or cannot be held to the limits. `env`
    /// is in the repository, and `cwd` is where the user named the program.
    pub fn find(env: &Env, cwd: &Path, options: &Options) -> Result<Self> {
        let (name, arguments) = options.command.split_first().ok_or_else(|| {
            Error::invalid(
                "no agent is named",
                Advice::terminal("end the command with `-- claude`, or another program"),
            )
        })?;
        let path = which::which_in(name, env.var_os("PATH"), cwd).map_err(|_| {
            Error::refused(
                format!("cannot find the program `{}`", name.display()),
                "nothing was started; check its name and your PATH",
            )
        })?;
        let host = Path::new(name).file_name().and_then(|it| Host::from_id(it.to_str()?));
        let headless: Option<std::sync::Arc<dyn Headless>> = match host {
            Some(Host::Claude) => Some(std::sync::Arc::new(claude::Claude)),
            Some(Host::Codex) => Some(std::sync::Arc::new(codex::Codex)),
            Some(Host::OpenCode) => {
                Some(std::sync::Arc::new(opencode::OpenCode::find(env, &path)?))
            }
            Some(Host::Cursor) | None => None,
        };
        let host = host.zip(headless);
        let confinement = confinement(env, host.as_ref().map(|it| it.0))?;
        let agent = Self { path, arguments: arguments.to_vec(), host, confinement };
        agent.require_measurable(env, options).map(|()| agent)
    }

    pub fn host(&self) -> Option<Host> {
        self.host.as_ref().map(|(host, _)| *host)
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn require_measurable(&self, env: &Env, options: &Options) -> Result<()> {
        let limits = options.limits;
        if self.host.is_none() && (limits.max_cost.is_some() || limits.max_tokens.is_some()) {
            return Err(Error::refused(
                format!(
                    "what `{}` spends cannot be counted, so it cannot be held to a limit",
                    self.name()
                ),
                "leave out the limit, or run claude, codex or opencode",
            ));
        }
        let words: Vec<_> = self.arguments.iter().map(|it| it.to_string_lossy()).collect();
        let joined = words.iter().filter_map(|it| it.strip_prefix("--model="));
        let apart =
            words.windows(2).filter(|it| matches!(&*it[0], "--model" | "-m")).map(|it| &*it[1]);
        // OpenCode has prices of its own, which show only once it has answered.
        let is_checked = limits.max_cost.is_some() && self.host() != Some(Host::OpenCode);
        match joined.chain(apart).find(|model| is_checked && !Prices::load(env).knows(model)) {
            Some(model) => Err(Error::refused(unpriced(model), FOR_UNPRICED)),
            None => Ok(()),
        }
    }
}

pub const FOR_UNPRICED: &str =
    "give its price under `prices` in your hooks.yaml, or use --max-tokens";

pub fn unpriced(model: &str) -> String {
    format!("the model {model} has no known price, so --max-cost cannot hold it")
}

fn confinement(env: &Env, host: Option<Host>) -> Result<Confinement> {
    let is_off = !Policy::at(env, &paths::resolve(&env.cwd)).wants_fence();
    let absence =
        is_off.then(|| "hooks.yaml turns it off".to_owned()).or(platform::can_confine().err());
    match (absence, host) {
        // Codex has no other way to run commands unasked that leaves its sandbox on.
        (_, Some(Host::Codex)) | (Some(_), Some(Host::Claude)) => Ok(Confinement::HostsSandbox),
        (None, _) => Ok(Confinement::Fence),
        (Some(cause), Some(Host::OpenCode | Host::Cursor) | None) => Err(Error::refused(
            format!(
                "nothing would confine the agents: there is no fence, since {cause}, and the program has no sandbox"
            ),
            "run claude or codex, which have one",
        )),
    }
}
