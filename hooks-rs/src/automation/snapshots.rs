//! Having snapshots taken, and overlaps looked for, by a second copy of the hook.

use std::path::Path;
use std::time::Duration;

use syntaur_core::error::IoContext;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::ops::overlap;
use syntaur_core::ops::snapshots::watching::Requests;
use syntaur_core::store::state::StateDir;
use syntaur_core::store::{Store, repositories};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::platform;
use syntaur_core::sys::process::Program;
use syntaur_core::{Error, Result};

use crate::context::CallContext;
use crate::isolate;

pub const ARGUMENT: &str = "--snapshots";
/// How long a call waits to hear whether the one before it made an overlap.
const PATIENCE: Duration = Duration::from_secs(2);

/// Asks for a snapshot of each workspace of the session, and does not wait for it.
pub fn request(context: &CallContext, cause: &str) {
    for (dir, binding) in context.own_work() {
        let _ = isolate::attempt(context.state, "snapshot", || {
            let requests = Requests::add(context.state, dir, cause)?;
            if requests.take_turn(Duration::ZERO) {
                pass_on(requests, dir, &binding.workspace)
            } else {
                Ok(())
            }
        });
    }
}

/// Lets a look that is under way finish, if it may bring news of an overlap. A model takes far longer
/// between calls than that does, so there is seldom anything to wait for.
pub fn await_news(context: &CallContext) {
    for (dir, binding) in context.own_work() {
        let Some(requests) = Requests::of(context.state, dir) else { continue };
        let has_rivals = || {
            let store = Store::open(context.env, Some(&dir.mission.parent)).ok()?;
            let checkout = repositories::checkout_at(&store, &binding.workspace)?;
            Some(!overlap::rivals(&store, dir, &checkout).is_empty())
        };
        let has_turn = requests.take_turn(Duration::ZERO)
            || has_rivals() == Some(true) && requests.take_turn(PATIENCE);
        if has_turn && requests.keeps_turn() {
            let _ = isolate::attempt(context.state, "snapshot", || {
                pass_on(requests, dir, &binding.workspace)
            });
        }
    }
}

fn pass_on(requests: Requests, dir: &AssignmentDir, workspace: &Path) -> Result<()> {
    let hook = std::env::current_exe().cannot("find", Path::new("syntaur-hook"))?;
    Program::new(hook)
        .arg(ARGUMENT)
        .arg(dir.path())
        .arg(workspace)
        .holding(requests.into_file())
        .detach()
}

#[inline(never)]
pub fn work(env: &Env, assignment: &Path, workspace: &Path) -> std::result::Result<(), String> {
    isolate::attempt(&StateDir::new(env), "snapshot", || {
        let dir = AssignmentDir::from_path(assignment)
            .ok_or_else(|| Error::invalid("this is the hook's own argument", ""))?;
        let requests = Requests::passed_on(platform::standard_input().cannot("read", assignment)?);
        requests.serve(&Store::open(env, Some(&dir.mission.parent))?, &dir, workspace)
    })
}
