//! What the store keeps of a mission's latest run, under `state/runs/`.

pub mod logs;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Optional, Result};
use crate::format::names;
use crate::model::layout::MissionDir;
use crate::store::state::{FORMAT_VERSION, StateDir};
use crate::store::usage::Spend;
use crate::sys::files::{self, Batch, Lock, LockWait};
use crate::sys::platform::Process;
use crate::sys::time::Timestamp;

/// A program that a killed run had just started holds its lock for a moment longer.
const WAIT_FOR_LOCK: LockWait = LockWait::UpTo(Duration::from_millis(300));

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub agents: usize,
    pub attempts: u32,
    pub max_cost: Option<f64>,
    pub max_tokens: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Running,
    /// No agent is started, and those at work go on.
    Paused,
    Stopping,
    Finished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AtWork {
    pub slug: String,
    /// Which attempt this is, of those that count against the run's limit.
    pub attempt: u32,
    pub since: Timestamp,
    pub action: String,
    pub spend: Spend,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunRecord {
    pub version: u32,
    pub process: Process,
    pub program: String,
    pub branch: String,
    pub started: Timestamp,
    pub limits: Limits,
    pub phase: Phase,
    /// Why it stopped while work could still move.
    pub halt: Option<String>,
    /// When a pause for a rate limit ends.
    pub paused_until: Option<Timestamp>,
    pub agents: Vec<AtWork>,
    /// The work that waits to be merged. The first is being merged.
    pub merge_queue: Vec<String>,
    /// How the attempts at each assignment have failed, oldest first.
    pub failures: BTreeMap<String, Vec<String>>,
    /// What the attempts that have ended spent.
    pub spent: Spend,
}

impl RunRecord {
    pub fn new(program: &str, branch: &str, limits: Limits) -> Self {
        Self {
            version: FORMAT_VERSION,
            process: Process::with_pid(std::process::id()),
            program: program.to_owned(),
            branch: branch.to_owned(),
            started: Timestamp::now(),
            limits,
            phase: Phase::Running,
            halt: None,
            paused_until: None,
            agents: Vec::new(),
            merge_queue: Vec::new(),
            failures: BTreeMap::new(),
            spent: Spend::default(),
        }
    }

    pub fn is_live(&self) -> bool {
        self.phase != Phase::Finished && self.process.is_running() != Some(false)
    }

    pub fn was_cut_short(&self) -> bool {
        self.phase != Phase::Finished
    }

    /// Counts the attempts at the work that have failed.
    pub fn failed_attempts(&self, slug: &str) -> u32 {
        self.failures.get(slug).map_or(0, |all| all.len().try_into().unwrap_or(u32::MAX))
    }

    /// Gives the cause of the last failure, if the work has no attempt left.
    pub fn final_failure(&self, slug: &str) -> Option<&String> {
        let is_used_up = self.failed_attempts(slug) >= self.limits.attempts;
        self.failures.get(slug)?.last().filter(|_| is_used_up)
    }

    /// Adds up what the run has spent, with the agents that are at work.
    pub fn spend(&self) -> Spend {
        let mut sum = self.spent.clone();
        for agent in &self.agents {
            sum += &agent.spend;
        }
        sum
    }
}

/// What the user has asked of a run from outside its terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Pause,
    Resume,
    Stop,
}

#[derive(Clone, Debug)]
pub struct RunFolder {
    state: StateDir,
    mission: String,
    pub path: PathBuf,
}

impl RunFolder {
    pub fn of(state: &StateDir, mission: &MissionDir) -> Self {
        // Missions in different folders may have one name.
        let place = names::fingerprint(mission.path().as_os_str().as_encoded_bytes());
        Self {
            state: state.clone(),
            mission: mission.slug.clone(),
            path: state.path("runs").join(place),
        }
    }

    /// Takes the mission's one turn to run, and clears the orders for an earlier run.
    pub fn lock(&self) -> Result<Lock> {
        self.state.ensure(&self.orders())?;
        let lock = Lock::acquire(&self.path, WAIT_FOR_LOCK).map_err(|error| {
            if !error.is_busy() {
                return error;
            }
            let process = self.record().map(|it| format!(", as process {}", it.process.pid));
            Error::refused(
                format!(
                    "a run of `{}` is already under way{}",
                    self.mission,
                    process.unwrap_or_default()
                ),
                "wait for it, or stop it with Ctrl-C in its terminal",
            )
        })?;
        files::remove(&self.order_file()).map(|()| lock)
    }

    pub fn record(&self) -> Option<RunRecord> {
        files::read_json(&self.path.join("run.json")).ok()
    }

    pub fn save(&self, record: &RunRecord) -> Result<()> {
        let mut batch = Batch::default();
        batch.json(&self.path.join("run.json"), record)?;
        batch.commit()
    }

    fn logs(&self) -> PathBuf {
        self.path.join("logs")
    }

    /// Lists the slugs of the work that any run has tried.
    pub fn tried(&self) -> Vec<String> {
        files::names_in(&self.logs()).unwrap_or_default()
    }

    /// Gives the folder in which orders arrive.
    pub fn orders(&self) -> PathBuf {
        self.path.join("orders")
    }

    fn order_file(&self) -> PathBuf {
        self.orders().join("latest.json")
    }

    pub fn order(&self) -> Option<Order> {
        files::read_json(&self.order_file()).optional().ok().flatten()
    }

    pub(crate) fn give(&self, order: Order) -> Result<()> {
        let mut batch = Batch::default();
        batch.json(&self.order_file(), &order)?;
        batch.commit()
    }
}
