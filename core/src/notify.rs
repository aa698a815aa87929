//! Events that the user has asked to hear of, and the queue that they wait in.
//!
//! A sandboxed CLI has no network, so whoever sees an event only queues it. The queue holds facts
//! alone: where they go is decided from hooks.yaml when they are delivered.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::markdown::one_line;
use crate::env::{Env, Host};
use crate::error::{IoContext, Result};
use crate::files::{self, Lock, Patience};
use crate::layout::AssignmentDir;
use crate::policy::Policy;
use crate::sessions::journal::clip;
use crate::state::{FORMAT_VERSION, State};
use crate::store::Store;
use crate::time::{self, Timestamp};
use crate::{platform, queue};

/// The `syntaur` command that empties the queue.
pub const DELIVER: &str = "deliver";
/// In a host's configuration folder. Its `cli` is the executable that installed the plugin.
pub const INSTALL_RECORD: &str = "syntaur-install.json";
const MAX_QUEUED: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The host is waiting for you.
    Attention,
    Blocked,
    Failed,
    Review,
    Question,
    Budget,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Kind {
    pub fn severity(self) -> Severity {
        match self {
            Self::Review | Self::Question => Severity::Info,
            Self::Attention | Self::Blocked | Self::Budget => Severity::Warning,
            Self::Failed => Severity::Error,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub version: u32,
    pub event: Kind,
    pub severity: Severity,
    pub at: Timestamp,
    pub title: String,
    pub message: String,
    /// `mission/slug`.
    pub assignment: Option<String>,
    /// The project whose routes apply, besides the user's.
    pub project: Option<PathBuf>,
}

impl Event {
    pub fn new(kind: Kind, title: &str, message: &str, assignment: Option<&AssignmentDir>) -> Self {
        Self {
            version: FORMAT_VERSION,
            event: kind,
            severity: kind.severity(),
            at: time::now(),
            title: clip(&one_line(title)),
            message: clip(message.trim()),
            assignment: assignment.map(ToString::to_string),
            project: None,
        }
    }
}

/// The name of the variable that follows a `$`, and the text after it.
pub fn variable_at(text: &str) -> (&str, &str) {
    let braced = text.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    braced.unwrap_or_else(|| {
        text.split_at(
            text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
                .unwrap_or(text.len()),
        )
    })
}

/// For a change that has been made, which no failure here may undo.
pub fn announce(store: &Store, dir: &AssignmentDir, kind: Kind, message: &str) {
    let what = match kind {
        Kind::Blocked => "is blocked",
        Kind::Failed => "has failed",
        Kind::Review => "is ready for review",
        _ => "has a question",
    };
    let event = Event::new(kind, &format!("{dir} {what}"), message, Some(dir));
    let policy = crate::checks::policy_of(store, dir);
    let outbox = Outbox::new(&store.state);
    // Inside a host, the hook that follows this command starts the delivery, outside the sandbox.
    if store.or_warn(outbox.add(&policy, event)) == Some(true) && !store.env.is_inside_host() {
        store.or_warn(outbox.start_delivery(&store.env));
    }
}

pub struct Outbox<'a> {
    state: &'a State,
    /// It exists only while something is in it, so one look tells.
    dir: PathBuf,
}

impl<'a> Outbox<'a> {
    pub fn new(state: &'a State) -> Self {
        Self { state, dir: state.path("outbox") }
    }

    /// Returns whether any route takes it.
    pub fn add(&self, policy: &Policy, event: Event) -> Result<bool> {
        if !policy.trusted(|settings| &settings.notify).any(|route| route.takes(event.event))
            || !self.state.root().is_dir()
        {
            return Ok(false);
        }
        let event = Event { project: policy.root.clone(), ..event };
        let text = files::to_json(&self.dir, &event)?;
        // A delivery may have removed the folder in between.
        queue::add(self.state, &self.dir, &text)
            .or_else(|_| queue::add(self.state, &self.dir, &text))?;
        for oldest in queue::names_in(&self.dir).iter().rev().skip(MAX_QUEUED) {
            self.state
                .record_failure("notify", "the queue was full, so its oldest event was dropped");
            files::remove(&self.dir.join(oldest))?;
        }
        Ok(true)
    }

    /// `None` if nothing waits, or another process has it. What is here gets deleted, so a link
    /// that an agent put in its place is not followed.
    fn lock(&self, patience: Duration) -> Option<Lock> {
        self.dir.symlink_metadata().ok().filter(fs::Metadata::is_dir)?;
        Lock::acquire(&self.dir, Patience::UpTo(patience)).ok()
    }

    /// Starts the CLI, detached, unless nothing waits or a delivery is under way.
    pub fn start_delivery(&self, env: &Env) -> Result<()> {
        if self.lock(Duration::ZERO).is_none() {
            return Ok(());
        }
        let cli = installed_cli(env);
        let mut command = Command::new(&cli);
        command
            .arg(DELIVER)
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = platform::in_own_group(&mut command).spawn().cannot("start", &cli)?;
        // The dashboard outlives it, and must not collect zombies.
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    /// Hands each event to `deliver` once, oldest first, unless another process is at it.
    pub fn drain(&self, mut deliver: impl FnMut(&Event)) -> Result<()> {
        // A hook that is only looking holds the lock for an instant.
        let Some(_lock) = self.lock(Duration::from_millis(200)) else { return Ok(()) };
        while let Some(name) = queue::names_in(&self.dir).first() {
            let path = self.dir.join(name);
            let event = files::read_json(&path);
            files::remove(&path)?;
            match event {
                Ok(event) => deliver(&event),
                Err(error) => self.state.record_failure("notify", &error.to_string()),
            }
        }
        let _ = fs::remove_dir(&self.dir);
        Ok(())
    }
}

/// Never found through the store or `PATH`, where an agent might have a say.
fn installed_cli(env: &Env) -> PathBuf {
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
