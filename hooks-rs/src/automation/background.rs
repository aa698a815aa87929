//! An `on-edit` command that outlives the hook. A second copy of the hook watches over it, and gets
//! the job on standard input: never through the store, which agents can write.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use syntaur_core::state::State;
use syntaur_core::{platform, process};

use super::edits::Job;
use crate::scene::Scene;

pub const ARGUMENT: &str = "--background-job";

pub fn start(scene: &Scene, job: &Job) -> io::Result<()> {
    let order = serde_json::to_string(&(&scene.origin.session_id, job))?;
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg(ARGUMENT)
        .stdin(process::as_input(&order)?)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    platform::in_own_group(&mut command).spawn().map(drop)
}

pub fn work(state: &State, order: &[u8]) -> Result<(), String> {
    let (session_id, job): (Option<String>, Job) =
        serde_json::from_slice(order).map_err(|_| "this is the hook's own argument")?;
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
