//! The shell code by which a host's bash or zsh starts over inside the fence.

use std::path::Path;

use crate::format::names::shell_word;
use crate::hosts::Host;

/// The argument with which the hook runs a program inside the fence.
pub const FENCE_ARGUMENT: &str = "--fence";
/// While a session has this flag, its shells need not start over.
pub const UNBOUND_FLAG: &str = "unbound";
/// This names the session for which a shell has started over, so that its children do not.
pub const ENTERED_VARIABLE: &str = "SYNTAUR_FENCE_SESSION";

/// Gives one line, which prints nothing and has the status 0.
pub fn line(host: Host, hook: &Path) -> String {
    code(host, &shell_word(&hook.to_string_lossy()))
}

/// Gives a file for `BASH_ENV` that lies beside the hook.
pub fn file(host: Host) -> String {
    let code = code(host, "\"${BASH_SOURCE[0]%/*}/syntaur-hook\"");
    format!("# Leads an agent's shell into Syntaur's fence.\n{code}")
}

/// `hook` is a word of the shell.
fn code(host: Host, hook: &str) -> String {
    let session = host.profile().session_variable.unwrap_or(super::SESSION_VARIABLE);
    let id = host.id();
    let text = "${BASH_EXECUTION_STRING:-${ZSH_EXECUTION_STRING:-}}";
    let flag =
        format!("${{SYNTAUR_HOME:-$HOME/.syntaur}}/state/sessions/${{{session}:-}}/{UNBOUND_FLAG}");
    let login = "if [ -n \"${BASH_VERSION:-}\" ] && shopt -q login_shell || \
                 { [ -n \"${ZSH_VERSION:-}\" ] && [[ -o login ]]; }; \
                 then __syntaur_flags=-lc; else __syntaur_flags=-c; fi";
    format!(
        "if [ \"${{{ENTERED_VARIABLE}:-}}\" != \"${{{session}:-}}\" ] && [ -n \"{text}\" ] && [ ! -e \"{flag}\" ] && [ -x {hook} ]; \
         then {login}; exec {hook} {FENCE_ARGUMENT} {id} \"${{BASH:-${{ZSH_ARGZERO:-$0}}}}\" $__syntaur_flags \"{text}\" \"$0\" \"$@\"; fi\n"
    )
}
