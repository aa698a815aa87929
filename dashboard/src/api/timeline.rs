//! What each session did for an assignment, and what it cost.

use serde::Serialize;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::store::runs::logs::Logs;
use syntaur_core::store::state::StateDir;
use syntaur_core::store::usage::{self, Prices};
use syntaur_core::views::{activity, sessions};
use ts_rs::TS;

use super::common::{Pulse, Time};
use super::sessions::ToolCall;
use super::spending::Cost;
use crate::call::{Call, Reply, ok};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Timeline {
    /// Whether a run has worked on it, and kept what its agent printed.
    has_logs: bool,
    /// Newest first.
    stints: Vec<Stint>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Stint {
    session_id: String,
    host: Option<&'static str>,
    liveness: Pulse,
    first_call: Option<Time>,
    last_call: Option<Time>,
    calls: usize,
    touched: Vec<String>,
    /// Newest first.
    denials: Vec<ToolCall>,
    tokens: Tokens,
    cost: Cost,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Tokens {
    input: u64,
    output: u64,
    cache_read: u64,
    cache_write: u64,
}

pub fn show(call: &Call) -> Reply {
    let (state, dir) = (&call.store.state, call.assignment()?);
    let stints = activity::stints(state, &dir).into_iter().rev();
    let prices = Prices::load(call.env());
    ok(&Timeline {
        has_logs: !Logs::of(state, &dir).attempts().is_empty(),
        stints: stints.map(|stint| describe(state, &prices, &dir, stint)).collect(),
    })
}

fn describe(
    state: &StateDir,
    prices: &Prices,
    dir: &AssignmentDir,
    stint: activity::Stint,
) -> Stint {
    let spent = usage::of_session(&state.session(&stint.session_id));
    let usage::Tokens { input, output, cache_read, cache_write } =
        spent.assignments.get(&dir.to_string()).copied().unwrap_or_default();
    let denials = stint.denials.into_iter().rev().filter_map(sessions::ToolCall::of);
    Stint {
        session_id: stint.session_id,
        host: stint.host.map(syntaur_core::hosts::Host::title),
        liveness: stint.liveness.into(),
        first_call: stint.first_call.map(Time),
        last_call: stint.last_call.map(Time),
        calls: stint.calls,
        touched: stint.touched.iter().map(|path| path.display().to_string()).collect(),
        denials: denials.map(ToolCall::from).collect(),
        tokens: Tokens { input, output, cache_read, cache_write },
        cost: Cost::from(&spent.spend_on(&dir.to_string(), prices)),
    }
}
