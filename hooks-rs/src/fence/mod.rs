//! The hook's part in the fence: leading shells into it, and saying what it stopped.

pub mod entering;
pub mod refusals;
mod unfenceable;

use std::io::Write;
use std::path::Path;

use syntaur_core::error::IoContext;
use syntaur_core::hosts::Host;
use syntaur_core::hosts::shell_start::{self, UNBOUND_FLAG, ZDOTDIR_NOTE};
use syntaur_core::model::verdict::Verdict;
use syntaur_core::ops::worktrees::record;
use syntaur_core::policy::Guard;
use syntaur_core::store::fence::{self, Fence, Purpose};
use syntaur_core::sys::platform;
use syntaur_core::sys::time::Timestamp;

use crate::context::CallContext;
use crate::effects::Effects;
use crate::guards::Judgement;
use crate::hosts::{self, Reply};

/// This flag is raised anew whenever one of the session's commands enters the fence.
const SEEN_FLAG: &str = "fenced";
/// A session has this flag once the caches of the programs that are installed have been made.
const PREPARED_FLAG: &str = "caches-made";
/// This note says why the fence could not be closed around a command.
const FAILURE_NOTE: &str = "fence-failure";

/// Gives the fence of the session's claims. There is none without a claim, or if it is turned off.
pub fn around<'a>(context: &CallContext<'a>) -> Option<Fence<'a>> {
    context.bindings().first()?;
    let mut fence = Fence::new(context.env, context.policy())?;
    context.bindings().iter().for_each(|binding| fence.open_claim(binding));
    fence.open_narrow(Purpose::Temporary, hosts::scratch_folders(context));
    Some(fence)
}

/// Gives the places for one of the project's commands, which are none if there is no fence.
pub fn for_project_command(context: &CallContext) -> Vec<std::path::PathBuf> {
    around(context).map(Fence::ready_paths).unwrap_or_default()
}

/// Does what the session's shells need in order to look for the fence.
pub fn lead_shells_in(context: &CallContext) -> syntaur_core::Result<()> {
    match context.origin.host {
        Host::Claude if cfg!(target_os = "linux") => add_to_env_file(context),
        Host::Codex if cfg!(target_os = "linux") => note_zdotdir(context),
        _ => Ok(()),
    }
}

/// The hook has the user's own value, which Codex replaces only for the agent's commands.
fn note_zdotdir(context: &CallContext) -> syntaur_core::Result<()> {
    let session = context.session.as_ref().filter(|_| context.state.root().is_dir());
    let own = context.env.var("ZDOTDIR").unwrap_or_default();
    session.map_or(Ok(()), |it| it.set_note(ZDOTDIR_NOTE, own))
}

fn add_to_env_file(context: &CallContext) -> syntaur_core::Result<()> {
    let Some(file) = context.env.path("CLAUDE_ENV_FILE") else { return Ok(()) };
    let hook = std::env::current_exe().cannot("find", Path::new("syntaur-hook"))?;
    let line = shell_start::line(Host::Claude, &hook);
    if syntaur_core::sys::files::read(&file).is_ok_and(|text| text.contains(&line)) {
        return Ok(());
    }
    platform::open_private_log(&file)
        .and_then(|mut it| it.write_all(line.as_bytes()))
        .cannot("write", &file)
}

/// Gets the fence ready for a command that is about to run. Returns why that has to run outside it.
pub fn prepare(context: &CallContext, effects: &Effects, judgement: &Judgement) -> Option<String> {
    let session = context.session.as_ref()?;
    let is_wanted = !context.bindings().is_empty() && context.policy().wants_fence();
    // Starting over also gives a shell the port of its worktree.
    let has_port = || context.bindings().iter().any(|it| record::port_of(&it.workspace).is_some());
    session.set_flag(UNBOUND_FLAG, !is_wanted && !has_port());
    if !is_wanted || !cfg!(target_os = "linux") || judgement.verdict() == Verdict::Deny {
        return None;
    }
    if let Some(reason) = exemption(context, effects, judgement) {
        return Some(reason);
    }
    let is_run = |program: &str| {
        effects
            .runs
            .iter()
            .any(|run| run.program == program || run.args.first().is_some_and(|it| it == program))
    };
    let is_first = !session.has_flag(PREPARED_FLAG);
    if is_first {
        session.set_flag(PREPARED_FLAG, true);
    }
    if is_first
        || effects.unchecked
        || effects.runs.iter().any(|run| fence::has_cache(&run.program))
    {
        let fence = around(context)?;
        fence.make_caches(|program| is_run(program) || is_first && fence.is_installed(program));
        if effects.unchecked {
            fence.make_allowed_places();
        }
    }
    None
}

fn exemption(context: &CallContext, effects: &Effects, judgement: &Judgement) -> Option<String> {
    if let Some(reason) = effects.runs.iter().find_map(|run| unfenceable::reason(context, run)) {
        return Some(reason);
    }
    let asks = judgement
        .findings
        .iter()
        .any(|it| it.verdict == Verdict::Ask && it.guard == Guard::Boundaries.id());
    if asks && context.origin.host.profile().can_ask {
        return Some("the user was asked".to_owned());
    }
    // The kernel cannot open a file that is yet to be made, or let one be replaced, by itself.
    let is_plainly_inside = |path: &Path| {
        path.starts_with("/tmp")
            || path.starts_with("/dev")
            || context.bindings().iter().any(|it| path.starts_with(&it.workspace))
    };
    let mut others = effects
        .files
        .iter()
        .map(|effect| &effect.path)
        .filter(|it| !is_plainly_inside(it))
        .peekable();
    others.peek().filter(|_| !effects.unchecked)?;
    let fence = around(context)?;
    others
        .any(|path| !fence.admits(path.parent().unwrap_or(path)))
        .then(|| "all that it writes is known, and allowed".to_owned())
}

/// Says whether a command of the session has been seen to run inside the fence.
pub fn has_been_seen(context: &CallContext) -> bool {
    context.session.as_ref().is_some_and(|session| session.has_flag(SEEN_FLAG))
}

/// Tells the user, once, that a command which the hook could not read ran outside the fence.
pub fn report_absence(context: &CallContext, started: Option<Timestamp>, reply: &mut Reply) {
    let Some(session) = &context.session else { return };
    let failure = session.note(FAILURE_NOTE);
    let host = context.origin.host;
    // In Codex the agent may name a shell for each command, so an earlier entry proves nothing.
    let since = started.filter(|_| host == Host::Codex);
    let has_entered = session.flag_time(SEEN_FLAG).is_some_and(|at| Some(at) >= since);
    if failure.is_none() && has_entered || !context.mark_once(&["no fence"]) {
        return;
    }
    session.set_flag(fence::ABSENT_FLAG, true);
    let cause = failure.or_else(|| platform::can_confine().err()).unwrap_or_else(|| {
        format!("a shell of {} was not seen to enter it, as only bash and zsh can", host.title())
    });
    reply.tell_user(&format!(
        "Syntaur: there is no fence, since {cause}. What scripts and builds write is not confined, \
         unless the host's own sandbox is on. See `syntaur doctor`."
    ));
}
