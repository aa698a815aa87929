//! The hook: one process per host event.
//!
//! A payload goes through `hosts` (the only code that knows a host's JSON), `effects` (what the
//! call would do) and `guards` (what is wrong with that), and comes out as the host's reply.

mod automation;
pub mod context;
pub mod effects;
mod events;
pub mod fence;
pub mod guards;
pub mod hosts;
mod isolate;
pub mod language;
mod shell;

use std::ffi::OsStr;
use std::io::{self, Read, Write};

use syntaur_core::hosts::Host;
use syntaur_core::hosts::shell_start::FENCE_ARGUMENT;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::TimeForQuestions;
use syntaur_core::sys::paths::Resolver;

pub const VERSION: &str = concat!("syntaur-hook ", env!("CARGO_PKG_VERSION"));
const USUAL_PAYLOAD_BYTES: usize = 16 << 10;
const MAX_PAYLOAD_BYTES: usize = 128 << 20;
const MAX_SKIPPED_BYTES: u64 = 1 << 30;

/// Returns the exit status: 0 or 1, never 2, which hosts read as "block".
pub fn run(args: &[&OsStr]) -> u8 {
    isolate::silence_panics();
    let outcome = match args {
        [first, host, shell, arguments @ ..] if *first == FENCE_ARGUMENT => {
            fence::entering::run(host, shell, arguments)
        }
        [first, assignment, workspace] if *first == automation::snapshots::ARGUMENT => {
            Env::from_process().map_err(|error| error.to_string()).and_then(|env| {
                automation::snapshots::work(&env, assignment.as_ref(), workspace.as_ref())
            })
        }
        [only] => answer(only.to_str()),
        _ => answer(None),
    };
    let Err(cause) = outcome else { return 0 };
    let _ = writeln!(io::stderr(), "syntaur-hook: {cause}");
    1
}

fn answer(argument: Option<&str>) -> Result<(), String> {
    if matches!(argument, Some("--version" | "-V")) {
        return print(VERSION);
    }
    if argument == Some(automation::background::ARGUMENT) {
        let env = Env::from_process().map_err(|error| error.to_string())?;
        return automation::background::work(&env, &read_payload()?.unwrap_or_default());
    }
    let host = argument.and_then(Host::from_id).ok_or_else(|| {
        let hosts = Host::ALL.map(Host::id).join("|");
        format!("usage: syntaur-hook <{hosts}> < PAYLOAD\nHosts run this; see `syntaur setup`.")
    })?;
    let env = Env::from_process().map_err(|error| error.to_string())?;
    let state = StateDir::new(&env);
    isolate::attempt(&state, "reading the call", || {
        let _time = TimeForQuestions::limit_to(TimeForQuestions::BRIEF);
        let resolver = Resolver::default();
        let Some(call) = read_payload()?.map(|bytes| hosts::read(host, &env, &bytes)) else {
            let limit = MAX_PAYLOAD_BYTES >> 20;
            let reason = format!("Syntaur cannot judge a call of over {limit} MiB. Split it up.");
            return print(&hosts::render_denial(host, &reason));
        };
        let call = call?;
        let look = || context::CallContext::new(&env, &state, &resolver, &call.origin);
        let context =
            Some(look()).filter(|first| !events::catch_up(first, &call)).unwrap_or_else(look);
        let mut printed = Ok(());
        events::handle(&context, &call, &mut |reply| {
            printed = hosts::render(host, &call, reply).map_or(Ok(()), |json| print(&json));
        });
        // The process is about to end, and freeing the settings takes time.
        std::mem::forget(context);
        printed
    })
}

/// Reads standard input. Returns `None` if there is more than the limit.
fn read_payload() -> Result<Option<Vec<u8>>, String> {
    let mut payload = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
    let outcome = io::stdin().take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut payload);
    outcome.map_err(|error| format!("cannot read the payload: {error}"))?;
    if payload.len() > MAX_PAYLOAD_BYTES {
        // A host that cannot finish writing takes the hook for broken, and lets the call through.
        let _ = io::copy(&mut io::stdin().take(MAX_SKIPPED_BYTES), &mut io::sink());
        return Ok(None);
    }
    Ok(Some(payload))
}

fn print(line: &str) -> Result<(), String> {
    let written = io::stdout().write_all(format!("{line}\n").as_bytes());
    written.map_err(|error| format!("cannot write the reply: {error}"))
}
