//! Work that outlives the hook. A second copy of the hook does it, and gets its order on standard
//! input: never through the store, which agents can write.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use syntaur_core::env::Env;
use syntaur_core::layout::AssignmentDir;
use syntaur_core::records::progress;
use syntaur_core::state::State;
use syntaur_core::store::Store;
use syntaur_core::{platform, process};

use super::edits::Job;
use crate::isolate;

pub const ARGUMENT: &str = "--background-job";

#[derive(Serialize, Deserialize)]
pub enum Order {
    OnEdit {
        session_id: Option<String>,
        job: Job,
    },
    /// A note for Progress, whose mission was locked for longer than the host would wait.
    Progress {
        dir: AssignmentDir,
        text: String,
    },
}

pub fn start(order: &Order) -> io::Result<()> {
    let order = serde_json::to_string(order)?;
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg(ARGUMENT)
        .stdin(process::as_input(&order)?)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    platform::in_own_group(&mut command).spawn().map(drop)
}

pub fn work(env: &Env, order: &[u8]) -> Result<(), String> {
    let state = State::new(env);
    match serde_json::from_slice(order).map_err(|_| "this is the hook's own argument")? {
        Order::OnEdit { session_id, job } => watch(&state, session_id, &job),
        Order::Progress { dir, text } => isolate::attempt(&state, "progress", || {
            let store = Store::open(env, Some(&dir.mission.parent))?;
            progress::add_from_hook(&store, &dir, &text)
        }),
    }
}

fn watch(state: &State, session_id: Option<String>, job: &Job) -> Result<(), String> {
    let session = session_id.map(|id| state.session(&id)).filter(|_| state.root().is_dir());
    let name = format!("{}\0{}", job.dir.display(), job.argv.join("\0"));
    // A burst of edits makes one run that is under way, and one more.
    let turn = session.as_ref().map(|session| session.queue_for(&name));
    if matches!(turn, Some(None)) {
        return Ok(());
    }
    // The agent goes on editing meanwhile, so a change to the file says nothing of this command.
    match (job.run(Duration::MAX), session) {
        ((Some(failure), _), Some(session)) => {
            session.post(&failure).map_err(|error| error.to_string())
        }
        _ => Ok(()),
    }
}
