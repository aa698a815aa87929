//! Work that outlives the hook. A second copy of the hook does it, and gets its order on standard
//! input: never through the store, which agents can write.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use syntaur_core::error::IoContext;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::ops;
use syntaur_core::store::Store;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files;
use syntaur_core::sys::process::Program;

use super::edits::Job;
use crate::isolate;

pub const ARGUMENT: &str = "--background-job";

#[derive(Serialize, Deserialize)]
pub enum Order {
    OnEdit {
        session_id: Option<String>,
        job: Job,
    },
    /// Changes the records of a mission that stayed locked for longer than the host would wait.
    Record(AssignmentDir, RecordChange),
}

#[derive(Serialize, Deserialize)]
pub enum RecordChange {
    Progress(String),
    NameAssignee,
}

impl RecordChange {
    fn apply(&self, store: &Store, dir: &AssignmentDir) -> syntaur_core::Result<()> {
        match self {
            Self::Progress(text) => ops::records::add_progress_from_hook(store, dir, text),
            Self::NameAssignee => ops::claims::name_assignee(store, dir),
        }
    }

    /// Makes the change now, or in the background if the store stays locked for too long.
    pub fn make(self, store: &Store, dir: &AssignmentDir) -> syntaur_core::Result<()> {
        match self.apply(store, dir) {
            Err(error) if error.is_busy() => start(&Order::Record(dir.clone(), self)),
            outcome => outcome,
        }
    }
}

pub fn start(order: &Order) -> syntaur_core::Result<()> {
    let hook = std::env::current_exe().cannot("find", Path::new("syntaur-hook"))?;
    Program::new(&hook).arg(ARGUMENT).input(files::to_json(&hook, order)?).detach()
}

#[inline(never)]
pub fn work(env: &Env, order: &[u8]) -> Result<(), String> {
    let state = StateDir::new(env);
    match serde_json::from_slice(order).map_err(|_| "this is the hook's own argument")? {
        Order::OnEdit { session_id, job } => watch(&state, session_id, &job),
        Order::Record(dir, change) => isolate::attempt(&state, "records", || {
            change.apply(&Store::open(env, Some(&dir.mission.parent))?, &dir)
        }),
    }
}

/// Runs an `on-edit` job, and leaves word of a failure for the session's next call.
fn watch(state: &StateDir, session_id: Option<String>, job: &Job) -> Result<(), String> {
    let session = session_id.map(|id| state.session(&id)).filter(|_| state.root().is_dir());
    let name = format!("{}\0{}", job.dir.display(), job.argv.join("\0"));
    // However many edits come in a burst, one run is under way and at most one more waits.
    let turn = session.as_ref().map(|session| session.queue_for(&name));
    let is_queued_already = matches!(turn, Some(None));
    if is_queued_already {
        return Ok(());
    }
    // The agent goes on editing meanwhile, so a change to the file says nothing of this command.
    match (job.run(Duration::MAX).failure, session) {
        (Some(failure), Some(session)) => session.post(&failure).map_err(|error| error.to_string()),
        _ => Ok(()),
    }
}
