//! What the terminal says to do about an error.

use syntaur_core::error::{Error, Thing, WorkName};
use syntaur_core::format::names;

use crate::{App, commands};

pub fn for_error(error: &Error) -> Option<String> {
    Some(match error {
        Error::NotFound { kind, similar, .. } => {
            names::suggestion(similar).unwrap_or_else(|| how_to_find(*kind).to_owned())
        }
        Error::AlreadyExists { .. } => {
            "choose another name, or give this one its own --slug".to_owned()
        }
        Error::Ambiguous { .. } => "choose one with --mission".to_owned(),
        Error::Held { work, .. } => {
            format!(
                "if that agent is gone, run `syntaur release {}` first, or add --force",
                work.as_args()
            )
        }
        Error::WrongState { action, work, ways_out, .. } => out_of_state(action, work, ways_out),
        Error::Unticked { work, criteria } => format!(
            "tick each that holds, as in `syntaur criteria tick {} {}`, \
             or let a person judge: `syntaur review {}`",
            criteria.first()?.0,
            work.as_flags(),
            work.as_args()
        ),
        Error::Stale { .. } => "that version was kept; run the command again".to_owned(),
        Error::NeedsUser { .. }
        | Error::Io { .. }
        | Error::Malformed { .. }
        | Error::Database { .. }
        | Error::Invalid { .. }
        | Error::Refused { .. } => error.advice()?.text,
    })
}

/// Tells an agent how the command that it ran can get the user's word.
pub fn for_the_user(app: &App) -> String {
    let args: Vec<_> = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into()).collect();
    let can_ask = app.actor.host.is_some_and(|host| host.profile().can_ask);
    format!(
        "{}ask the user to run this in their own terminal: {}",
        if can_ask {
            "run it as a plain command of its own, so that the user is asked, or "
        } else {
            ""
        },
        commands::for_terminal(app, &args)
    )
}

fn how_to_find(kind: Thing) -> &'static str {
    match kind {
        Thing::Mission => "create it with `syntaur create-mission TITLE`",
        Thing::Assignment => "`syntaur list` shows those that exist",
        Thing::Playbook => "`syntaur list-playbooks` shows those that exist",
        Thing::Resource | Thing::Memory => "`syntaur search` looks through the notes",
        Thing::TrackedSession => "`syntaur track-server --list` shows those that are tracked",
    }
}

fn out_of_state(action: &str, work: &WorkName, ways_out: &[&str]) -> String {
    match ways_out {
        [] | ["cancel"] if action == "grab" => {
            format!("first run `syntaur start {} --force`", work.as_args())
        }
        [] | ["cancel"] => {
            "config.md has no transition out of that status; --force moves it anyway".to_owned()
        }
        [first, ..] if action == "grab" => {
            format!("first run `syntaur {first} {}`", work.as_args())
        }
        _ => format!("from that status, the commands are `{}`", ways_out.join("`, `")),
    }
}
