//! What went wrong inside hooks and notifications, where nobody was watching.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;

use syntaur_core::Result;
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::store::sessions::journal::{self, Failure};
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::{files, time};

use super::{Repair, Report, Status, count};
use crate::app::App;

const MOST_SHOWN: usize = 10;

/// Returns the older log, then the current one.
fn logs(state: &StateDir) -> [PathBuf; 2] {
    [state.failures_file().with_extension("1.jsonl"), state.failures_file()]
}

pub fn check(app: &App, report: &mut Report) {
    report.begin("Recorded failures");
    let logs = logs(&StateDir::new(&app.env));
    let mut tallies = HashMap::new();
    for Failure { at, step, cause } in logs.iter().flat_map(|log| journal::read_lines(log)) {
        let (last, times) = tallies.entry((step, cause)).or_insert((at, 0));
        *last = at.max(*last);
        *times += 1;
    }
    let mut kinds: Vec<_> = tallies.into_iter().collect();
    // The kind that failed last comes first.
    kinds.sort_by_cached_key(|(kind, tally)| Reverse((*tally, kind.clone())));
    for ((step, cause), (last, times)) in kinds.iter().take(MOST_SHOWN) {
        let message =
            format!("{step}: {cause} ({}, last {})", count(*times, "time"), time::ago(*last));
        let fix = "remove that cause; `syntaur doctor --fix` then clears the record".to_owned();
        report.add(Status::Problem, flattened(&message), Some(fix), Some(Repair::ForgetFailures));
    }
    if kinds.is_empty() {
        report.ok("no hook or notification has failed");
    } else if kinds.len() > MOST_SHOWN {
        report.note(format!("{} more in {}", kinds.len() - MOST_SHOWN, logs[1].display()));
    }
}

pub fn forget(state: &StateDir) -> Result<()> {
    logs(state).iter().try_for_each(|log| files::remove(log))
}
