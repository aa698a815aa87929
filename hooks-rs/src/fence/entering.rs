//! `syntaur-hook --fence HOST SHELL ARGUMENTS`: runs a shell inside its session's fence.
//!
//! Whatever goes wrong here, the shell still runs, and nothing is added to its output.

use std::ffi::OsStr;

use syntaur_core::PROJECT_DIR;
use syntaur_core::hosts::shell_start::ENTERED_VARIABLE;
use syntaur_core::hosts::{Host, SESSION_VARIABLE};
use syntaur_core::ops::worktrees::record;
use syntaur_core::store::fence::{Fence, Purpose};
use syntaur_core::store::sessions::Session;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths::Resolver;
use syntaur_core::sys::process::Program;

use super::{FAILURE_NOTE, SEEN_FLAG};
use crate::context::{CallContext, Origin};
use crate::isolate;

/// Returns only if the shell cannot be started.
pub fn run(host: &OsStr, shell: &OsStr, arguments: &[&OsStr]) -> Result<(), String> {
    let host = host.to_str().and_then(Host::from_id);
    let names =
        host.and_then(|it| it.profile().session_variable).into_iter().chain([SESSION_VARIABLE]);
    let id =
        names.into_iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()));
    let mut program = Program::new(shell)
        .args(arguments)
        .env(ENTERED_VARIABLE, id.as_deref().unwrap_or_default());
    if let (Ok(env), Some(host), Some(id)) = (Env::from_process(), host, id) {
        let text = arguments.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let (state, origin) = (
            StateDir::new(&env),
            Origin { session_id: Some(id), ..Origin::new(host, env.cwd.clone()) },
        );
        let variables = isolate::survive(&state, "fence", || enter(&env, &state, &origin, &text));
        for (name, value) in variables.flatten().unwrap_or_default() {
            program = program.env(name, value);
        }
    }
    program.take_over().map_err(|error| error.to_string())
}

/// Returns the variables of the workspace, if there is one.
fn enter(
    env: &Env,
    state: &StateDir,
    origin: &Origin,
    text: &str,
) -> Option<Vec<(&'static str, std::ffi::OsString)>> {
    let resolver = Resolver::default();
    let context = CallContext::new(env, state, &resolver, origin);
    // Where the hook does not run, nobody would make the caches, or explain a refusal.
    let session = context.session.as_ref().filter(|it| it.last_call().is_some())?;
    let workspaces = || context.bindings().iter().map(|binding| &binding.workspace);
    let workspace =
        workspaces().filter(|it| env.cwd.starts_with(it)).max().or(workspaces().next())?;
    if let Some(mut fence) = super::around(&context).filter(|_| !is_exempt(session, text)) {
        open_for_grabbing(&context, &mut fence, text);
        match fence.close() {
            Ok(()) => session.stamp_flag(SEEN_FLAG),
            Err(cause) => drop(session.set_note(FAILURE_NOTE, &cause)),
        }
    }
    Some(record::variables(workspace))
}

/// The host wraps the command in code of its own, so its call is known only by its programs.
fn is_exempt(session: &Session, text: &str) -> bool {
    let mut calls = session.calls_under_way().into_iter();
    calls
        .find(|call| call.programs.iter().all(|name| text.contains(name)))
        .is_some_and(|call| call.unfenced.is_some())
}

/// A further claim is made in a worktree beside this one.
fn open_for_grabbing(context: &CallContext, fence: &mut Fence, text: &str) {
    let words: Vec<_> =
        text.split(|it: char| it.is_whitespace() || "'\";&|(/".contains(it)).collect();
    if words.windows(2).any(|pair| pair[0] == "syntaur" && matches!(pair[1], "grab" | "--json"))
        && words.contains(&"grab")
    {
        let folders = context.checkouts().iter().map(|it| it.repository().join(PROJECT_DIR));
        fence.open(Purpose::Workspace, folders);
    }
}
