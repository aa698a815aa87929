//! Keeping one step's failure from costing the others their result.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use syntaur_core::store::state::StateDir;

thread_local! {
    static PANICKED_AT: Cell<String> = const { Cell::new(String::new()) };
}

/// Keeps a panic's place and drops its message, which may quote a command or a file's text.
pub fn silence_panics() {
    panic::set_hook(Box::new(|panic| {
        PANICKED_AT.set(panic.location().map(ToString::to_string).unwrap_or_default());
    }));
}

/// Runs `step`. An error or a panic is recorded in the store, and returned as text.
pub fn attempt<T, E: Display>(
    state: &StateDir,
    name: &str,
    step: impl FnOnce() -> Result<T, E>,
) -> Result<T, String> {
    let outcome = match panic::catch_unwind(AssertUnwindSafe(step)) {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(_) => Err(format!("panic at {}", PANICKED_AT.take())),
    };
    outcome.inspect_err(|cause| state.record_failure(name, cause))
}

/// Works like [`attempt`], for a step that can fail only by panicking.
pub fn survive<T>(state: &StateDir, name: &str, step: impl FnOnce() -> T) -> Option<T> {
    attempt(state, name, || Ok::<_, std::convert::Infallible>(step())).ok()
}
