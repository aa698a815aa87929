//! Watching a run, pausing it and stopping it. Nothing here starts one, since that chooses a program.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use syntaur_core::Error;
use syntaur_core::ops::runs::{self, MissionBranch};
use syntaur_core::store::runs::logs::Logs;
use syntaur_core::store::runs::{AtWork, Order, Phase, RunFolder, RunRecord};
use syntaur_core::store::usage;
use syntaur_core::sys::time::Timestamp;
use ts_rs::TS;

use super::common::Time;
use super::spending::Cost;
use crate::call::{Call, Reply, ok};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    program: String,
    branch: String,
    started: Time,
    phase: RunPhase,
    /// Why it stopped while work could still move.
    halt: Option<String>,
    /// When a pause for a rate limit ends.
    paused_until: Option<Time>,
    max_agents: usize,
    max_attempts: u32,
    max_cost: Option<f64>,
    /// The same, worded as any cost is.
    max_cost_text: Option<String>,
    max_tokens: Option<u64>,
    cost: Cost,
    agents: Vec<RunAgent>,
    /// The slugs of the work that waits to be merged. The first is being merged.
    merge_queue: Vec<String>,
    /// How the attempts at each assignment have failed, oldest first.
    failures: BTreeMap<String, Vec<String>>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "lowercase")]
enum RunPhase {
    Running,
    Paused,
    Stopping,
    Finished,
    /// Its process was killed before it could finish.
    Interrupted,
}

#[derive(Serialize, TS)]
struct RunAgent {
    slug: String,
    attempt: u32,
    since: Time,
    action: String,
    cost: Cost,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunBranch {
    name: String,
    was_sent_back: bool,
}

#[derive(Serialize, TS)]
pub struct RunLog {
    attempt: u32,
    /// All the attempts that have a log, oldest first.
    attempts: Vec<u32>,
    text: String,
}

impl From<RunRecord> for Run {
    fn from(mut record: RunRecord) -> Self {
        let (cost, is_live) = (Cost::from(&record.spend()), record.is_live());
        if !is_live {
            // A killed run leaves its last picture behind, which is no longer so.
            (record.agents, record.merge_queue, record.paused_until) = Default::default();
        }
        let agent = |AtWork { slug, attempt, since, action, spend }| RunAgent {
            slug,
            attempt,
            since: Time(since),
            action,
            cost: Cost::from(&spend),
        };
        Self {
            phase: match record.phase {
                Phase::Finished => RunPhase::Finished,
                _ if !is_live => RunPhase::Interrupted,
                Phase::Running => RunPhase::Running,
                Phase::Paused => RunPhase::Paused,
                Phase::Stopping => RunPhase::Stopping,
            },
            halt: record.halt,
            program: record.program,
            branch: record.branch,
            started: Time(record.started),
            paused_until: record.paused_until.map(Time),
            max_agents: record.limits.agents,
            max_attempts: record.limits.attempts,
            max_cost: record.limits.max_cost,
            max_cost_text: record.limits.max_cost.map(usage::dollars),
            max_tokens: record.limits.max_tokens,
            cost,
            agents: record.agents.into_iter().map(agent).collect(),
            merge_queue: record.merge_queue,
            failures: record.failures,
        }
    }
}

/// Answers with the mission's latest run, or with null if it has had none.
pub fn show(call: &Call) -> Reply {
    ok(&RunFolder::of(&call.store.state, &call.mission()?).record().map(Run::from))
}

pub fn order(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        order: Order,
        /// When the run that the user saw had started.
        started: Option<Timestamp>,
    }
    let (Body { order, started }, mission) = (call.body()?, call.mission()?);
    let latest = RunFolder::of(&call.store.state, &mission).record();
    if started.is_some() && started != latest.map(|record| record.started) {
        return Err(Error::Stale { what: "the run".to_owned() }.into());
    }
    runs::give_order(&call.store, &mission, order)?;
    ok(&json!({"order": order}))
}

/// Answers with the mission's own branch, or with null if that has nothing to review.
pub fn branch(call: &Call) -> Reply {
    let found = MissionBranch::existing(&call.store, &call.mission()?).ok();
    ok(&found.filter(|it| it.is_unmerged().unwrap_or(true)).map(|it| RunBranch {
        was_sent_back: MissionBranch::reviewed(&it).is_some(),
        name: it.name,
    }))
}

pub fn log(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Query {
        attempt: Option<u32>,
    }
    let logs = Logs::of(&call.store.state, &call.assignment()?);
    let (attempt, text) = logs.read(call.query::<Query>()?.attempt)?;
    ok(&RunLog { attempt, attempts: logs.attempts(), text })
}
