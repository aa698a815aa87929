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
/// Codex's settings lead zsh to our file by replacing `ZDOTDIR`. This note of a session has the
/// user's own value, and is empty if there is none.
pub const ZDOTDIR_NOTE: &str = "zdotdir";
/// This has the value as it was at `setup`, for a session in which the hook does not run.
pub const ZDOTDIR_VARIABLE: &str = "SYNTAUR_ZDOTDIR";

/// Gives one line, which prints nothing and has the status 0.
pub fn line(host: Host, hook: &Path) -> String {
    code(host, &shell_word(&hook.to_string_lossy()))
}

/// Gives a file for `BASH_ENV` that lies beside the hook.
pub fn bash_file(host: Host) -> String {
    file(host, "${BASH_SOURCE[0]%/*}")
}

/// Gives a `.zshenv` that lies beside the hook. It goes on to the user's own, and zsh then finds
/// their other start files by itself.
pub fn zsh_file(host: Host) -> String {
    let own = "\"${ZDOTDIR-$HOME}/.zshenv\"";
    format!(
        "{}if [ -r {own} ]; then . {own}; fi\n\
         # Codex's outer shell would export a value that the user does not, and so hide ~/.zshenv.\n\
         if [[ ${{ZSH_EXECUTION_STRING-}} = __CODEX_SNAPSHOT* && ${{(t)ZDOTDIR-}} != *export* ]]; \
         then unset ZDOTDIR; fi\n",
        file(host, "$ZDOTDIR")
    )
}

/// `ZDOTDIR` is put back only after the shell has started over, so the user's files are read once.
fn file(host: Host, folder: &str) -> String {
    let entering = code(host, &format!("\"{folder}/syntaur-hook\""));
    let (note, saved) = (session_file(host, ZDOTDIR_NOTE), ZDOTDIR_VARIABLE);
    format!(
        "# Leads an agent's shell into Syntaur's fence.\n{entering}\
         if [ \"${{ZDOTDIR:-}}\" = \"{folder}\" ]; then\n  \
           if [ -r {note} ]; then read -r {saved} <{note} || :; fi\n  \
           if [ -n \"${{{saved}:-}}\" ]; then ZDOTDIR=${saved}; else unset ZDOTDIR; fi\n  \
           unset {saved}\n\
         fi\n"
    )
}

fn session_variable(host: Host) -> &'static str {
    host.profile().session_variable.unwrap_or(super::SESSION_VARIABLE)
}

/// Gives a word of the shell for a flag or a note of the session.
fn session_file(host: Host, name: &str) -> String {
    let session = session_variable(host);
    format!("\"${{SYNTAUR_HOME:-$HOME/.syntaur}}/state/sessions/${{{session}:-}}/{name}\"")
}

/// `hook` is a word of the shell.
fn code(host: Host, hook: &str) -> String {
    let (id, session) = (host.id(), session_variable(host));
    let text = "${BASH_EXECUTION_STRING:-${ZSH_EXECUTION_STRING:-}}";
    let flag = session_file(host, UNBOUND_FLAG);
    let login = "if [ -n \"${BASH_VERSION:-}\" ] && shopt -q login_shell || \
                 { [ -n \"${ZSH_VERSION:-}\" ] && [[ -o login ]]; }; \
                 then __syntaur_flags=-lc; else __syntaur_flags=-c; fi";
    format!(
        "if [ \"${{{ENTERED_VARIABLE}:-}}\" != \"${{{session}:-}}\" ] && [ -n \"{text}\" ] && [ ! -e {flag} ] && [ -x {hook} ]; \
         then {login}; exec {hook} {FENCE_ARGUMENT} {id} \"${{BASH:-${{ZSH_ARGZERO:-$0}}}}\" $__syntaur_flags \"{text}\" \"$0\" \"$@\"; fi\n"
    )
}
